"""Options that have an entry for each axis."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeGuard, cast

import numpy as np

from pane import _values
from pane._errors import BadInputError

Sizes = SupportsIndex | Sequence[SupportsIndex]
_INTEGER = frozenset([int])


def is_tuple_of_ints(value: object) -> TypeGuard[tuple[int, ...]]:
    return type(value) is tuple and _INTEGER.issuperset(map(type, value))


def as_key(sizes: Sizes) -> int | tuple[int, ...]:
    if type(sizes) is int:
        return sizes
    if is_tuple_of_ints(sizes):
        return sizes
    _values.check_unmasked(sizes)
    if isinstance(sizes, tuple | list) or np.ndim(cast(Any, sizes)):
        return tuple(map(operator.index, cast(Any, sizes)))
    return operator.index(cast(Any, sizes))


def check_axes(axes: int | tuple[int, ...] | None, rank: int) -> tuple[int, ...]:
    """The axes as numbers from 0. None stands for all."""
    if axes is None:
        return tuple(range(rank))
    given = (axes,) if isinstance(axes, int) else axes
    for axis in given:
        if not -rank <= axis < rank:
            raise BadInputError(f"there is no axis {axis} in an array of {rank} dimensions")
    chosen = tuple(axis % rank for axis in given)
    if len(set(chosen)) != len(chosen):
        raise BadInputError(f"the axes {axes} name one axis twice")
    return chosen


def per_axis(
    name: str, sizes: int | tuple[int, ...], rank: int, least: int = 1, of_axes: bool = False
) -> list[int]:
    values = [sizes] * rank if isinstance(sizes, int) else list(sizes)
    if len(values) != rank:
        wanted = f"axes has {rank} entries" if of_axes else f"the array has {rank} dimensions"
        if name in ("size", "window") and not of_axes and len(values) < rank:
            wanted += f"; for the first ones, pass axes={tuple(range(len(values)))}"
        raise BadInputError(f"{name} is {sizes}, but {wanted}")
    if any(value < least for value in values):
        raise BadInputError(f"{name} is {sizes}, but no entry may be less than {least}")
    return values
