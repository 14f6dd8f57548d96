# REQUIRES: numpy, pytest
# RUN: env LD_LIBRARY_PATH=%sim PANE_RUNTIME=%runtime %pytest --basetemp=%t %s
"""Compiled libraries and the runtime, in a process whose own code uses the GPU too."""

import _ctypes
import ctypes
import os
import shutil
import subprocess
import sys
from ctypes import c_int64, c_void_p
from pathlib import Path

import numpy as np
import pytest
import simulated_cuda as cuda

INPUTS = Path(__file__).with_name("Inputs")
CUDA, ROCM = 0, 1

runtime = ctypes.CDLL(os.environ["PANE_RUNTIME"])
runtime.paneLastError.restype = ctypes.c_char_p
runtime.paneDeviceAllocate.restype = c_void_p
runtime.paneDeviceStopTimer.restype = ctypes.c_double


@pytest.fixture
def stream():
    with cuda.on_device(0):
        own = cuda.create_stream()
        runtime.paneDeviceSetStream(c_void_p(own))
        yield own
        runtime.paneDeviceSetStream(None)
        cuda.call("cuCtxSynchronize")


class Program:
    def __init__(self, name, folder):
        flags = ["--target=cuda", "--emit=shared", "--name=run", "-o", folder / "program.so"]
        subprocess.check_call(["pane-compile", INPUTS / f"{name}.mlir", *flags])
        self.library = ctypes.CDLL(str(folder / "program.so"))

    def __call__(self, *addresses):
        if status := self.library.run(*map(c_void_p, addresses)):
            raise RuntimeError(f"status {status}: {runtime.paneLastError().decode()}")

    def unload(self):
        _ctypes.dlclose(self.library._handle)


class Total:
    """Buffers for total.mlir."""

    def __init__(self):
        self.first = np.arange(8, dtype=np.int32)
        self.buffers = [cuda.upload(array) for array in (self.first, self.first, self.first[:1])]

    def check(self, stream):
        row, total = self.first, 0
        for step in range(5):
            total += row[step]
            row = row + total
        assert cuda.download(self.buffers[1], 8, np.int32, stream).tolist() == row.tolist()
        assert cuda.download(self.buffers[2], 1, np.int32, stream) == total


def test_a_loop_that_carries_a_scalar_does_not_wait(tmp_path, stream):
    program, total = Program("total", tmp_path), Total()
    earlier = cuda.Marker(stream)
    program(*total.buffers)
    assert not earlier.has_run
    total.check(stream)


def test_a_call_runs_on_the_current_device(tmp_path):
    program = Program("total", tmp_path)
    for ordinal in (1, 0):
        with cuda.on_device(ordinal):
            total = Total()
            program(*total.buffers)
            total.check(0)


@pytest.mark.parametrize("current", [None, 0])
def test_work_on_another_device_leaves_the_current_one(tmp_path, current):
    program = Program("lookup", tmp_path)
    with cuda.on_device(1):
        buffers = [cuda.upload(np.zeros(4, np.int32)) for _ in range(2)]
    with cuda.on_device(current):
        runtime.paneDeviceSetOrdinal(1)
        try:
            program(*buffers)
        finally:
            runtime.paneDeviceSetOrdinal(-1)
        assert cuda.current_device() == current
        program.unload()
        assert cuda.current_device() == current


def test_the_pool_has_a_cap_and_can_be_emptied(stream):
    runtime.paneDeviceSelect(CUDA)
    runtime.paneReleaseMemory()
    before = cuda.free_bytes()
    blocks = [runtime.paneDeviceAllocate(c_int64(256 << 20)) for _ in range(4)]
    for block in blocks:
        runtime.paneDeviceFree(c_void_p(block))
    runtime.paneDeviceSynchronize()
    assert 0 < before - cuda.free_bytes() <= 512 << 20
    runtime.paneReleaseMemory()
    assert cuda.free_bytes() == before


def test_memory_serves_any_stream(stream):
    runtime.paneDeviceSelect(CUDA)
    earlier = cuda.Marker(stream)
    block = runtime.paneDeviceAllocate(c_int64(4))
    other = cuda.create_stream()
    cuda.call("cuMemsetD32Async", block, 7, 1, other)
    assert cuda.download(block, 1, np.int32, other) == 7
    assert not earlier.has_run


def test_even_the_first_call_can_be_captured(tmp_path, stream):
    program, total = Program("total", tmp_path), Total()
    graph = cuda.capture(stream, lambda: program(*total.buffers))
    for _ in range(2):
        total.first = total.first[::-1] * 3
        cuda.call("cuMemcpyHtoDAsync_v2", total.buffers[0], total.first.ctypes.data, 32, stream)
        cuda.call("cuGraphLaunch", graph, stream)
        total.check(stream)


def test_a_graph_outlives_its_program(tmp_path, stream):
    program = Program("lookup", tmp_path)
    source, direct, replayed = (cuda.upload(np.int32([3, 0, 1, 2])) for _ in range(3))
    graph = cuda.capture(stream, lambda: program(source, replayed))
    program(source, direct)
    program.unload()
    cuda.call("cuGraphLaunch", graph, stream)
    results = [cuda.download(each, 4, np.int32, stream).tolist() for each in (direct, replayed)]
    assert results[0] == results[1] != [3, 0, 1, 2]


def test_a_call_that_must_wait_is_refused_by_a_capture(tmp_path, stream):
    program, buffers = Program("until", tmp_path), Total().buffers[:2]

    def call():
        with pytest.raises(RuntimeError, match="status 2: a graph cannot capture this call"):
            program(*buffers)

    assert cuda.capture(stream, call)


def test_a_timer_waits_and_a_misaligned_buffer_is_refused(tmp_path, stream):
    program, total = Program("total", tmp_path), Total()
    runtime.paneDeviceSelect(CUDA)
    runtime.paneDeviceStartTimer()
    earlier = cuda.Marker(stream)
    assert runtime.paneDeviceStopTimer() >= 0 and earlier.has_run
    with pytest.raises(RuntimeError, match="status 2: device buffers must be aligned to 16 bytes"):
        program(total.buffers[0] + 4, *total.buffers[1:])


@pytest.mark.parametrize("name", ["libamdhip64.so.7", "libamdhip64-1a2b3c4d.so.7"])
def test_a_wheels_hip_runtime_is_the_one_that_is_used(tmp_path, name):
    simulator = Path(os.environ["LD_LIBRARY_PATH"], "libpane_sim_hip.so")
    shutil.copy(simulator, tmp_path / name)
    shutil.copy(simulator, tmp_path / "libamdhip64.so")
    script = f"""if True:
        import ctypes
        ctypes.CDLL("{tmp_path / name}")
        assert not ctypes.CDLL("{os.environ["PANE_RUNTIME"]}").paneDeviceProbe({ROCM})
        print(*{{line.split()[-1] for line in open("/proc/self/maps") if "amdhip" in line}})"""
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    loaded = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert loaded.split() == [str(tmp_path / name)]
