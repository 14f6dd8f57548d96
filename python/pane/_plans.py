"""Runs a program of windows on an array of any shape, layout and library."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from pane import _arrays, _bands, _core, _layout
from pane._arrays import Place
from pane._axes import IDLE, LONGEST_SPAN, SHORTEST_WHOLE_AXIS, WHOLE, Axis
from pane._convert import convert
from pane._core import MAX_EXTENT, View
from pane._elements import DTYPES
from pane._errors import BadInputError
from pane._geometry import Window
from pane._graph import Graph, Tensor
from pane._layout import Call
from pane._program import CACHE_SIZE, Program
from pane._text import Operand, Pattern, pattern_of

Windows = tuple[Window, ...]


class Recipe(Protocol):
    """What to compute over the windows. It is hashable, and can be pickled."""

    @property
    def results(self) -> tuple[int, ...]:
        """The element of each result. All have the shape that the first window gives."""

    @property
    def numbered(self) -> tuple[int, ...]:
        """The axes whose positions the program numbers."""

    def __hash__(self) -> int: ...

    def select(self, index: int) -> "Recipe":
        """The same for only one of the results."""

    def build(self, graph: Graph, x: Tensor, windows: Sequence[Window]) -> list[Tensor]: ...


@functools.lru_cache(CACHE_SIZE)
def _write(x: Operand, recipe: Recipe, windows: Windows, target: str) -> Program:
    graph = Graph("reduce_window")
    return graph.give(recipe.build(graph, graph.take(x), windows), target)


def _merge(axes: Sequence[Axis], shape: Sequence[int]) -> tuple[tuple[Axis, ...], tuple[int, ...]]:
    """Joins neighbouring axes along which nothing happens, and those that are folded whole."""
    merged: list[Axis] = []
    lengths: list[int] = []
    for axis, length in zip(axes, shape, strict=True):
        if merged and axis == merged[-1] and axis in (IDLE, WHOLE):
            lengths[-1] *= length
        else:
            merged.append(axis)
            lengths.append(length)
    return tuple(merged), tuple(lengths)


@functools.lru_cache(CACHE_SIZE)
def _simplify(
    windows: Windows, shape: tuple[int, ...], may_merge: bool
) -> tuple[Windows, tuple[int, ...], Pattern]:
    """The windows and the shape of an equal problem that fits more arrays, and what is static."""
    general, lengths = windows, shape
    if len(windows) == 1 and windows[0].is_plain:
        axes = tuple(map(Axis.generalize, windows[0].axes, shape))
        axes, lengths = _merge(axes, shape) if may_merge else (axes, shape)
        general = (Window.plain(axes),)
    if any(LONGEST_SPAN < axis.span != MAX_EXTENT for each in general for axis in each.axes):
        return windows, shape, shape
    return general, lengths, pattern_of(lengths)


def number_positions(shape: Sequence[int], axes: Sequence[int]) -> list[int]:
    """The step of the row-major number along each of `axes`."""
    return [math.prod(shape[d] for d in axes[i + 1 :]) for i in range(len(axes))]


class Plan:
    """A recipe with its windows, for arrays of one rank and element type."""

    def __init__(self, recipe: Recipe, windows: Windows, target: str) -> None:
        self.recipe, self.windows, self.target = recipe, windows, target
        axes = [axis for window in windows for axis in window.axes]
        # Most calls need none of the steps in `_run_anyhow`, which take as long as a short kernel.
        self._suits_any_shape = (
            target != "interpreter"
            and not recipe.numbered
            and not any(window.same for window in windows)
            and all(axis.span <= LONGEST_SPAN for axis in axes)
            and (IDLE, IDLE) not in itertools.pairwise(axes)
        )
        #: An axis of such a length may be folded whole or scanned, which has a program of its own.
        self._long_sizes = {axis.size for axis in axes if axis.size >= SHORTEST_WHOLE_AXIS}
        self._is_plain = all(window.is_plain for window in windows)
        self._programs: dict[tuple[int, Pattern], Program] = {}

    def run(self, view: View, place: Place, out: Any = None, numbers: Any = None) -> list[Any]:
        """`out` is a tuple for several results.

        If the array is a block of a larger one, `numbers` has the position of its first element,
        and the step along each numbered axis.
        """
        shape = view.shape
        is_usual = out is None and self._suits_any_shape and view.is_dense
        if not is_usual or not self._long_sizes.isdisjoint(shape):
            return self._run_anyhow(view, place, out, numbers)
        if not self._is_plain and any(each.fit(shape) != each for each in self.windows):
            return self._run_anyhow(view, place, out, numbers)
        key = view.element, pattern_of(shape)
        if key not in self._programs:
            self._programs[key] = _write(Operand(*key), self.recipe, self.windows, self.target)
        return self._programs[key].run([view], place)

    def _run_anyhow(self, view: View, place: Place, out: Any, numbers: Any) -> list[Any]:
        recipe: Any = self.recipe
        shape, is_single = view.shape, len(recipe.results) == 1
        windows = tuple(window.fit(shape) for window in self.windows)
        result_shape = windows[0].result_shape(shape)
        homes = self._check_homes(out, place, result_shape)
        home = homes[0] if is_single else None
        call = Call(view, place, self.target, result_shape, recipe.results[0], home)
        if recipe.numbered and not numbers:
            numbers = [0, *number_positions(shape, recipe.numbered)]
        view = call.arrange(view)
        if order := call.order:
            windows, shape = tuple(window.permute(order) for window in windows), view.shape
            if recipe.numbered:
                recipe = recipe._replace(numbered=tuple(map(order.index, recipe.numbered)))
        pattern: Pattern = shape
        if self.target != "interpreter":
            may_merge = view.is_contiguous and is_single and not recipe.numbered
            windows, shape, pattern = _simplify(windows, shape, may_merge)
            view = view.reshape(shape) if view.is_contiguous else view
        if out is None and call.runs_on_cpu and view.is_dense and _bands.suits(recipe, windows):
            result = _bands.run(view, recipe, windows[0]).reshape(call.permute(result_shape))
            return [call.restore_axes(result, place)]
        program = _write(call.add_operand(view, pattern), recipe, windows, self.target)
        call.arguments += map(_core.view_integer, numbers or ())
        if is_single:
            return [call.run(program)]
        wrap = functools.partial(call.restore_axes, place=place)
        results = program.run(call.arguments, place._replace(wrap=wrap))
        return [
            result if home is None else convert(result, DTYPES[element], out=home)
            for result, element, home in zip(results, recipe.results, homes, strict=True)
        ]

    def _check_homes(self, out: Any, place: Place, shape: tuple[int, ...]) -> Sequence[Any]:
        elements = self.recipe.results
        homes = (None,) * len(elements) if out is None else out if type(out) is tuple else (out,)
        if len(homes) != len(elements):
            raise BadInputError(f"out must be a tuple with {len(elements)} arrays")
        if len(homes) > 1:
            for home, element in zip(homes, elements, strict=True):
                if home is not None:
                    _layout.view_out(home, place, shape, element)
        return homes


find_plan = functools.lru_cache(CACHE_SIZE)(Plan)
#: Takes the rank and the element of an array.
PlanFor = Callable[[int, int], Plan]


def run(x: Any, plan_for: PlanFor, out: Any = None) -> list[Any]:
    """The results for `x`, which are lazy if it is."""
    if type(x).__module__.startswith(("dask", "xarray")):
        from pane import _dask

        if _dask.is_lazy(x):
            return _dask.map_windows(x, plan_for, out)
    view, place = _arrays.view_one(x)
    return plan_for(len(view.shape), view.element).run(view, place, out)
