"""`pane.rolling`."""

import functools
import math
import operator
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pane import _dlpack, _geometry, _labels, _plans
from pane._axes import Axis
from pane._elements import FLOAT32, FLOAT64, INT64, bits_of, kind_of, widest
from pane._errors import BadInputError, check_choice
from pane._geometry import Window
from pane._plans import Plan
from pane._program import CACHE_SIZE
from pane._reducers import COUNTING, LOCATING
from pane._sizes import check_axes
from pane._statistics import Reductions

_NAMES = ("sum", "mean", "var", "std", "min", "max", "count", "argmin", "argmax")
# The parameters of pandas that Pane has only the defaults of.
_DEFAULTS: dict[str, tuple[Any, ...]] = {
    "win_type": (None,),
    "on": (None,),
    "closed": (None, "right"),
    "step": (None, 1),
    "method": ("single", "table"),
    "numeric_only": (False,),
    "engine": (None,),
    "engine_kwargs": (None,),
    "keep_attrs": (None, True),
}


class _Span(NamedTuple):
    """The window along one axis."""

    #: A number or a name.
    axis: Hashable
    size: int
    is_centred: bool

    @property
    def geometry(self) -> Axis:
        return Axis.around(self.size, self.size // 2 if self.is_centred else self.size - 1)


def _count_taps(spans: Sequence[_Span]) -> int:
    return math.prod([span.size for span in spans])


def _refuse_others(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if not any(type(value) is type(own) and value == own for own in _DEFAULTS.get(name, ())):
            raise BadInputError(f"the parameter {name}={value!r} is not supported")


def _read_size(size: Any) -> int:
    _geometry.refuse_time_span(size)
    if not hasattr(size, "__index__"):
        raise BadInputError(f"window is {size!r}, but must be a number of elements")
    if size < 1:
        raise BadInputError(f"window is {size}, but must be at least 1")
    return operator.index(size)


def _read_spans(window: Any, center: Any, axis: Any) -> tuple[_Span, ...]:
    # A shortcut for the usual case.
    if type(window) is int and window > 0 and type(center) is bool and type(axis) is int:
        return (_Span(axis, window, center),)
    if isinstance(window, Mapping):
        axis, window = tuple(window), tuple(window.values())
    elif not isinstance(axis, tuple | list):
        is_several = isinstance(window, tuple | list) and len(window) > 1
        if is_several and axis != 0:
            raise BadInputError(f"window is {window}, so axis must name as many axes")
        axis = range(len(window)) if is_several else (axis,)
    sizes = window if isinstance(window, tuple | list) else [window] * len(axis)
    if isinstance(center, Mapping):
        if others := [name for name in center if name not in axis]:
            raise BadInputError(f"center names {others[0]!r}, which has no window")
        center = [center.get(name, False) for name in axis]
    centres = center if isinstance(center, tuple | list) else [center] * len(axis)
    if not len(axis) == len(sizes) == len(centres) > 0:
        raise BadInputError("window, axis and center must have an entry for each rolling axis")
    return tuple(map(_Span, axis, map(_read_size, sizes), map(bool, centres)))


def _find_axis(name: Hashable, dims: Sequence[Hashable]) -> int:
    if name in dims:
        return dims.index(name)
    if isinstance(name, int | np.integer):
        return int(name)
    raise BadInputError(f"there is no axis {name!r}" + f", only {dims}" * bool(dims))


@functools.lru_cache(CACHE_SIZE)
def _plan(
    names: tuple[str, ...],
    spans: tuple[_Span, ...],
    dims: tuple[Hashable, ...],
    least: int,
    ddof: int,
    counts_gaps: bool,
    real: int,
    target: str,
    rank: int,
    element: int,
) -> Plan:
    """`dims` names the array's axes, and `real` is the widest float of its library."""
    for name in names:
        check_choice("statistic", name, _NAMES, {"add": "sum", "avg": "mean"})
    if kind_of(element) == "c":
        raise BadInputError("rolling statistics do not apply to complex numbers")
    chosen = check_axes(tuple(_find_axis(span.axis, dims) for span in spans), rank)
    axes = [span.geometry for span in spans]
    if kind_of(element) == "f":
        element = total = result = element if bits_of(element) >= 16 else FLOAT32
    else:
        total, result = INT64 if bits_of(element) <= 32 else FLOAT64, real
    recipe = Reductions(
        tuple("add" if name == "sum" else name for name in names),
        # A narrower float could not hold a count or a position.
        tuple(real if name in COUNTING else result for name in names),
        element,
        total,
        skip_nan=True,
        min_count=least,
        ddof=ddof,
        numbered=() if LOCATING.isdisjoint(names) else tuple(sorted(chosen)),
        counts_gaps=counts_gaps,
    )
    return Plan(recipe, (Window.plain(_geometry.spread(axes, chosen, rank)),), target)


class Rolling:
    """The windows that `pane.rolling` gives. Each method computes a statistic of them."""

    def __init__(self, x: Any, spans: tuple[_Span, ...], least: int, target: str) -> None:
        self._x, self._spans, self._least, self._target = x, spans, least, target
        self._labels = _labels.find_labels(x)

    def __repr__(self) -> str:
        sizes = {span.axis: span.size for span in self._spans}
        return f"<pane.Rolling {sizes}, min_periods={self._least}>"

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"pane.Rolling has no {name!r}; it has {', '.join(_NAMES)} and agg")

    def _compute(self, names: tuple[str, ...], ddof: int) -> Sequence[Any]:
        x, labels = self._x, self._labels
        is_xarray = isinstance(labels, _labels.Xarray)
        if is_xarray and _labels.is_dataset(x):
            return self._compute_variables(names, ddof)
        real = FLOAT64 if type(x) is np.ndarray else widest(_dlpack.library_of(x), FLOAT64)
        # xarray asks for enough values in a count's window, and pandas for enough positions.
        options = self._least, ddof, not is_xarray, real, self._target

        def compute(array: Any, dims: Sequence[Hashable]) -> Sequence[Any]:
            return _plans.run(array, functools.partial(_plan, names, self._spans, dims, *options))

        return labels.apply(compute)

    def _compute_variables(self, names: tuple[str, ...], ddof: int) -> Sequence[Any]:
        """In an xarray Dataset, variables without a rolling dimension stay as they are."""
        results = [self._x.copy() for _ in names]
        for span in self._spans:
            if span.axis not in self._x.dims:
                raise BadInputError(f"there is no axis {span.axis!r}, only {tuple(self._x.dims)}")
        for key, variable in self._x.data_vars.items():
            if spans := tuple(span for span in self._spans if span.axis in variable.dims):
                least = min(self._least, _count_taps(spans))
                own = Rolling(variable, spans, least, self._target)._compute(names, ddof)
                for result, values in zip(results, own, strict=True):
                    result[key] = values
        return results

    def _map_partitions(self, func: str | Sequence[str], ddof: int) -> Any:
        """For a data frame or a series of Dask."""
        span, *others = self._spans
        if others or span.axis not in (0, "index"):
            raise BadInputError("a Dask data frame rolls only along its index")
        if not LOCATING.isdisjoint([func] if isinstance(func, str) else func):
            raise BadInputError("argmin and argmax need positions, which a Dask data frame lacks")
        task = functools.partial(_aggregate, self._spans, self._least, self._target, func, ddof)
        halo = span.geometry
        return self._x.map_overlap(task, halo.low, halo.high, meta=task(self._x._meta))

    def agg(self, func: str | Sequence[str], ddof: int = 1, **options: Any) -> Any:
        """One statistic by its name, or several in one pass.

        Several come back as a data frame, a Dataset, or for bare arrays a dictionary.
        """
        _refuse_others(options)
        if operator.index(ddof) < 0:
            raise BadInputError(f"ddof is {ddof}, but must not be negative")
        is_several = isinstance(func, list | tuple) and set(map(type, func)) == {str}
        if not is_several and not isinstance(func, str):
            raise BadInputError(f"func is {func!r}, but must name some of {', '.join(_NAMES)}")
        if type(self._x).__module__.startswith("dask.dataframe"):
            return self._map_partitions(func, ddof)
        if isinstance(func, str):
            return self._compute((func,), ddof)[0]
        results = self._compute(tuple(func), ddof)
        return self._labels.gather(dict(zip(func, results, strict=True)))

    aggregate = agg

    def sum(self, **options: Any) -> Any:
        return self.agg("sum", **options)

    def mean(self, **options: Any) -> Any:
        return self.agg("mean", **options)

    def var(self, ddof: int = 1, **options: Any) -> Any:
        return self.agg("var", ddof, **options)

    def std(self, ddof: int = 1, **options: Any) -> Any:
        return self.agg("std", ddof, **options)

    def min(self, **options: Any) -> Any:
        return self.agg("min", **options)

    def max(self, **options: Any) -> Any:
        return self.agg("max", **options)

    def count(self, **options: Any) -> Any:
        return self.agg("count", **options)

    def argmin(self, **options: Any) -> Any:
        """The position in the array of each window's first least value."""
        return self.agg("argmin", **options)

    def argmax(self, **options: Any) -> Any:
        """The position in the array of each window's first greatest value."""
        return self.agg("argmax", **options)


def _aggregate(
    spans: tuple[_Span, ...], least: int, target: str, func: Any, ddof: int, x: Any
) -> Any:
    return Rolling(x, spans, least, target).agg(func, ddof)


def rolling(
    x: Any,
    /,
    window: int | Sequence[int] | Mapping[Any, int] | None = None,
    min_periods: int | None = None,
    center: bool | Sequence[bool] | Mapping[Any, bool] = False,
    *,
    axis: Hashable | Sequence[int] = 0,
    target: str = "auto",
    **options: Any,
) -> Rolling:
    """Rolling windows as in pandas, over an array or an object of pandas, Polars, xarray or Dask.

    `window` is a number of elements, or has one for each axis. As in xarray, keywords may name the
    dimensions instead. A window ends at its own element, unless `center`. NaN and nulls are gaps,
    and fewer than `min_periods` values give NaN.
    """
    if window is None and isinstance(options.get("dim"), Mapping):
        window = options.pop("dim")
    elif window is None and isinstance(_labels.find_labels(x), _labels.Xarray):
        window = {name: options.pop(name) for name in list(options) if name not in _DEFAULTS}
    _refuse_others(options)
    spans = _read_spans(window, center, axis)
    most = _count_taps(spans)
    least = most if min_periods is None else operator.index(min_periods)
    if not 0 <= least <= most:
        raise BadInputError(f"min_periods is {least}, but must be from 0 to the window's {most}")
    return Rolling(x, spans, least, target)
