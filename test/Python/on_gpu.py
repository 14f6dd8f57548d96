# REQUIRES: pytest
# RUN: env LD_LIBRARY_PATH=%sim PYTHONPATH=$PYTHONPATH:%S/Inputs %pytest %s
"""Arrays on a GPU, with stand-ins for their libraries on the simulated driver."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import simulated_cuda as cuda
from gpu_libraries import Library

import pane

ROW = np.arange(8, dtype=np.int32)
# It has temporaries, and a loop that carries a scalar.
TOTAL = Path(__file__).parents[1] / "Runtime/GPU/Inputs/total.mlir"
LIBRARIES = {name: Library(name) for name in ("cupy", "torch", "jax")}
every_library = pytest.mark.parametrize("library", LIBRARIES.values(), ids=list(LIBRARIES))
streamed = pytest.mark.parametrize("library", list(LIBRARIES.values())[:2], ids=["cupy", "torch"])


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    for name, library in LIBRARIES.items():
        monkeypatch.setitem(sys.modules, name, library)
    with cuda.on_device(0):
        yield
    # This reports any race between streams.
    for ordinal in range(2):
        with cuda.on_device(ordinal):
            cuda.call("cuCtxSynchronize")


def on_host(function, *arguments):
    return [result.tolist() for result in pane.compile(function, "cpu")(*arguments)]


@every_library
def test_results_and_temporaries_are_the_librarys_memory(library):
    total = pane.compile(TOTAL)
    pane.release_memory()
    results = total(library.put(ROW))
    assert all(type(result) is library.Array for result in results)
    assert {result.address for result in results} <= library.blocks
    assert [result.tolist() for result in results] == on_host(TOTAL, ROW)
    cuda.call("cuCtxSynchronize")
    before = cuda.free_bytes()
    pane.release_memory()
    assert cuda.free_bytes() == before


@every_library
def test_a_freed_result_may_still_be_read(library):
    result = pane.convert(library.put(ROW), np.float32)
    seen = np.zeros(8, np.float32)
    cuda.call("cuMemcpyDtoHAsync_v2", seen.ctypes.data, result.address, 32, result.stream)
    del result
    assert pane.convert(library.put(-ROW), np.float32).tolist() == (-ROW).tolist()
    assert seen.tolist() == ROW.tolist()


def test_a_result_for_an_unknown_library_is_freed_after_all_streams():
    library = Library("unknown")
    result = pane.convert(library.put(ROW), np.float32)
    assert result.__dlpack_device__() == (2, 0)
    reader = cuda.Marker(library.streams[0])
    with cuda.on_device(1):
        del result
        assert reader.has_run and cuda.current_device() == 1


@every_library
def test_an_array_need_not_be_on_the_current_device(library):
    result = pane.reduce_window(library.put(ROW, ordinal=1), "max", 3)
    assert result.device == 1 and result.tolist() == ROW[2:].tolist()
    del result
    assert cuda.current_device() == 0
    with pytest.raises(pane.BadInputError, match="on different GPUs"):
        pane.dynamic_update_slice(library.put(ROW), library.put(ROW, ordinal=1), [0])


def test_host_arrays_go_to_the_current_device():
    total = pane.compile(TOTAL, target="cuda")
    for ordinal in range(2):
        markers = []
        for each in range(2):
            with cuda.on_device(each):
                markers.append(cuda.Marker(0))
        with cuda.on_device(ordinal):
            assert [result.tolist() for result in total(ROW)] == on_host(TOTAL, ROW)
            assert cuda.current_device() == ordinal
        assert [marker.has_run for marker in markers] == [each == ordinal for each in range(2)]


@pytest.mark.parametrize("first, second", [("torch", "cupy"), ("cupy", "jax"), ("jax", "torch")])
def test_each_array_is_ready_for_the_stream_of_the_call(first, second):
    result = pane.dynamic_update_slice(
        LIBRARIES[first].put(ROW), LIBRARIES[second].put(-ROW[:3]), [4]
    )
    # The second library is free to reuse the update's memory.
    LIBRARIES[second].put(ROW[:3] + 100).tolist()
    assert result.tolist() == [0, 1, 2, 3, 0, -1, -2, 7]


@streamed
def test_an_append_at_python_integers_never_waits(library):
    cache = library.put(np.zeros((2, 2, 3, 4), np.float32))
    token = library.put(np.ones((2, 2, 1, 4), np.float32))
    earlier = cuda.Marker(cache.stream)
    for position in (0, 2):
        assert pane.dynamic_update_slice(cache, token, (0, 0, position, 0), donate=True) is cache
    assert not earlier.has_run
    assert np.array(cache.tolist())[1, 1, :, 3].tolist() == [1, 0, 1]


@streamed
def test_a_loop_that_carries_a_scalar_never_waits(library):
    total, earlier = pane.compile(TOTAL), cuda.Marker(library.streams[0])
    results = total(library.put(ROW))
    assert not earlier.has_run
    assert [result.tolist() for result in results] == on_host(TOTAL, ROW)


@streamed
def test_a_graph_captures_a_call(library):
    row, results = library.put(ROW), []
    stream = row.stream
    graph = cuda.capture(stream, lambda: results.append(pane.dynamic_slice(row, [5], [3])))
    for values in (ROW * 2, ROW * 3):
        cuda.call("cuMemcpyHtoDAsync_v2", row.address, values.ctypes.data, 32, stream)
        cuda.call("cuGraphLaunch", graph, stream)
        assert results[0].tolist() == values[5:].tolist()
    # The block was the graph's.
    library.idle.clear()


CUTS = {
    "transposed": lambda x: x.T,
    "misaligned": lambda x: x[1:],
    "cropped": lambda x: x[1:5, 2:7],
    "reversed": lambda x: x[::-1, ::-2],
    "turned": lambda x: x[::2, 1:].T,
}


@streamed
@pytest.mark.parametrize("cut", CUTS.values(), ids=list(CUTS))
def test_views_are_read_and_updated_where_they_lie(library, cut):
    host = np.arange(54, dtype=np.int32).reshape(6, 9)
    base = library.put(host.copy())
    view, earlier = base.cut(cut), cuda.Marker(base.stream)
    result = pane.reduce_window(view, "max", (2, 2))
    update = np.int32([[-1, -2], [-3, -4]])
    assert pane.dynamic_update_slice(view, library.put(update), (1, 99), donate=True) is view
    assert not earlier.has_run
    expected = pane.reduce_window(cut(host), "max", (2, 2))
    assert (result.tolist(), result.strides) == (expected.tolist(), expected.strides)
    cut(host)[1:3, -2:] = update
    assert base.tolist() == host.tolist()


@streamed
@pytest.mark.parametrize("cut", [np.asarray, *CUTS.values()], ids=["whole", *CUTS])
def test_out_on_a_gpu(library, cut):
    host = np.zeros((6, 9), np.float32)
    base = library.put(host.copy())
    out = base.cut(cut)
    values = np.arange(cut(host).size, dtype=np.int32).reshape(out.shape)
    assert pane.convert(library.put(values), np.float32, out=out) is out
    cut(host)[...] = values
    assert base.tolist() == host.tolist()
    with pytest.raises(pane.BadInputError, match="on the device of the arguments"):
        pane.convert(values, np.float32, out=out)


def test_a_librarys_own_error_for_a_temporary_comes_through(monkeypatch):
    library = LIBRARIES["cupy"]
    empty = library.empty

    def refuse_bytes(shape, dtype):
        if dtype == np.uint8:
            raise MemoryError("the library's own")
        return empty(shape, dtype)

    monkeypatch.setattr(library, "empty", refuse_bytes)
    with pytest.raises(MemoryError, match="the library's own"):
        pane.compile(TOTAL)(library.put(ROW))


def test_release_memory_empties_the_pool_of_a_gpu():
    pane.release_memory()
    before = cuda.free_bytes()
    pane.convert(np.zeros(1 << 16, np.float32), np.int8, target="cuda")
    assert cuda.free_bytes() < before
    pane.release_memory()
    assert cuda.free_bytes() == before


def test_arrays_on_a_chip_without_code_are_computed_on_the_cpu():
    script = """if True:
        import sys, numpy as np, pane, gpu_libraries
        cupy = sys.modules["cupy"] = gpu_libraries.Library("cupy")
        for size in (2, 3):
            print(pane.reduce_window(cupy.put(np.int32([1, 5, 2])), "max", size).tolist())"""
    environment = os.environ | {"PANE_SIM_DEVICES": "sm_35,sm_35"}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert run.stdout.split(b"\n")[:2] == [b"[5, 5]", b"[5]"], run.stderr
    assert run.stderr.count(b"Pane runs on the CPU") == 1
