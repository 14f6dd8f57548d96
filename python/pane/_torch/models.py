"""`pane.torch.accelerate`.

A module that pools gets a subclass of its class, with another `forward`. Unlike a hook or an
attribute, that leaves its state as it is, so copies and replicas of it work as before.
"""

import copy
import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.nn.modules.lazy import LazyModuleMixin
from torch.nn.utils.parametrize import is_parametrized

from pane._torch import attempts
from pane._torch.mode import call_with_pane, call_without_pane
from pane._torch.search import AVG_POOLS, MAX_POOLS, may_call_windows

Model = TypeVar("Model", bound=Callable[..., Any])

# These give up their fused kernels under any mode, so they are run outside it.
_ATTENTION = frozenset(
    kind.forward
    for kind in (nn.MultiheadAttention, nn.TransformerEncoder, nn.TransformerEncoderLayer)
)


def _pose_as(original: Any, wrapper: Any) -> Any:
    # `torch.compile` keeps only a few graphs for each code object, so no two may share one.
    wrapper.__code__ = wrapper.__code__.replace()
    return functools.update_wrapper(wrapper, original, ("__name__", "__qualname__", "__doc__"))


def _write_forward(original: Any) -> Any:
    rank = MAX_POOLS.get(original) or AVG_POOLS.get(original, 0)
    call = call_without_pane if original in _ATTENTION else call_with_pane

    def max_pool(self: Any, input: Tensor) -> Any:
        window = self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode
        result = attempts.max_pool(rank, input, *window, self.return_indices)
        return original(self, input) if result is None else result

    def avg_pool(self: Any, input: Tensor) -> Any:
        window = self.kernel_size, self.stride, self.padding, self.ceil_mode
        divisor = self.divisor_override if rank > 1 else None
        result = attempts.avg_pool(rank, input, *window, self.count_include_pad, divisor)
        return original(self, input) if result is None else result

    def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return call(original, self, *arguments, **keywords)

    return _pose_as(original, max_pool if original in MAX_POOLS else avg_pool if rank else forward)


def _change_class(module: Any) -> None:
    module.__class__ = _derive(module.__class__)


def _restore(rebuild: Callable[..., nn.Module], arguments: tuple[Any, ...]) -> nn.Module:
    """Pickles name this function."""
    module = rebuild(*arguments)
    _change_class(module)
    return module


@functools.cache
def _derive(base: Any) -> Any:
    def reduce(self: nn.Module, protocol: int) -> tuple[Any, ...]:
        rebuild, arguments, *rest = base.__reduce_ex__(self, protocol)
        arguments = tuple(base if each is derived else each for each in arguments)
        return _restore, (rebuild, arguments), *rest

    def prepare_scriptable(self: nn.Module) -> nn.Module:
        plain = copy.copy(self)
        plain.__class__ = base
        return plain

    members = {
        "forward": _write_forward(base.forward),
        "_is_pane_accelerated": True,
        "__reduce_ex__": reduce,
        "__prepare_scriptable__": prepare_scriptable,
        # Libraries find a model's source by its module. Tracers do not look into one of torch.
        "__module__": __name__ if base.forward in MAX_POOLS | AVG_POOLS else base.__module__,
        "__qualname__": base.__qualname__,
        "__doc__": base.__doc__,
    }
    derived = type(base)(base.__name__, (base,), members)
    return derived


def _can_change(module: nn.Module) -> bool:
    if hasattr(type(module), "_is_pane_accelerated") or isinstance(module, torch.jit.ScriptModule):
        return False
    # PyTorch changes the class of these itself.
    return not isinstance(module, LazyModuleMixin) and not is_parametrized(module)


def accelerate(model: Model) -> Model:
    """Runs the pools and scans of a model on Pane's kernels, with their gradients.

    A module is changed in place and returned, and keeps its state dict. Any other callable is
    wrapped.
    """
    if not callable(model):
        raise TypeError(f"expected a module or a function, but got a {type(model).__name__}")
    if not isinstance(model, nn.Module):

        def accelerated(*arguments: Any, **keywords: Any) -> Any:
            return call_with_pane(model, *arguments, **keywords)

        return cast(Model, _pose_as(model, accelerated))
    for module in filter(may_call_windows, filter(_can_change, model.modules())):
        _change_class(module)
        for part in filter(_can_change, module.modules()):
            if type(part).forward in _ATTENTION:
                _change_class(part)
    return model
