"""The scans as ops of `torch.library`, with their gradients. All results are contiguous."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.library import custom_op

from pane._torch import scan_programs as programs
from pane._torch.calls import Body, fill
from pane._torch.cover import check_no_tangent

Gradients = tuple[Tensor | None, ...]


def _run(
    results: Sequence[Tensor], body: Body, arguments: Sequence[Tensor], dim: int, *options: Any
) -> None:
    shape = results[0].shape
    dim %= len(shape)
    inner = math.prod(shape[dim + 1 :])
    lines = (math.prod(shape[:dim]), shape[dim], *[inner] * (inner != 1))
    fill(results, body, [x.reshape(lines) for x in arguments], *options)


def _allocate(x: Tensor, *_: Any) -> Tensor:
    return x.new_empty(x.shape)


def _allocate_sums(x: Tensor, *_: Any) -> Tensor:
    return x.new_empty(x.shape, dtype=x.dtype if x.is_floating_point() else torch.int64)


def _allocate_extremes(x: Tensor, *_: Any) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape), x.new_empty(x.shape, dtype=torch.int64)


@custom_op("pane::cumsum", mutates_args=(), schema="(Tensor x, int dim, bool reverse) -> Tensor")
def cumsum(x: Tensor, dim: int, reverse: bool) -> Tensor:
    result = _allocate_sums(x)
    _run([result], programs.sums, [x], dim, reverse)
    return result


@custom_op(
    "pane::cumextreme",
    mutates_args=(),
    schema="(Tensor x, int dim, bool largest) -> (Tensor, Tensor)",
)
def cumextreme(x: Tensor, dim: int, largest: bool) -> tuple[Tensor, Tensor]:
    """`cummax` or `cummin`."""
    results = _allocate_extremes(x)
    is_long = x.shape[dim] - 1 > torch.iinfo(torch.int32).max
    _run(results, programs.extremes, [x], dim, largest, is_long)
    return results


@custom_op(
    "pane::cumextreme_backward",
    mutates_args=(),
    schema="(Tensor gradient, Tensor indices, int dim) -> Tensor",
)
def cumextreme_backward(gradient: Tensor, indices: Tensor, dim: int) -> Tensor:
    result = _allocate(gradient)
    _run([result], programs.sums_of_runs, [gradient, indices], dim)
    return result


@custom_op("pane::logcumsumexp", mutates_args=(), schema="(Tensor x, int dim) -> Tensor")
def logcumsumexp(x: Tensor, dim: int) -> Tensor:
    result = _allocate(x)
    _run([result], programs.log_sums, [x], dim)
    return result


@custom_op(
    "pane::weighted_cumsum",
    mutates_args=(),
    schema="(Tensor terms, Tensor inner, Tensor outer, int dim, bool reverse) -> Tensor",
)
def weighted_cumsum(terms: Tensor, inner: Tensor, outer: Tensor, dim: int, reverse: bool) -> Tensor:
    """`cumsum(terms / exp(inner)) * exp(outer)` without overflow, as `logcumsumexp`'s gradient."""
    result = _allocate(terms)
    _run([result], programs.weighted_sums, [terms, inner, outer], dim, reverse)
    return result


cumsum.register_fake(_allocate_sums)
cumextreme.register_fake(_allocate_extremes)
cumextreme_backward.register_fake(_allocate)
logcumsumexp.register_fake(_allocate)
weighted_cumsum.register_fake(_allocate)


def _save_direction(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.dim, ctx.reverse = inputs[-2:]


def _sum_backwards(ctx: Any, gradient: Tensor) -> Gradients:
    return cumsum(check_no_tangent(gradient), ctx.dim, not ctx.reverse), None, None


def _save_indices(ctx: Any, inputs: Sequence[Any], output: Sequence[Tensor]) -> None:
    # Zeros for the gradient of the indices would be made only to be dropped.
    ctx.set_materialize_grads(False)
    ctx.save_for_backward(output[1])
    ctx.dim = inputs[1]


def _sum_runs(ctx: Any, gradient: Tensor | None, _: None) -> Gradients:
    if gradient is not None:
        gradient = cumextreme_backward(check_no_tangent(gradient), *ctx.saved_tensors, ctx.dim)
    return gradient, None, None


def _save_given_indices(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.save_for_backward(inputs[1])
    ctx.dim = inputs[2]


def _gather_gradient(ctx: Any, gradient: Tensor) -> Gradients:
    return gradient.gather(ctx.dim, *ctx.saved_tensors), None, None


def _save_both_ends(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.save_for_backward(output, inputs[0])
    ctx.dim = inputs[1]


def _weigh_gradient(ctx: Any, gradient: Tensor) -> Gradients:
    return weighted_cumsum(check_no_tangent(gradient), *ctx.saved_tensors, ctx.dim, True), None


def _save_all(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:3], output)
    ctx.dim, ctx.reverse = inputs[3:]


def _weigh_backwards(ctx: Any, gradient: Tensor) -> Gradients:
    terms, inner, outer, result = ctx.saved_tensors
    of_terms = weighted_cumsum(check_no_tangent(gradient), -outer, -inner, ctx.dim, not ctx.reverse)
    return of_terms, -terms * of_terms, gradient * result, None, None


cumsum.register_autograd(_sum_backwards, setup_context=_save_direction)
cumextreme.register_autograd(_sum_runs, setup_context=_save_indices)
cumextreme_backward.register_autograd(_gather_gradient, setup_context=_save_given_indices)
logcumsumexp.register_autograd(_weigh_gradient, setup_context=_save_both_ends)
weighted_cumsum.register_autograd(_weigh_backwards, setup_context=_save_all)
