"""Hands calls of PyTorch's pools and scans to Pane, for the length of a forward pass."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import torch
import torch.utils.checkpoint
from torch.nn import functional

from pane._torch import attempts

Function = Callable[..., Any]


def _max_pool_with_indices(rank: int, *arguments: Any, **keywords: Any) -> Any:
    # These functions take `return_indices`, and ignore it.
    return attempts.max_pool(rank, *arguments[:6], **{**keywords, "return_indices": True})


def _list_attempts() -> dict[Function, tuple[Any, ...]]:
    """For each function of PyTorch, what to try first, and the leading arguments of that."""
    table: dict[Function, tuple[Any, ...]] = {torch.avg_pool1d: (attempts.avg_pool, 1)}
    for rank in (1, 2, 3):
        for home in (torch, functional):
            table[getattr(home, f"max_pool{rank}d")] = attempts.max_pool, rank
        table[getattr(functional, f"max_pool{rank}d_with_indices")] = _max_pool_with_indices, rank
        table[getattr(functional, f"avg_pool{rank}d")] = attempts.avg_pool, rank
    for owner in (torch, torch.Tensor):
        table[owner.cumsum] = (attempts.cumsum,)
        table[owner.cummax] = attempts.cumextreme, "cummax"
        table[owner.cummin] = attempts.cumextreme, "cummin"
        table[owner.logcumsumexp] = (attempts.logcumsumexp,)
    return table


ATTEMPTS = _list_attempts()


def _is_checkpointed() -> bool:
    """Whether the backward pass will repeat this call outside the mode, and expect the same op."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not call_with_pane.__code__:
        if frame.f_globals is vars(torch.utils.checkpoint):
            return True
        frame = frame.f_back
    return False


class _Mode(torch.overrides.TorchFunctionMode):
    def __torch_function__(
        self, func: Function, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        is_known = func in ATTEMPTS and (len(args) > 0 or "input" in kwargs)
        if is_known and (torch.compiler.is_compiling() or not _is_checkpointed()):
            attempt, *leading = ATTEMPTS[func]
            result = attempt(*leading, *args, **kwargs)
            if result is not None:
                return result
        return func(*args, **kwargs)


def call_with_pane(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    if attempts.COMPILER_IS_OLD and torch.compiler.is_compiling():
        return function(*arguments, **keywords)
    with _Mode():
        return function(*arguments, **keywords)


def call_without_pane(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    modes: Any = torch.overrides
    if torch.compiler.is_compiling() or not isinstance(modes._get_current_function_mode(), _Mode):
        return function(*arguments, **keywords)
    with modes._pop_mode_temporarily():
        return call_without_pane(function, *arguments, **keywords)
