"""The four ops as functions on arrays. Each writes a program of one op."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeVar, cast

import ml_dtypes
import numpy as np

from pane import _arrays, _dlpack, _elements
from pane._errors import BadInputError
from pane._program import CACHE_SIZE, Program

Array = TypeVar("Array")
Reducer = Literal["add", "mul", "min", "max", "and", "or", "xor"]
Sizes = SupportsIndex | Sequence[SupportsIndex]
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
_INT64 = np.iinfo(np.int64)


def _tensor(shape: Sequence[int], element: int) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{_elements.NAMES[element]}>"


def _function(
    op: str, arguments: Sequence[str], body: str, result: str, target: str, donate: bool = False
) -> Program:
    """A program whose `body` computes %result from %0, %1 and so on."""
    parameters = [f"%{index}: {argument}" for index, argument in enumerate(arguments)]
    parameters[0] += " {tf.aliasing_output = 0 : i32}" if donate else ""
    text = f"""func.func @{op}({", ".join(parameters)}) -> {result} {{
      {body}
      return %result : {result}
    }}"""
    return Program(text.encode(), f"<pane.{op}>", target=target)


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


def _as_key(sizes: Sizes) -> int | tuple[int, ...]:
    if type(sizes) is int:
        return sizes
    if type(sizes) is not tuple or not all(type(size) is int for size in sizes):
        _arrays.check_unmasked(sizes)
    if isinstance(sizes, tuple | list) or np.ndim(cast(Any, sizes)):
        return tuple(map(operator.index, cast(Any, sizes)))
    return operator.index(cast(Any, sizes))


def _per_axis(name: str, sizes: int | tuple[int, ...], rank: int, least: int = 1) -> list[int]:
    values = [sizes] * rank if isinstance(sizes, int) else list(sizes)
    if len(values) != rank:
        raise BadInputError(f"{name} is {sizes}, but the array has {rank} dimensions")
    if any(value < least for value in values):
        raise BadInputError(f"{name} is {sizes}, but no entry may be less than {least}")
    return values


def _pairs(
    padding: Padding, shape: Sequence[int], spans: Sequence[int], strides: Sequence[int]
) -> list[list[int]]:
    if not isinstance(padding, str):
        if len(padding) != len(shape) or any(len(pair) != 2 for pair in padding):
            raise BadInputError(f"padding is {padding}, but must be {len(shape)} (low, high) pairs")
        return [list(map(operator.index, pair)) for pair in padding]
    mode = padding.lower()
    if mode not in ("valid", "same", "same_lower"):
        raise BadInputError(f"padding is {padding!r}, not 'valid', 'same', 'same_lower' or pairs")
    pairs = []
    for size, span, stride in zip(shape, spans, strides, strict=True):
        windows = -(-size // stride)
        total = 0 if mode == "valid" else max((windows - 1) * stride + span - size, 0)
        low = (total + (mode == "same_lower")) // 2
        pairs.append([low, total - low])
    return pairs


@functools.lru_cache(CACHE_SIZE)
def _window_function(
    shape: tuple[int, ...],
    given: int,
    element: int,
    reducer: str,
    init: bytes | None,
    padding: Padding,
    target: str,
    *geometry: int | tuple[int, ...],
) -> Program:
    dtype = _elements.DTYPES[element]
    if reducer not in _REDUCERS:
        raise BadInputError(f"the reducer is {reducer!r}, not one of {', '.join(_REDUCERS)}")
    combine = _REDUCERS[reducer][_KINDS.index(_kind(dtype))]
    if not combine:
        raise BadInputError(f"the reducer {reducer!r} does not apply to {dtype}")
    names = ("window", "strides", "base_dilation", "window_dilation")
    window, strides, base, dilation = (
        _per_axis(name, sizes, len(shape)) for name, sizes in zip(names, geometry, strict=True)
    )
    spans = [(size - 1) * step + 1 for size, step in zip(window, dilation, strict=True)]
    pairs = _pairs(padding, shape, spans, strides)
    counts = [
        max((sum(pair) + (size and (size - 1) * step + 1) - span) // stride + 1, 0)
        for size, step, pair, span, stride in zip(shape, base, pairs, spans, strides, strict=True)
    ]
    source, result = _tensor(shape, given), _tensor(counts, element)
    converted = _tensor(shape, element)
    scalar = _elements.NAMES[element].removeprefix("u")
    bits = init or np.asarray(_identity(reducer, dtype), dtype).tobytes()
    body = f"""%init = {_constant(bits, scalar)}
      %converted = "pane.convert"(%0) : ({source}) -> {converted}
      %result = pane.reduce_window %converted init %init window {window} strides {strides}
          base_dilations {base} window_dilations {dilation} padding {pairs}
          : {converted} -> {result} {{
      ^bb0(%so_far: {scalar}, %next: {scalar}):
        %combined = {combine} %so_far, %next : {scalar}
        pane.yield %combined : {scalar}
      }}"""
    return _function("reduce_window", [source], body, result, target)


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
    target: str = "auto",
) -> Array:
    """Reduces each window of `x`, like `jax.lax.reduce_window`.

    Sizes have an entry for each dimension, or are one number for all. `init` defaults to the
    reducer's identity. It counts once in each window, and padding does not count.

    Elements are converted to `dtype` first. By default "add" and "mul" widen small integers and
    booleans, as `sum` does in the library of `x`.
    """
    views, place = _arrays.view_all((x,))
    given = element = views[0].element
    if dtype is not None:
        element = _elements.element_of(dtype)
    elif reducer in ("add", "mul"):
        element = _sum_element(x, given)
    if init is not None:
        init = _arrays.scalar_of(init, _elements.DTYPES[element], "init").tobytes()
    if not isinstance(padding, str):
        if not np.iterable(padding):
            raise BadInputError(f"padding is {padding!r}, but must be a name or (low, high) pairs")
        _arrays.check_unmasked(padding)
        padding = cast(Padding, tuple(tuple(np.ravel(pair).tolist()) for pair in padding))
    geometry = map(
        _as_key, (window, 1 if strides is None else strides, base_dilation, window_dilation)
    )
    shape = tuple(views[0].shape)
    function = _window_function(shape, given, element, reducer, init, padding, target, *geometry)
    return cast(Array, function.run(views, place)[0])


def _as_starts(starts: Any) -> list[Any]:
    """Python's integers become arrays, which hold all that can be in range."""
    if not np.iterable(starts):
        raise BadInputError(f"starts is {starts!r}, but must have an entry for each dimension")
    return [
        np.asarray(min(max(start, 0), _INT64.max), np.int64) if isinstance(start, int) else start
        for start in starts
    ]


