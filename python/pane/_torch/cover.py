"""Which tensors Pane's ops take from PyTorch's, and in which precision."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.fx.experimental import symbolic_shapes

from pane._core import available_targets
from pane._torch.calls import GPU_TARGET

FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)
INTEGERS = (torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8)

# An op that is written in Python costs some 40 microseconds, and its gradient twice that. A step is
# one element in a scalar loop of PyTorch. These are for each of its threads, and for a whole GPU.
FEWEST_STEPS = {"cpu": 1 << 16, "cuda": 1 << 24}

# PyTorch's autocast either computes one of these in float32, or leaves it alone.
_NAMES = [
    *(f"{kind}_pool{rank}d" for kind in ("max", "avg") for rank in (1, 2, 3)),
    *(f"max_pool{rank}d_with_indices" for rank in (1, 2, 3)),
    *("cumsum", "cummax", "cummin", "logcumsumexp"),
]
_WIDENED = {
    device: [
        name
        for name in _NAMES
        if torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", key)
    ]
    for device, key in [("cpu", "AutocastCPU"), ("cuda", "AutocastCUDA")]
}
# The answer of `_has_code_for_gpu`, once it is known.
_gpu_works: list[bool] = []

T = TypeVar("T")
_constant_when_compiling: Callable[[T], T] = torch.compiler.assume_constant_result
# Under `torch.compile`, a size that depends on data cannot be compared.
_is_sure: Callable[[bool], bool] = getattr(symbolic_shapes, "guard_or_false", lambda is_so: is_so)


@_constant_when_compiling
def _count_threads() -> int:
    return torch.get_num_threads()


@_constant_when_compiling
def _has_code_for_gpu() -> bool:
    if not _gpu_works:
        _gpu_works.append(GPU_TARGET in available_targets())
    return _gpu_works[0]


def _is_exporting() -> bool:
    if hasattr(torch.compiler, "is_exporting"):
        return torch.compiler.is_exporting()
    # In older versions only the tracer knows.
    tracer = getattr(torch._dynamo.symbolic_convert.tls, "current_tx", None)
    return bool(tracer and tracer.export)


@_constant_when_compiling
def _is_transformed() -> bool:
    """Whether PyTorch is exporting, or applying a transform that the ops have no rule for."""
    return (
        forward_ad._current_level >= 0
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or _is_exporting()
    )


def is_covered(x: Any, dtypes: tuple[torch.dtype, ...]) -> bool:
    # A subclass may give the ops another meaning.
    if type(x) not in (Tensor, torch.nn.Parameter) or _is_transformed():
        return False
    if x.dtype not in dtypes or x.layout != torch.strided or x.is_nested:
        return False
    return x.device.type == "cpu" or (x.device.type == "cuda" and _has_code_for_gpu())


def is_worthwhile(x: Tensor, steps: int) -> bool:
    """Whether PyTorch would take longer for so many steps than it takes to call an op."""
    fewest = FEWEST_STEPS[x.device.type] * (_count_threads() if x.is_cpu else 1)
    return _is_sure(x.numel() > 0) and _is_sure(steps >= fewest)


def autocast(x: Tensor, name: str) -> Tensor:
    """`x` as PyTorch's own op of that name would take it."""
    device = x.device.type
    is_narrow = x.dtype in (torch.float16, torch.bfloat16)
    if is_narrow and name in _WIDENED[device] and torch.is_autocast_enabled(device):
        return x.float()
    return x


def check_no_tangent(gradient: Tensor) -> Tensor:
    unpack: Any = forward_ad.unpack_dual
    if unpack(gradient).tangent is not None:
        raise NotImplementedError(
            "the gradient of a Pane op carries a tangent, which it would lose; "
            "run the forward pass within the same dual_level"
        )
    return gradient
