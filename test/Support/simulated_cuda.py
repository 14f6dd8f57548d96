"""Calls the simulated CUDA driver, whose folder must be on LD_LIBRARY_PATH."""

import contextlib
import ctypes
from ctypes import byref, c_char_p, c_size_t, c_void_p

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
assert hasattr(driver, "paneSimExplain"), "this is a real driver"


class DriverError(Exception):
    pass


def call(name, *arguments):
    """Python's integers are passed in 64 bits, which suits narrower parameters too."""
    code = getattr(driver, name)(*(c_void_p(a) if type(a) is int else a for a in arguments))
    if code:
        title, text = c_char_p(), c_char_p()
        driver.cuGetErrorName(code, byref(title))
        driver.cuGetErrorString(code, byref(text))
        raise DriverError(f"{title.value.decode()}: {text.value.decode()}")


def get(name, *arguments):
    """What a function gives through its first parameter."""
    result = c_void_p()
    call(name, byref(result), *arguments)
    return result.value or 0


def make_current(ordinal):
    """None leaves the thread without a device."""
    call("cuCtxSetCurrent", None if ordinal is None else get("cuDevicePrimaryCtxRetain", ordinal))


def current_device():
    return get("cuCtxGetDevice") if get("cuCtxGetCurrent") else None


@contextlib.contextmanager
def on_device(ordinal):
    previous = current_device()
    make_current(ordinal)
    try:
        yield
    finally:
        make_current(previous)


def create_stream(blocking=False):
    return get("cuStreamCreate", int(not blocking))


def record(stream):
    event = get("cuEventCreate", 0)
    call("cuEventRecord", event, stream)
    return event


def follow(later, earlier):
    call("cuStreamWaitEvent", later, record(earlier), 0)


def upload(array):
    address = get("cuMemAlloc_v2", array.nbytes)
    call("cuMemcpyHtoD_v2", address, array.ctypes.data, array.nbytes)
    return address


def download(address, shape, dtype, stream=0):
    array = np.empty(shape, dtype)
    call("cuMemcpyDtoHAsync_v2", array.ctypes.data, address, array.nbytes, stream)
    call("cuStreamSynchronize", stream)
    return array


def free_bytes():
    free, total = c_size_t(), c_size_t()
    call("cuMemGetInfo_v2", byref(free), byref(total))
    return free.value


class Marker:
    """Work on a stream, which shows whether anything has waited for that stream since."""

    def __init__(self, stream):
        self.target = np.zeros(1, np.int32)
        self.source = get("cuMemAllocAsync", 4, stream)
        call("cuMemsetD32Async", self.source, 1, 1, stream)
        call("cuMemcpyDtoHAsync_v2", self.target.ctypes.data, self.source, 4, stream)
        _pending.append(self)

    @property
    def has_run(self):
        return bool(self.target[0])


# The copy of a marker may outlive its test.
_pending = []


def capture(stream, work):
    """A graph of what `work` queues on `stream`, ready to be launched."""
    graph = c_void_p()
    call("cuStreamBeginCapture_v2", stream, 0)
    try:
        work()
    finally:
        call("cuStreamEndCapture", stream, byref(graph))
    return get("cuGraphInstantiateWithFlags", graph, 0)


def load_kernel(body, parameters="", target="sm_90"):
    """A kernel whose first parameter is in %out, with %thread, %block and some free registers."""
    text = f""".version 8.1
        .target {target}
        .address_size 64
        .visible .entry test(.param .u64 out{parameters}) {{
        .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<4>, %thread, %block; .reg .b64 %d<4>, %out;
        ld.param.b64 %out, [out]; mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
        {body}
        }}"""
    return get("cuModuleGetFunction", get("cuModuleLoadData", text.encode()), b"test")


def launch(kernel, *addresses, blocks=1, threads=1, stream=0):
    values = [c_void_p(address) for address in addresses]
    pointers = (c_void_p * len(values))(*map(ctypes.addressof, values))
    call("cuLaunchKernel", kernel, blocks, 1, 1, threads, 1, 1, 0, stream, pointers, None)
