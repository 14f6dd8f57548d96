"""The element types, as NumPy's dtypes."""

from typing import Any

import ml_dtypes  # noqa: F401  (registers bfloat16 and the 8-bit floats with NumPy)
import numpy as np

from pane import _core
from pane._errors import BadInputError

# An element type is its index in these lists.
NAMES = [name for name, _ in _core.ELEMENTS]
DTYPES = [np.dtype(dtype) for _, dtype in _core.ELEMENTS]
ELEMENTS = {dtype: index for index, dtype in enumerate(DTYPES)}

# What JAX makes of each 64-bit type outside its x64 mode.
NARROWER: dict[Any, np.dtype[Any]] = {
    np.dtype(f"{kind}{size}"): np.dtype(f"{kind}{size // 2}")
    for kind, size in [("i", 8), ("u", 8), ("f", 8), ("c", 16)]
}


def element_of(dtype: Any) -> int:
    """The element type for a dtype of NumPy, JAX, CuPy or PyTorch, or for its name."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    try:
        # NumPy would take None for float64.
        return ELEMENTS[np.dtype(object if dtype is None else dtype).newbyteorder("=")]
    except (KeyError, TypeError):
        names = ", ".join(map(str, DTYPES))
        raise BadInputError(f"the dtype {dtype} is not supported; these are: {names}") from None


def check_fits_jax(jax: Any, element: int) -> None:
    dtype = DTYPES[element]
    if (narrow := jax.dtypes.canonicalize_dtype(dtype)) != dtype:
        raise BadInputError(
            f"JAX would narrow a result from {dtype} to {narrow}; "
            "turn on its x64 mode, or pass NumPy arrays"
        )
