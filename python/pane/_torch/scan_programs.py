"""The programs of PyTorch's scans and of their gradients, for any extent. All run along axis 1."""

import functools
import math
import operator
from collections.abc import Sequence

from pane._axes import IDLE, PREFIXES, SUFFIXES, Axis
from pane._elements import FLOAT64, INT32, INT64, kind_of
from pane._graph import Graph, Tensor
from pane._reducers import identity_of
from pane._scalars import Scalar

State = Sequence[Scalar]


def _along(x: Tensor, reverse: bool = False) -> list[Axis]:
    return [IDLE, SUFFIXES if reverse else PREFIXES, IDLE][: len(x.pattern)]


def sums(graph: Graph, x: Tensor, reverse: bool) -> list[Tensor]:
    x = x if kind_of(x.element) == "f" else graph.convert(x, INT64)
    return [graph.add_up(x, _along(x, reverse))]


def _keep_last_extreme(test: str, left: State, right: State) -> list[Scalar]:
    """As in PyTorch, the last NaN beats all else."""
    wins = right[0].compare(test, left[0])
    if kind_of(right[0].element) == "f":
        wins |= right[0].is_nan()
    return [new.where(wins, old) for old, new in zip(left, right, strict=True)]


def extremes(graph: Graph, x: Tensor, largest: bool, is_long: bool) -> list[Tensor]:
    """The running extremes, and their indices. Those of a long axis need 64 bits throughout."""
    number = INT64 if is_long or x.element in (FLOAT64, INT64) else INT32
    positions = graph.map(lambda: graph.position(1).to(number), sizes=graph.sizes(x))
    inits = [identity_of("max" if largest else "min", x.element), 0]
    combine = functools.partial(_keep_last_extreme, "ge" if largest else "le")
    values, indices = graph.window([x, positions], inits, _along(x), combine)
    return [values, graph.convert(indices, INT64)]


def _add_within_run(left: State, right: State) -> list[Scalar]:
    """A state is the sum of its elements up to the first that ends a run, and 1 if any does."""
    (total, has_ended), (other_total, other_has_ended) = left, right
    return [total.where(has_ended > 0, total + other_total), has_ended | other_has_ended]


def sums_of_runs(graph: Graph, gradient: Tensor, indices: Tensor) -> list[Tensor]:
    """Gives each running extreme the sum of the gradient for as long as it leads."""
    terms, last = graph.widen(gradient), graph.sizes(indices)[1] - 1
    flag = INT64 if terms.element == FLOAT64 else INT32

    def ends_run(index: Scalar) -> Scalar:
        position = list(map(graph.position, range(len(indices.pattern))))
        position[1] = (position[1] + 1).min(last)
        return (graph.extract(indices, position) > index).to(flag)

    def keep_at_start(total: Scalar, index: Scalar) -> Scalar:
        return total.where(index.compare("eq", graph.position(1).to(INT64)), 0)

    states = [terms, graph.map(ends_run, indices)]
    totals, _ = graph.window(states, [0, 0], _along(terms, reverse=True), _add_within_run, True)
    return [graph.convert(graph.map(keep_at_start, totals, indices), gradient.element)]


def _log_add_exp(left: State, right: State) -> list[Scalar]:
    """In the form that the compiler recognises."""
    (a,), (b,) = left, right
    gap = a - b
    correction = (-abs(gap)).apply("math.exp").apply("math.log1p")
    return [(a + b).where(gap.is_nan(), a.max(b) + correction)]


def log_sums(graph: Graph, x: Tensor) -> list[Tensor]:
    return graph.window([x], [-math.inf], _along(x), _log_add_exp)


def _add_scaled(left: State, right: State) -> list[Scalar]:
    """A state (e, s) stands for s * exp(e)."""
    (exponent, total), (other_exponent, other_total) = left, right
    gap = abs(exponent - other_exponent)
    # Equal infinities are no distance apart, and a NaN lives on in the exponent.
    share = gap.like(1).where(gap.is_nan(), (-gap).apply("math.exp"))
    is_left = exponent >= other_exponent
    larger, smaller = total.where(is_left, other_total), other_total.where(is_left, total)
    return [exponent.max(other_exponent), larger + smaller * share]


def weighted_sums(
    graph: Graph, terms: Tensor, inner: Tensor, outer: Tensor, reverse: bool
) -> list[Tensor]:
    """Element i is the sum of terms[j] * exp(outer[i] - inner[j]) over j up to i, or from i on."""
    exponents = graph.map(operator.neg, graph.widen(inner))
    states = [exponents, graph.widen(terms)]
    states = graph.window(states, [-math.inf, 0], _along(terms, reverse), _add_scaled, True)

    def rescale(exponent: Scalar, total: Scalar, shift: Scalar) -> Scalar:
        return total * (exponent + shift).apply("math.exp")

    return [graph.convert(graph.map(rescale, *states, graph.widen(outer)), terms.element)]
