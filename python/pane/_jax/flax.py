"""Flax NNX changes its arguments in place, which a trace hides unless it follows NNX's protocol."""

import sys
from collections.abc import Callable
from typing import Any

import jax

from pane._jax.rewrite import call_rewritten

_TAG = "pane"


def _is_nnx_object(node: Any) -> bool:
    nnx = sys.modules["flax.nnx"]
    return isinstance(node, nnx.Object | nnx.Variable)


def has_nnx_objects(tree: Any) -> bool:
    is_used = "flax.nnx" in sys.modules
    return is_used and any(map(_is_nnx_object, jax.tree.leaves(tree, _is_nnx_object)))


class _Foreign:
    """Hides an object of an outer trace from the protocol. NNX refuses any change to it."""

    def __init__(self, node: Any) -> None:
        self.node = node


def _hide_if_foreign(node: Any) -> Any:
    nnx = sys.modules["flax.nnx"]
    try:
        if _is_nnx_object(node):
            nnx.update([node], nnx.state([node]))
    except sys.modules["flax.errors"].TraceContextError:
        return _Foreign(node)
    return node


def _reveal(node: Any) -> Any:
    return node.node if isinstance(node, _Foreign) else node


def call_with_updates(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    nnx = sys.modules["flax.nnx"]

    def pure(state: Any) -> Any:
        copies = nnx.from_tree(state, ctxtag=_TAG, is_inner=True)
        args, kwargs = jax.tree.map(_reveal, copies, is_leaf=_is_nnx_object)
        return nnx.to_tree((copies, function(*args, **kwargs)), ctxtag=_TAG)

    originals = jax.tree.map(_hide_if_foreign, (args, kwargs), is_leaf=_is_nnx_object)
    with nnx.update_context(_TAG):
        state = call_rewritten(pure, nnx.to_tree(originals, ctxtag=_TAG))
        return nnx.from_tree(state, ctxtag=_TAG, is_inner=False)[1]
