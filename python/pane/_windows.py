"""`pane.reduce_window`."""

import functools
import itertools
import math
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

import ml_dtypes
import numpy as np

from pane import _arrays, _dlpack, _elements
from pane._core import MAX_EXTENT
from pane._errors import BadInputError
from pane._layout import Array, Call
from pane._program import CACHE_SIZE, Program
from pane._sizes import Sizes, as_key, is_tuple_of_ints, per_axis
from pane._text import Operand, Pattern, ProgramText, pattern_of, tensor

Reducer = Literal["add", "mul", "min", "max", "and", "or", "xor"]
Padding = str | Sequence[tuple[int, int]]

# The op of each reducer for booleans, signed and unsigned integers, floats and complex numbers.
_KINDS = "biufc"
_REDUCERS = {
    "add": ("arith.ori", "arith.addi", "arith.addi", "arith.addf", "complex.add"),
    "mul": ("arith.andi", "arith.muli", "arith.muli", "arith.mulf", "complex.mul"),
    "min": ("arith.andi", "arith.minsi", "arith.minui", "arith.minimumf", None),
    "max": ("arith.ori", "arith.maxsi", "arith.maxui", "arith.maximumf", None),
    "and": ("arith.andi", "arith.andi", "arith.andi", None, None),
    "or": ("arith.ori", "arith.ori", "arith.ori", None, None),
    "xor": ("arith.xori", "arith.xori", "arith.xori", None, None),
}

# A shorter window stays itself on an axis that happens to be as long, which compiles nothing new.
_SHORTEST_WHOLE_AXIS = 65
# Code for any extent has scratch for all of its window, however short the axis.
_LONGEST_SPAN = 65_536


