"""`pane.dynamic_slice` and `pane.dynamic_update_slice`."""

import functools
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from pane import _arrays, _core
from pane._arrays import Place
from pane._convert import copy
from pane._core import View
from pane._elements import DTYPES, ELEMENTS, INT64
from pane._errors import BadInputError
from pane._layout import Array, Call, has_distinct_elements, may_share_elements
from pane._program import CACHE_SIZE, Program
from pane._sizes import Sizes, as_key, per_axis
from pane._text import Operand, Pattern, ProgramText, mix, pattern_of, tensor

_LARGEST_START = np.iinfo(np.int64).max


def _view_starts(starts: Any, x: View, place: Place) -> tuple[list[View], Place]:
    if not np.iterable(starts):
        raise BadInputError(f"starts is {starts!r}, but must have an entry for each dimension")
    views: list[View] = []
    for start in starts:
        if isinstance(start, int):
            view = _core.view_integer(min(max(start, 0), _LARGEST_START))
        else:
            view, place = _arrays.view_one(start, place, keeps_layout=False)
            if view.shape or DTYPES[view.element].kind not in "iu":
                raise BadInputError(f"start {len(views)} is {view.type}, but must be an integer")
        views.append(view)
    if len(views) != len(x.shape):
        raise BadInputError(f"the array is {x.type}, but the number of starts is {len(views)}")
    return views, place


def _check_fits(role: str, block: Sequence[int], shape: tuple[int, ...]) -> None:
    for axis, (size, room) in enumerate(zip(block, shape, strict=True)):
        if size > room:
            raise BadInputError(
                f"{role} size {size} in dimension {axis} exceeds the array's size {room}: "
                f"the {role} is {tuple(block)}, and the array is {shape}"
            )


def _block_pattern(block: Sequence[int], shape: Sequence[int]) -> Pattern:
    """A block's last size is static only where the array's is, so that it can grow."""
    return pattern_of(block) if any(pattern_of(shape)) else (None,) * len(block)


def _add_starts(call: Call, starts: Sequence[View]) -> tuple[int, ...]:
    """Passes the starts, and gives their elements."""
    starts = call.permute(starts)
    call.arguments += starts
    return tuple([start.element for start in starts])


@functools.lru_cache(CACHE_SIZE)
def _write_slice(x: Operand, block: Pattern, starts: tuple[int, ...], target: str) -> Program:
    text, result = ProgramText("dynamic_slice"), tensor(block, x.element)
    text.read("%x", x)
    sizes = mix(text.sizes_parameter(block), block)
    offsets = [text.index_parameter(start) for start in starts]
    text.add(f"""%result = tensor.extract_slice %x[{", ".join(offsets)}] {sizes}
        {[1] * len(block)} : {x.type} to {result}""")
    return text.finish(result, target)


def dynamic_slice(
    x: Array, starts: Any, sizes: Sizes, *, out: Any = None, target: str = "auto"
) -> Array:
    """The block of `sizes` at `starts`, which are clamped so that it lies within `x`.

    A start is an integer or a rank-0 integer array. A negative one counts as 0. The result goes
    to `out`, if that is given.
    """
    view, place = _arrays.view_one(x)
    start_views, place = _view_starts(starts, view, place)
    block = tuple(per_axis("sizes", as_key(sizes), len(start_views), least=0))
    _check_fits("slice", block, view.shape)
    call = Call(view, place, target, block, view.element, out)
    view, block = call.arrange(view), call.permute(block)
    operand = call.add_operand(view, pattern_of(view.shape))
    call.add_sizes(block, view)
    pattern = _block_pattern(block, view.shape)
    program = _write_slice(operand, pattern, _add_starts(call, start_views), target)
    return cast(Array, call.run(program))


@functools.lru_cache(CACHE_SIZE)
def _write_update(
    x: Operand, update: Operand, starts: tuple[int, ...], in_place: bool, target: str
) -> Program:
    text = ProgramText("dynamic_update_slice")
    text.read("%x", x, in_place)
    text.read("%update", update)
    types = [tensor((), start) for start in starts]
    operands = ["%x", "%update", *map(text.parameter, types)]
    text.add(f"""%result = "pane.dynamic_update_slice"({", ".join(operands)})
        : ({", ".join([x.type, update.type, *types])}) -> {x.type}""")
    return text.finish(x.type, target)


