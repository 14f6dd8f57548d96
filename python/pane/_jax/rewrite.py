"""Turns the regions of a jaxpr into kernels, at any depth and in its custom derivatives."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import jax
from jax.extend import linear_util

from pane._jax.jaxprs import Equation, Jaxpr, map_bodies, split_arrays, with_equations
from pane._jax.ops import NESTING
from pane._jax.primitive import Role
from pane._jax.regions import FUSED, find_regions, outline

# An inner `jit` is compiled again unless it gets the same jaxpr. None stands for no change.
_rewritten: weakref.WeakKeyDictionary[Jaxpr, dict[Any, Jaxpr | None]] = weakref.WeakKeyDictionary()


def rewrite(jaxpr: Jaxpr, role: Role = Role.CANDIDATE, fused: frozenset[str] = FUSED) -> Jaxpr:
    def descend(equation: Equation) -> Equation:
        if equation.primitive.name not in NESTING:
            return equation
        equation = map_bodies(equation, functools.partial(rewrite, role=role, fused=fused))
        return _rewrite_derivatives(equation) if role is Role.CANDIDATE else equation

    known = _rewritten.setdefault(jaxpr, {})
    if (role, fused) not in known:
        outlined = outline(jaxpr, find_regions(jaxpr, fused), role)
        result = with_equations(outlined, list(map(descend, outlined.eqns)))
        known[role, fused] = None if result is jaxpr else result
    return known[role, fused] or jaxpr


def _rewrite_derivatives(equation: Equation) -> Equation:
    """A custom derivative is traced only when it is needed, and so rewritten only then."""

    def then_rewrite(make_jaxpr: Callable[..., Any], *args: Any) -> Any:
        jaxpr, *rest = make_jaxpr(*args)
        return rewrite(jaxpr), *rest

    wrappers = {
        "jvp_jaxpr_fun": then_rewrite,
        "fwd_jaxpr_thunk": then_rewrite,
        "bwd": call_rewritten,
    }
    rules = {
        name: linear_util.wrap_init(
            functools.partial(wrappers[name], rule.call_wrapped), debug_info=rule.debug_info
        )
        for name, rule in equation.params.items()
        if name in wrappers
    }
    return equation.replace(params=equation.params | rules) if rules else equation


def call_rewritten(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Traces, rewrites and runs. Whatever is not a JAX array stays the value that it is."""
    outcome = []

    @functools.wraps(function, ("__name__", "__qualname__"), ())
    def closed() -> list[Any]:
        # As in `jax.jit`, a change to a container must not carry a tracer out.
        own_args, own_kwargs = jax.tree.map(lambda leaf: leaf, (args, kwargs))
        arrays, rebuild = split_arrays(function(*own_args, **own_kwargs), jax.Array)
        outcome.append(rebuild)
        return arrays

    traced = jax.make_jaxpr(closed)()
    return outcome.pop()(jax.core.eval_jaxpr(rewrite(traced.jaxpr), traced.consts))