class _Axis(NamedTuple):
    size: int = 1
    stride: int = 1
    base_dilation: int = 1
    window_dilation: int = 1
    low: int = 0
    high: int = 0

    @property
    def span(self) -> int:
        return (self.size - 1) * self.window_dilation + 1

    def count_windows(self, length: int) -> int:
        size, stride, base, dilation, low, high = self
        room = low + high + (length and (length - 1) * base + 1) - (size - 1) * dilation - 1
        return room // stride + 1 if room >= 0 else 0

    def pad_to_same(self, length: int, leans_low: bool) -> "_Axis":
        windows = -(-length // self.stride)
        total = max((windows - 1) * self.stride + self.span - length, 0)
        low = (total + leans_low) // 2
        return self._replace(low=low, high=total - low)

    def generalize(self, length: int) -> "_Axis":
        """A window over all of an axis, or a scan along it, in the form that suits any length."""
        if self.size != length or length < _SHORTEST_WHOLE_AXIS:
            return self
        if self._replace(stride=1) == _Axis(length):
            return _WHOLE
        scans = {
            _Axis(length, low=length - 1): _PREFIXES,
            _Axis(length, high=length - 1): _SUFFIXES,
        }
        return scans.get(self, self)


_IDLE = _Axis()
# These are WindowAxis::getWhole and getScan, which the scheduler knows.
_WHOLE = _Axis(MAX_EXTENT, 2 * MAX_EXTENT, high=MAX_EXTENT)
_PREFIXES = _Axis(MAX_EXTENT, low=MAX_EXTENT - 1)
_SUFFIXES = _Axis(MAX_EXTENT, high=MAX_EXTENT - 1)
# Constraint W6 of docs/semantics.md.
_MOST_ELEMENTS = 2**60


def _kind(dtype: np.dtype[Any]) -> str:
    return dtype.kind if dtype.kind in _KINDS else "f"


def _identity(reducer: str, dtype: np.dtype[Any]) -> Any:
    if reducer == "and":
        return ~np.zeros((), dtype)
    if reducer not in ("min", "max"):
        return int(reducer == "mul")
    if dtype.kind == "b":
        return reducer == "min"
    if dtype.kind in "iu":
        return np.iinfo(dtype).max if reducer == "min" else np.iinfo(dtype).min
    largest = ml_dtypes.finfo(dtype).max if dtype.name == "float8_e4m3fn" else math.inf
    return largest if reducer == "min" else -largest


def _sum_element(x: Any, element: int) -> int:
    """The type that the library of `x` gives a sum of its elements."""
    dtype = _elements.DTYPES[element]
    if dtype.kind not in "biu" or dtype.itemsize == 8:
        return element
    library = _dlpack.library_of(x)
    name = library.__name__ if library else ""
    wide = np.uint64 if dtype.kind == "u" and name != "torch" else np.int64
    return _elements.element_of(library.dtypes.canonicalize_dtype(wide) if name == "jax" else wide)


def _constant(bits: bytes, scalar: str) -> str:
    def literal(part: bytes) -> str:
        return hex(int.from_bytes(part, "little"))

    if not scalar.startswith("complex"):
        return f"arith.constant {literal(bits)} : {scalar}"
    half = len(bits) // 2
    real, imaginary = (f"{literal(part)} : f{8 * half}" for part in (bits[:half], bits[half:]))
    return f"complex.constant [{real}, {imaginary}] : {scalar}"


@functools.lru_cache(CACHE_SIZE)
def _write(
    x: Operand, axes: tuple[_Axis, ...], element: int, reducer: str, init: bytes | None, target: str
) -> Program:
    dtype = _elements.DTYPES[element]
    if reducer not in _REDUCERS:
        raise BadInputError(f"the reducer is {reducer!r}, not one of {', '.join(_REDUCERS)}")
    combine = _REDUCERS[reducer][_KINDS.index(_kind(dtype))]
    if not combine:
        raise BadInputError(f"the reducer {reducer!r} does not apply to {dtype}")
    counts = [
        1 if axis == _WHOLE else None if length is None else axis.count_windows(length)
        for axis, length in zip(axes, x.pattern, strict=True)
    ]
    converted, result = tensor(x.pattern, element), tensor(counts, element)
    scalar = _elements.NAMES[element].removeprefix("u")
    bits = init or np.asarray(_identity(reducer, dtype), dtype).tobytes()
    text = ProgramText("reduce_window")
    text.read("%x", x)
    text.add(f"""%init = {_constant(bits, scalar)}
      %converted = "pane.convert"(%x) : ({x.type}) -> {converted}
      %result = pane.reduce_window %converted init %init window {[axis.size for axis in axes]}
          strides {[axis.stride for axis in axes]}
          base_dilations {[axis.base_dilation for axis in axes]}
          window_dilations {[axis.window_dilation for axis in axes]}
          padding {[[axis.low, axis.high] for axis in axes]} : {converted} -> {result} {{
      ^bb0(%so_far: {scalar}, %next: {scalar}):
        %combined = {combine} %so_far, %next : {scalar}
        pane.yield %combined : {scalar}
      }}""")
    return text.finish(result, target)


class _Window:
    """A window's options, checked once for arrays of one rank."""

    def __init__(self, rank: int, padding: Padding, *geometry: int | tuple[int, ...]) -> None:
        names = ("window", "strides", "base_dilation", "window_dilation")
        columns = [per_axis(name, sizes, rank) for name, sizes in zip(names, geometry, strict=True)]
        mode = padding.lower() if isinstance(padding, str) else ""
        if not isinstance(padding, str):
            if len(padding) != rank or any(len(pair) != 2 for pair in padding):
                raise BadInputError(f"padding is {padding}, but must be {rank} (low, high) pairs")
            columns += [[operator.index(pair[side]) for pair in padding] for side in (0, 1)]
        elif mode not in ("valid", "same", "same_lower"):
            raise BadInputError(
                f"padding is {padding!r}, not 'valid', 'same', 'same_lower' or pairs"
            )
        self.axes = tuple(map(_Axis, *columns))
        self._leans_low = mode == "same_lower"
        is_same = mode.startswith("same")
        # Only with a stride does the padding depend on the length.
        self._varies = is_same and any(axis.stride > 1 for axis in self.axes)
        if is_same:
            self.axes = tuple(axis.pad_to_same(1, self._leans_low) for axis in self.axes)
        # Whether `fit` and `_simplify` change nothing, unless an axis has one of the long sizes.
        self._is_final = (
            not self._varies
            and all(axis.span <= _LONGEST_SPAN for axis in self.axes)
            and (_IDLE, _IDLE) not in itertools.pairwise(self.axes)
        )
        self._long_sizes = {axis.size for axis in self.axes if axis.size >= _SHORTEST_WHOLE_AXIS}

    def is_final(self, shape: Sequence[int]) -> bool:
        """Whether the program for `shape` takes `axes` as they are."""
        return self._is_final and self._long_sizes.isdisjoint(shape)

    def fit(self, shape: Sequence[int]) -> tuple[_Axis, ...]:
        if not self._varies:
            return self.axes
        return tuple(map(_Axis.pad_to_same, self.axes, shape, itertools.repeat(self._leans_low)))


_find_window = functools.lru_cache(CACHE_SIZE)(_Window)


@functools.lru_cache(CACHE_SIZE)
def _write_dense(window: _Window, given: int, pattern: Pattern, *options: Any) -> Program:
    return _write(Operand(given, pattern), window.axes, *options)


def _merge(
    axes: Sequence[_Axis], shape: Sequence[int]
) -> tuple[tuple[_Axis, ...], tuple[int, ...]]:
    """Joins neighbouring axes along which nothing happens, and those that are folded whole."""
    merged: list[_Axis] = []
    lengths: list[int] = []
    for axis, length in zip(axes, shape, strict=True):
        if merged and axis == merged[-1] and axis in (_IDLE, _WHOLE):
            lengths[-1] *= length
        else:
            merged.append(axis)
            lengths.append(length)
    return tuple(merged), tuple(lengths)


def _simplify(
    axes: tuple[_Axis, ...], shape: tuple[int, ...], may_merge: bool
) -> tuple[tuple[_Axis, ...], tuple[int, ...], Pattern]:
    """The axes and the shape of an equal problem that fits more arrays, and what stays static."""
    general, lengths = tuple(map(_Axis.generalize, axes, shape)), shape
    if may_merge:
        general, lengths = _merge(general, shape)
    if math.prod(axis.size for axis in general) > _MOST_ELEMENTS:
        general, lengths = axes, shape
    if any(_LONGEST_SPAN < axis.span != MAX_EXTENT for axis in general):
        return axes, shape, shape
    return general, lengths, pattern_of(lengths)


def _as_pairs(padding: Any) -> Any:
    if type(padding) in (list, tuple) and all(map(is_tuple_of_ints, padding)):
        return tuple(padding)
    if not np.iterable(padding):
        raise BadInputError(f"padding is {padding!r}, but must be a name or (low, high) pairs")
    _arrays.check_unmasked(padding)
    return tuple(tuple(np.ravel(pair).tolist()) for pair in padding)


def reduce_window(
    x: Array,
    reducer: Reducer,
    window: Sizes,
    strides: Sizes | None = None,
    padding: Padding = "valid",
    *,
    dtype: Any = None,
    init: Any = None,
    base_dilation: Sizes = 1,
    window_dilation: Sizes = 1,
    out: Any = None,
    target: str = "auto",
) -> Array:
    """Reduces each window of `x`, like `jax.lax.reduce_window`.

    Sizes have an entry for each dimension, or are one number for all. `init` defaults to the
    reducer's identity. It counts once in each window, and padding does not count.

    Elements are converted to `dtype` first. By default "add" and "mul" widen small integers and
    booleans, as `sum` does in the library of `x`. The result goes to `out`, if that is given.
    """
    view, place = _arrays.view_one(x)
    element = view.element
    if dtype is not None:
        element = _elements.element_of(dtype)
    elif reducer in ("add", "mul"):
        element = _sum_element(x, element)
    if init is not None:
        init = _arrays.scalar_of(init, _elements.DTYPES[element], "init").tobytes()
    if not isinstance(padding, str):
        padding = _as_pairs(padding)
    shape = view.shape
    options = _find_window(
        len(shape),
        padding,
        as_key(window),
        1 if strides is None else as_key(strides),
        as_key(base_dilation),
        as_key(window_dilation),
    )
    is_interpreted = target == "interpreter"
    if out is None and view.is_dense and options.is_final(shape) and not is_interpreted:
        # On a short series, the steps below would take as long as the kernel.
        program = _write_dense(
            options, view.element, pattern_of(shape), element, reducer, init, target
        )
        return program.run([view], place)[0]  # type: ignore[no-any-return]

    axes = options.fit(shape)
    call = Call(view, place, target, tuple(map(_Axis.count_windows, axes, shape)), element, out)
    view = call.arrange(view)
    if call.order:
        axes, shape = call.permute(axes), view.shape
    pattern: Pattern = shape
    if not is_interpreted:
        axes, shape, pattern = _simplify(axes, shape, view.is_contiguous)
        view = view.reshape(shape) if view.is_contiguous else view
    program = _write(call.add_operand(view, pattern), axes, element, reducer, init, target)
    return cast(Array, call.run(program))
