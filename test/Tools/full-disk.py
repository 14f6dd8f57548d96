# REQUIRES: pytest
# RUN: env CC=%cc %pytest %s
"""When an output cannot be written whole, a tool says so, exits with 2 and leaves none of it."""

import os
import re
import resource
import subprocess

import pytest

PROGRAM = f"""func.func @main() -> (tensor<i8>, tensor<999xi16>) {{
  %0 = stablehlo.constant dense<1> : tensor<i8>
  %1 = stablehlo.iota dim = 0 : tensor<999xi16>
  %2 = stablehlo.constant dense<{list(range(999))}> : tensor<999xi16>
  %3 = stablehlo.add %1, %2 : tensor<999xi16>
  return %0, %3 : tensor<i8>, tensor<999xi16>
}}"""
ROOM = 1024
RUNNER = "pane-runner - --target=interpreter"


def run(folder, command, room=resource.RLIM_INFINITY, stdout=subprocess.PIPE):
    """The limit on the size of files stands in for a full disk."""
    return subprocess.run(
        command.split(),
        input=PROGRAM,
        text=True,
        stdout=stdout,
        stderr=subprocess.PIPE,
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder), "LLVM_PROFILE_FILE": os.devnull},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )


@pytest.mark.parametrize(
    ("command", "room"),
    [
        (f"{RUNNER} --output=@small.npy --output=@old --json", ROOM),
        (f"{RUNNER} --output=@- --output=@old", ROOM),
        ("pane-compile - --emit=linalg -o old", ROOM),
        ("pane-compile - --emit=object -o old", ROOM),
        ("pane-compile - --emit=shared -o old", ROOM),
        ("pane-compile - --emit=shared -o old", 8000),
        ("pane-compile - --emit=binary --chip=gfx942 -o old", ROOM),
        ("pane-opt --pane-linalg-pipeline -o old", ROOM),
    ],
)
def test_files(tmp_path, command, room):
    (tmp_path / "old").write_text("before")
    done = run(tmp_path, command, room)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    assert re.search("File too large|File size limit exceeded", done.stderr)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "before"}


PRINTERS = [RUNNER, "pane-compile - --emit=linalg", "pane-opt --pane-linalg-pipeline"]


@pytest.mark.parametrize("command", PRINTERS)
def test_standard_output_in_a_file(tmp_path, command):
    before = "." * (ROOM - 20)
    (tmp_path / "log").write_text(before)
    with open(tmp_path / "log", "a") as log:
        done = run(tmp_path, command, ROOM, log)
    assert done.returncode == 2
    assert done.stderr.endswith("error: cannot write to standard output: File too large\n")
    assert (tmp_path / "log").read_text() == before


@pytest.mark.parametrize(
    "command",
    [
        *PRINTERS,
        f"{RUNNER} --output=@a.npy --output=@b.npy --json",
        "pane-runner --list-targets",
        "pane-compile --help",
        "pane-opt --show-dialects",
    ],
)
def test_standard_output_on_a_full_device(tmp_path, command):
    with open("/dev/full", "w") as full:
        done = run(tmp_path, command, stdout=full)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write to standard output: No space left on device\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", PRINTERS)
def test_closed_pipe(tmp_path, command):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(tmp_path, command, stdout=writer)
    os.close(writer)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write to standard output: Broken pipe\n"


@pytest.mark.parametrize("flag", ["--pane-cpu-pipeline=chip=none", "--no-such-flag"])
def test_failure_of_the_optimizer_keeps_the_file(tmp_path, flag):
    (tmp_path / "old").write_text("before")
    assert run(tmp_path, f"pane-opt {flag} -o old").returncode == 2
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "before"}


def test_replaced_file_keeps_its_permissions(tmp_path):
    (tmp_path / "old").touch(0o600)
    assert run(tmp_path, "pane-opt -o old").returncode == 0
    assert "stablehlo.iota" in (tmp_path / "old").read_text()
    assert (tmp_path / "old").stat().st_mode & 0o777 == 0o600
