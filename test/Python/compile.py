# REQUIRES: pytest
# RUN: env PANE_SOURCE=%source %pytest %s
"""pane.compile: its sources, its errors, threads and memory."""

import os
import pickle
import resource
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import pane

EXAMPLES = Path(os.environ["PANE_SOURCE"], "examples")
HLO = """HloModule m
ENTRY e {
  x = s32[2] parameter(0)
  sum = s32[2] add(x, x)
  ROOT both = (s32[2], s32[2]) tuple(sum, x)
}"""
ASSERT = 'func.func @main(%ok: i1) { cf.assert %ok, "not so" return }'


def test_text_and_paths():
    path = EXAMPLES / "rolling_max.mlir"
    for source in (path, str(path), path.read_text(), path.read_bytes()):
        assert pane.compile(source)(np.float32([2, 1, 3])).tolist() == [2, 2, 3]


def test_several_results_are_a_tuple():
    twice, same = results = pane.compile(HLO, target="cpu")(np.int32([1, 2]))
    assert isinstance(results, tuple)
    assert (twice.tolist(), same.tolist()) == ([2, 4], [1, 2])


def test_donated_cache_and_python_scalar():
    append = pane.compile(EXAMPLES / "kv_cache.mlir")
    cache = np.zeros((4, 256, 64), ml_dtypes.bfloat16)
    result = append(cache, np.ones((4, 1, 64), np.float32), 5)
    assert result.ctypes.data == cache.ctypes.data
    assert np.flatnonzero(result[0, :, 0]).tolist() == [5]
    with pytest.raises(pane.BadInputError, match="argument 2 is 1.5, which is not a value of int"):
        append(cache, np.ones((4, 1, 64), np.float32), 1.5)


def test_errors_become_exceptions():
    with pytest.raises(pane.BadInputError, match="<program>:2:3: error: "):
        pane.compile("func.func @main() {\n  no.such_op }")
    with pytest.raises(FileNotFoundError):
        pane.compile("absent.mlir")
    function = pane.compile(HLO)
    with pytest.raises(ValueError, match="argument 0 is 2xi64, but @main takes 2xi32"):
        function(np.int64([1, 2]))
    with pytest.raises(ValueError, match="@main takes 1 argument, but got 0"):
        function()
    checked = pane.compile(ASSERT)
    with pytest.raises(pane.CheckError, match="not so"):
        checked(False)
    assert checked(True) == ()


@pytest.mark.parametrize("target", ["cuda", "rocm"])
def test_gpu_works_or_says_why_not(target):
    if target in pane.available_targets():
        assert pane.compile(HLO, target)(np.int32([1, 2]))[0].tolist() == [2, 4]
    else:
        with pytest.raises(pane.UnavailableError, match=f"{target} cannot run here"):
            pane.compile(HLO, target)
        with pytest.raises(pane.UnavailableError, match=f"{target} cannot run here"):
            pane.compile(EXAMPLES / "rolling_max.mlir", target)


def test_options_are_checked_before_shapes_are_known():
    path = EXAMPLES / "rolling_max.mlir"
    pytest.raises(pane.BadInputError, pane.compile, path, "gpu").match("unknown target 'gpu'")
    pytest.raises(pane.BadInputError, pane.compile, path, "cuda-sim", chip="sm_1").match("sm_1")
    pytest.raises(pane.BadInputError, pane.compile, path, chip="z80").match("z80")
    pytest.raises(TypeError, pane.compile, path, threads=1.5)
    assert repr(pane.compile(path)) == f"<pane.Function {path}(?xf32)>"


def test_a_chip_implies_its_target():
    if "cuda" in pane.available_targets():
        pytest.skip("this machine has the device")
    with pytest.raises(pane.UnavailableError, match="cuda cannot run here"):
        pane.compile(HLO, chip="sm_90")


def test_a_function_can_be_pickled():
    function = pickle.loads(pickle.dumps(pane.compile(EXAMPLES / "rolling_max.mlir")))
    assert function(np.float32([2, 1, 3])).tolist() == [2, 2, 3]


@pytest.mark.parametrize("window", ["3", "next(sizes)"], ids=["calls", "compiles"])
def test_exit_while_a_daemon_thread_works(window):
    script = f"""if True:
        import itertools, threading, numpy as np, pane
        sizes, started = itertools.count(8), threading.Event()
        def work():
            while True:
                pane.reduce_window(np.zeros((512, 512), np.float32), "max", {window})
                started.set()
        threading.Thread(target=work, daemon=True).start()
        assert started.wait(300)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_cache_is_bounded(monkeypatch):
    monkeypatch.setattr("pane._program.CACHE_SIZE", 2)
    function = pane.compile(EXAMPLES / "rolling_max.mlir", "interpreter")
    for size in (1, 2, 2, 3, 1):
        assert function(np.ones(size, np.float32)).tolist() == [1] * size
    info = function._program._specialize.cache_info()
    assert (info.hits, info.misses, info.currsize) == (1, 4, 2)


@pytest.mark.parametrize("target", ["cpu", "cuda-sim", "interpreter"])
def test_threads_keep_their_own_results_and_errors(target):
    rolling = pane.compile(EXAMPLES / "rolling_max.mlir", target)
    checked = pane.compile(ASSERT, target)
    size = 1 << 18 if target == "cpu" else 100

    def work(seed):
        x = np.arange(size + seed % 2, dtype=np.float32) + seed
        for _ in range(20):
            assert np.array_equal(rolling(x), x)
            if seed % 2:
                checked(True)
            else:
                pytest.raises(pane.CheckError, checked, False)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_call_releases_the_gil():
    """Another thread sees the in-place loop between its first and its last step."""
    count = pane.compile("""
      func.func @main(%x: tensor<2xi64> {tf.aliasing_output = 0 : i32}, %n: index)
          -> tensor<2xi64> {
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %y = scf.for %i = %zero to %n step %one iter_args(%so_far = %x) -> tensor<2xi64> {
          %old = pane.dynamic_slice %so_far[%i] sizes [1] : tensor<2xi64>[index] -> tensor<1xi64>
          %step = stablehlo.constant dense<1> : tensor<1xi64>
          %new = stablehlo.add %old, %step : tensor<1xi64>
          %next = pane.dynamic_update_slice %new into %so_far[%i]
              : tensor<1xi64> into tensor<2xi64>[index]
          scf.yield %next : tensor<2xi64>
        }
        return %y : tensor<2xi64>
      }""")
    x, steps, seen = np.zeros(2, np.int64), 10**8, set()
    worker = threading.Thread(target=count, args=(x, steps))
    worker.start()
    while worker.is_alive() and len(seen) < 3:
        seen.add(int(x[1]))
    worker.join()
    assert x.sum() == steps
    assert seen - {0, steps - 1}


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="the sanitizer keeps freed memory"
)
@pytest.mark.parametrize("size", [1000, 50_000])
def test_calls_leak_no_memory(size):
    rolling = pane.compile(EXAMPLES / "rolling_max.mlir", threads=1)

    def call(times):
        for _ in range(times):
            x = np.ones(size, np.float32)
            rolling(x)
            pane.convert(x[:1000:2], np.int8)

    call(1000)
    before = resident_bytes()
    call(10_000)
    # The smallest leak, of one 32-byte block a call, would come to 320 kB.
    assert resident_bytes() - before < 200_000


def test_release_memory_returns_the_pool():
    x = np.ones(16 << 20, np.uint8)
    pane.convert(x, np.float32)
    pooled = resident_bytes()
    pane.release_memory()
    assert pooled - resident_bytes() > 60 << 20
