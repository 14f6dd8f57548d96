"""Surrounds a tensor with the borders of a window."""

from typing import Any

import numpy as np

from pane._axes import Axis
from pane._elements import DTYPES
from pane._geometry import Border, Window, spread
from pane._graph import Graph, Tensor
from pane._scalars import Scalar


def _locate(index: Scalar, length: Scalar, mode: str) -> Scalar:
    """The element that stands at `index`, which may be any distance outside."""
    period = length if mode == "wrap" else (2 * length - 2 * (mode == "reflect")).max(1)
    phase = (index % period + period) % period
    return phase.where(phase < length, period - phase - int(mode == "symmetric"))


def _add_border(graph: Graph, x: Tensor, d: int, axis: Axis, border: Border) -> Tensor:
    low, high, sizes = max(axis.low, 0), max(axis.high, 0), graph.sizes(x)
    length, rank, mode = sizes[d], len(sizes), border.mode
    if border.is_wide:

        def read() -> Scalar:
            position = list(map(graph.position, range(rank)))
            position[d] = _locate(position[d] - low, graph.constant(length), mode)
            return graph.extract(x, position)

        sizes[d] = length + (low + high)
        return graph.map(read, sizes=sizes)

    def take(count: int, is_from_end: bool) -> list[Tensor]:
        if not count:
            return []
        taken, skipped = 1 if mode == "edge" else count, int(mode == "reflect")
        part = graph.slice(x, d, length - (taken + skipped) if is_from_end else skipped, taken)
        if mode != "edge":
            return [part if mode == "wrap" else graph.reverse(part, d)]
        repeated = part.at(*("0" if i == d else f"d{i}" for i in range(rank)))
        return [graph.map(lambda each: each, repeated, sizes=[*sizes[:d], count, *sizes[d + 1 :]])]

    # The compiler turns such a concatenation into one read that needs no clamp.
    return graph.concatenate([*take(low, mode == "wrap"), x, *take(high, mode != "wrap")], d)


def add_borders(graph: Graph, x: Tensor, window: Window, fill: Any = 0) -> Tensor:
    if not any(window.borders):
        return x
    with np.errstate(over="ignore"):
        element, bits = x.element, np.asarray(fill, DTYPES[x.element]).tobytes()
    x = graph.signless(x)
    for d, (axis, border) in enumerate(zip(window.axes, window.borders, strict=True)):
        if border and border.mode == "constant":
            margins = Axis(low=max(axis.low, 0), high=max(axis.high, 0))
            x = graph.pad(x, bits, spread([margins], [d], len(window.axes)))
        elif border:
            x = _add_border(graph, x, d, axis, border)
    return graph.convert(x, element)


def within_borders(window: Window) -> Window:
    """The window over what `add_borders` gives."""
    axes = tuple(
        axis._replace(low=min(axis.low, 0), high=min(axis.high, 0)) if border else axis
        for axis, border in zip(window.axes, window.borders, strict=True)
    )
    return window._replace(axes=axes, borders=(None,) * len(axes))