def _operands(types: Sequence[str], first_start: int) -> tuple[list[str], str]:
    tensors = [f"tensor<{text}>" for text in types]
    return tensors, ", ".join(f"%{index}" for index in range(first_start, len(types)))


@functools.lru_cache(CACHE_SIZE)
def _slice_function(
    element: int, rank: int, sizes: int | tuple[int, ...], target: str, *types: str
) -> Program:
    tensors, starts = _operands(types, 1)
    shape = _per_axis("sizes", sizes, rank, least=0)
    result = _tensor(shape, element)
    body = f"""%result = "pane.dynamic_slice"(%0{", " if starts else ""}{starts})
        {{sizes = array<i64{": " if shape else ""}{", ".join(map(str, shape))}>}}
        : ({", ".join(tensors)}) -> {result}"""
    return _function("dynamic_slice", tensors, body, result, target)


def dynamic_slice(x: Array, starts: Any, sizes: Sizes, *, target: str = "auto") -> Array:
    """The block of `sizes` at `starts`, which are clamped so that it lies within `x`.

    A start is an integer or a rank-0 integer array. A negative one counts as 0.
    """
    views, place = _arrays.view_all([x, *_as_starts(starts)])
    source, types = views[0], (view.type for view in views)
    function = _slice_function(source.element, len(source.shape), _as_key(sizes), target, *types)
    return cast(Array, function.run(views, place)[0])


@functools.lru_cache(CACHE_SIZE)
def _update_function(donate: bool, target: str, *types: str) -> Program:
    tensors, operands = _operands(types, 0)
    body = f"""%result = "pane.dynamic_update_slice"({operands})
        : ({", ".join(tensors)}) -> {tensors[0]}"""
    return _function("dynamic_update_slice", tensors, body, tensors[0], target, donate)


def dynamic_update_slice(
    x: Array, update: Any, starts: Any, *, donate: bool = False, target: str = "auto"
) -> Array:
    """`x` with `update` written at `starts`, which are clamped as for `dynamic_slice`.

    With `donate`, the result reuses the memory of `x` where it can, and `x` is used up.
    """
    views, place = _arrays.view_all([x, update, *_as_starts(starts)])
    function = _update_function(donate, target, *(view.type for view in views))
    return cast(Array, function.run(views, place)[0])


@functools.lru_cache(CACHE_SIZE)
def _convert_function(
    shape: tuple[int, ...], before: int, after: int, truncate: bool, saturate: bool, target: str
) -> Program:
    source, result = _tensor(shape, before), _tensor(shape, after)
    flags = ", ".join(["truncate"] * truncate + ["saturate"] * saturate)
    body = f'%result = "pane.convert"(%0) {{{flags}}} : ({source}) -> {result}'
    return _function("convert", [source], body, result, target)


def convert(
    x: Array, dtype: Any, *, truncate: bool = False, saturate: bool = False, target: str = "auto"
) -> Array:
    """`x` in another dtype, with one rounding. Floats become integers toward zero, and saturate.

    `truncate` drops surplus mantissa bits instead of rounding. `saturate` clamps to the finite
    range instead of wrapping or overflowing.
    """
    views, place = _arrays.view_all((x,))
    shape, after = tuple(views[0].shape), _elements.element_of(dtype)
    function = _convert_function(
        shape, views[0].element, after, bool(truncate), bool(saturate), target
    )
    return cast(Array, function.run(views, place)[0])
