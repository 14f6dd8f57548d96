"""PyTorch's pools and scans on Pane's kernels. What those do not cover runs in PyTorch."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from pane._torch import attempts as _attempts
from pane._torch.models import accelerate

__all__ = [
    "accelerate",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "cummax",
    "cummin",
    "cumsum",
    "logcumsumexp",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
]

Sizes = int | tuple[int, ...] | list[int]


def max_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """As `torch.nn.functional.max_pool1d`."""
    arguments: Any = input, kernel_size, stride, padding, dilation, ceil_mode, return_indices
    result = _attempts.max_pool(1, *arguments)
    return functional.max_pool1d(*arguments) if result is None else result


def max_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """As `torch.nn.functional.max_pool2d`."""
    arguments: Any = input, kernel_size, stride, padding, dilation, ceil_mode, return_indices
    result = _attempts.max_pool(2, *arguments)
    return functional.max_pool2d(*arguments) if result is None else result


def max_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """As `torch.nn.functional.max_pool3d`."""
    arguments: Any = input, kernel_size, stride, padding, dilation, ceil_mode, return_indices
    result = _attempts.max_pool(3, *arguments)
    return functional.max_pool3d(*arguments) if result is None else result


def avg_pool1d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """As `torch.nn.functional.avg_pool1d`."""
    stride = kernel_size if stride is None else stride
    arguments = input, kernel_size, stride, padding, ceil_mode, count_include_pad
    result = _attempts.avg_pool(1, *arguments)
    return functional.avg_pool1d(*arguments) if result is None else result


def avg_pool2d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """As `torch.nn.functional.avg_pool2d`."""
    stride = kernel_size if stride is None else stride
    arguments = input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    result = _attempts.avg_pool(2, *arguments)
    return functional.avg_pool2d(*arguments) if result is None else result


def avg_pool3d(
    input: Tensor,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """As `torch.nn.functional.avg_pool3d`."""
    stride = kernel_size if stride is None else stride
    arguments = input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override
    result = _attempts.avg_pool(3, *arguments)
    return functional.avg_pool3d(*arguments) if result is None else result


def _pass_on(out: Any) -> dict[str, Any]:
    return {} if out is None else {"out": out}


def cumsum(
    input: Tensor, dim: int, *, dtype: torch.dtype | None = None, out: Tensor | None = None
) -> Tensor:
    """As `torch.cumsum`."""
    result = _attempts.cumsum(input, dim, dtype=dtype, out=out)
    return torch.cumsum(input, dim, dtype=dtype, **_pass_on(out)) if result is None else result


def cummax(input: Tensor, dim: int, *, out: Any = None) -> torch.return_types.cummax:
    """As `torch.cummax`."""
    result = _attempts.cumextreme("cummax", input, dim, out=out)
    return torch.cummax(input, dim, **_pass_on(out)) if result is None else result


def cummin(input: Tensor, dim: int, *, out: Any = None) -> torch.return_types.cummin:
    """As `torch.cummin`."""
    result = _attempts.cumextreme("cummin", input, dim, out=out)
    return torch.cummin(input, dim, **_pass_on(out)) if result is None else result


def logcumsumexp(input: Tensor, dim: int, *, out: Tensor | None = None) -> Tensor:
    """As `torch.logcumsumexp`."""
    result = _attempts.logcumsumexp(input, dim, out=out)
    return torch.logcumsumexp(input, dim, **_pass_on(out)) if result is None else result
