"""How each library's arrays are used on a GPU: in its stream, and with its memory."""

import contextlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from pane._core import View
from pane._dlpack import name_of, recast, torch_dtype, view_array
from pane._elements import DTYPES, check_fits_jax

# In bytes. A kernel's widest access needs it.
_ALIGNMENT = 16
# What DLPack calls the default stream.
_DEFAULT_STREAMS = {"cuda": 1, "rocm": 0}


class Gpu:
    """The GPU of one call, which the library of its first array there owns.

    This class serves a library that Pane does not know. Results then have Pane's own memory.
    """

    #: The stream that the call works in.
    stream = 0
    #: Whether the library would not wait for that stream before it uses or frees an array.
    must_wait = True
    #: Whether results and temporaries come from `allocate`.
    allocates = False

    def __init__(self, library: Any, target: str, ordinal: int, array: Any) -> None:
        self.library, self.target, self.ordinal = library, target, ordinal

    def _current(self) -> AbstractContextManager[Any]:
        """Makes the GPU the library's current one."""
        return contextlib.nullcontext()

    def make_dense(self, array: Any) -> Any:
        return array

    def transpose(self, array: Any, axes: Sequence[int]) -> Any:
        return array.transpose(axes)

    def assign(self, array: Any, values: Any) -> None:
        with self._current():
            array[...] = values

    def _make_empty(self, shape: Sequence[int], element: int) -> Any:
        raise NotImplementedError

    def view(self, array: Any, stream: int, may_write: bool) -> View:
        """One of the library's arrays, once `stream` waits for the work that makes it."""
        with self._current():
            return view_array(array, may_write, stream=stream or _DEFAULT_STREAMS[self.target])

    def allocate(self, shape: Sequence[int], element: int) -> View:
        with self._current():
            array = self._make_empty(shape, element)
        view = self.view(array, self.stream, may_write=False)
        view.made = array
        return view

    def wrap(self, view: View) -> Any:
        return view.export()


class _StreamedGpu(Gpu):
    """For a library that has a current stream, and arrays that can be written."""

    must_wait = False
    allocates = True

    def _dtype(self, element: int) -> Any:
        return DTYPES[element]

    def wrap(self, view: View) -> Any:
        if view.made is not None:
            return view.made
        return recast(view.source, view.shape, self._dtype(view.element))


class _TorchGpu(_StreamedGpu):
    def __init__(self, library: Any, target: str, ordinal: int, array: Any) -> None:
        super().__init__(library, target, ordinal, array)
        self.stream = library.cuda.current_stream(ordinal).cuda_stream
        self._device = array.device

    def _current(self) -> Any:
        return self.library.cuda.device(self.ordinal)

    def _dtype(self, element: int) -> Any:
        return torch_dtype(self.library, element)

    def make_dense(self, array: Any) -> Any:
        array = array.contiguous()
        return array.clone() if array.data_ptr() % _ALIGNMENT else array

    def transpose(self, array: Any, axes: Sequence[int]) -> Any:
        return array.permute(axes)

    def _make_empty(self, shape: Sequence[int], element: int) -> Any:
        return self.library.empty(shape, dtype=self._dtype(element), device=self._device)


class _CupyGpu(_StreamedGpu):
    def __init__(self, library: Any, target: str, ordinal: int, array: Any) -> None:
        super().__init__(library, target, ordinal, array)
        with self._current():
            self.stream = library.cuda.get_current_stream().ptr

    def _current(self) -> Any:
        return self.library.cuda.Device(self.ordinal)

    def make_dense(self, array: Any) -> Any:
        with self._current():
            array = self.library.asarray(array, order="C")
            return array.copy() if array.data.ptr % _ALIGNMENT else array

    def _make_empty(self, shape: Sequence[int], element: int) -> Any:
        return self.library.empty(shape, self._dtype(element))


class _JaxGpu(Gpu):
    """XLA's stream is its own, so the call fills a new array and waits before JAX sees that."""

    allocates = True

    def __init__(self, library: Any, target: str, ordinal: int, array: Any) -> None:
        super().__init__(library, target, ordinal, array)
        self._device = array.device

    def _make_empty(self, shape: Sequence[int], element: int) -> Any:
        jax = self.library
        with jax.enable_x64(), jax.ensure_compile_time_eval():
            return jax.numpy.empty(shape, DTYPES[element], device=self._device)

    def wrap(self, view: View) -> Any:
        check_fits_jax(self.library, view.element)
        return view.made


def find_gpu(library: Any, target: str, ordinal: int, array: Any) -> Gpu:
    kinds = {"torch": _TorchGpu, "cupy": _CupyGpu, "jax": _JaxGpu}
    return kinds.get(name_of(library), Gpu)(library, target, ordinal, array)
