"""Pane kernels inside `jax.jit`, through XLA's foreign function interface."""

import functools
import hashlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.mlir import ir

from pane import _arrays, _core, _elements
from pane._jit import lower

__all__ = ["kernel"]

F = TypeVar("F", bound=Callable[..., Any])
Flat = Callable[..., Sequence[Any]]

_FFI_TARGET = "pane_kernel"
for _platform, _handler in _core.XLA_HANDLERS.items():
    jax.ffi.register_ffi_target(_FFI_TARGET, _handler, platform=_platform)


def _donate_all(lowered: Any) -> str:
    """The program's text, in which any argument may be updated in place."""
    module = lowered.compiler_ir()
    main: Any = ir.SymbolTable(module.operation)["main"]
    with module.context:
        donor = ir.DictAttr.get({"jax.buffer_donor": ir.BoolAttr.get(True)})
        main.attributes["arg_attrs"] = ir.ArrayAttr.get([donor] * len(main.arguments))
    return str(lowered.as_text())


def _call(function: Flat, *args: Any) -> Sequence[Any]:
    """One custom call, which carries the program."""
    traced = jax.jit(function, keep_unused=True).trace(*args)
    text = _donate_all(lower(traced))
    digest = hashlib.sha256(text.encode()).hexdigest()
    # XLA copies an aliased argument that is still needed, as the kernel itself would have.
    aliases = _core.prepare_kernel(digest, text)
    results = cast(Sequence[Any], traced.jaxpr.out_avals)
    call: Flat = jax.ffi.ffi_call(_FFI_TARGET, results, input_output_aliases=aliases)
    return call(*args, program=text, digest=digest)


def _find_dependent(jaxpr: Any) -> list[bool]:
    """Whether each result is computed from an argument."""
    reached = set(map(id, jaxpr.invars))
    for equation in jaxpr.eqns:
        if not reached.isdisjoint(map(id, equation.invars)):
            reached.update(map(id, equation.outvars))
    return [id(result) in reached for result in jaxpr.outvars]


def _with_rules(function: Flat) -> Flat:
    """`function` as a kernel, with rules for `vmap` and for derivatives."""
    batchable = jax.custom_batching.custom_vmap(functools.partial(_call, function))

    @batchable.def_vmap
    def batch(size: int, batched: list[bool], *args: Any) -> tuple[Sequence[Any], list[bool]]:
        axes = tuple(0 if has_axis else None for has_axis in batched)
        results = _with_rules(jax.vmap(function, axes, axis_size=size))(*args)
        return results, [True] * len(results)

    differentiable: Any = jax.custom_jvp(batchable)

    def derive(args: Any, tangents: Any) -> tuple[Any, Any]:
        # A real zero for a constant argument or result may meet an infinite slope, and give NaN.
        zero = jax.custom_derivatives.SymbolicZero
        varying = [index for index, tangent in enumerate(tangents) if type(tangent) is not zero]

        def of_varying(*values: Any) -> Sequence[Any]:
            given = dict(zip(varying, values, strict=True))
            return function(*(given.get(index, arg) for index, arg in enumerate(args)))

        values = [args[index] for index in varying]
        _, slopes = jax.jvp(of_varying, values, [tangents[index] for index in varying])
        depends = _find_dependent(jax.make_jaxpr(of_varying)(*values).jaxpr)
        return list(differentiable(*args)), [
            slope if is_dependent else zero(jax.typeof(slope))
            for slope, is_dependent in zip(slopes, depends, strict=True)
        ]

    differentiable.defjvp(derive, symbolic_zeros=True)
    return cast(Flat, differentiable)


def _check_not_narrowed(leaf: Any) -> None:
    """Refuses a NumPy value that JAX would change on its way in. A single float may be rounded."""
    if not isinstance(leaf, np.ndarray | np.integer):
        return
    if leaf.dtype in _elements.NARROWER and jax.dtypes.canonicalize_dtype(leaf.dtype) != leaf.dtype:
        why = "JAX would narrow it; turn on its x64 mode, convert the array, or use pane.jit"
        _arrays.narrow_exactly(np.asarray(leaf), "an argument", why)


def kernel(function: F) -> F:
    """Makes `function` a Pane kernel that can be called inside `jax.jit`.

    It works under `vmap`, `shard_map` and `grad`. Derivatives are JAX's own, and run in XLA.
    Arguments and results are pytrees of arrays.
    """

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        leaves, tree = jax.tree.flatten((args, kwargs))

        def on_leaves(*leaves: Any) -> Any:
            args, kwargs = jax.tree.unflatten(tree, leaves)
            return function(*args, **kwargs)

        traced, shapes = jax.make_jaxpr(on_leaves, return_shape=True)(*leaves)

        # What the function closes over may be traced too, so it becomes arguments.
        def flat(*operands: Any) -> Sequence[Any]:
            count = len(traced.consts)
            return jax.core.eval_jaxpr(traced.jaxpr, operands[:count], *operands[count:])

        results = _with_rules(flat)(*map(jnp.asarray, (*traced.consts, *leaves)))
        return jax.tree.unflatten(jax.tree.structure(shapes), results)

    # Without this, each call outside jax.jit would trace again.
    jitted = jax.jit(call)

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        for leaf in jax.tree.leaves((args, kwargs)):
            _check_not_narrowed(leaf)
        return jitted(*args, **kwargs)

    return cast(F, checked)
