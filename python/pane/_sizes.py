"""Options that have an entry for each axis."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeGuard, cast

import numpy as np

from pane import _arrays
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
    _arrays.check_unmasked(sizes)
    if isinstance(sizes, tuple | list) or np.ndim(cast(Any, sizes)):
        return tuple(map(operator.index, cast(Any, sizes)))
    return operator.index(cast(Any, sizes))


def per_axis(name: str, sizes: int | tuple[int, ...], rank: int, least: int = 1) -> list[int]:
    values = [sizes] * rank if isinstance(sizes, int) else list(sizes)
    if len(values) != rank:
        raise BadInputError(f"{name} is {sizes}, but the array has {rank} dimensions")
    if any(value < least for value in values):
        raise BadInputError(f"{name} is {sizes}, but no entry may be less than {least}")
    return values
