# REQUIRES: pytest, jax
# RUN: %pytest %s
"""What jax.export gives is a program, in Python and on the command line."""

import os
import shlex
import subprocess
import sys

import jax
import numpy as np
import pytest

import pane

pytest.importorskip("flatbuffers")

X = np.float32([1, 3, 2, 4])
EXPORTED = jax.export.export(jax.jit(jax.lax.cummax))(X)
FORMS = {"bytecode": EXPORTED.mlir_module_serialized, "export": bytes(EXPORTED.serialize())}


@pytest.fixture(params=FORMS)
def file(request, tmp_path):
    path = tmp_path / "it's a $(program)"
    path.write_bytes(FORMS[request.param])
    return path


def run(file, python=sys.executable):
    command = ["pane-runner", file, "--input=4xf32=1,3,2,4"]
    environment = os.environ | {"PANE_PYTHON": python}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_python_reads_it(file):
    for source in (EXPORTED, file, file.read_bytes()):
        assert pane.compile(source)(X).tolist() == [1, 3, 3, 4]


def test_the_tools_read_it(file):
    assert "4xf32=1 3 3 4" in run(file).stdout


def test_without_jax_the_tools_print_a_command_that_works(file):
    refusal = run(file, "/bin/false")
    assert refusal.returncode == 2 and "serialized StableHLO" in refusal.stderr
    _, *arguments = shlex.split(refusal.stderr.splitlines()[-1])
    subprocess.run([sys.executable, *arguments], cwd=file.parent, check=True)
    assert "4xf32=1 3 3 4" in run(file.parent / "program.mlir", "/bin/false").stdout


def test_a_cut_file_is_refused(file):
    file.write_bytes(file.read_bytes()[:-150])
    with pytest.raises(pane.BadInputError, match="JAX cannot read"):
        pane.compile(file)
    assert run(file).returncode == 2
