"""Passes arrays to and from other libraries through DLPack."""

import sys
from typing import Any

import numpy as np

from pane import _core
from pane._core import View
from pane._elements import DTYPES, UINT8, bits_of, check_fits_jax, element_of
from pane._errors import BadInputError

# The types of ml_dtypes that take a byte. DLPack packs some of them, and libraries lack others.
_ML_BYTES = {
    index for index, dtype in enumerate(DTYPES) if dtype.itemsize == 1 and dtype.kind in "Vf"
}


def to_numpy(view: View) -> Any:
    memory: Any = view
    if view.is_contiguous:
        return np.ndarray(view.shape, DTYPES[view.element], memory)
    return np.ndarray(view.shape, DTYPES[view.element], memory, view.offset, view.strides)


def library_of(array: Any) -> Any:
    for name, kind in (("torch", "Tensor"), ("jax", "Array"), ("cupy", "ndarray")):
        module = sys.modules.get(name)
        if module and isinstance(array, getattr(module, kind)):
            return module
    return None


def name_of(library: Any) -> str:
    """For what `library_of` gives, which may be None."""
    return library.__name__ if library else ""


def is_foreign(value: Any) -> bool:
    """Whether `value` is an array of a library other than NumPy."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray)


def is_packed_jax_array(array: Any) -> bool:
    """Whether `array` must pass through NumPy, which has a byte for each element."""
    return name_of(library_of(array)) == "jax" and bits_of(element_of(array.dtype)) < 8


def torch_dtype(torch: Any, element: int) -> Any:
    if not hasattr(torch, name := DTYPES[element].name):
        raise BadInputError(f"PyTorch has no dtype for a result of {name}; pass NumPy arrays")
    return getattr(torch, name)


def recast(array: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    """The bytes of a dense array with that shape and dtype. It is `array`, if that has them."""
    if array.shape == shape and array.dtype == dtype:
        return array
    return array.reshape(-1).view(dtype).reshape(shape)


def view_array(array: Any, may_write: bool, **options: int) -> View:
    """`options` are those of `__dlpack__`."""
    source, torch = array if may_write else None, sys.modules.get("torch")
    if torch and library_of(array) is torch and array.itemsize == 1:
        capsule = array.view(torch.uint8).__dlpack__(**options)
        return _core.view_dlpack(capsule, source).reinterpret(element_of(array.dtype))
    return _core.view_dlpack(array.__dlpack__(**options), source)


def export_to(library: Any, view: View) -> Any:
    """An array of `library` that shares the memory of `view`."""
    if library.__name__ == "jax":
        check_fits_jax(library, view.element)
        if bits_of(view.element) == 6:
            raise BadInputError(f"JAX has no arrays of {DTYPES[view.element]}; pass NumPy arrays")
        if bits_of(view.element) < 8:
            # XLA packs such elements, and the first of each byte is the one that counts.
            whole = library.dlpack.from_dlpack(view.reinterpret(UINT8).export())
            return library.lax.bitcast_convert_type(whole, DTYPES[view.element])[..., 0]
        return library.dlpack.from_dlpack(view.export())
    if library.__name__ == "torch" and view.element in _ML_BYTES:
        dtype = torch_dtype(library, view.element)
        return library.from_dlpack(view.reinterpret(UINT8).export()).view(dtype)
    return library.from_dlpack(view.export())
