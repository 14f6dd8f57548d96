"""PyTorch's functions in terms of Pane's ops.

Each takes the arguments of PyTorch's function, and gives None for a call that PyTorch should run.
That includes a wrong one, so the error is PyTorch's own. `torch.compile` traces all of this.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from pane._axes import LONGEST_SPAN
from pane._torch import pools, scans
from pane._torch.cover import FLOATS, INTEGERS, autocast, is_covered, is_worthwhile

# The elements that one of PyTorch's vectorized pools gets through in the time of a scalar step.
_LANES = 8
# The steps that PyTorch's `logcumsumexp` takes for an element.
_LOGARITHM_STEPS = 8
# An average's gradient is a sum over holes, and with more of those the compiler's code is slow.
_LONGEST_AVERAGING_STRIDE = 32

#: Before this version, `torch.compile` follows no mode, and garbles a new `torch.return_types`.
COMPILER_IS_OLD = torch.__version__ < "2.6"


class _Extremes(NamedTuple):
    values: Tensor
    indices: Tensor


def _per_axis(value: Any, rank: int, least: int) -> list[int] | None:
    entries = list(value) if isinstance(value, (tuple, list)) else [value]
    entries = entries * rank if len(entries) == 1 else entries
    for entry in entries:
        if type(entry) is not int or not least <= entry <= LONGEST_SPAN:
            return None
    return entries if len(entries) == rank else None


def _fits(length: int, size: int, stride: int, padding: int, dilation: int, ceil: bool) -> bool:
    high = pools.find_high_padding(size, stride, padding, dilation, ceil)
    span = (size - 1) * dilation + 1
    # A window that follows the length of its axis would be compiled anew for each length.
    if size > 1 and padding == 0 and size == length:
        return False
    # On an axis that is shorter than the dilation, a window may hold only padding.
    if length < dilation:
        return False
    return 2 * padding <= size and span <= LONGEST_SPAN and span <= length + padding + high


def _read_window(
    x: Any, rank: int, size: Any, stride: Any, padding: Any, dilation: Any, ceil_mode: Any
) -> list[Any] | None:
    """An op's sizes, strides, padding, dilation and `ceil_mode`, if Pane takes the pool."""
    if not is_covered(x, FLOATS) or x.dim() - rank not in (1, 2) or type(ceil_mode) is not bool:
        return None
    if stride is None or (isinstance(stride, (tuple, list)) and len(stride) == 0):
        stride = size
    lists: list[Any] = [
        _per_axis(size, rank, 1),
        _per_axis(stride, rank, 1),
        _per_axis(padding, rank, 0),
        _per_axis(dilation, rank, 1),
    ]
    for entries in lists:
        if entries is None:
            return None
    for d in range(rank):
        size, stride, padding, dilation = [entries[d] for entries in lists]
        if not _fits(x.shape[d - rank], size, stride, padding, dilation, ceil_mode):
            return None
    return [*lists, ceil_mode]


def _has_channels_last(x: Tensor, rank: int) -> bool:
    """PyTorch's rule for the layout of a result, which also holds for a part of a tensor."""
    if x.dim() != rank + 2 or x.stride(1) == 0:
        return False
    reach = 0
    for d in [1, *range(rank + 1, 1, -1), 0]:
        if x.stride(d) < reach or (d == 0 and reach == x.stride(1)):
            return False
        reach = x.stride(d) * x.shape[d]
    return True


def _needs_gradient(x: Tensor) -> bool:
    return x.requires_grad and torch.is_grad_enabled()


def _is_worth_pooling(x: Tensor, window: Sequence[Any], is_vectorized: bool) -> bool:
    steps = x.numel()
    for size, stride in zip(window[0], window[1], strict=True):
        steps = steps * size // stride
    return is_worthwhile(x, steps // _LANES if is_vectorized and x.is_cpu else steps)


def max_pool(
    rank: int,
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: Any = False,
    return_indices: Any = False,
) -> Any:
    window = _read_window(input, rank, kernel_size, stride, padding, dilation, ceil_mode)
    if window is None:
        return None
    needs_choices = return_indices or _needs_gradient(input)
    # PyTorch has a kernel of its own for this case, whose result is contiguous.
    is_plain_line = rank == 1 and input.is_cpu and not needs_choices
    channels_last = not is_plain_line and _has_channels_last(input, rank)
    if not _is_worth_pooling(input, window, is_plain_line or channels_last):
        return None
    window.append(channels_last)
    x = autocast(input, f"max_pool{rank}d" + ("_with_indices" if return_indices else ""))
    if not needs_choices:
        return pools.max_pool_values(x, *window)
    values, choices = pools.max_pool(x, *window)
    if return_indices:
        return values, pools.max_pool_indices(choices, list(x.shape), *window)
    return values


def avg_pool(
    rank: int,
    input: Any,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: Any = False,
    count_include_pad: Any = True,
    divisor_override: Any = None,
) -> Any:
    window = _read_window(input, rank, kernel_size, stride, padding, 1, ceil_mode)
    if window is None or type(count_include_pad) is not bool:
        return None
    if divisor_override is not None and (type(divisor_override) is not int or not divisor_override):
        return None
    sizes, strides = window[:2]
    # Only in three dimensions does PyTorch refuse a window that needs the padding to fit.
    if rank == 3 and any([input.shape[d - 3] < size for d, size in enumerate(sizes)]):
        return None
    if max(strides) > _LONGEST_AVERAGING_STRIDE and _needs_gradient(input):
        return None
    channels_last = _has_channels_last(input, rank)
    if not _is_worth_pooling(input, window, rank < 3 and channels_last):
        return None
    window.append(channels_last)
    x = autocast(input, f"avg_pool{rank}d")
    result = pools.avg_pool(x, count_include_pad, divisor_override, *window)
    # In three dimensions PyTorch's result is contiguous, on which a `view` of it may rely.
    return result.contiguous() if rank == 3 else result


def _can_scan(
    x: Any, dim: Any, dtypes: tuple[torch.dtype, ...], others: dict[str, Any], steps: int = 1
) -> bool:
    """`steps` are those that PyTorch takes for an element."""
    if any([name != "out" or value is not None for name, value in others.items()]):
        return False
    if not is_covered(x, dtypes) or type(dim) is not int or not -x.dim() <= dim < x.dim():
        return False
    return is_worthwhile(x, steps * x.numel())


def cumsum(input: Any, dim: Any = None, *, dtype: Any = None, **others: Any) -> Any:
    if not _can_scan(input, dim, (*FLOATS, *INTEGERS, torch.bool), others):
        return None
    if dtype is None:
        return scans.cumsum(autocast(input, "cumsum"), dim, False)
    return scans.cumsum(input.to(dtype), dim, False) if dtype in (*FLOATS, torch.int64) else None


def cumextreme(name: str, input: Any, dim: Any = None, **others: Any) -> Any:
    if not _can_scan(input, dim, (*FLOATS, *INTEGERS), others):
        return None
    results = scans.cumextreme(autocast(input, name), dim, name == "cummax")
    if COMPILER_IS_OLD and torch.compiler.is_compiling():
        return _Extremes(*results)
    return (torch.return_types.cummax if name == "cummax" else torch.return_types.cummin)(results)


def logcumsumexp(input: Any, dim: Any = None, **others: Any) -> Any:
    if not _can_scan(input, dim, FLOATS, others, _LOGARITHM_STEPS):
        return None
    return scans.logcumsumexp(autocast(input, "logcumsumexp"), dim)