@functools.lru_cache(CACHE_SIZE)
def _write_update_of_base(
    x: Operand, update: Operand, starts: tuple[int, ...], target: str
) -> Program:
    """Scatters the update's rows over the base of `x`, which is the result."""
    text = ProgramText("dynamic_update_slice")
    base, sizes, offset, strides = text.strided_parameters(x, is_donated=True)
    text.read("%update", update)
    block, zero = text.sizes_of("%update", update.type, update.pattern), text.index("constant", 0)
    position = [
        text.clamp(text.index_parameter(start), zero, text.index("subi", room, size))
        for start, room, size in zip(starts, sizes, block, strict=True)
    ]
    # In a flat base, a scatter's window has at most one axis. Whole pixels make a longer one.
    has_rows, written, written_type = len(strides) < len(sizes), "%update", update.type
    count = len(sizes) - has_rows
    if len(strides) < count and x.pattern[-1] and update.pattern[-1] == x.pattern[-1]:
        count -= 1
        groups = [*([axis] for axis in range(count)), [count, count + 1]]
        written_type = tensor(update.pattern[:-1], x.element)
        written = text.value(
            f"tensor.collapse_shape %update {groups} : {update.type} into {written_type}"
        )
    strides = text.complete_strides(strides, sizes)
    rows, offset = update.pattern[:count], text.locate(offset, position, strides)
    text.locate_rows("%rows", rows, block[:count], offset, strides[:count])
    window = f"update_window_dims = [{count}]" if has_rows else "inserted_window_dims = [0]"
    flat, scalar = tensor([None], x.element), tensor((), x.element)
    text.add(f"""%result = "stablehlo.scatter"({base}, %rows, {written}) <{{
          scatter_dimension_numbers = #stablehlo.scatter<
            {window}, scatter_dims_to_operand_dims = [0], index_vector_dim = {count}>,
          unique_indices = true}}> ({{
        ^bb0(%old: {scalar}, %new: {scalar}):
          stablehlo.return %new : {scalar}
        }}) : ({flat}, {tensor(rows, "i64")}, {written_type}) -> {flat}""")
    return text.finish(flat, target)


@functools.lru_cache(CACHE_SIZE)
def _find_append(dtype: Any, rank: int, width: int, block_width: int) -> _core.Executable | None:
    """The code of `_write_update` for dense NumPy arrays whose last axes have these widths."""
    if (element := ELEMENTS.get(dtype)) is None:
        return None
    shape, block = ((*[0] * (rank - 1), last) for last in (width, block_width))
    x, update = Operand(element, pattern_of(shape)), Operand(element, _block_pattern(block, shape))
    return _write_update(x, update, (INT64,) * rank, True, "auto").prepare()


def _try_append(x: Any, update: Any, starts: Any) -> bool:
    """The usual update in place, with the checks in C++. False if this is not such a case."""
    dtype, rank = x.dtype, x.ndim
    if not (rank and rank == update.ndim and dtype == update.dtype and x.flags.carray):
        return False
    code = _find_append(dtype, rank, x.shape[-1], update.shape[-1])
    return code is not None and code.try_update(x, update, starts)


def _find_home(x: View, others: Sequence[View], call: Call, donate: bool) -> View | None:
    """`x`, if the result is to replace its elements."""
    if out := call.out_view:
        is_free = (out.address, out.strides) == (x.address, x.strides)
    else:
        is_free = donate and x.source is not None and x.is_on_host == (call.place.gpu is None)
        # The other arguments are not donated, so they must stay as they are.
        is_free = is_free and not any(may_share_elements(x, other) for other in others)
    return (out or x) if is_free and has_distinct_elements(x) else None


def dynamic_update_slice(
    x: Array,
    update: Any,
    starts: Any,
    *,
    donate: bool = False,
    out: Any = None,
    target: str = "auto",
) -> Array:
    """`x` with `update` written at `starts`, which are clamped as for `dynamic_slice`.

    The result goes to `out`, if that is given. Otherwise, with `donate`, it reuses the memory of
    `x` where it can, and `x` is used up.
    """
    is_plain = type(x) is np.ndarray and type(update) is np.ndarray and target in ("auto", "cpu")
    if is_plain and (donate if out is None else out is x) and _try_append(x, update, starts):
        return x

    view, place = _arrays.view_one(x)
    block, place = _arrays.view_one(update, place)
    start_views, place = _view_starts(starts, view, place)
    if block.element != view.element or len(block.shape) != len(view.shape):
        raise BadInputError(
            f"the update is {block.type}, but must have the rank and element type of {view.type}"
        )
    _check_fits("update", block.shape, view.shape)
    call = Call(view, place, target, view.shape, view.element, out)
    home = _find_home(view, [block, *start_views], call, donate)
    if home:
        memory = home.find_base() or home
        # A kernel writes only to memory that no other argument reaches into.
        block, *start_views = (
            copy(each, place, target) if (each.find_base() or each).overlaps(memory) else each
            for each in (block, *start_views)
        )
    turned = call.transpose(view)
    in_base = home and not turned.is_dense and call.can_reach(turned) and target != "interpreter"
    view, block = turned if in_base else call.arrange(view), call.arrange(block)
    operands = (
        call.add_operand(view, pattern_of(view.shape)),
        call.add_operand(block, _block_pattern(block.shape, view.shape)),
        _add_starts(call, start_views),
    )
    if home and in_base:
        base, program = call.arguments[0], _write_update_of_base(*operands, target)
        written = program.run_into(call.arguments, place, base.shape, base)
        assert written is base
        return cast(Array, call.hand_back(home))
    program = _write_update(*operands, bool(home) and turned.is_dense, target)
    return cast(Array, call.run(program, home))
