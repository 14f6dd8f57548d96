"""Turns what a user passes into NumPy values, and refuses what would lose something on the way."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from pane._axes import MAX_RANK
from pane._dlpack import is_foreign
from pane._elements import DTYPES, ELEMENTS, NARROWER, element_of, kind_of
from pane._errors import BadInputError

_SCALARS = (int, float, complex, str, bytes, np.generic)
# Below this, float64 holds every integer.
_FLOAT64_INTEGERS = 2**53


def check_unmasked(value: Any, depth: int = 0) -> None:
    """Refuses an array with a mask, also within the sequences that NumPy would look into."""
    kind = type(value)
    if kind is np.ndarray or issubclass(kind, _SCALARS) or depth > MAX_RANK:
        return
    # pandas has a method of that name.
    has_mask = hasattr(kind, "mask") and not callable(kind.mask) and value.mask is not None
    if has_mask or hasattr(kind, "get_mask"):
        raise BadInputError("an array has a mask, which Pane would lose; fill it")
    if hasattr(kind, "__array__"):
        # A variable of a netCDF file, for one, turns into a masked array.
        if depth and not isinstance(value, np.ndarray) and not is_foreign(value):
            check_unmasked(np.asanyarray(value))
    elif hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not memoryview:
        if not all(issubclass(each, _SCALARS) for each in set(map(type, value))):
            for item in value:
                check_unmasked(item, depth + 1)


def _check_integers_kept(items: Any, array: np.ndarray[Any, Any]) -> None:
    """NumPy makes floats of a list that mixes kinds of numbers, which rounds large integers."""
    large = abs(array) >= _FLOAT64_INTEGERS
    if not large.any():
        return
    for item, kept in zip(np.array(items, object)[large], array[large].tolist(), strict=True):
        if isinstance(item, int | np.integer) and int(item) != kept:
            raise BadInputError(f"a list holds {item}, which is not a value of {array.dtype}")


def as_numpy(value: Any) -> np.ndarray[Any, Any]:
    """`value` as a plain array, whose dtype is one of DTYPES."""
    check_unmasked(value)
    array = np.asanyarray(value)
    check_unmasked(array)
    array = np.asarray(array)
    if array.dtype == object and array is not value:
        raise BadInputError(f"expected an array, but got {reprlib.repr(value)}")
    if isinstance(value, Sequence) and array.dtype in (np.float64, np.complex128):
        _check_integers_kept(value, array)
    return array.astype(DTYPES[element_of(array.dtype)], copy=False)


def narrow(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """A 64-bit `array` in 32 bits. Elements may be rounded, overflow or wrap."""
    with np.errstate(all="ignore"):
        return array.astype(NARROWER[array.dtype])


def narrow_exactly(array: np.ndarray[Any, Any], role: str, why: str) -> np.ndarray[Any, Any]:
    """A 64-bit `array` in 32 bits. No element may change."""
    narrowed = narrow(array)
    changed = array[(narrowed != array) & (array == array)]
    if changed.size:
        raise BadInputError(
            f"{role} holds {changed[0]}, which is not a value of {narrowed.dtype}, and {why}"
        )
    return narrowed


def scalar_of(value: Any, dtype: np.dtype[Any], role: str) -> np.ndarray[Any, Any]:
    """`value` as a rank-0 array. It may be rounded to a float, but no integer may change."""
    check_unmasked(value)
    try:
        kind = np.asarray(value).dtype.kind
        if kind not in "SU" and (kind != "c" or dtype.kind == "c"):
            with np.errstate(all="ignore"):
                scalar = np.asarray(value, dtype)
            # A float without infinities overflows to NaN.
            must_equal = kind_of(ELEMENTS[dtype]) in "biu" or (
                np.isnan(scalar).any() and value == value
            )
            if scalar.ndim == 0 and (not must_equal or scalar.item() == value):
                return scalar
    except (OverflowError, TypeError, ValueError):
        pass
    raise BadInputError(f"{role} is {value!r}, which is not a value of {dtype}")
