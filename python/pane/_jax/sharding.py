"""Runs a kernel on each device's shard, under a `jax.jit` that spans several devices."""

import collections
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from jax.experimental.custom_partitioning import (
    ArrayMapping,
    SdyShardingRule,
    custom_partitioning,
)
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend import sharding as xla_sharding
from jax.interpreters import mlir

from pane._jax.axes import Factors, make_piece
from pane._jax.jaxprs import Jaxpr, as_function
from pane._jax.primitive import Role, kernel_p
from pane._jax.program import isolate

#: For each factor that is cut, the number of the piece that each device holds.
_Pieces = Mapping[Hashable, Sequence[int]]
_Axes = Sequence[Hashable | None]


def spans_devices(context: Any) -> bool:
    """Whether what is being lowered sees whole arrays that may be spread over devices."""
    axes = context.module_context.axis_context
    if isinstance(axes, mlir.SPMDAxisContext):
        return any(n > 1 for name, n in axes.mesh.shape.items() if name not in axes.manual_axes)
    return bool(axes.num_devices > 1)


def can_partition(context: Any) -> bool:
    """Partitioning calls back into this process while XLA compiles, and takes no manual axis."""
    module = context.module_context
    return (
        isinstance(module.axis_context, mlir.ShardingContext)
        and not module.lowering_parameters.for_export
        and module.axis_context.num_devices <= jax.device_count(module.backend)
    )


def crosses_shards(jaxpr: Jaxpr) -> bool:
    """Whether the types show that an axis is sharded which must stay whole."""
    factors = Factors(jaxpr)
    return any(
        factor is None and mesh_axes is not None
        for argument in jaxpr.invars
        for factor, mesh_axes in zip(factors.of(argument), argument.aval.sharding.spec, strict=True)
    )


def _make_rule(arguments: Sequence[_Axes], results: Sequence[_Axes]) -> SdyShardingRule:
    """Tells XLA how shardings pass through the kernel."""
    names: dict[Hashable, str] = {}
    whole: list[str] = []

    def name(factor: Hashable | None) -> str:
        if factor is not None:
            return names.setdefault(factor, f"free{len(names)}")
        whole.append(f"whole{len(whole)}")
        return whole[-1]

    def describe(arrays: Sequence[_Axes]) -> tuple[ArrayMapping, ...]:
        return tuple(ArrayMapping(*map(name, axes)) for axes in arrays)

    mappings = describe(arguments), describe(results)
    return SdyShardingRule(*mappings, need_replication_factors=tuple(whole))


def _read_pieces(sharding: Any, axes: _Axes, devices: Sequence[Any]) -> _Pieces:
    # The number of pieces along any axis divides the number of devices.
    slices = sharding.devices_indices_map((len(devices),) * len(axes))
    pieces = {}
    for axis, factor in enumerate(axes):
        starts = [slices[device][axis].start or 0 for device in devices]
        if factor is not None and any(starts):
            pieces[factor] = np.unique(starts, return_inverse=True)[1].tolist()
    return pieces


def _count_pieces(pieces: _Pieces) -> dict[Hashable, int]:
    return {factor: max(numbers) + 1 for factor, numbers in pieces.items()}


def _choose_pieces(arrays: Sequence[Any], axes: Sequence[_Axes], devices: Sequence[Any]) -> _Pieces:
    """Follows the arrays' shardings where they agree, and else the one that is cut most."""

    def is_even(pieces: _Pieces, axes: _Axes) -> bool:
        """Whether every combination of pieces is on equally many devices."""
        cut = {factor: pieces[factor] for factor in axes if factor in pieces}
        copies = collections.Counter(zip(*cut.values(), strict=True)).values()
        return sum(copies) == max(copies, default=0) * math.prod(_count_pieces(cut).values())

    def weigh(wish: tuple[_Pieces, Any]) -> tuple[int, int]:
        return math.prod(_count_pieces(wish[0]).values()), math.prod(wish[1].shape)

    wishes = [(_read_pieces(x.sharding, a, devices), x) for x, a in zip(arrays, axes, strict=True)]
    chosen: _Pieces = {}
    for wish, _ in sorted(wishes, key=weigh, reverse=True):
        if all(is_even({**wish, **chosen}, each) for each in axes):
            chosen = {**wish, **chosen}
    return chosen


def _make_sharding(pieces: _Pieces, axes: _Axes, devices: Sequence[Any]) -> Any:
    proto = xla_sharding.get_op_sharding_from_serialized_proto(b"")
    if cut := [pieces[factor] for factor in axes if factor in pieces]:
        counts = [_count_pieces(pieces).get(factor, 1) for factor in axes]
        copies = len(devices) // math.prod(counts)
        proto.type = type(proto.type).OTHER
        proto.tile_assignment_dimensions = [*counts, copies] if copies > 1 else counts
        proto.replicate_on_last_tile_dim = copies > 1
        proto.tile_assignment_devices = np.lexsort(cut[::-1]).tolist()
    return xla_sharding.GSPMDSharding(devices, proto)


def lower_in_shards(
    context: Any, operands: Sequence[Any], jaxpr: Jaxpr, role: Role, digest: str
) -> Any:
    module = context.module_context
    # JAX names the devices only to its own primitives. Any will do, as only their order counts.
    devices = tuple(jax.devices(module.backend)[: module.axis_context.num_devices])
    plain = isolate(jaxpr)
    factors = Factors(plain)
    arguments, results = ([*map(factors.of, atoms)] for atoms in (plain.invars, plain.outvars))

    def partition(_: Any, given: Sequence[Any], wanted: Sequence[Any]) -> Any:
        pieces = _choose_pieces([*given, *wanted], arguments + results, devices)
        piece = make_piece(plain, factors, _count_pieces(pieces))
        return (
            jax.sharding.Mesh(np.array(devices), "devices"),
            lambda *shards: kernel_p.bind(*shards, jaxpr=piece, role=role),
            [_make_sharding(pieces, axes, devices) for axes in results],
            tuple(_make_sharding(pieces, axes, devices) for axes in arguments),
        )

    partitioned = custom_partitioning(as_function(jaxpr))
    rule = _make_rule(arguments, results)
    partitioned.def_partition(partition, decode_shardings=False, sharding_rule=rule)

    def call(*args: Any) -> Any:
        # Nothing else in the module tells one kernel from another, as JAX's disk cache must.
        with set_xla_metadata(pane_digest=digest):
            return partitioned(*args)

    with_devices = module.replace(axis_context=mlir.ShardingContext(len(devices), devices))
    return mlir.lower_fun(call)(context.replace(module_context=with_devices), *operands)
