"""Stand-ins for CuPy, PyTorch and JAX whose arrays are on the simulated CUDA driver.

Each has what Pane uses of the library, and its habits that matter here: a stream for each device,
an allocator that reuses a freed block at once, and DLPack's rule for streams.
"""

import contextlib
import copy
import ctypes
import types
from ctypes import c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np
import simulated_cuda as cuda


class ManagedTensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("rank", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
        ("offset", c_uint64),
        ("owner", c_void_p),
        ("deleter", ctypes.CFUNCTYPE(None, c_void_p)),
    ]


exported = {}
forget = ctypes.CFUNCTYPE(None, c_void_p)(lambda address: exported.pop(address) and None)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
CAPSULE_NAME = b"dltensor"


class Array:
    """`library` is set by a subclass for each."""

    def __init__(self, shape, dtype, ordinal):
        self.shape, self.dtype, self.device = tuple(shape), np.dtype(dtype), ordinal
        self.itemsize = self.dtype.itemsize
        self.size = max(int(np.prod(shape)) * self.itemsize, 1)
        self.stream = self.library.streams[ordinal]
        self.address = self.library.take(ordinal, self.size)
        self.data = types.SimpleNamespace(ptr=self.address)

        self.base, self.strides = None, np.empty(self.shape, dtype).strides

    def __del__(self):
        if self.base is None:
            self.library.idle.setdefault((self.device, self.size), []).append(self.address)

    def _mirror(self):
        """A copy of the base on the host, and this view of it."""
        base = self.base or self
        with cuda.on_device(self.device):
            whole = cuda.download(base.address, base.shape, self.dtype, self.stream)
        offset = self.address - base.address
        return whole, np.ndarray(self.shape, self.dtype, whole, offset, self.strides)

    def cut(self, function):
        """The view that `function` makes of a NumPy array."""
        view, layout = copy.copy(self), np.empty(self.shape, self.dtype)
        part = function(layout)
        view.base, view.shape, view.strides = self, part.shape, part.strides
        view.address += part.ctypes.data - layout.ctypes.data
        view.data = types.SimpleNamespace(ptr=view.address)
        return view

    def view(self, dtype):
        assert self.dtype == np.uint8
        return self

    def transpose(self, axes):
        return self.cut(lambda layout: layout.transpose(axes))

    def __setitem__(self, index, values):
        whole, part = self._mirror()
        part[index] = values.tolist()
        self.library.upload(self.base or self, whole)

    def __dlpack_device__(self):
        return 2, self.device

    def __dlpack__(self, stream=None):
        if self.library.__name__ == "torch" and cuda.current_device() != self.device:
            raise BufferError("Can't export tensors on a different CUDA device index")
        with cuda.on_device(self.device):
            if stream != self.stream:
                cuda.follow(stream or 1, self.stream)
        shape = (c_int64 * len(self.shape))(*self.shape)
        code = {"i": 0, "u": 1, "f": 2, "b": 6}[self.dtype.kind]
        tensor = ManagedTensor(
            self.address, (2, self.device), len(shape), code, 8 * self.itemsize, 1, shape
        )
        strides = (c_int64 * len(shape))(*(stride // self.itemsize for stride in self.strides))
        tensor.strides, tensor.deleter = strides, forget
        exported[ctypes.addressof(tensor)] = tensor, shape, strides, self
        return new_capsule(ctypes.addressof(tensor), CAPSULE_NAME, None)

    def tolist(self):
        return self._mirror()[1].tolist()

    # What PyTorch's tensors have besides.
    requires_grad = False
    permute = transpose
    resolve_conj = resolve_neg = contiguous = lambda self: self

    def data_ptr(self):
        return self.address

    def is_floating_point(self):
        return self.dtype.kind == "f"


class Library(types.ModuleType):
    def __init__(self, name):
        super().__init__(name)
        self.streams, self.idle, self.blocks, self.sources = [], {}, set(), []
        for ordinal in range(2):
            with cuda.on_device(ordinal):
                self.streams.append(cuda.create_stream())
        self.ndarray = self.Tensor = self.Array = type("Array", (Array,), {"library": self})

        space = types.SimpleNamespace
        self.cuda = space(
            device=cuda.on_device,
            Device=cuda.on_device,
            current_stream=lambda ordinal: space(cuda_stream=self.streams[ordinal]),
            get_current_stream=lambda: space(ptr=self.streams[cuda.current_device()]),
        )
        self.autograd = space(
            forward_ad=space(unpack_dual=lambda tensor: space(tangent=None)),
            graph=space(increment_version=lambda tensor: None),
        )
        self._C = space(_get_dispatch_mode=lambda key: None, _TorchDispatchModeKey=space(PROXY=0))
        self.jit = space(is_tracing=lambda: False)
        self.core = space(Tracer=type("Tracer", (), {}))
        self.dtypes = space(canonicalize_dtype=np.dtype)
        self.enable_x64 = self.ensure_compile_time_eval = contextlib.nullcontext
        self.numpy = self
        for dtype in ("uint8", "int32", "float32"):
            setattr(self, dtype, np.dtype(dtype))

    def take(self, ordinal, size):
        if idle := self.idle.get((ordinal, size)):
            return idle.pop()
        with cuda.on_device(ordinal):
            address = cuda.get("cuMemAllocAsync", size, self.streams[ordinal])
        self.blocks.add(address)
        return address

    def empty(self, shape, dtype, device=None):
        return self.Array(shape, dtype, cuda.current_device() if device is None else device)

    def asarray(self, array, order):
        return array

    def put(self, values, ordinal=0):
        """An array whose elements are still on their way."""
        array = self.Array(values.shape, values.dtype, ordinal)
        self.upload(array, values)
        return array

    def upload(self, array, values):
        self.sources.append(values)
        with cuda.on_device(array.device):
            arguments = array.address, values.ctypes.data, values.nbytes, array.stream
            cuda.call("cuMemcpyHtoDAsync_v2", *arguments)
