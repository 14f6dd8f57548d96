# REQUIRES: numpy, pytest
# RUN: env LD_LIBRARY_PATH=%sim %pytest %s
"""The simulated driver's streams, devices, graphs and counts, seen through CUDA's interface."""

import ctypes

import numpy as np
import pytest
import simulated_cuda as cuda
from simulated_cuda import DriverError

INCREMENT = "ld.global.b32 %r0, [%out]; add.s32 %r0, %r0, 1; st.global.b32 [%out], %r0;"


@pytest.fixture(autouse=True)
def device():
    with cuda.on_device(0):
        yield
        cuda.call("cuCtxSynchronize")


@pytest.fixture
def counter():
    return cuda.upload(np.int32([0]))


def read(counter, stream=0):
    return cuda.download(counter, 1, np.int32, stream)[0]


def test_work_runs_only_when_it_is_waited_for():
    stream, other = cuda.create_stream(), cuda.create_stream()
    first = cuda.Marker(stream)
    event = cuda.record(stream)
    second = cuda.Marker(stream)
    cuda.call("cuStreamSynchronize", other)
    cuda.call("cuStreamSynchronize", 0)
    assert not first.has_run
    cuda.call("cuEventSynchronize", event)
    assert first.has_run and not second.has_run
    with pytest.raises(DriverError, match="NOT_READY"):
        cuda.call("cuStreamQuery", stream)
    cuda.call("cuStreamQuery", stream)
    assert second.has_run


def test_the_default_stream_takes_turns_with_blocking_ones(counter):
    cuda.launch(cuda.load_kernel(INCREMENT), counter, stream=cuda.create_stream(blocking=True))
    assert read(counter) == 1


def test_a_missing_wait_is_caught(counter):
    producer, consumer = cuda.create_stream(), cuda.create_stream()
    cuda.launch(cuda.load_kernel(INCREMENT), counter, stream=producer)
    assert read(counter, consumer) == 0
    with pytest.raises(DriverError, match="kernel test races with a copy on another stream"):
        cuda.call("cuCtxSynchronize")


def test_an_event_orders_two_streams(counter):
    producer, consumer = cuda.create_stream(), cuda.create_stream()
    cuda.launch(cuda.load_kernel(INCREMENT), counter, stream=producer)
    cuda.follow(consumer, producer)
    assert read(counter, consumer) == 1


def test_memory_follows_its_stream():
    own, other = cuda.create_stream(), cuda.create_stream()
    block = cuda.get("cuMemAllocAsync", 4, own)
    with pytest.raises(DriverError, match="another stream has yet to allocate"):
        read(block, other)
    cuda.call("cuMemFreeAsync", block, own)
    with pytest.raises(DriverError, match="that was freed"):
        read(block, own)


def test_two_blocks_race(counter):
    cuda.launch(cuda.load_kernel(INCREMENT), counter, blocks=2)
    with pytest.raises(DriverError, match="load of 4 bytes at offset 0 races with a store by anot"):
        read(counter)


def test_accesses_of_different_widths_race_only_where_they_overlap():
    words = cuda.upload(np.zeros(4, np.int32))
    text = """setp.eq.b32 %p0, %thread, 0;
        @%p0 st.global.v2.b32 [%out], {{1, 2}};
        @!%p0 st.global.b8 [%out+{}], 3;"""
    cuda.launch(cuda.load_kernel(text.format(8)), words, threads=2)
    assert cuda.download(words, 3, np.int32).tolist() == [1, 2, 3]
    cuda.launch(cuda.load_kernel(text.format(7)), words, threads=2)
    with pytest.raises(DriverError, match="at offset 7 races with a store by thread 0"):
        read(words)


def test_the_read_only_cache_misses_the_kernels_own_store(counter):
    cuda.launch(cuda.load_kernel(INCREMENT + "ld.global.nc.b32 %r0, [%out];"), counter)
    with pytest.raises(DriverError, match="read-only cache"):
        read(counter)


