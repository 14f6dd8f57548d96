"""Runs the corpus through pane-runner, or writes it to a folder.

Flags that are not listed here, such as --target=, go to pane-runner.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from corpus import CASES
from reference.program import Program, find_difference


def save(folder, name, arrays):
    paths = [folder / f"{name}{n}.npy" for n in range(len(arrays))]
    for path, value in zip(paths, arrays, strict=True):
        np.save(path, value.array)
    return paths


def export(program, results, folder, constants=False):
    """Writes program.mlir, inputN.npy and resultN.npy. Returns the first two."""
    folder.mkdir(parents=True, exist_ok=True)
    text, arguments = program.render(results, constants)
    (folder / "program.mlir").write_text(text)
    save(folder, "result", results)
    return folder / "program.mlir", save(folder, "input", arguments)


@dataclass
class Runner:
    """Runs a program, or the text of its `stage` after upstream's canonicalizer."""

    command: list
    stage: str = ""

    def run(self, source, *flags):
        if self.stage:
            chip = [flag for flag in self.command if flag.startswith(("--target=", "--chip="))]
            for step in (
                ["pane-compile", source, f"--emit={self.stage}", *chip, "-o", f"{source}.stage"],
                ["pane-opt", f"{source}.stage", "--canonicalize", "--cse", "-o", f"{source}.new"],
            ):
                if (done := capture(step)).returncode:
                    return done
            source = f"{source}.new"
        return capture([*self.command, source, *flags])


def capture(command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def find_faults(program, results, runner, constants=False):
    """Maps each wrong result to what is wrong with it. If the run fails, all are wrong."""
    with tempfile.TemporaryDirectory() as name:
        source, inputs = export(program, results, Path(name), constants)
        outputs = [Path(name, f"output{n}.npy") for n in range(len(results))]
        done = runner.run(
            source,
            *(f"--input=@{path}" for path in inputs),
            *(f"--output=@{path}" for path in outputs),
        )
        if done.returncode:
            return dict.fromkeys(
                results, f"exit {done.returncode}: {(done.stderr or done.stdout)[:400]!r}"
            )
        faults = {
            r: find_difference(np.load(path), r) for r, path in zip(results, outputs, strict=True)
        }
    return {result: fault for result, fault in faults.items() if fault}


def shrink(program, results, runner, constants):
    """Fewer results, and then an earlier value, that still show a fault."""
    faults = find_faults(program, results, runner, constants)
    while len(results) > 1:
        halves = results[: len(results) // 2], results[len(results) // 2 :]
        for part in ([next(iter(faults))], *halves):
            if found := find_faults(program, part, runner, constants):
                results, faults = part, found
                break
        else:
            return results, faults
    for statement in program.needed_for(results):
        if statement.operands:
            if found := find_faults(program, statement.results, runner, constants):
                return statement.results, found
    return results, faults


def check(name, program, runner, constants, keep):
    """Runs a program. Reports and shrinks a fault, and returns whether there was none."""
    faults = find_faults(program, program.results, runner, constants)
    for fault, result in list({text: value for value, text in faults.items()}.items())[:8]:
        print(f"FAIL {name}: {result.label} {result.type} {fault}", flush=True)
    if faults and keep:
        results, faults = shrink(program, program.results, runner, constants)
        source, _ = export(program, results, keep / name, constants)
        print(f"shrunk to {source}:", next(iter(faults.values()), "no longer fails"), flush=True)
    return not faults


def make_parser(description):
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.add_argument("--runner", default="pane-runner")
    parser.add_argument("--keep", type=Path, help="shrink each failure, and leave it here")
    return parser


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--constants", action="store_true", help="make every input a constant")
    parser.add_argument("--export", type=Path, help="write a folder for each case, and run none")
    parser.add_argument("--canonicalize-after", metavar="STAGE", help="and go on from that text")
    options, flags = parser.parse_known_args()
    runner = Runner([options.runner, "--verify-each", *flags], options.canonicalize_after)
    outcomes = []
    for name, build in CASES.items():
        if not re.search(options.only, name):
            continue
        program = Program()
        build(program)
        if options.export:
            export(program, program.results, options.export / name, options.constants)
        outcomes.append(
            bool(options.export) or check(name, program, runner, options.constants, options.keep)
        )
    print(f"{sum(outcomes)} of {len(outcomes)} cases {'written' if options.export else 'passed'}")
    sys.exit(not outcomes or not all(outcomes))


if __name__ == "__main__":
    main()
