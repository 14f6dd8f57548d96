# REQUIRES: pytest
# RUN: %pytest %s
"""The text of each stage is the program that is compiled: it gives the same instructions."""

import re
import subprocess
from pathlib import Path

import pytest

WORKLOADS = sorted((Path(__file__).parents[2] / "bench/programs").glob("*.mlir"))


def emit(text, stage, chip):
    command = ["pane-compile", "-", f"--emit={stage}", f"--chip={chip}"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode == 3 and re.search("cannot find (libdevice|ocml.bc)", done.stderr):
        pytest.skip("the vendor's math library is not installed")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("chip", ["native", "sm_90", "gfx942"])
@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: path.stem)
def test_same_instructions(path, chip):
    source = path.read_text()
    expected = emit(source, "asm", chip)
    for stage in ("linalg", "kernel", "vector" if chip == "native" else "gpu"):
        assert emit(emit(source, stage, chip), "asm", chip) == expected, stage
