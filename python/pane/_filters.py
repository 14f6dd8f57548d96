"""The recipes of `pane.ndimage`."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from pane import _borders, _folds, _reducers
from pane._elements import (
    BOOL,
    DTYPES,
    FLOAT32,
    FLOAT64,
    INT32,
    NAMES,
    UINT8,
    bits_of,
    element_of,
    kind_of,
)
from pane._geometry import Window
from pane._graph import Graph, Tensor
from pane._scalars import Scalar


def _as_element(number: float, element: int) -> Any:
    """As pane.convert gives it."""
    if kind_of(element) not in "iu":
        return number
    limits = ml_dtypes.iinfo(DTYPES[element])
    return 0 if number != number else int(min(max(number, limits.min), limits.max))


def _holds(element: int, number: float) -> bool:
    return number in (0, 1) if element == BOOL else _as_element(number, element) == number


def _promote(element: int, other: int) -> int:
    try:
        return element_of(np.promote_types(DTYPES[element], DTYPES[other]))
    except TypeError:  # NumPy cannot combine some types of ml_dtypes.
        return FLOAT64


def _reduce(graph: Graph, x: Tensor, reducer: str, window: Window, element: int) -> Tensor:
    """Folds `x` as `element`."""
    # The border is added to the narrow elements, unless they cannot hold the fill.
    if not _holds(x.element, window.fill):
        x = graph.convert(x, element)
    x = _borders.add_borders(graph, x, window, _as_element(window.fill, x.element))
    monoid = _reducers.reduce(graph, graph.convert(x, element), reducer)
    return _folds.fold(graph, monoid, _borders.within_borders(window))[0]


def _find_total(x: int, window: Window, result: int) -> int:
    """The element in which a mean is taken."""
    if kind_of(result) == "f":
        return FLOAT64 if result == FLOAT64 or bits_of(x) > 32 else FLOAT32
    if kind_of(x) in "iu" and _holds(x, window.fill):
        bits = bits_of(x) + (window.taps - 1).bit_length()
        if bits <= 16:
            return NAMES.index("ui16" if kind_of(x) == "u" else "i16")
        if bits < 32:
            return INT32
    return FLOAT64


def can_reverse_order(element: int) -> bool:
    """Some of the narrowest floats have no sign."""
    return kind_of(element) != "f" or bits_of(element) >= 16


def _reverse_order(value: Scalar) -> Scalar:
    """Twice, this gives the same bits again."""
    if kind_of(value.element) == "f":
        return -value
    return value.combine("xor", _reducers.identity_of("and", value.element))


class Uniform(NamedTuple):
    """The mean over each window in turn."""

    results: tuple[int, ...]
    numbered: tuple[int, ...] = ()

    def select(self, index: int) -> "Uniform":
        return self

    def build(self, graph: Graph, x: Tensor, windows: Sequence[Window]) -> list[Tensor]:
        (result,) = self.results

        def average(source: Tensor, window: Window) -> Tensor:
            element = _find_total(source.element, window, result)
            total = _reduce(graph, source, "add", window, element)
            mean = graph.map(lambda each: each / window.taps, total)
            return graph.convert(graph.convert(mean, UINT8) if result == BOOL else mean, result)

        return [functools.reduce(average, windows, x)]


class Extremes(NamedTuple):
    """The minimum or the maximum over each window, and what is made of those."""

    reducers: tuple[str, ...]
    results: tuple[int, ...]
    #: "gradient", "white_tophat" or "black_tophat" for a difference, or "reversed" for the order.
    ending: str = ""
    numbered: tuple[int, ...] = ()

    def select(self, index: int) -> "Extremes":
        return self

    def build(self, graph: Graph, x: Tensor, windows: Sequence[Window]) -> list[Tensor]:
        (result,) = self.results
        common = _promote(x.element, result)

        def apply(source: Tensor, step: int) -> Tensor:
            window, is_last = windows[step], step == len(windows) - 1
            # The last step writes to the output, which may hold a fill that the input cannot.
            element = common if is_last and not _holds(x.element, window.fill) else x.element
            return _reduce(graph, source, self.reducers[step], window.without_repeats(), element)

        def subtract(*pair: Tensor) -> Tensor:
            return graph.map(operator.sub, *(graph.convert(each, common) for each in pair))

        if self.ending == "gradient":
            y = subtract(apply(x, 0), apply(x, 1))
        else:
            y = functools.reduce(apply, range(len(windows)), x)
        if self.ending == "reversed":
            y = graph.map(_reverse_order, y)
        elif self.ending.endswith("tophat"):
            y = subtract(x, y) if self.ending == "white_tophat" else subtract(y, x)
        return [graph.convert(y, result)]
