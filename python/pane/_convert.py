"""`pane.convert`."""

import functools
import math
from typing import Any, cast

from pane import _arrays, _elements
from pane._arrays import Place
from pane._core import View
from pane._layout import Array, Call
from pane._program import CACHE_SIZE, Program
from pane._text import Operand, ProgramText, pattern_of, tensor


@functools.lru_cache(CACHE_SIZE)
def _write(x: Operand, element: int, truncate: bool, saturate: bool, target: str) -> Program:
    result = tensor(x.pattern, element)
    flags = ", ".join(["truncate"] * truncate + ["saturate"] * saturate)
    text = ProgramText("convert")
    text.read("%x", x)
    text.add(f'%result = "pane.convert"(%x) {{{flags}}} : ({x.type}) -> {result}')
    return text.finish(result, target)


def _add_flat_operand(call: Call, view: View) -> Operand:
    view = call.arrange(view)
    if view.is_contiguous:
        view = view.reshape([math.prod(view.shape)])
    return call.add_operand(view, pattern_of(view.shape))


def copy(view: View, place: Place, target: str) -> View:
    """A dense copy on the device of `place`."""
    call = Call(view, place, target, view.shape, view.element, None)
    call.order = None
    program = _write(_add_flat_operand(call, view), view.element, False, False, target)
    return program.run_into(call.arguments, place, view.shape, None)


def convert(
    x: Array,
    dtype: Any,
    *,
    truncate: bool = False,
    saturate: bool = False,
    out: Any = None,
    target: str = "auto",
) -> Array:
    """`x` in another dtype, with one rounding. Floats become integers toward zero, and saturate.

    `truncate` drops surplus mantissa bits instead of rounding. `saturate` clamps to the finite
    range instead of wrapping or overflowing. The result goes to `out`, if that is given.
    """
    view, place = _arrays.view_one(x)
    element = _elements.element_of(dtype)
    call = Call(view, place, target, view.shape, element, out)
    operand = _add_flat_operand(call, view)
    return cast(Array, call.run(_write(operand, element, bool(truncate), bool(saturate), target)))
