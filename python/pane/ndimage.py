"""The flat filters of `scipy.ndimage`, with its names, parameters, modes and origins."""

import functools
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pane import _dlpack, _filters, _geometry, _plans
from pane._axes import Axis
from pane._elements import DTYPES, element_of, kind_of
from pane._errors import BadInputError, check_choice
from pane._filters import Extremes, Uniform
from pane._geometry import Window
from pane._plans import Plan
from pane._program import CACHE_SIZE
from pane._sizes import Sizes, as_key, check_axes, per_axis

__all__ = [
    "black_tophat",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "maximum_filter",
    "maximum_filter1d",
    "minimum_filter",
    "minimum_filter1d",
    "morphological_gradient",
    "uniform_filter",
    "uniform_filter1d",
    "white_tophat",
]

Modes = str | Sequence[str]

# SciPy's names for np.pad's modes.
_MODES = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "grid-wrap": "wrap",
    "constant": "constant",
    "grid-constant": "constant",
}
_SYNONYMS = {"edge": "nearest", "symmetric": "reflect"}
# The steps of each filter. A dilation is a maximum over the reflected footprint.
_STEPS = {
    "minimum": ("min",),
    "maximum": ("max",),
    "dilation": ("dilate",),
    "opening": ("min", "dilate"),
    "closing": ("dilate", "min"),
    "gradient": ("dilate", "min"),
    "white_tophat": ("min", "dilate"),
    "black_tophat": ("dilate", "min"),
}
# Each step of these is a call of its own, so that both can have the same program.
_IN_TWO_CALLS = ("opening", "closing")
# As good as no bound: an origin is checked against its filter's size.
_LEAST_ORIGIN = -(2**62)


class _Options(NamedTuple):
    name: str
    size: int | tuple[int, ...]
    footprint: bytes | None
    mode: str | tuple[str, ...]
    fill_text: str
    origin: int | tuple[int, ...]
    axes: int | tuple[int, ...] | None
    result: int | None
    target: str


def _read_window(options: _Options, rank: int, is_reflected: bool) -> Window:
    chosen, has_axes = check_axes(options.axes, rank), options.axes is not None
    role = "size" if options.footprint is None else "the footprint's shape"
    sizes = per_axis(role, options.size, len(chosen), of_axes=has_axes)
    origins = per_axis("origin", options.origin, len(chosen), _LEAST_ORIGIN, has_axes)
    modes = (options.mode,) * len(chosen) if isinstance(options.mode, str) else options.mode
    if len(modes) != len(chosen):
        raise BadInputError(f"mode is {modes}, but must have {len(chosen)} entries")
    axes = []
    for size, origin, mode in zip(sizes, origins, modes, strict=True):
        check_choice("mode", mode, tuple(_MODES), _SYNONYMS)
        # As in SciPy, an axis that is not filtered has no origin.
        low = size // 2 + origin if size > 1 else 0
        if not 0 <= low < size:
            raise BadInputError(f"origin {origin} lies outside a filter of size {size}")
        axes.append(Axis.around(size, size - 1 - low if is_reflected else low))
    window = Window.plain(_geometry.spread(axes, chosen, rank))
    named = dict(zip(chosen, modes, strict=True))
    window = window.with_borders([_MODES.get(named.get(d, "")) for d in range(rank)])
    if "constant" in map(_MODES.get, modes):
        window = window._replace(fill_text=options.fill_text)
    if options.footprint is None:
        return window
    footprint = options.footprint[::-1] if is_reflected else options.footprint
    return _geometry.with_footprint(window, footprint, chosen)


def _plan_uniform(options: _Options, rank: int, result: int) -> Plan:
    window = _read_window(options, rank, False)
    windows = [window]
    if kind_of(result) != "f":
        # SciPy cuts off the fraction after each axis.
        steps = (window.along(d) for d in check_axes(options.axes, rank))
        windows = [step for step in steps if step.taps > 1] or windows
    return Plan(Uniform((result,)), tuple(windows), options.target)


@functools.lru_cache(CACHE_SIZE)
def _plan(options: _Options, call: int, rank: int, element: int) -> Plan:
    """`call` is 1 for the second of two calls, and else 0."""
    name, target = options.name, options.target
    result = element if options.result is None else options.result
    if "c" in (kind_of(element), kind_of(result)):
        raise BadInputError(f"the filters do not take {DTYPES[element]} to {DTYPES[result]}")
    if name == "uniform":
        return _plan_uniform(options, rank, result)
    windows = tuple(_read_window(options, rank, step == "dilate") for step in _STEPS[name])
    reducers = tuple("min" if step == "min" else "max" for step in _STEPS[name])
    if name not in _IN_TWO_CALLS:
        ending = name if len(windows) > 1 else ""
        return Plan(Extremes(reducers, (result,), ending), windows, target)
    has_fill = any(border and border.mode == "constant" for border in windows[0].borders)
    is_symmetric = windows[0] == windows[1] and not has_fill and result == element
    if is_symmetric and _filters.can_reverse_order(element):
        # max(y) is -min(-y), so two calls of -min give an opening for half of the compiling.
        return _plans.find_plan(Extremes(reducers[:1], (result,), "reversed"), windows[:1], target)
    recipe = Extremes((reducers[call],), (result if call else element,))
    return Plan(recipe, (windows[call],), target)


