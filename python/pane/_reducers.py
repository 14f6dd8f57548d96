"""The monoids of the reducers and the statistics."""

import math
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from pane._elements import BOOL, DTYPES, INT32, INT64, NAMES, UINT8, kind_of
from pane._errors import BadInputError
from pane._folds import Monoid
from pane._graph import Graph, Tensor
from pane._scalars import Scalar, find_op

REDUCERS = ("add", "mul", "min", "max", "and", "or", "xor")
STATISTICS = ("mean", "var", "std", "count", "argmin", "argmax")
#: The statistics that give a position, and those that give a position or a count.
LOCATING = frozenset(["argmin", "argmax"])
COUNTING = LOCATING | {"count"}
#: Positions are unsigned, so that -1 comes after all others.
POSITION = NAMES.index("ui64")
_NOWHERE = 2**64 - 1


def identity_of(reducer: str, element: int) -> Any:
    dtype, kind = DTYPES[element], kind_of(element)
    if kind == "b":
        return reducer in ("and", "mul", "min")
    if reducer == "and":
        return -1 if kind == "i" else ml_dtypes.iinfo(dtype).max
    if reducer not in ("min", "max"):
        return int(reducer == "mul")
    infinity = math.inf if reducer == "min" else -math.inf
    if kind == "f" and float(np.asarray(infinity, dtype)) == infinity:
        return infinity
    limits = ml_dtypes.finfo(dtype) if kind == "f" else ml_dtypes.iinfo(dtype)
    return limits.max if reducer == "min" else limits.min


def check_applies(name: str, element: int) -> None:
    if not find_op("min" if name in STATISTICS else name, element):
        raise BadInputError(f"the reducer {name!r} does not apply to {DTYPES[element]}")


def reduce(graph: Graph, x: Tensor, reducer: str, skips_nan: bool = False) -> Monoid:
    check_applies(reducer, x.element)
    identity = identity_of(reducer, x.element)
    if skips_nan:
        x = graph.map(lambda value: value.like(identity).where(value.is_nan(), value), x)

    def combine(left: Sequence[Scalar], right: Sequence[Scalar]) -> list[Scalar]:
        return [left[0].combine(reducer, right[0])]

    return Monoid([x], [identity], combine, reducer in ("min", "max", "and", "or"))


def find_counter(most: int) -> int:
    """The narrowest integer that counts past `most`. Wide ones are signed, to convert quickly."""
    narrow = (UINT8, NAMES.index("ui16"), INT32)
    return next((each for each in narrow if most < np.iinfo(DTYPES[each]).max), INT64)


def count(graph: Graph, x: Tensor, counter: int, skips_nan: bool) -> Monoid:
    def count_one(value: Scalar) -> Scalar:
        one = graph.constant(1, counter)
        return one.like(0).where(value.is_nan(), one) if skips_nan else one

    return reduce(graph, graph.map(count_one, x), "add")


def _merge_deviations(left: Sequence[Scalar], right: Sequence[Scalar]) -> list[Scalar]:
    (number, first, total, squares), (more, other, other_total, other_squares) = left, right
    origin = first.where(number > 0, other)
    shift = other - origin
    shifted = other_total + more.to(shift.element) * shift
    gained = other_squares + shift * (other_total + shifted)
    return [number + more, origin, total + shifted, squares + gained]


def deviations(graph: Graph, x: Tensor, counter: int, skips_nan: bool) -> Monoid:
    """A state has a count, one of its elements, and the sums of the distances from that and of
    their squares. Equal values so give exactly 0, large ones lose no digits, and nothing divides.
    """
    (number,) = count(graph, x, counter, skips_nan).states
    (value,) = reduce(graph, x, "add", skips_nan).states
    # This is NaN for a lone infinity, as its variance must be.
    distance = graph.map(lambda each: each - each, value)
    states = [number, value, distance, distance]
    return Monoid(states, [0] * 4, _merge_deviations, is_recognised=False)


def variance(state: Sequence[Scalar], ddof: int) -> Scalar:
    """From a state of `deviations`."""
    number, _, total, squares = state
    number = number.to(total.element)
    freedom = number - ddof
    quotient = (squares * number - total * total) / (number * freedom)
    return quotient.max(0).where(freedom > 0, math.nan)


def first_extreme(
    graph: Graph, x: Tensor, positions: Tensor, reducer: str, skips_nan: bool
) -> Monoid:
    """A state has a value and its position. As in NumPy, a NaN is beyond every number."""

    def combine(left: Sequence[Scalar], right: Sequence[Scalar]) -> list[Scalar]:
        (value, position), (other, other_position) = left, right
        is_earlier = position < other_position
        keeps = value < other if reducer == "min" else value > other
        keeps |= value.compare("eq", other) & is_earlier
        if kind_of(value.element) == "f":
            keeps |= value.is_nan() & (~other.is_nan() | is_earlier)
        return [value.where(keeps, other), position.where(keeps, other_position)]

    # The compiler takes a comparison of booleans for logic.
    x = graph.convert(x, UINT8) if x.element == BOOL else x
    if skips_nan:
        positions = graph.map(lambda v, at: at.like(_NOWHERE).where(v.is_nan(), at), x, positions)
    extreme = reduce(graph, x, reducer, skips_nan)
    return Monoid([*extreme.states, positions], [*extreme.identity, _NOWHERE], combine, True)
