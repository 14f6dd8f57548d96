"""Lowers a kernel to a custom call that carries its program, or to XLA's own ops."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.mlir import lower_with_sharding_in_types
from jax.interpreters import mlir

from pane import _core
from pane._errors import BadInputError
from pane._jax.choice import is_worth_a_call
from pane._jax.jaxprs import Jaxpr, as_function, find_symbolic_extents
from pane._jax.primitive import Role, kernel_p
from pane._jax.program import Source, compile_program, make_program, make_symbolic_program
from pane._jax.regions import FUSED, FUSED_IF_SHARDED, leave_last_reductions
from pane._jax.rewrite import rewrite
from pane._jax.sharding import can_partition, crosses_shards, lower_in_shards, spans_devices

FFI_TARGET = "pane_kernel"


def _lower_in_xla(context: Any, *operands: Any, jaxpr: Jaxpr, role: Role | None = None) -> Any:
    return mlir.lower_fun(as_function(jaxpr))(context, *operands)


def _emit_call(context: Any, operands: Sequence[Any], program: Source, **options: Any) -> Any:
    call = jax.ffi.ffi_lowering(FFI_TARGET, **options)
    return call(context, *operands, program=program.text, digest=program.digest)


def _lower_symbolic(context: Any, operands: Sequence[Any], jaxpr: Jaxpr, scope: Any) -> Any:
    """Each symbol goes to the program as the extent of an empty array, its carrier."""
    names = context.module_context.shape_poly_state.dim_vars
    shapes = [jax.export.symbolic_shape(f"{name}, 0", scope=scope) for name in names]
    carriers = [jax.core.ShapedArray(shape, jnp.uint8) for shape in shapes]
    program = make_symbolic_program(jaxpr, carriers)
    make = mlir.lower_fun(lambda: [jnp.zeros(shape, jnp.uint8) for shape in shapes])
    operands = [*operands, *make(context.replace(avals_in=[], tokens_out=None))]
    context = context.replace(avals_in=[*context.avals_in, *carriers])
    return _emit_call(context, operands, program)


def _lower_to_call(context: Any, operands: Sequence[Any], jaxpr: Jaxpr) -> Any:
    if extents := find_symbolic_extents(jaxpr):
        return _lower_symbolic(context, operands, jaxpr, extents[0].scope)
    program = make_program(jaxpr)
    # XLA copies an aliased argument that is still needed, as the kernel itself would have.
    aliases = compile_program(program, jaxpr)
    return _emit_call(context, operands, program, operand_output_aliases=aliases)


def _lower_across_devices(context: Any, operands: Sequence[Any], jaxpr: Jaxpr, role: Role) -> Any:
    if (split := leave_last_reductions(jaxpr, role)) is not jaxpr:
        return _lower_in_xla(context, *operands, jaxpr=split)
    # XLA exchanges only the edges of the shards, where a kernel would gather them.
    if role is Role.CHOSEN and (not can_partition(context) or crosses_shards(jaxpr)):
        return _lower_in_xla(context, *operands, jaxpr=jaxpr)
    if can_partition(context):
        digest = make_program(jaxpr).check().digest
        results = lower_in_shards(context, operands, jaxpr, role, digest)
    else:
        results = _lower_to_call(context, operands, jaxpr)
    pairs = zip(results, context.avals_out, strict=True)
    return [lower_with_sharding_in_types(context, result, aval) for result, aval in pairs]


def _lower(context: Any, *operands: Any, jaxpr: Jaxpr, role: Role) -> Any:
    is_sharded = spans_devices(context)
    if role is Role.CANDIDATE:
        regions = rewrite(jaxpr, Role.CHOSEN, FUSED_IF_SHARDED if is_sharded else FUSED)
        return _lower_in_xla(context, *operands, jaxpr=regions)
    if role is Role.INLINED or (role is Role.CHOSEN and not is_worth_a_call(jaxpr)):
        return _lower_in_xla(context, *operands, jaxpr=jaxpr)
    try:
        if is_sharded:
            return _lower_across_devices(context, operands, jaxpr, role)
        return _lower_to_call(context, operands, jaxpr)
    except BadInputError:
        if role is Role.REQUIRED:
            raise
        return _lower_in_xla(context, *operands, jaxpr=jaxpr)


# On any other platform, such as a TPU, a kernel is its jaxpr.
mlir.register_lowering(kernel_p, _lower_in_xla)
for _platform, _handler in _core.XLA_HANDLERS.items():
    jax.ffi.register_ffi_target(FFI_TARGET, _handler, platform=_platform)
    mlir.register_lowering(kernel_p, _lower, platform=_platform.lower())
