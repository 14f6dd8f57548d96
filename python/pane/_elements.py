"""The element types, as NumPy's dtypes."""

from typing import Any

import ml_dtypes
import numpy as np

from pane import _core
from pane._errors import BadInputError

# An element type is its index in these lists. An old ml_dtypes lacks some, which no array then has.
NAMES = [name for name, _ in _core.ELEMENTS]
DTYPES = [
    np.dtype(getattr(ml_dtypes, dtype, dtype if dtype in np.sctypeDict else "V1"))
    for _, dtype in _core.ELEMENTS
]
ELEMENTS = {dtype: index for index, dtype in enumerate(DTYPES) if dtype.type is not np.void}
BOOL, UINT8, INT32, INT64, FLOAT32, FLOAT64 = map(
    NAMES.index, ["i1", "ui8", "i32", "i64", "f32", "f64"]
)

# What JAX makes of each 64-bit type outside its x64 mode.
NARROWER: dict[Any, np.dtype[Any]] = {
    np.dtype(f"{kind}{size}"): np.dtype(f"{kind}{size // 2}")
    for kind, size in [("i", 8), ("u", 8), ("f", 8), ("c", 16)]
}


def kind_of(element: int) -> str:
    """NumPy's letter for the kind, also for the types of ml_dtypes."""
    name = NAMES[element]
    return "b" if name == "i1" else "f" if name == "bf16" else name[0]


def bits_of(element: int) -> int:
    """Fewer than 8 are the low bits of a byte."""
    dtype = DTYPES[element]
    if kind_of(element) in "bc":
        return 8 * dtype.itemsize
    return int((ml_dtypes.finfo if kind_of(element) == "f" else ml_dtypes.iinfo)(dtype).bits)


def element_of(dtype: Any) -> int:
    """The element type for a dtype of NumPy, JAX, CuPy or PyTorch, or for its name."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    try:
        # NumPy would take None for float64.
        return ELEMENTS[np.dtype(object if dtype is None else dtype).newbyteorder("=")]
    except (KeyError, TypeError):
        names = ", ".join(map(str, ELEMENTS))
        raise BadInputError(f"the dtype {dtype} is not supported; these are: {names}") from None


def working_float(*elements: int) -> int:
    """The float in which to compute with such elements, so that a narrow one is rounded once."""
    return FLOAT64 if FLOAT64 in elements else FLOAT32


def widest(library: Any, element: int) -> int:
    """`element`, unless it has more bits than the library's arrays can."""
    if library and library.__name__ == "jax":
        return element_of(library.dtypes.canonicalize_dtype(DTYPES[element]))
    return element


def check_fits_jax(jax: Any, element: int) -> None:
    dtype = DTYPES[element]
    if (narrow := jax.dtypes.canonicalize_dtype(dtype)) != dtype:
        raise BadInputError(
            f"JAX would narrow a result from {dtype} to {narrow}; "
            "turn on its x64 mode, or pass NumPy arrays"
        )