def _filter(
    name: str,
    input: Any,
    size: Sizes | None,
    footprint: Any,
    structure: Any,
    output: Any,
    mode: Modes,
    cval: float,
    origin: Sizes,
    axes: Sizes | None,
    target: str,
) -> Any:
    if structure is not None:
        raise BadInputError(
            "structure is not supported; Pane's filters are flat, so give footprint"
        )
    if footprint is not None:
        if size is not None:
            warnings.warn("ignoring size because footprint is set", stacklevel=3)
        size, footprint = _geometry.read_footprint(footprint)
    if size is None:
        raise BadInputError("give either a size or a footprint")
    is_array = isinstance(output, np.ndarray) or _dlpack.is_foreign(output)
    options = _Options(
        name,
        as_key(size),
        footprint,
        mode if isinstance(mode, str) else tuple(mode),
        # Only the same NaN finds its plan again.
        float(cval).hex(),
        as_key(origin),
        None if axes is None else as_key(axes),
        None if output is None else element_of(output.dtype if is_array else output),
        target,
    )
    if is_second := name in _IN_TWO_CALLS:
        (input,) = _plans.run(input, functools.partial(_plan, options, 0))
    plan_for = functools.partial(_plan, options, int(is_second))
    return _plans.run(input, plan_for, output if is_array else None)[0]


def _define_extreme(public_name: str, name: str) -> Any:
    def extreme(
        input: Any,
        size: Sizes | None = None,
        footprint: Any = None,
        output: Any = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Sizes = 0,
        *,
        axes: Sizes | None = None,
        target: str = "auto",
    ) -> Any:
        return _filter(name, input, size, footprint, None, output, mode, cval, origin, axes, target)

    return _publish(extreme, public_name)


def _define_1d(public_name: str, name: str) -> Any:
    def along_axis(
        input: Any,
        size: int,
        axis: int = -1,
        output: Any = None,
        mode: str = "reflect",
        cval: float = 0.0,
        origin: int = 0,
        *,
        target: str = "auto",
    ) -> Any:
        return _filter(name, input, size, None, None, output, mode, cval, origin, axis, target)

    return _publish(along_axis, public_name)


def _define_morphology(public_name: str, name: str) -> Any:
    def morphology(
        input: Any,
        size: Sizes | None = None,
        footprint: Any = None,
        structure: Any = None,
        output: Any = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Sizes = 0,
        *,
        axes: Sizes | None = None,
        target: str = "auto",
    ) -> Any:
        return _filter(
            name, input, size, footprint, structure, output, mode, cval, origin, axes, target
        )

    return _publish(morphology, public_name)


def _publish(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `scipy.ndimage.{name}`. docs/images.md lists the differences."
    return function


def uniform_filter(
    input: Any,
    size: Sizes = 3,
    output: Any = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Sizes = 0,
    *,
    axes: Sizes | None = None,
    target: str = "auto",
) -> Any:
    """As `scipy.ndimage.uniform_filter`. docs/images.md lists the differences."""
    return _filter("uniform", input, size, None, None, output, mode, cval, origin, axes, target)


minimum_filter = _define_extreme("minimum_filter", "minimum")
maximum_filter = _define_extreme("maximum_filter", "maximum")
minimum_filter1d = _define_1d("minimum_filter1d", "minimum")
maximum_filter1d = _define_1d("maximum_filter1d", "maximum")
uniform_filter1d = _define_1d("uniform_filter1d", "uniform")
grey_erosion = _define_morphology("grey_erosion", "minimum")
grey_dilation = _define_morphology("grey_dilation", "dilation")
grey_opening = _define_morphology("grey_opening", "opening")
grey_closing = _define_morphology("grey_closing", "closing")
morphological_gradient = _define_morphology("morphological_gradient", "gradient")
white_tophat = _define_morphology("white_tophat", "white_tophat")
black_tophat = _define_morphology("black_tophat", "black_tophat")

if not TYPE_CHECKING:

    def __getattr__(name):
        raise AttributeError(f"pane.ndimage has no {name!r}; take that from scipy.ndimage")
