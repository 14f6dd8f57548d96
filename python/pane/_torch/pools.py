"""The pools as ops of `torch.library`, with their gradients.

An op's lists have an entry for each pooled axis, and those axes are the last. Its results have the
layout that `channels_last` names, whatever that of its arguments.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.library import custom_op

from pane._axes import Axis
from pane._torch import pool_programs as programs
from pane._torch.calls import Body, fill
from pane._torch.cover import check_no_tangent
from pane._torch.pool_programs import Averaging, Pool

_WINDOW = (
    "int[] size, int[] stride, int[] padding, int[] dilation, bool ceil_mode, bool channels_last"
)
_AVERAGING = "bool count_include_pad, int? divisor_override"
_CHOICES = {8: torch.uint8, 16: torch.int16, 32: torch.int32, 64: torch.int64}


def find_high_padding(size: int, stride: int, padding: int, dilation: int, ceil_mode: bool) -> int:
    # With `ceil_mode` the last window may overhang, unless it would start in the high padding.
    return min(padding + stride - 1, (size - 1) * dilation) if ceil_mode else padding


def _read_pool(window: Sequence[Any]) -> Pool:
    *lists, ceil_mode, channels_last = window
    axes = [
        Axis(size, stride, 1, step, low, find_high_padding(size, stride, low, step, ceil_mode))
        for size, stride, low, step in zip(*lists, strict=True)
    ]
    return Pool(tuple(axes), channels_last)


def _make_empty(like: Tensor, shape: Sequence[int], pool: Pool, dtype: Any = None) -> Tensor:
    axes = range(len(shape))
    order = [0, *axes[2:], 1] if pool.channels_last else list(axes)
    return torch.empty_permuted(shape, order, dtype=dtype or like.dtype, device=like.device)


def _find_result_shape(x: Tensor, pool: Pool) -> list[int]:
    """Unlike `Axis.count_windows`, this has no branch on a length, which may be symbolic."""
    rank = len(pool.pooled)
    pairs = zip(pool.pooled, x.shape[-rank:], strict=True)
    counts = [
        (length + axis.low + axis.high - axis.span) // axis.stride + 1 for axis, length in pairs
    ]
    return [*x.shape[:-rank], *counts]


def _arrange(x: Tensor, pool: Pool) -> Tensor:
    """`x` with the axes of a program."""
    return x.movedim(1, -1) if pool.channels_last else x.flatten(0, -len(pool.pooled) - 1)


def _arrange_sizes(shape: Sequence[int], pool: Pool) -> list[int]:
    if pool.channels_last:
        return [shape[0], *shape[2:], shape[1]]
    rank = len(pool.pooled)
    return [torch.Size(shape[:-rank]).numel(), *shape[-rank:]]


def _run(
    results: Sequence[Tensor],
    body: Body,
    arguments: Sequence[Tensor],
    pool: Pool,
    *options: Any,
    input_shape: Sequence[int] | None = None,
) -> None:
    sizes = None if input_shape is None else _arrange_sizes(input_shape, pool)
    results, arguments = ([_arrange(x, pool) for x in each] for each in (results, arguments))
    fill(results, body, arguments, pool, *options, sizes=sizes)


def _allocate_pooled(x: Tensor, *window: Any) -> Tensor:
    pool = _read_pool(window)
    return _make_empty(x, _find_result_shape(x, pool), pool)


def _allocate_maxima(x: Tensor, *window: Any) -> tuple[Tensor, Tensor]:
    pool = _read_pool(window)
    shape = _find_result_shape(x, pool)
    return _make_empty(x, shape, pool), _make_empty(x, shape, pool, _CHOICES[pool.choice_bits])


def _allocate_indices(choices: Tensor, input_shape: list[int], *window: Any) -> Tensor:
    return _make_empty(choices, choices.shape, _read_pool(window), torch.int64)


def _allocate_input(gradient: Tensor, input_shape: list[int], *window: Any) -> Tensor:
    return _make_empty(gradient, input_shape, _read_pool(window))


@custom_op("pane::max_pool_values", mutates_args=(), schema=f"(Tensor x, {_WINDOW}) -> Tensor")
def max_pool_values(x: Tensor, *window: Any) -> Tensor:
    """A max pool that needs no gradient."""
    values = _allocate_pooled(x, *window)
    _run([values], programs.maxima, [x], _read_pool(window))
    return values


@custom_op("pane::max_pool", mutates_args=(), schema=f"(Tensor x, {_WINDOW}) -> (Tensor, Tensor)")
def max_pool(x: Tensor, *window: Any) -> tuple[Tensor, Tensor]:
    """The values, and the choice of each window."""
    results = _allocate_maxima(x, *window)
    _run(results, programs.maxima_and_choices, [x], _read_pool(window))
    return results


@custom_op(
    "pane::max_pool_indices",
    mutates_args=(),
    schema=f"(Tensor choices, SymInt[] input_shape, {_WINDOW}) -> Tensor",
)
def max_pool_indices(choices: Tensor, input_shape: list[int], *window: Any) -> Tensor:
    indices = _allocate_indices(choices, input_shape, *window)
    _run([indices], programs.indices, [choices], _read_pool(window), input_shape=input_shape)
    return indices


@custom_op(
    "pane::max_pool_backward",
    mutates_args=(),
    schema=f"(Tensor gradient, Tensor choices, SymInt[] input_shape, {_WINDOW}) -> Tensor",
)
def max_pool_backward(
    gradient: Tensor, choices: Tensor, input_shape: list[int], *window: Any
) -> Tensor:
    result, pool = _allocate_input(gradient, input_shape, *window), _read_pool(window)
    _run([result], programs.scatter, [gradient, choices], pool, input_shape=input_shape)
    return result


@custom_op(
    "pane::avg_pool", mutates_args=(), schema=f"(Tensor x, {_AVERAGING}, {_WINDOW}) -> Tensor"
)
def avg_pool(x: Tensor, includes_pad: bool, divisor: int | None, *window: Any) -> Tensor:
    result = _allocate_pooled(x, *window)
    _run([result], programs.averages, [x], _read_pool(window), Averaging(includes_pad, divisor))
    return result


@custom_op(
    "pane::avg_pool_backward",
    mutates_args=(),
    schema=f"(Tensor gradient, SymInt[] input_shape, {_AVERAGING}, {_WINDOW}) -> Tensor",
)
def avg_pool_backward(
    gradient: Tensor, input_shape: list[int], includes_pad: bool, divisor: int | None, *window: Any
) -> Tensor:
    result, pool = _allocate_input(gradient, input_shape, *window), _read_pool(window)
    averaging = Averaging(includes_pad, divisor)
    _run([result], programs.spread_averages, [gradient], pool, averaging, input_shape=input_shape)
    return result


max_pool_values.register_fake(_allocate_pooled)
max_pool.register_fake(_allocate_maxima)
max_pool_indices.register_fake(_allocate_indices)
max_pool_backward.register_fake(lambda gradient, _, *rest: _allocate_input(gradient, *rest))
avg_pool.register_fake(lambda x, _, __, *window: _allocate_pooled(x, *window))
avg_pool_backward.register_fake(
    lambda gradient, shape, _, __, *window: _allocate_input(gradient, shape, *window)
)


def _save_choices(ctx: Any, inputs: Sequence[Any], output: Sequence[Tensor]) -> None:
    # Zeros for the gradient of the choices would be made only to be dropped.
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(output[1])
    ctx.options = (inputs[0].shape, *inputs[1:])


def _scatter_gradient(ctx: Any, gradient: Tensor | None, _: None) -> tuple[Tensor | None, ...]:
    if gradient is not None:
        gradient = max_pool_backward(check_no_tangent(gradient), *ctx.saved_tensors, *ctx.options)
    return gradient, *[None] * (len(ctx.options) - 1)


def _save_given_choices(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.save_for_backward(inputs[1])
    ctx.options = inputs[2:]


def _gather_gradient(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    indices, rank = max_pool_indices(*ctx.saved_tensors, *ctx.options), len(ctx.options[1])
    planes, places = (x.reshape(*x.shape[:-rank], -1) for x in (gradient, indices))
    return planes.gather(-1, places).view(indices.shape), None, *[None] * len(ctx.options)


def _save_shape(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.shape, ctx.options = inputs[0].shape, inputs[1:]


def _spread_gradient(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    result = avg_pool_backward(check_no_tangent(gradient), ctx.shape, *ctx.options)
    return result, *[None] * len(ctx.options)


def _average_gradient(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return avg_pool(check_no_tangent(gradient), *ctx.options[1:]), *[None] * len(ctx.options)


max_pool.register_autograd(_scatter_gradient, setup_context=_save_choices)
max_pool_backward.register_autograd(_gather_gradient, setup_context=_save_given_choices)
avg_pool.register_autograd(_spread_gradient, setup_context=_save_shape)
avg_pool_backward.register_autograd(_average_gradient, setup_context=_save_shape)
