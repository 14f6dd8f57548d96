"""How JAX transforms a kernel: each rule traces the transformed jaxpr into another kernel."""

import functools
from collections.abc import Callable, Hashable, Sequence
from itertools import compress
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import ad, batching, partial_eval

from pane._jax.jaxprs import (
    Equation,
    Flat,
    Jaxpr,
    as_function,
    find_dependent,
    fingerprint,
    merge,
    negate,
    prune,
    trace,
    variables,
    walk,
)
from pane._jax.ops import CUSTOM_DERIVATIVES
from pane._jax.primitive import Role, kernel_p
from pane._jax.regions import outline_nonlinear_scans
from pane._jax.rewrite import rewrite
from pane._program import CACHE_SIZE


def _call(jaxpr: Jaxpr, args: Sequence[Any], role: Role, wanted: Sequence[bool]) -> Sequence[Any]:
    """The wanted results of `jaxpr`, from a kernel that takes only what they need."""
    jaxpr, read = prune(jaxpr, wanted)
    args = list(compress(args, read))
    # Such as the `psum` in the gradient of a value that all shards share. Only XLA can run that.
    if jaxpr.effects:
        return as_function(rewrite(jaxpr, role))(*args)
    return kernel_p.bind(*args, jaxpr=jaxpr, role=role) if jaxpr.outvars else []


def call_as_kernel(function: Flat, args: Sequence[Any], role: Role) -> Sequence[Any]:
    jaxpr, constants = trace(function, args)
    return _call(jaxpr, [*constants, *args], role, [True] * len(jaxpr.outvars))


def _call_dependent(
    function: Flat, fixed: Sequence[Any], varying: Sequence[Any], role: Role
) -> list[Any]:
    """`function(*fixed, *varying)`, with None for each result that `varying` has no part in."""
    jaxpr, constants = trace(function, [*fixed, *varying])
    args = [*constants, *fixed, *varying]
    depends = find_dependent(jaxpr, [i >= len(args) - len(varying) for i in range(len(args))])
    return merge(depends, _call(jaxpr, args, role, depends), [None] * len(depends))


def _differentiate(
    primals: Sequence[Any], tangents: Sequence[Any], *, jaxpr: Jaxpr, role: Role
) -> tuple[Sequence[Any], list[Any]]:
    """One kernel gives the values, and another the tangents.

    That one starts from the arguments again, so nothing else is kept for the backward pass.
    """
    # A real zero for a constant argument or result may meet an infinite slope, and give NaN.
    varies = [type(t) is not ad.Zero and jax.typeof(t).dtype != jax.dtypes.float0 for t in tangents]
    has_slope = [jnp.issubdtype(result.aval.dtype, jnp.inexact) for result in jaxpr.outvars]
    function = as_function(outline_nonlinear_scans(jaxpr) if role is Role.CANDIDATE else jaxpr)

    def push_forward(args: Sequence[Any], directions: Sequence[Any]) -> Any:
        def of_varying(*values: Any) -> Sequence[Any]:
            return function(*merge(varies, values, compress(args, negate(varies))))

        return jax.jvp(of_varying, list(compress(args, varies)), list(directions))

    def find_values(*args: Any) -> Any:
        return push_forward(args, list(map(jnp.zeros_like, compress(args, varies))))[0]

    def find_slopes(*operands: Any) -> Sequence[Any]:
        slopes = push_forward(operands[: len(varies)], operands[len(varies) :])[1]
        return list(compress(slopes, has_slope))

    # A custom rule also says how to get the values, and higher derivatives follow that.
    if any(equation.primitive.name in CUSTOM_DERIVATIVES for equation in walk(jaxpr.eqns)):
        results = call_as_kernel(find_values, primals, role)
    else:
        results = kernel_p.bind(*primals, jaxpr=jaxpr, role=role)
    slopes = _call_dependent(find_slopes, primals, list(compress(tangents, varies)), role)
    slopes = merge(has_slope, slopes, [None] * len(results))
    zeros = (ad.Zero(result.aval.to_tangent_aval()) for result in jaxpr.outvars)
    return results, [z if slope is None else slope for slope, z in zip(slopes, zeros, strict=True)]


