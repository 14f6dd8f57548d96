"""Keeps a pane-differ process at work, and replaces it when it dies."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass
class Fault:
    target: str | None  # None if the interpreter itself refused the program.
    message: str


class Worker:
    def __init__(self, command):
        self.command = command
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name, "log")
        self.process = None

    def close(self):
        if self.process:
            self.process.communicate()
        self.folder.cleanup()

    def find_fault(self, case, targets):
        """The first of `targets` that does not agree with the interpreter, if any."""
        if not self.process:
            with self.log.open("w") as log:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
                self.process = subprocess.Popen([self.command], text=True, **pipes)
        program = Path(self.folder.name, "program.mlir")
        program.write_text(case.text)
        words = [str(program), *case.flags, *(f"--run={case.ways[t]}" for t in targets)]
        words += case.write_inputs(program, lambda path, given: np.save(path, given.make()))
        print("\t".join(words), file=self.process.stdin, flush=True)
        for target in [None, *targets]:
            answer = self.process.stdout.readline().strip() or self.bury()
            if answer != "ok":
                return Fault(target, answer.replace(f"{self.folder.name}/", ""))
        return None

    def bury(self):
        self.process.communicate()
        status, self.process = self.process.returncode, None
        return f"exit {status}: " + self.log.read_text(errors="replace").partition("\n")[0]
