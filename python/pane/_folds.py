"""Folds a monoid over windows, which may have a footprint."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

from pane import _footprints
from pane._axes import IDLE, LONGEST_SPAN, WHOLE, Axis
from pane._geometry import Window, spread
from pane._graph import Combine, Graph, Size, Tensor
from pane._scalars import Scalar

# Constraint W6 of docs/semantics.md.
_MOST_ELEMENTS = 2**60
# The time to compile a map grows with the square of its size.
_MOST_READS_IN_MAP = 64


class Monoid(NamedTuple):
    """A reducer with an identity, to which the order of the elements means nothing."""

    #: Each element as a state, which has a part in each of these tensors.
    states: list[Tensor]
    identity: list[Any]
    combine: Combine
    is_idempotent: bool = False
    #: Whether the compiler can tell for itself that `combine` is associative.
    is_recognised: bool = True


def join(monoids: Sequence[Monoid]) -> Monoid:
    """One monoid that does the work of all."""

    def combine(left: Sequence[Scalar], right: Sequence[Scalar]) -> list[Scalar]:
        state: list[Scalar] = []
        for monoid in monoids:
            own = slice(len(state), len(state) + len(monoid.states))
            state += monoid.combine(left[own], right[own])
        return state

    return Monoid(
        [state for monoid in monoids for state in monoid.states],
        [part for monoid in monoids for part in monoid.identity],
        combine,
        all(monoid.is_idempotent for monoid in monoids),
        all(monoid.is_recognised for monoid in monoids),
    )


def _count_windows(axis: Axis, length: Size) -> Size:
    if isinstance(length, int):
        return axis.count_windows(length)
    return length if axis == IDLE else (length - (axis.span - axis.stride)) / axis.stride


def _fold_footprint(graph: Graph, monoid: Monoid, window: Window) -> list[Tensor]:
    """Each run of the footprint takes a few reads, from tables that hold the folds of pieces."""
    axes, count = window.axes, len(monoid.states)
    along, pieces = _footprints.decompose(window.mask, monoid.is_idempotent)
    sizes = list(map(_count_windows, axes, graph.sizes(monoid.states[0])))

    @functools.cache
    def find_table(length: int) -> list[Tensor]:
        if length == 1:
            return monoid.states
        run = Axis(length, window_dilation=axes[along].window_dilation)
        return fold(graph, monoid, Window.plain(spread([run], [along], len(axes))))

    @functools.cache
    def crop(table: Tensor, is_shifted: tuple[bool, ...]) -> Tensor:
        """Along an axis that a map reads at its own position, an operand must have its size."""
        choices = zip(is_shifted, graph.sizes(table), sizes, strict=True)
        kept = [own if shifted else size for shifted, own, size in choices]
        return graph.crop(table, [0] * len(axes), kept)

    def read(table: Tensor, first: Sequence[int]) -> Tensor:
        steps = [(a.stride, at * a.window_dilation) for a, at in zip(axes, first, strict=True)]
        position = (f"d{d} * {stride} + {offset}" for d, (stride, offset) in enumerate(steps))
        return crop(table, tuple(step != (1, 0) for step in steps)).at(*position)

    def combine_all(*parts: Scalar) -> Sequence[Scalar]:
        states = [parts[i : i + count] for i in range(0, len(parts), count)]
        return functools.reduce(monoid.combine, states[1:], list(states[0]))

    reads = [read(table, first) for first, length in pieces for table in find_table(length)]
    folded: list[Tensor] = []
    step = max(_MOST_READS_IN_MAP // count, 1) * count
    for begin in range(0, len(reads), step):
        folded = graph.maps(combine_all, [*folded, *reads[begin : begin + step]], sizes)
    return folded


def is_one_op(window: Window) -> bool:
    """Otherwise the identity counts several times, and the states pass through tensors."""
    return window.footprint is None and window.taps <= _MOST_ELEMENTS


def fold(graph: Graph, monoid: Monoid, window: Window) -> list[Tensor]:
    """The state of each window, which has no borders."""
    axes = window.axes
    unpadded = tuple(map(Axis.unpadded, axes))
    # The compiler knows no identity of a declared reducer, and would carry a flag for the padding.
    pads = not monoid.is_recognised and all(axis.span <= LONGEST_SPAN for axis in axes)
    pads &= all(min(axis.low, axis.high) >= 0 for axis in axes)
    if axes != unpadded and (pads or window.footprint):
        pairs = zip(monoid.states, monoid.identity, strict=True)
        monoid = monoid._replace(states=[graph.pad(state, fill, axes) for state, fill in pairs])
        axes = unpadded
    if window.footprint:
        return _fold_footprint(graph, monoid, window._replace(axes=axes))
    parts = [axes]
    if not is_one_op(window):
        # Windows that cover any length are too large together. What shrinks the data goes first.
        order = sorted(range(len(axes)), key=lambda d: axes[d] != WHOLE)
        parts = [spread([axes[d]], [d], len(axes)) for d in order if axes[d] != IDLE]
    states, is_declared = monoid.states, not monoid.is_recognised
    for part in parts:
        states = graph.window(states, monoid.identity, part, monoid.combine, is_declared)
    return states
