"""Compiles the corpus and the workloads ahead of time, and runs them or packs them.

Flags that are not listed here go to the bundle's run.py: --corpus-only, --no-peers.
"""

import argparse
import importlib
import json
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from project import ROOT, find_workloads, least_bytes, run_tool
from runtime import KINDS, Device, Failure, Program
from schedules import describe, find_schedules
from values import run_workload

MOST_BYTES = 60 << 20


class Bundle:
    def __init__(self, folder: Path, tools: Path, target: str, chip: str) -> None:
        self.folder, self.tools, self.target = folder, tools, target
        for name in ("corpus", "workloads"):
            (folder / name).mkdir(parents=True)
        for name in ("run", "runtime", "values", "peers"):
            shutil.copy(Path(__file__).with_name(f"{name}.py"), folder)
        shutil.copy(ROOT / "bench/workloads.py", folder)
        # Compiled programs ask for the name with the version.
        runtime = (tools.parent / "lib/libpane_runtime.so").resolve()
        shutil.copy(runtime, folder)
        needed = subprocess.check_output(["ldd", runtime], text=True)
        shutil.copy(re.findall(r"libsleef\S* => (\S+)", needed)[0], folder)
        if target.endswith("-sim"):
            shutil.copytree(tools.parent / "lib/sim", folder / "sim", symlinks=True)
        self.chip, self.ranks_schedules = chip, True

    def compile(self, source: Path, output: Path, target: str, chip: str) -> None:
        flags = [f"--target={target}", f"--chip={chip}", "--emit=shared", "--name=run"]
        run_tool(self.tools, "compile", source, *flags, "-o", output)
        output.with_suffix(".h").unlink(missing_ok=True)

    def add_case(self, name: str, program: Any) -> list[dict[str, Any]]:
        folder = self.folder / "corpus" / name
        folder.mkdir()
        text, arguments = program.render(program.results, False)
        (folder / "program.mlir").write_text(text)
        self.compile(folder / "program.mlir", folder / "program.so", self.target, self.chip)
        for stem, values in (("input", arguments), ("result", program.results)):
            for n, value in enumerate(values):
                (folder / f"{stem}{n}").write_bytes(value.array.tobytes())
        return [
            {"label": r.label, "rtol": float(r.rtol), "copied": r.copied} for r in program.results
        ]

    def add_workload(self, source: Path) -> dict[str, Any]:
        """The results are too large to pack, so a digest of the CPU's stands for them."""
        self.compile(source, self.folder / f"workloads/{source.stem}.so", self.target, self.chip)
        reference = self.folder.parent / f"{source.stem}.so"
        self.compile(source, reference, "cpu", "")
        with Program(Device(self.folder, "cpu"), reference) as program:
            facts: dict[str, Any] = {**run_workload(program), "bytes": least_bytes(source)}
        facts["is_inexact"] = "stablehlo.exponential" in source.read_text()
        facts["schedules"] = self.add_schedules(source) if self.ranks_schedules else []
        return facts

    def add_schedules(self, source: Path) -> list[str]:
        """Compiles other schedules than the chosen one, and describes all. That one is first."""
        flags = [f"--target={self.target}", f"--chip={self.chip}"]
        chosen, *others = find_schedules(self.tools, source, flags)
        described = [describe(chosen)]
        for text in others:
            edited = self.folder.parent / "edited.mlir"
            edited.write_text(text)
            output = self.folder / f"workloads/{source.stem}.{len(described)}.so"
            command: list[str | Path] = [self.tools / "pane-compile", edited, *flags]
            command += ["--emit=shared", "--name=run", "-o", output]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            # A larger tile may not fit the chip's scratch, or the result.
            if done.returncode and not re.search("bytes of scratch|tile size", done.stderr):
                raise Failure(done.returncode, done.stderr)
            if not done.returncode:
                output.with_suffix(".h").unlink(missing_ok=True)
                described.append(describe(text))
        return described

    def fill(self, only: str) -> None:
        sys.path.append(str(ROOT / "test/Integration"))
        corpus = {}
        for name, build in importlib.import_module("corpus").CASES.items():
            if re.search(only, name):
                program = importlib.import_module("reference.program").Program()
                build(program)
                corpus[name] = self.add_case(name, program)
        manifest = {
            "target": self.target,
            "chip": self.chip,
            "corpus": corpus,
            "workloads": {
                source.stem: self.add_workload(source) for source in find_workloads(only)
            },
        }
        (self.folder / "manifest.json").write_text(json.dumps(manifest))

    def pack(self, output: Path) -> None:
        packed = self.folder.parent / "packed"
        with tarfile.open(packed, "w:gz") as archive:
            archive.add(self.folder, self.folder.name)
        size = packed.stat().st_size
        if size > MOST_BYTES:
            raise Failure(2, f"the bundle takes {size} bytes, but may take {MOST_BYTES}")
        shutil.move(packed, output)
        print(f"{output}: {size / 2**20:.1f} MiB. Unpack it, and run {self.folder.name}/run.py")


def main() -> int:
    parser = argparse.ArgumentParser(prog="check-gpu", description=__doc__, allow_abbrev=False)
    parser.add_argument("--target", choices=[*KINDS, "cpu"], default="cuda")
    parser.add_argument("--chip", default="", help="default: that of this machine's device")
    parser.add_argument("--only", default="", help="a regular expression for cases and workloads")
    parser.add_argument("--bundle", type=Path, metavar="FILE.tar.gz", help="pack, and run nothing")
    parser.add_argument("--one-schedule", action="store_true", help="time only the chosen ones")
    parser.add_argument("--tools", type=Path, default=ROOT / "build/bin")
    options, flags = parser.parse_known_args()
    if options.bundle and flags:
        parser.error(f"--bundle runs nothing, so it does not take {flags[0]}")
    if options.bundle and not options.chip and options.target in ("cuda", "rocm"):
        parser.error("--bundle needs the --chip of the machine that it is for")
    with tempfile.TemporaryDirectory() as name:
        bundle = Bundle(Path(name, "pane-check"), options.tools, options.target, options.chip)
        if not options.bundle:
            found = Device(bundle.folder, options.target).chip
            bundle.chip = options.chip or found
        bundle.ranks_schedules = not options.one_schedule
        bundle.fill(options.only)
        if not options.bundle:
            return subprocess.call([sys.executable, "-B", bundle.folder / "run.py", *flags])
        bundle.pack(options.bundle)
        return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(failure.status)
