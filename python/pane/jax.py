"""Pane inside `jax.jit`: for all the windows of a function, or for one kernel."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import jax
import numpy as np
from jax.extend import source_info_util

from pane import _elements, _values
from pane._jax.flax import call_with_updates, has_nnx_objects
from pane._jax.jaxprs import split_arrays
from pane._jax.lowering import FFI_TARGET
from pane._jax.primitive import Role
from pane._jax.report import Part, Report, find_parts
from pane._jax.rewrite import call_rewritten
from pane._jax.rules import call_as_kernel

__all__ = ["Part", "Report", "accelerate", "explain", "export", "kernel"]

F = TypeVar("F", bound=Callable[..., Any])

# JAX then ascribes each op to the line of the user's code, in its errors and in `explain`.
source_info_util.register_exclusion(os.path.dirname(__file__) + os.sep)


def accelerate(function: F) -> F:
    """Gives the windows and scans of `function` and of its derivatives to Pane.

    Each takes along the cheap ops around it. All else stays in XLA, as does whatever Pane would
    not speed up. `function` is traced as by `jax.jit`, but its arguments are left as they come:
    what is static outside is static inside.
    """

    @functools.wraps(function, updated=())
    def accelerated(*args: Any, **kwargs: Any) -> Any:
        call = call_with_updates if has_nnx_objects((args, kwargs)) else call_rewritten
        return call(function, *args, **kwargs)

    return cast(F, accelerated)


def explain(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Report:
    """What `accelerate` takes of `function(*args, **kwargs)` on one device, and what it leaves.

    Nothing is run, so a `jax.ShapeDtypeStruct` may stand for an array.
    """
    arrays, rebuild = split_arrays((args, kwargs), jax.Array | jax.ShapeDtypeStruct | np.ndarray)

    def call(*traced: Any) -> list[Any]:
        args, kwargs = rebuild(traced)
        return split_arrays(accelerate(function)(*args, **kwargs), jax.Array)[0]

    return Report(tuple(find_parts(jax.make_jaxpr(call)(*arrays).jaxpr)))


def export(function: Any, *, disabled_checks: Sequence[Any] = (), **options: Any) -> Any:
    """`jax.export.export`, but it accepts Pane's kernels.

    Each carries its program, so the result runs in any process that has imported `pane.jax`.
    """
    checks = [*disabled_checks, jax.export.DisabledSafetyCheck.custom_call(FFI_TARGET)]
    return jax.export.export(function, disabled_checks=checks, **options)


def _check_not_narrowed(leaf: Any) -> None:
    """Refuses a NumPy value that JAX would change on its way in. A single float may be rounded."""
    if not isinstance(leaf, np.ndarray | np.integer):
        return
    if leaf.dtype in _elements.NARROWER and jax.dtypes.canonicalize_dtype(leaf.dtype) != leaf.dtype:
        why = "JAX would narrow it; turn on its x64 mode, convert the array, or use pane.jit"
        _values.narrow_exactly(np.asarray(leaf), "an argument", why)


def kernel(function: F) -> F:
    """Makes all of `function` one Pane kernel, which can be called inside `jax.jit`.

    Its derivatives and its batches under `vmap` are kernels too. Arguments and results are pytrees
    of arrays.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        leaves, tree = jax.tree.flatten((args, kwargs))
        result_trees = []

        def on_leaves(*leaves: Any) -> Sequence[Any]:
            args, kwargs = jax.tree.unflatten(tree, leaves)
            results, result_tree = jax.tree.flatten(function(*args, **kwargs))
            result_trees.append(result_tree)
            return results

        results = call_as_kernel(on_leaves, leaves, Role.REQUIRED)
        return jax.tree.unflatten(result_trees.pop(), results)

    # Without this, each call outside jax.jit would trace again.
    jitted = jax.jit(call)

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        for leaf in jax.tree.leaves((args, kwargs)):
            _check_not_narrowed(leaf)
        return jitted(*args, **kwargs)

    return cast(F, checked)