def test_devices_are_apart(counter):
    kernel, stream = cuda.load_kernel(INCREMENT), cuda.create_stream()
    with cuda.on_device(1):
        with pytest.raises(DriverError, match="kernel is another device's"):
            cuda.launch(kernel, counter)
        with pytest.raises(DriverError, match="stream is not the current device's"):
            cuda.call("cuStreamSynchronize", stream)
        with pytest.raises(DriverError, match="on device 1 is of the memory of device 0"):
            read(counter)
    with cuda.on_device(None), pytest.raises(DriverError, match="INVALID_CONTEXT"):
        read(counter)


def test_a_graph_runs_when_it_is_launched(counter):
    kernel, stream = cuda.load_kernel(INCREMENT), cuda.create_stream()
    graph = cuda.capture(stream, lambda: cuda.launch(kernel, counter, stream=stream))
    assert read(counter, stream) == 0
    for _ in range(3):
        cuda.call("cuGraphLaunch", graph, stream)
    assert read(counter, stream) == 3


@pytest.mark.parametrize("work", ["cuStreamSynchronize", "cuMemAlloc_v2"])
def test_a_wait_or_a_plain_allocation_spoils_a_capture(work):
    stream = cuda.create_stream()

    def spoil():
        with pytest.raises(DriverError, match="CAPTURE_UNSUPPORTED"):
            cuda.get(work, 4) if "Alloc" in work else cuda.call(work, stream)

    with pytest.raises(DriverError, match="CAPTURE_INVALIDATED"):
        cuda.capture(stream, spoil)


def test_a_cubin_is_refused():
    with pytest.raises(DriverError, match="NO_BINARY_FOR_GPU"):
        cuda.get("cuModuleLoadData", b"\x7fELF")


def take_statistics():
    counts = (ctypes.c_int64 * 6)()
    cuda.call("cuCtxSynchronize")
    cuda.call("paneSimTakeStatistics", counts)
    return list(counts)


LOAD_WIDE = "ld.{}.v4.b32 {{%r0, %r1, %r2, %r3}}, [%d0];"
STORE_WIDE = "st.global.v4.b32 [%d0+{}], {{0, 0, 0, 0}};"


# Launches, bytes loaded and stored, bytes of sectors, shared requests and conflicts.
@pytest.mark.parametrize(
    "base, stride, access, counts",
    [
        ("%out", 16, LOAD_WIDE.format("global"), [1, 1024, 0, 1024, 0, 0]),
        ("%out", 64, "ld.global.b32 %r0, [%d0];", [1, 256, 0, 2048, 0, 0]),
        ("%out", 0, "ld.global.b32 %r0, [%d0];", [1, 8, 0, 64, 0, 0]),
        ("%out", 32, STORE_WIDE.format(0) + STORE_WIDE.format(16), [1, 0, 2048, 4096, 0, 0]),
        ("table", 16, LOAD_WIDE.format("shared"), [1, 0, 0, 0, 2, 0]),
        ("table", 128, "ld.shared.b32 %r0, [%d0];", [1, 0, 0, 0, 2, 62]),
        ("table", 0, "ld.shared.b32 %r0, [%d0];", [1, 0, 0, 0, 2, 0]),
    ],
)
def test_traffic_of_64_threads(base, stride, access, counts):
    kernel = cuda.load_kernel(
        f""".shared .align 16 .b8 table[8192];
        mov.b64 %d0, {base}; mad.wide.u32 %d0, %thread, {stride}, %d0; {access}"""
    )
    take_statistics()
    cuda.call("paneSimConfigure", 5, 1)
    cuda.launch(kernel, cuda.get("cuMemAlloc_v2", 8192), threads=64)
    cuda.call("paneSimConfigure", 0, 0)
    assert take_statistics() == counts


def test_a_seed_shuffles_blocks_and_threads():
    # Every thread strays, so the fault names the one that ran first.
    kernel = cuda.load_kernel(INCREMENT)

    def first_thread(seed):
        cuda.call("paneSimConfigure", seed, 0)
        cuda.launch(kernel, 0, blocks=100, threads=256)
        cuda.call("paneSimConfigure", 0, 0)
        with pytest.raises(DriverError) as fault:
            cuda.call("cuCtxSynchronize")
        return str(fault.value)

    assert "block (0, 0, 0), thread (0, 0, 0)" in first_thread(0)
    assert first_thread(1) == first_thread(1)
    assert len({first_thread(seed) for seed in range(4)}) == 4
