"""Finds the NumPy values that a function closes over. A trace does not say which they were."""

import contextlib
import functools
import inspect
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

# Enough for a decorated method that calls a helper, which reads a table in a nested object.
_DEPTH = 8
# Their globals hold none of the user's arrays.
_LIBRARIES = ("jax", "numpy", "torch")


def list_names(code: types.CodeType) -> Iterator[str]:
    """The globals and attributes that the code uses, with those of its inner functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from list_names(constant)


def read_cells(function: types.FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The variable is not set yet.
            yield cell.cell_contents


def _referents(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from value.values()
    elif isinstance(value, list | tuple):
        yield from value
    elif isinstance(value, functools.partial):
        yield from (value.func, value.args, value.keywords)
    elif inspect.ismethod(value):
        yield from (value.__self__, value.__func__)
    elif inspect.isfunction(value):
        yield from (value.__defaults__, value.__kwdefaults__, vars(value))
        yield from read_cells(value)
        if value.__globals__.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            yield from map(value.__globals__.get, list_names(value.__code__))
    elif type(value).__dictoffset__ and not inspect.ismodule(value) and not inspect.isclass(value):
        yield from vars(value).values()


def find_arrays(*roots: Any) -> list[np.ndarray[Any, Any]]:
    """The arrays and NumPy scalars that `roots` reach by variables, containers and attributes."""
    found = {id(root): root for root in roots}
    level = dict(found)
    for _ in range(_DEPTH):
        level = {
            id(value): value
            for holder in level.values()
            for value in list(_referents(holder))
            if id(value) not in found and type(value) not in (int, float, str)
        }
        found |= level
    return [np.asarray(v) for v in found.values() if isinstance(v, np.ndarray | np.generic)]
