"""Passes arrays to and from other libraries through DLPack."""

import sys
from typing import Any

import numpy as np

from pane import _core
from pane._core import View
from pane._elements import DTYPES, ELEMENTS, check_fits_jax, element_of

_BYTE = ELEMENTS[np.dtype(np.uint8)]
# Older versions of PyTorch have these types, but pass them through DLPack only as bytes.
_FLOAT8 = {index for index, dtype in enumerate(DTYPES) if dtype.name.startswith("float8")}


def library_of(array: Any) -> Any:
    for name, kind in (("torch", "Tensor"), ("jax", "Array"), ("cupy", "ndarray")):
        module = sys.modules.get(name)
        if module and isinstance(array, getattr(module, kind)):
            return module
    return None


def view_array(array: Any, may_write: bool, **options: int) -> View:
    """`options` are those of `__dlpack__`."""
    source, torch = array if may_write else None, sys.modules.get("torch")
    if torch and library_of(array) is torch and array.itemsize == 1 and array.is_floating_point():
        capsule = array.view(torch.uint8).__dlpack__(**options)
        return _core.view_dlpack(capsule, source).reinterpret(element_of(array.dtype))
    return _core.view_dlpack(array.__dlpack__(**options), source)


def export_to(library: Any, view: View) -> Any:
    """An array of `library` that shares the memory of `view`."""
    if library.__name__ == "jax":
        check_fits_jax(library, view.element)
        return library.dlpack.from_dlpack(view.export())
    if library.__name__ == "torch" and view.element in _FLOAT8:
        dtype = getattr(library, DTYPES[view.element].name)
        return library.from_dlpack(view.reinterpret(_BYTE).export()).view(dtype)
    return library.from_dlpack(view.export())
