# REQUIRES: pytest
# RUN: %pytest %s
"""The disk cache. An entry that was not used is written anew, and so gets another inode."""

import os
import subprocess

import pytest

PROGRAM = """
func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %init = arith.constant 0 : i32
  %y = pane.reduce_window %x init %init window [2] : tensor<?xi32> -> tensor<?xi32> {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    pane.yield %c : i32
  }
  return %y : tensor<?xi32>
}"""
SUMS = "result 0: 2xi32=3 6\n"


def start(cache, *flags, program=PROGRAM, values="3xi32=1,2,4", **variables):
    target = [] if any(flag.startswith("--target") for flag in flags) else ["--target=cpu"]
    process = subprocess.Popen(
        ["pane-runner", "-", f"--input={values}", *target, *flags],
        env=os.environ | {"PANE_CACHE": str(cache)} | variables,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    with process.stdin:
        process.stdin.write(program)
    return process


def finish(process):
    with process:
        output = process.stdout.read()
    assert process.returncode == 0, output
    return output


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def list_entries(cache):
    return {path: path.stat().st_ino for path in cache.glob("*/*.pane")}


@pytest.fixture
def warm(tmp_path):
    assert run(tmp_path / "cache") == SUMS
    return tmp_path / "cache"


@pytest.mark.parametrize("target", ["cpu", "cuda-sim", "rocm-sim"])
def test_second_run_compiles_nothing(tmp_path, target):
    assert run(tmp_path, f"--target={target}") == SUMS
    entries = list_entries(tmp_path)
    assert run(tmp_path, f"--target={target}") == SUMS
    assert run(tmp_path, f"--target={target}", "--compare") == SUMS
    assert entries and list_entries(tmp_path) == entries


def test_one_entry_serves_every_extent(tmp_path):
    assert run(tmp_path, "--keep-dynamic") == SUMS
    entries = list_entries(tmp_path)
    assert run(tmp_path, "--keep-dynamic", values="4xi32=1") == "result 0: 3xi32=2 2 2\n"
    assert list_entries(tmp_path) == entries


def test_key_has_the_text_and_the_shapes(warm):
    assert run(warm, program=PROGRAM.replace("addi", "maxsi")) == "result 0: 2xi32=2 4\n"
    assert run(warm, values="2xi32=1,2") == "result 0: 1xi32=3\n"


@pytest.mark.parametrize(
    "flags",
    ["--window-method=general", "--guard-pages=after", "--target=cuda-sim --chip=sm_90"],
)
def test_key_has_the_options_and_the_chip(warm, flags):
    run(warm, "--target=cuda-sim")
    before = list_entries(warm)
    assert run(warm, *flags.split()) == SUMS
    assert len(list_entries(warm)) == len(before) + 1


def test_key_has_the_toolkit(tmp_path):
    library = tmp_path / "cuda/nvvm/libdevice/libdevice.10.bc"
    library.parent.mkdir(parents=True)
    counts = []
    for contents in ("one", "another"):
        library.write_text(contents)
        assert run(tmp_path, "--target=cuda-sim", CUDA_HOME=str(tmp_path / "cuda")) == SUMS
        counts.append(len(list_entries(tmp_path)))
    assert counts[1] == counts[0] + 1


DAMAGES = {
    "empty": lambda data, other: b"",
    "cut": lambda data, other: data[:-1],
    "flipped": lambda data, other: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    "swapped": lambda data, other: other,
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_entries_are_replaced(warm, damage):
    whole = {path: path.read_bytes() for path in list_entries(warm)}
    contents = list(whole.values())
    for path, other in zip(whole, contents[1:] + contents[:1], strict=True):
        path.write_bytes(DAMAGES[damage](whole[path], other))
    assert run(warm) == SUMS
    assert {path: path.read_bytes() for path in list_entries(warm)} == whole


def test_entries_are_private(warm):
    assert all(path.stat().st_mode & 0o077 == 0 for path in [warm, *warm.rglob("*")])
    for path in list_entries(warm):
        path.chmod(0o666)
    assert run(warm) == SUMS
    assert all(path.stat().st_mode & 0o077 == 0 for path in list_entries(warm))


@pytest.mark.parametrize("mode", [0o770, 0o1777])
def test_shared_folder_is_not_used(tmp_path, mode):
    tmp_path.chmod(mode)
    assert run(tmp_path) == SUMS
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_folder_of_another_user_is_not_used(tmp_path):
    os.chown(tmp_path, 1, 1)
    assert run(tmp_path) == SUMS
    assert not list(tmp_path.iterdir())


def test_unusable_folder(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path / "file") == run(tmp_path / "file/below") == SUMS


def test_default_folder_and_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("off", XDG_CACHE_HOME=str(tmp_path)) == SUMS
    assert not list(tmp_path.iterdir())
    assert run("", XDG_CACHE_HOME=str(tmp_path)) == SUMS
    assert list_entries(tmp_path / "pane")


@pytest.mark.parametrize(("count", "size", "kept"), [(600, 0, 512), (8, 10 << 20, 4)])
def test_oldest_entries_go(warm, count, size, kept):
    entry = max(list_entries(warm), key=lambda path: path.stat().st_size)
    for path in list_entries(warm):
        path.unlink()
    (notes := entry.with_name("notes.txt")).touch()
    os.utime(notes, (0, 0))
    old = [entry.with_name(f"{number}.pane") for number in range(count)]
    for number, path in enumerate(old):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (number, number))
    assert run(warm) == SUMS
    left = [path for path in old if path.exists()]
    assert kept - 3 <= len(left) < kept and left == old[-len(left) :]
    assert entry.exists() and notes.exists()


def test_many_processes_at_once(tmp_path):
    processes = [start(tmp_path / "cache") for _ in range(6)]
    assert {finish(process) for process in processes} == {SUMS}
    assert len(list(tmp_path.glob("cache/*/*"))) == 3


@pytest.mark.parametrize("flag", ["--json", "--remarks", "--verify-each"])
def test_flags_that_need_the_compiler(tmp_path, flag):
    run(tmp_path, flag)
    assert not list(tmp_path.iterdir())


def test_remarks_with_a_warm_cache(warm):
    assert "remark:" in run(warm, "--remarks")
