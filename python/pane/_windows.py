"""`pane.reduce_window`."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, overload

import numpy as np

from pane import _dlpack, _elements, _geometry, _plans, _reducers, _values
from pane._axes import IDLE, Axis
from pane._elements import DTYPES, FLOAT64, INT64, bits_of, kind_of, widest
from pane._errors import BadInputError, check_choice
from pane._geometry import BORDERS, Window
from pane._layout import Array
from pane._plans import Plan
from pane._program import CACHE_SIZE
from pane._reducers import COUNTING, LOCATING, REDUCERS, STATISTICS
from pane._sizes import Sizes, as_key, check_axes, is_tuple_of_ints, per_axis
from pane._statistics import Reductions

Reducer = Literal[
    "add",
    "mul",
    "min",
    "max",
    "and",
    "or",
    "xor",
    "mean",
    "var",
    "std",
    "count",
    "argmin",
    "argmax",
]
Padding = str | Sequence[tuple[int, int]]
_Key = int | tuple[int, ...]

# What other libraries call the reducers.
_SYNONYMS = {"sum": "add", "prod": "mul", "all": "and", "any": "or", "avg": "mean"}
_BORDER_SYNONYMS = {"mirror": "reflect", "nearest": "edge", "replicate": "edge", "periodic": "wrap"}


class _Defaults(NamedTuple):
    """The elements that an array's library gives results."""

    #: For a sum or a product of the array's elements.
    total: int
    #: For a count or a position.
    integer: int
    #: For a mean of integers.
    real: int


@functools.lru_cache(CACHE_SIZE)
def _find_defaults(library: Any, element: int, _has_64_bits: bool) -> _Defaults:
    """The last parameter only keeps JAX's two x64 modes apart in the cache."""
    total = element
    if kind_of(element) in "biu" and bits_of(element) < 64:
        is_unsigned = kind_of(element) == "u" and _dlpack.name_of(library) != "torch"
        total = widest(library, _elements.element_of(np.uint64 if is_unsigned else np.int64))
    return _Defaults(total, widest(library, INT64), widest(library, FLOAT64))


class _Options(NamedTuple):
    """The arguments of a call, in forms that can be hashed."""

    names: tuple[str, ...]
    window: _Key
    strides: _Key
    base_dilation: _Key
    window_dilation: _Key
    padding: str | tuple[tuple[int, ...], ...]
    axes: _Key | None
    border: str | None
    footprint: bytes | None
    skip_nan: bool
    min_count: int
    ddof: int
    element: int | None
    target: str


def _read_window(options: _Options, rank: int) -> tuple[Window, tuple[int, ...]]:
    """Also gives the axes that the user has named, or else those that the window moves along."""
    chosen, padding = check_axes(options.axes, rank), options.padding
    count, has_axes = len(chosen), options.axes is not None
    names = ("window", "strides", "base_dilation", "window_dilation")
    columns = [per_axis(name, getattr(options, name), count, of_axes=has_axes) for name in names]
    mode = padding.lower() if isinstance(padding, str) else ""
    if not isinstance(padding, str):
        if len(padding) != count or any(len(pair) != 2 for pair in padding):
            raise BadInputError(f"padding is {padding}, but must be {count} (low, high) pairs")
        columns += [[operator.index(pair[side]) for pair in padding] for side in (0, 1)]
    elif mode not in ("valid", "same", "same_lower"):
        raise BadInputError(f"padding is {padding!r}, not 'valid', 'same', 'same_lower' or pairs")
    axes = _geometry.spread(list(map(Axis, *columns)), chosen, rank)
    window = Window.plain(axes)
    if mode.startswith("same"):
        # Only with a stride does the padding depend on the length.
        window = Window.plain([axis.pad_to_same(1, mode == "same_lower") for axis in axes])
        window = window._replace(same=mode if any(axis.stride > 1 for axis in axes) else "")
    if options.border is not None:
        check_choice("border", options.border, BORDERS, _BORDER_SYNONYMS)
        if any(axis.base_dilation > 1 for axis in axes):
            raise BadInputError("a border cannot be combined with base_dilation")
        window = window.with_borders([options.border if a != IDLE else None for a in axes])
    if options.footprint:
        window = _geometry.with_footprint(window, options.footprint, chosen)
    active = tuple(d for d in chosen if has_axes or axes[d] != IDLE)
    return window, active or chosen


