"""`pane.quantize` and `pane.dequantize`."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import ml_dtypes
import numpy as np

from pane import _arrays, _core, _layout, _reducers
from pane._arrays import Place
from pane._axes import IDLE, Axis
from pane._convert import convert
from pane._core import View
from pane._elements import (
    DTYPES,
    ELEMENTS,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    NAMES,
    UINT8,
    bits_of,
    element_of,
    kind_of,
    working_float,
)
from pane._errors import BadInputError, check_choice
from pane._graph import Graph
from pane._program import CACHE_SIZE, Program
from pane._scalars import Scalar
from pane._text import Operand

# The element of each format. Those of Microscaling have scales that are powers of two.
_FORMATS = {
    "mxfp4": "f4E2M1FN",
    "mxfp6": "f6E2M3FN",
    "mxfp6_e2m3": "f6E2M3FN",
    "mxfp6_e3m2": "f6E3M2FN",
    "mxfp8": "f8E4M3FN",
    "mxfp8_e4m3": "f8E4M3FN",
    "mxfp8_e5m2": "f8E5M2",
    "int8": "i8",
    "int4": "i4",
    "fp8": "f8E4M3FN",
}
_POWER_OF_TWO = NAMES.index("f8E8M0FNU")
# The elements of a piece, which stays in a cache from its scales to its values.
_PIECE_ELEMENTS = 1 << 20


def _largest(element: int) -> float:
    limits = ml_dtypes.finfo if kind_of(element) == "f" else ml_dtypes.iinfo
    return float(limits(DTYPES[element]).max)


@functools.lru_cache(CACHE_SIZE)
def _write_scales(given: int, block: int, element: int, scale: int, target: str) -> Program:
    graph, real = Graph("quantize"), working_float(given)
    x = graph.take(Operand(given, (None, block)))
    greatest = _reducers.reduce(graph, graph.map(abs, graph.convert(x, real)), "max")
    (peak,) = graph.window(greatest.states, [0], [IDLE, Axis(block)], greatest.combine)

    def find_scale(magnitude: Scalar) -> Scalar:
        if scale != _POWER_OF_TWO:
            own = magnitude / _largest(element)
        else:
            # Only its exponent is left of the magnitude, and of the element's largest value.
            bits = magnitude.cast("bitcast", INT64 if real == FLOAT64 else INT32)
            exponent_mask = magnitude.like(math.inf).cast("bitcast", bits.element)
            power = (bits & exponent_mask).cast("bitcast", real)
            own = power / 2 ** math.floor(math.log2(_largest(element)))
        return own.where(magnitude < math.inf, math.nan)

    return graph.give([graph.convert(graph.map(find_scale, peak), scale, "saturate")], target)


@functools.lru_cache(CACHE_SIZE)
def _write_values(
    given: int, block: int, element: int, scale: int, packed: bool, target: str
) -> Program:
    graph, real = Graph("quantize"), working_float(given)
    pairs = (block // 2, 2) if packed else (block,)
    x = graph.convert(graph.take(Operand(given, (None, *pairs))), real)
    scales = graph.convert(graph.take(Operand(scale, (None,))), real)

    def divide(value: Scalar, divisor: Scalar) -> Scalar:
        if scale == _POWER_OF_TWO:
            return value / divisor
        quotient = value / divisor.like(1).where(divisor.compare("eq", 0), divisor)
        return quotient if kind_of(element) == "f" else quotient.apply("math.roundeven")

    values = graph.convert(graph.map(divide, x, scales.at("d0")), element, "saturate")
    return graph.give(
        [graph.bitcast(values, UINT8, (None, block // 2)) if packed else values], target
    )


@functools.lru_cache(CACHE_SIZE)
def _write_products(given: int, length: int, scale: int, result: int, target: str) -> Program:
    graph, real = Graph("dequantize"), working_float(scale, result)
    values = graph.take(Operand(given, (None, length)))
    if given == UINT8:
        element = NAMES.index("f4E2M1FN" if scale == _POWER_OF_TWO else "i4")
        values = graph.bitcast(values, element, (None, length, 2))
    scales = graph.convert(graph.take(Operand(scale, (None,))), real)
    products = graph.map(operator.mul, graph.convert(values, real), scales.at("d0"))
    return graph.give([graph.convert(products, result)], target)


class _Results:
    """The arrays that a call fills: those of `out`, or new ones."""

    def __init__(self, place: Place, inputs: Sequence[View]) -> None:
        self._place, self._inputs = place, list(inputs)
        #: For each result: the view that is filled, its `out`, and the view of that.
        self._made: list[tuple[View, Any, View | None]] = []

    def add(self, out: Any, shape: tuple[int, ...], element: int) -> View:
        place = self._place
        if DTYPES[element] not in ELEMENTS:
            raise BadInputError(f"this version of ml_dtypes lacks {NAMES[element]}; upgrade it")
        home = None if out is None else _layout.view_out(out, place, shape, element)
        if home and home.is_dense and not any(map(home.overlaps, self._inputs)):
            view = home
        elif place.gpu:
            view = place.gpu.allocate(shape, element)
        else:
            view = _core.allocate(shape, element)
        self._inputs.append(view)
        self._made.append((view, out, home))
        return view

    def finish(self) -> list[Any]:
        results = []
        for view, out, home in self._made:
            if view is home:
                _arrays.note_write(out)
            elif home:
                convert(self._place.wrap(view), DTYPES[view.element], out=out)
            results.append(out if home else self._place.wrap(view))
        return results


def _in_pieces(run: Callable[..., None], views: Sequence[View], blocks: int, place: Place) -> None:
    """Calls `run` with a few blocks of each array at a time, so that a file is read only once."""
    if not blocks:
        return
    rows = [view.reshape([blocks, math.prod(view.shape) // blocks]) for view in views]
    if place.gpu:
        return run(*rows)
    arrays = list(map(_arrays.to_numpy, rows))
    step = max(_PIECE_ELEMENTS // max(array.shape[1] for array in arrays), 1)
    for first in range(0, blocks, step):
        run(*(_arrays.view_one(array[first : first + step])[0] for array in arrays))


def _fill(program: Program, arguments: Sequence[View], result: View, place: Place) -> None:
    written = program.run_into(arguments, place, result.shape, result)
    if written is not result:
        _arrays.to_numpy(result)[...] = _arrays.to_numpy(written)


def quantize(
    x: Any,
    format: str,
    block: int = 32,
    *,
    packed: bool = False,
    out: tuple[Any, Any] | None = None,
    target: str = "auto",
) -> tuple[Any, Any]:
    """Narrow values, and a scale for each `block` of them along the last axis.

    "mxfp4", "mxfp6" and "mxfp8" follow OCP's Microscaling 1.0. "int8", "int4" and "fp8" scale each
    block's largest magnitude to the type's. With `packed`, a byte holds two 4-bit values, the first
    in its low bits. The results go to the two arrays of `out`, if that is given.
    """
    check_choice("format", format, tuple(_FORMATS))
    (view,), place = _arrays.view_all([x])
    element, block, shape = NAMES.index(_FORMATS[format]), operator.index(block), view.shape
    scale = _POWER_OF_TWO if format.startswith("mx") else FLOAT32
    if kind_of(view.element) != "f":
        raise BadInputError(f"x holds {DTYPES[view.element]}, but only floats can be quantized")
    if not shape or block < 1 or shape[-1] % block:
        raise BadInputError(f"the last axis of {shape} does not divide into blocks of {block}")
    if packed and (not _FORMATS[format].startswith(("f4", "i4")) or block % 2):
        raise BadInputError("packed needs a 4-bit format, and blocks of an even size")
    if out is not None and (type(out) is not tuple or len(out) != 2):
        raise BadInputError("out must be a tuple of the values and the scales")

    results, homes = _Results(place, [view]), out or (None, None)
    stored = (*shape[:-1], shape[-1] // 2) if packed else shape
    values = results.add(homes[0], stored, UINT8 if packed else element)
    scales = results.add(homes[1], (*shape[:-1], shape[-1] // block), scale)
    find_scales = _write_scales(view.element, block, element, scale, target)
    find_values = _write_values(view.element, block, element, scale, bool(packed), target)

    def run(source: View, values: View, scales: View) -> None:
        count = source.shape[0]
        _fill(find_scales, [source], scales, place)
        pairs = source.reshape([count, block // 2, 2]) if packed else source
        _fill(find_values, [pairs, scales.reshape([count])], values, place)

    _in_pieces(run, [view, values, scales], math.prod(shape) // block, place)
    first, second = results.finish()
    return first, second


def dequantize(
    values: Any, scales: Any, dtype: Any = np.float32, *, out: Any = None, target: str = "auto"
) -> Any:
    """The numbers that the results of `pane.quantize` stand for. Values of `uint8` are packed."""
    (view, factors), place = _arrays.view_all([values, scales])
    shape, counts, result = view.shape, factors.shape, element_of(dtype)
    is_paired = len(shape) == len(counts) > 0 and shape[:-1] == counts[:-1]
    if not is_paired or (shape[-1] % counts[-1] if counts[-1] else shape[-1]):
        raise BadInputError(f"scales of shape {counts} do not fit values of shape {shape}")
    if kind_of(factors.element) != "f" or kind_of(result) != "f" or bits_of(view.element) > 8:
        raise BadInputError("values must have at most 8 bits, and scales and dtype must be floats")
    results = _Results(place, [view, factors])
    whole = (*shape[:-1], 2 * shape[-1]) if view.element == UINT8 else shape
    products = results.add(out, whole, result)

    def run(source: View, factors: View, products: View) -> None:
        count, length = source.shape
        program = _write_products(source.element, length, factors.element, result, target)
        _fill(program, [source, factors.reshape([count])], products, place)

    _in_pieces(run, [view, factors, products], math.prod(counts) * bool(shape[-1]), place)
    return results.finish()[0]
