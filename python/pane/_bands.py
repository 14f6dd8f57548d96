"""Runs an integral image band by band, so that what lies between its scans stays in a cache."""

import functools
import math
from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np

from pane import _arrays, _core, _reducers
from pane._axes import IDLE, PREFIXES, SUFFIXES
from pane._core import View
from pane._elements import DTYPES, kind_of
from pane._geometry import Window
from pane._graph import Graph
from pane._program import CACHE_SIZE, Program
from pane._statistics import Reductions
from pane._text import Operand, pattern_of

# A few megabytes, which also make the cost of a call small.
_BAND_ELEMENTS = 1 << 20


def suits(recipe: Any, windows: Sequence[Window]) -> TypeGuard[Reductions]:
    """Whether integers are scanned down the first axis, and along some others."""
    axes = windows[0].axes
    if len(axes) < 2 or axes[0] != PREFIXES or not isinstance(recipe, Reductions):
        return False
    # A float sum would gain an error from each band.
    is_exact = kind_of(recipe.results[0]) in "biu" and recipe.init is None
    is_plain = len(recipe.names) == 1 and recipe.names[0] in _reducers.REDUCERS
    return is_exact and is_plain and set(axes[1:]) - {IDLE} in ({PREFIXES}, {SUFFIXES})


@functools.lru_cache(CACHE_SIZE)
def _write(x: Operand, recipe: Reductions, window: Window) -> Program:
    """The program also takes the last row of the band before."""
    graph = Graph("reduce_window")
    (band,) = recipe.build(graph, graph.take(x), [window])
    above = graph.take(Operand(band.element, (1, *x.pattern[1:])))
    above = above.at("0", *(f"d{d}" for d in range(1, len(x.pattern))))
    total = graph.map(lambda own, earlier: earlier.combine(recipe.names[0], own), band, above)
    return graph.give([total], "cpu")


def run(x: View, recipe: Reductions, window: Window) -> View:
    """`x` is dense, and on the host."""
    (element,), (height, *row) = recipe.results, x.shape
    program = _write(Operand(x.element, pattern_of(x.shape)), recipe, window)
    result = _core.allocate(x.shape, element)
    source, target = _arrays.to_numpy(x), _arrays.to_numpy(result)
    above = np.full([1, *row], _reducers.identity_of(recipe.names[0], element), DTYPES[element])
    step = math.ceil(_BAND_ELEMENTS / max(math.prod(row), 1))
    for first in range(0, height, step):
        band = target[first : first + step]
        own = _core.view_buffer(source[first : first + step], x.element)
        earlier, home = _core.view_buffer(above, element), _core.view_buffer(band, element)
        program.fill([own, earlier], [home], None)
        above = band[-1:]
    return result
