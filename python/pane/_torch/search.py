"""Tells from its code whether a module's `forward` may call a pool or a scan.

To watch a module slows each of its ops a little, so only such modules are watched. A wrong answer
costs speed and changes no result.
"""

import functools
import inspect
import sys
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

from torch import nn

from pane._closure import list_names, read_cells
from pane._torch.mode import ATTEMPTS

#: The rank of each `forward` of PyTorch's pooling modules.
MAX_POOLS = {nn.MaxPool1d.forward: 1, nn.MaxPool2d.forward: 2, nn.MaxPool3d.forward: 3}
AVG_POOLS = {nn.AvgPool1d.forward: 1, nn.AvgPool2d.forward: 2, nn.AvgPool3d.forward: 3}

_NAMES = frozenset(function.__name__ for function in ATTEMPTS)
_IDENTITIES = frozenset(map(id, [*ATTEMPTS, *MAX_POOLS, *AVG_POOLS]))
# Their functions call none of a model's pools.
_CLOSED_PACKAGES = sys.stdlib_module_names | {"torch", "numpy", "pane"}


def _is_closed(module_name: Any) -> bool:
    return str(module_name).partition(".")[0] in _CLOSED_PACKAGES


def _find_named(names: set[str], scopes: list[Any]) -> Iterator[Any]:
    """What the names may stand for in the scopes, and in the Python modules that they lead to."""
    seen = set()
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            if not isinstance(value, ModuleType):
                yield value
            elif id(value) not in seen and not _is_closed(value.__name__):
                seen.add(id(value))
                scopes.append(vars(value))


def may_call_windows(module: nn.Module) -> bool:
    """Follows methods, attributes, helpers and decorators, but not other modules of the model."""
    attributes = [vars(module), *map(vars, type(module).__mro__)]
    pending: list[Any] = [type(module).forward]
    seen: dict[int, Any] = {}
    while pending:
        value = pending.pop()
        if id(value) in _IDENTITIES:
            return True
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, MethodType | staticmethod | classmethod):
            pending.append(value.__func__)
        elif isinstance(value, functools.partial):
            pending += [value.func, *value.args, *value.keywords.values()]
        elif isinstance(value, FunctionType):
            pending.append(inspect.unwrap(value))
            if _is_closed(value.__globals__.get("__name__")):
                continue
            names = set(list_names(value.__code__))
            if not _NAMES.isdisjoint(names):
                return True
            pending += _find_named(names, [value.__globals__, *attributes])
            pending += [*read_cells(value), *(value.__defaults__ or ())]
    return False