@functools.lru_cache(CACHE_SIZE)
def _plan(options: _Options, rank: int, given: int, defaults: _Defaults, init: Any) -> Plan:
    names = options.names
    for name in names:
        check_choice("reducer", name, REDUCERS + STATISTICS, _SYNONYMS)
    if not names:
        raise BadInputError("the tuple of reducers is empty")
    if min(options.min_count, options.ddof) < 0:
        raise BadInputError("min_count and ddof must not be negative")
    if init is not None and (len(names) > 1 or names[0] in STATISTICS or options.min_count):
        raise BadInputError("init needs a single reducer that is no statistic, and no min_count")
    element = given if options.element is None else options.element
    total = defaults.total if options.element is None else element
    if kind_of(element) == "c" and (options.skip_nan or options.min_count):
        raise BadInputError(f"skip_nan and min_count do not apply to {DTYPES[element]}")
    for name in names:
        _reducers.check_applies(name, element)

    def find_result(name: str) -> int:
        if name in COUNTING:
            return defaults.integer
        own = total if name in ("add", "mul") else element
        needs_float = name in STATISTICS or options.min_count
        return defaults.real if needs_float and kind_of(own) != "f" else own

    window, active = _read_window(options, rank)
    needs_positions = not LOCATING.isdisjoint(names)
    if needs_positions and not rank:
        raise BadInputError("an array of rank 0 has no positions")
    recipe = Reductions(
        names,
        tuple(map(find_result, names)),
        element,
        total,
        options.skip_nan,
        options.min_count,
        options.ddof,
        init,
        tuple(sorted(active)) if needs_positions else (),
    )
    return Plan(recipe, (window,), options.target)


def _as_pairs(padding: Any) -> Any:
    if type(padding) in (list, tuple) and all(map(is_tuple_of_ints, padding)):
        return tuple(padding)
    if not np.iterable(padding):
        raise BadInputError(f"padding is {padding!r}, but must be a name or (low, high) pairs")
    _values.check_unmasked(padding)
    return tuple(tuple(np.ravel(pair).tolist()) for pair in padding)


@overload
def reduce_window(x: Array, reducer: Reducer, *args: Any, **options: Any) -> Array: ...
@overload
def reduce_window(
    x: Array, reducer: tuple[Reducer, ...] | list[Reducer], *args: Any, **options: Any
) -> tuple[Array, ...]: ...
def reduce_window(
    x: Any,
    reducer: Reducer | Sequence[Reducer],
    window: Sizes | None = None,
    strides: Sizes | None = None,
    padding: Padding = "valid",
    *,
    axes: Sizes | None = None,
    border: str | None = None,
    footprint: Any = None,
    skip_nan: bool = False,
    min_count: int = 0,
    ddof: int = 0,
    dtype: Any = None,
    init: Any = None,
    base_dilation: Sizes = 1,
    window_dilation: Sizes = 1,
    out: Any = None,
    target: str = "auto",
) -> Any:
    """Reduces each window of `x`, like `jax.lax.reduce_window`. Several reducers take one pass.

    Sizes have an entry for each of `axes`, by default all, or are one number for all. A boolean
    `footprint` takes the place of `window`. Padding is skipped, unless `border` names a mode of
    `np.pad`. With `skip_nan` a NaN is skipped too, and fewer than `min_count` elements give NaN.

    Elements are converted to `dtype` first. By default "add" and "mul" widen small integers and
    booleans, as `sum` does in the library of `x`. `init` defaults to the reducer's identity, and
    counts once in each window. The result goes to `out`, if that is given.
    """
    if (window is None) == (footprint is None):
        raise BadInputError("give either a window or a footprint")
    if footprint is not None:
        window, footprint = _geometry.read_footprint(footprint)
    assert window is not None
    if type(window) is not int:
        _geometry.refuse_time_span(window)
    is_several = isinstance(reducer, tuple | list)
    names: Any = tuple(reducer) if is_several else (reducer,)
    options = _Options(
        names,
        as_key(window),
        1 if strides is None else as_key(strides),
        as_key(base_dilation),
        as_key(window_dilation),
        padding if isinstance(padding, str) else _as_pairs(padding),
        None if axes is None else as_key(axes),
        border,
        footprint,
        bool(skip_nan),
        operator.index(min_count or 0),
        operator.index(ddof),
        None if dtype is None else _elements.element_of(dtype),
        target,
    )
    library = None if type(x) is np.ndarray else _dlpack.library_of(x)

    def plan_for(rank: int, element: int) -> Plan:
        defaults = _find_defaults(library, element, widest(library, INT64) == INT64)
        bits = None
        if init is not None:
            own = defaults.total if names[0] in ("add", "mul") else element
            own = own if options.element is None else options.element
            bits = _values.scalar_of(init, DTYPES[own], "init").tobytes()
        return _plan(options, rank, element, defaults, bits)

    results = _plans.run(x, plan_for, out)
    return tuple(results) if is_several else results[0]
