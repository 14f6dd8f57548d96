"""Runs windows on a Dask array, block by block, with a halo around each."""

import itertools
import math
import sys
from typing import Any, NamedTuple

import numpy as np

from pane import _arrays, _labels, _plans
from pane._elements import DTYPES, element_of
from pane._errors import BadInputError
from pane._plans import Plan, PlanFor, Recipe, Windows


def _has_labels(x: Any) -> bool:
    return hasattr(type(x), "dims") and not _labels.is_dataset(x)


def is_lazy(x: Any) -> bool:
    """Whether `x` is a Dask array, or a DataArray that holds one."""
    dask = sys.modules.get("dask.array")
    return bool(dask and isinstance(x.data if _has_labels(x) else x, dask.Array))


class _Cut(NamedTuple):
    """How one axis is cut into chunks."""

    #: Where the chunks begin and end, in the array and in the result.
    edges: tuple[int, ...]
    result_edges: tuple[int, ...]
    #: The halo on either side, and whether that wraps around the array's ends.
    depth: int = 0
    wraps: bool = False


def _lengths(edges: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(end - begin for begin, end in itertools.pairwise(edges))


def _cut(windows: Windows, d: int, chunks: tuple[int, ...], is_numbered: bool) -> _Cut:
    """An axis stays whole if its windows pass it, or would number what has wrapped around."""
    axes, length = [window.axes[d] for window in windows], sum(chunks)
    stride, count = axes[0].stride, axes[0].count_windows(length)
    wraps = any((border := each.borders[d]) and border.mode == "wrap" for each in windows)
    is_within = all(
        0 <= axis.low < axis.span and axis.low + axis.high < axis.span and axis.base_dilation == 1
        for axis in axes
    )
    # Each block starts at a multiple of the stride, so that its windows are those of the array.
    reach = sum(max(axis.low, axis.span - 1 - axis.low - min(axis.high, 0)) for axis in axes)
    depth, edges = reach + -reach % stride, [0]
    if is_within and not (wraps and is_numbered):
        for end in itertools.accumulate(chunks):
            edge = end - end % stride
            # A halo comes from one neighbour, and a reflection from its own chunk.
            if edges[-1] + depth < edge < min(length - depth, count * stride):
                edges.append(edge)
    if len(edges) == 1:
        return _Cut((0, length), (0, count))
    return _Cut((*edges, length), (*(edge // stride for edge in edges), count), depth, wraps)


class _Task(NamedTuple):
    """What a worker does with a block."""

    recipe: Recipe
    windows: Windows
    target: str
    cuts: tuple[_Cut, ...]

    def run(self, block: Any, block_id: tuple[int, ...]) -> Any:
        own, firsts = [], []
        for cut, axis, i in zip(self.cuts, self.windows[0].axes, block_id, strict=True):
            before = cut.depth if i or cut.wraps else 0
            start = before // axis.stride
            own.append(slice(start, start + cut.result_edges[i + 1] - cut.result_edges[i]))
            firsts.append(cut.edges[i] - before)
        numbered = self.recipe.numbered
        steps = _plans.number_positions([cut.edges[-1] for cut in self.cuts], numbered)
        first = sum(firsts[d] * step for d, step in zip(numbered, steps, strict=True))
        plan = _plans.find_plan(self.recipe, self.windows, self.target)
        (result,) = plan.run(*_arrays.view_one(block), None, [first, *steps] if numbered else None)
        return result[(*own, ...)]


def _map_array(x: Any, plan: Plan) -> list[Any]:
    if any(map(math.isnan, x.shape)):
        raise BadInputError("the Dask array has unknown chunks; call compute_chunk_sizes first")
    # A block is shorter than the array, so it must settle for itself whether a border is wide.
    windows = tuple(each._replace(axes=each.fit(x.shape).axes, same="") for each in plan.windows)
    numbered = plan.recipe.numbered
    cuts = tuple(_cut(windows, d, chunks, d in numbered) for d, chunks in enumerate(x.chunks))
    x = x.rechunk(tuple(_lengths(cut.edges) for cut in cuts))
    return [
        x.map_overlap(
            _Task(plan.recipe.select(i), windows, plan.target, cuts).run,
            depth={d: cut.depth for d, cut in enumerate(cuts)},
            boundary={d: "periodic" if cut.wraps else "none" for d, cut in enumerate(cuts)},
            trim=False,
            chunks=tuple(_lengths(cut.result_edges) for cut in cuts),
            meta=np.empty((0,) * x.ndim, DTYPES[element]),
        )
        for i, element in enumerate(plan.recipe.results)
    ]


def map_windows(x: Any, plan_for: PlanFor, out: Any) -> list[Any]:
    if out is not None:
        raise BadInputError("a Dask array gives a lazy result, so it takes no out or output array")
    plan = plan_for(x.ndim, element_of(x.dtype))
    if not _has_labels(x):
        return _map_array(x, plan)
    results = _map_array(x.data, plan)
    return [_labels.relabel(x, each) if each.shape == x.shape else each for each in results]
