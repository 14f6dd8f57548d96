# REQUIRES: pytest
# RUN: %pytest %s
"""A pass that is given IR of any level, however odd, works or gives a diagnostic.

PANE_MORE_IR may name further files, with a pattern.
"""

import glob
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
HELP = subprocess.check_output(["pane-opt", "--help"], text=True)
PASSES = sorted(
    set(re.findall(r"(?m)^ +(--(?:pane-|convert-\S*(?:pane|kernel|host|core))[\w-]*)", HELP))
)
STAGES = [("pane", "native"), ("linalg", "native"), ("kernel", "native"), ("vector", "native")]
STAGES += [("kernel", "sm_90"), ("gpu", "sm_90"), ("nvvm", "sm_90")]


@pytest.fixture(scope="module")
def modules():
    texts = [
        subprocess.check_output(
            ["pane-compile", HERE / "Inputs/levels.mlir", f"--emit={stage}", f"--chip={chip}"],
            text=True,
        )
        for stage, chip in STAGES
    ]
    paths = [HERE / "Inputs/odd.mlir", *glob.glob(os.environ.get("PANE_MORE_IR", ""))]
    return texts + [text for path in paths for text in Path(path).read_text().split("// -----")]


def run(flag, text, *more):
    return subprocess.run(
        ["pane-opt", flag, "-o", os.devnull, *more],
        input=text,
        capture_output=True,
        text=True,
        check=False,
    )


def test_inputs_verify(modules):
    assert len(PASSES) > 30
    assert not run("--split-input-file", (HERE / "Inputs/odd.mlir").read_text()).stderr


@pytest.mark.parametrize("flag", PASSES)
def test_no_crash(flag, modules):
    if run(flag, "\n// -----\n".join(modules), "--split-input-file").returncode < 0:
        crashes = [text for text in modules if run(flag, text).returncode < 0]
        pytest.fail(f"{len(crashes)} crash it, such as\n{min(crashes, key=len)}", pytrace=False)