def _transpose(cotangents: Sequence[Any], *args: Any, jaxpr: Jaxpr, role: Role) -> list[Any]:
    is_linear = list(map(ad.is_undefined_primal, args))
    fixed = list(compress(args, negate(is_linear)))
    avals = [arg.aval for arg in compress(args, is_linear)]
    is_given = [type(cotangent) is not ad.Zero for cotangent in cotangents]
    needed, read = prune(jaxpr, is_given)

    def pull_back(*operands: Any) -> Sequence[Any]:
        def linear(*values: Any) -> Sequence[Any]:
            merged = merge(is_linear, values, operands[: len(fixed)])
            return as_function(needed)(*compress(merged, read))

        return list(jax.linear_transpose(linear, *avals)(list(operands[len(fixed) :])))

    if not any(is_given):
        return [None] * len(args)
    results = _call_dependent(pull_back, fixed, list(compress(cotangents, is_given)), role)
    return merge(is_linear, results, [None] * len(fixed))


def _batch(
    args: Sequence[Any], axes: Sequence[int | None], *, jaxpr: Jaxpr, role: Role
) -> tuple[Sequence[Any], list[int | None]]:
    # A result has its batch axis where an argument of its rank has, so that nothing is transposed.
    by_rank = {
        argument.aval.ndim: axis
        for argument, axis in zip(jaxpr.invars[::-1], axes[::-1], strict=True)
        if axis is not None
    }
    is_batched = find_dependent(jaxpr, [axis is not None for axis in axes])
    result_axes = [
        by_rank.get(result.aval.ndim, 0) if has_axis else None
        for result, has_axis in zip(jaxpr.outvars, is_batched, strict=True)
    ]
    batched = jax.vmap(as_function(jaxpr), tuple(axes), result_axes)
    return call_as_kernel(batched, args, role), result_axes


def _keep_results(equation: Equation, kept: Sequence[bool]) -> tuple[list[bool], Equation | None]:
    if not any(kept):
        return [False] * len(equation.invars), None
    jaxpr, read = prune(equation.params["jaxpr"], kept)
    return read, equation.replace(
        invars=list(compress(equation.invars, read)),
        outvars=list(compress(equation.outvars, kept)),
        params=equation.params | {"jaxpr": jaxpr},
    )


def _remove_dead(used: Sequence[bool], *context: Any) -> tuple[list[bool], Equation | None]:
    """What JAX passes before the equation depends on its version."""
    return _keep_results(context[-1], used)


def _split_traced(outer: Any, *tracers: Any, jaxpr: Jaxpr, role: Role) -> Sequence[Any]:
    """A custom rule may get values and tangents from one kernel. JAX needs the values first."""
    is_late = find_dependent(jaxpr, [not tracer.is_known() for tracer in tracers])

    def run(kept: Sequence[bool]) -> Sequence[Any]:
        part, read = prune(jaxpr, kept)
        params = {"jaxpr": part, "role": role}
        operands = list(compress(tracers, read))
        return outer.default_process_primitive(kernel_p, operands, params) if any(kept) else []

    return merge(is_late, run(is_late), run(negate(is_late)))


def _split_checkpointed(
    policy: Callable[..., Any], unknown: Sequence[bool], present: Sequence[bool], equation: Equation
) -> tuple[Equation | None, Equation | None, list[bool], list[bool], list[Any]]:
    """The same under `jax.checkpoint`, whose later pass reruns a kernel unless it is saved."""
    is_late = find_dependent(equation.params["jaxpr"], unknown)
    avals = (operand.aval for operand in equation.invars)
    if not any(unknown) and policy(kernel_p, *avals, **equation.params) is True:
        return equation, None, is_late, [False] * len(is_late), []
    _, early = _keep_results(equation, negate(is_late))
    saved = variables(compress(equation.invars, negate(present)))
    return early, equation, is_late, [True] * len(is_late), saved


class _Body:
    """A jaxpr that equals its like, since `accelerate` makes a new one for each call."""

    def __init__(self, jaxpr: Jaxpr) -> None:
        self.jaxpr = jaxpr
        self.key: Hashable = fingerprint(jaxpr)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Body) and self.key == other.key


@functools.lru_cache(CACHE_SIZE)
def _jit(body: _Body, role: Role) -> Flat:
    return jax.jit(functools.partial(kernel_p.bind, jaxpr=body.jaxpr, role=role))


def _run_eagerly(*args: Any, jaxpr: Jaxpr, role: Role) -> Sequence[Any]:
    with jax.disable_jit(False):
        return _jit(_Body(jaxpr), role)(*args)


kernel_p.def_impl(_run_eagerly)
ad.primitive_jvps[kernel_p] = _differentiate
ad.primitive_transposes[kernel_p] = _transpose
batching.primitive_batchers[kernel_p] = _batch
partial_eval.dce_rules[kernel_p] = _remove_dead
partial_eval.custom_partial_eval_rules[kernel_p] = _split_traced
partial_eval.partial_eval_jaxpr_custom_rules[kernel_p] = _split_checkpointed
