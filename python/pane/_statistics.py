"""The recipe for several reducers and statistics of one window."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pane import _borders, _folds, _reducers
from pane._elements import FLOAT64, INT64, bits_of, kind_of, working_float
from pane._folds import Monoid
from pane._geometry import Window
from pane._graph import Graph, Tensor
from pane._reducers import LOCATING, POSITION, REDUCERS
from pane._scalars import Scalar

# Fewer integers of 32 bits than this have a sum that fits int64.
_INT64_TERMS = 2**31

#: The folded state of each monoid, by its key.
_States = Mapping[str, Sequence[Scalar]]


class Reductions(NamedTuple):
    """Several results of one window over one array."""

    names: tuple[str, ...]
    #: The element of each result.
    results: tuple[int, ...]
    #: What the array is converted to first, and then for "add" and "mul".
    element: int
    total: int
    skip_nan: bool = False
    min_count: int = 0
    ddof: int = 0
    init: bytes | None = None
    #: The axes that number the positions of "argmin" and "argmax", the outermost first.
    numbered: tuple[int, ...] = ()
    #: As in pandas, "count" has a result where the window has enough positions, with NaN or not.
    counts_gaps: bool = False

    def select(self, index: int) -> "Reductions":
        return self._replace(names=(self.names[index],), results=(self.results[index],))

    def build(self, graph: Graph, x: Tensor, windows: Sequence[Window]) -> list[Tensor]:
        (window,) = windows
        if {"min", "max"}.issuperset(self.names) and not self.min_count:
            window = window.without_repeats()
        return _Builder(self, graph, graph.convert(x, self.element), window).build()


class _Builder:
    """Folds all the monoids that the results need as one, and finishes each result from those.

    A monoid's key is a reducer, "argmin", "argmax", "sum" (for a mean), "deviations", "values" (the
    number of those that take part) or "places" (the same with NaN).
    """

    def __init__(self, wanted: Reductions, graph: Graph, x: Tensor, window: Window) -> None:
        self.wanted, self.graph, self.window = wanted, graph, _borders.within_borders(window)
        self.x = _borders.add_borders(graph, x, window)
        if wanted.numbered:
            self.positions = _borders.add_borders(graph, self._number(x), window)
        self.skips = wanted.skip_nan and kind_of(x.element) == "f"
        #: The float in which means are taken.
        self.real = working_float(x.element) if kind_of(x.element) == "f" else FLOAT64
        self.counter = _reducers.find_counter(window.taps)

    def _number(self, x: Tensor) -> Tensor:
        """The caller gives the number of the first element, and the step along each axis."""
        graph = self.graph
        first = graph.take_index()
        steps = {d: graph.take_index() for d in self.wanted.numbered}

        def number() -> Scalar:
            return sum((graph.position(d) * step for d, step in steps.items()), first).to(POSITION)

        return graph.map(number, sizes=graph.sizes(x))

    def _find_least(self, name: str, result: int) -> int:
        """How many elements a window needs for a result."""
        is_real = kind_of(result) == "f"
        if name == "count" and not is_real:
            return 0
        # An extreme of nothing would be an infinity, and its position -1.
        needs_one = is_real and (name in LOCATING or (name in ("min", "max") and self.skips))
        return min(max(self.wanted.min_count, needs_one), self.window.taps + 1)

    def _find_counting_key(self, with_nan: bool = False) -> str | None:
        """The monoid whose state starts with the count, unless every window is full."""
        skips = self.skips and not with_nan
        if not skips and all(axis == axis.unpadded() for axis in self.window.axes):
            return None
        if skips != self.skips:
            return "places"
        return "values" if {"var", "std"}.isdisjoint(self.wanted.names) else "deviations"

    def _find_keys(self, name: str, result: int) -> list[str | None]:
        """The monoids that a result needs. None stands for a count that is known."""
        keys: list[str | None]
        if name == "mean":
            keys = ["sum", self._find_counting_key()]
        elif name == "count":
            keys = [self._find_counting_key() or "values"]
        else:
            keys = ["deviations" if name in ("var", "std") else name]
        if self._find_least(name, result):
            keys.append(self._find_counting_key(name == "count" and self.wanted.counts_gaps))
        return keys

    def _make(self, key: str) -> Monoid:
        graph, x, skips = self.graph, self.x, self.skips
        if key in ("values", "places"):
            return _reducers.count(graph, x, self.counter, skips and key == "values")
        if key == "deviations":
            return _reducers.deviations(graph, graph.convert(x, FLOAT64), self.counter, skips)
        if key in LOCATING:
            return _reducers.first_extreme(graph, x, self.positions, key.removeprefix("arg"), skips)
        if key == "sum":
            is_short_integer = kind_of(x.element) != "f" and bits_of(x.element) <= 32
            total = INT64 if is_short_integer and self.window.taps < _INT64_TERMS else self.real
            return _reducers.reduce(graph, graph.convert(x, total), "add", skips)
        element = self.wanted.total if key in ("add", "mul") else x.element
        is_one_op = _folds.is_one_op(self.window)
        # Each op would round a narrow float.
        if not is_one_op and kind_of(element) == "f":
            element = working_float(element)
        monoid = _reducers.reduce(graph, graph.convert(x, element), key, skips)
        has_init = is_one_op and self.wanted.init is not None
        return monoid._replace(identity=[self.wanted.init]) if has_init else monoid

    def _count(self, states: _States, with_nan: bool = False) -> Scalar:
        key = self._find_counting_key(with_nan)
        return states[key][0] if key else self.graph.constant(self.window.taps, self.counter)

    def _compute(self, name: str, result: int, states: _States) -> Scalar:
        if name == "count":
            return self._count(states)
        if name == "mean":
            return states["sum"][0].to(self.real) / self._count(states).to(self.real)
        if name in ("var", "std"):
            variance = _reducers.variance(states["deviations"], self.wanted.ddof)
            return variance.apply("math.sqrt") if name == "std" else variance
        if name in LOCATING:
            return states[name][1].to(INT64)
        value = states[name][0]
        if self.wanted.init is None or _folds.is_one_op(self.window):
            return value
        return self.graph.constant(self.wanted.init, result).to(value.element).combine(name, value)

    def _finish(self, name: str, result: int, states: _States) -> Scalar:
        value, is_real = self._compute(name, result, states), kind_of(result) == "f"
        if not (least := self._find_least(name, result)):
            return value
        if is_real and kind_of(value.element) != "f":
            value = value.to(FLOAT64)
        count = self._count(states, name == "count" and self.wanted.counts_gaps)
        return value.where(count >= least, math.nan if is_real else -1)

    def build(self) -> list[Tensor]:
        wanted, graph = self.wanted, self.graph
        pairs = list(zip(wanted.names, wanted.results, strict=True))
        keys = dict.fromkeys(key for pair in pairs for key in self._find_keys(*pair))
        monoids = {key: self._make(key) for key in keys if key}
        folded = _folds.fold(graph, _folds.join(list(monoids.values())), self.window)

        def finish(*parts: Scalar) -> list[Scalar]:
            rest = iter(parts)
            states = {key: [next(rest) for _ in each.states] for key, each in monoids.items()}
            return [self._finish(name, result, states) for name, result in pairs]

        is_plain = tuple(monoids) == wanted.names and set(monoids) <= set(REDUCERS)
        if not is_plain or wanted.min_count or not _folds.is_one_op(self.window):
            folded = graph.maps(finish, folded)
        return list(map(graph.convert, folded, wanted.results))
