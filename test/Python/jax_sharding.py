# REQUIRES: pytest, jax
# RUN: env XLA_FLAGS=--xla_force_host_platform_device_count=4 %pytest -W error %s
"""Kernels under a jax.jit that spans four devices, against the same function without them."""

import functools
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import P, lax
from jax.sharding import AxisType
from jax_checks import assert_close, max_pool, normal, windows_in_xla

from pane import BadInputError
from pane.jax import accelerate, export, kernel

AXIS_TYPES = [AxisType.Auto, AxisType.Explicit]
COLLECTIVE = (
    r"= (.*) (all-reduce|all-gather|all-to-all|collective-permute|reduce-scatter)(?:-start)?\("
)


def make_mesh(axis_type=AxisType.Auto, **sizes):
    return jax.make_mesh(tuple(sizes.values()), tuple(sizes), (axis_type,) * len(sizes))


def put(mesh, array, *spec):
    return jax.device_put(array, jax.NamedSharding(mesh, P(*spec)))


def find_collectives(text):
    """Each array that one moves, since XLA may combine them in any order."""
    found = re.findall(COLLECTIVE, text)
    return sorted((op, array) for types, op in found for array in re.findall(r"\w+\[.*?\]", types))


def assert_shards_alike(ours, theirs, *args):
    """Gives the collectives, which are the same."""
    lowered = jax.jit(ours).lower(*args)
    ours, theirs = lowered.compile(), jax.jit(theirs).lower(*args).compile()
    assert 'custom_call_target="pane_kernel"' in ours.as_text() and not windows_in_xla(lowered)
    collectives = find_collectives(ours.as_text())
    assert collectives == find_collectives(theirs.as_text())
    assert_close(ours(*args), theirs(*args))
    return collectives


def pool(x):
    return max_pool(x, (1, 5, 5, 1), (1, 2, 2, 1))


def loss(weights, images):
    layout = ("NHWC", "HWIO", "NHWC")
    x = lax.conv_general_dilated(images, weights["kernel"], (1, 1), "SAME", None, None, layout)
    x = pool(jax.nn.relu(x + weights["bias"])) * weights["scale"]
    x = lax.reduce_window(x, 0.0, lax.add, (1, 3, 3, 1), (1, 1, 1, 1), "SAME")
    return jnp.mean(x**2)


def make_weights():
    return {"kernel": normal(3, 3, 3, 16), "bias": normal(16), "scale": normal(16)}


@pytest.mark.parametrize("axis_type", AXIS_TYPES)
@pytest.mark.parametrize("ours", [accelerate(jax.grad(loss)), jax.grad(accelerate(loss))])
def test_a_training_step_has_the_same_collectives(ours, axis_type):
    mesh = make_mesh(axis_type, batch=4)
    args = put(mesh, make_weights()), put(mesh, normal(8, 48, 48, 3), "batch")
    with jax.set_mesh(mesh):
        collectives = assert_shards_alike(ours, jax.grad(loss), *args)
    assert [op for op, _ in collectives] == ["all-reduce"] * 3


def test_a_training_step_in_shard_map():
    mesh = make_mesh(batch=4)
    args = put(mesh, make_weights()), put(mesh, normal(8, 48, 48, 3), "batch")

    @jax.shard_map(mesh=mesh, in_specs=(P(), P("batch")), out_specs=P())
    def mean_loss(weights, images):
        return lax.pmean(loss(weights, images), "batch")

    assert_shards_alike(jax.grad(accelerate(mean_loss)), jax.grad(mean_loss), *args)
    assert_shards_alike(accelerate(jax.grad(mean_loss)), jax.grad(mean_loss), *args)


@pytest.mark.parametrize("axis_type", AXIS_TYPES)
@pytest.mark.parametrize("spec", [("a", None, None, "b"), ("b",), (None, None, None, ("b", "a"))])
def test_any_axes_that_no_window_crosses(spec, axis_type):
    def layer(x):
        return pool(jnp.where(x > 0, x, jnp.ones_like(x))).transpose(3, 1, 2, 0)

    mesh = make_mesh(axis_type, a=2, b=2)
    assert not assert_shards_alike(kernel(layer), layer, put(mesh, normal(4, 9, 9, 8), *spec))


def append(cache, row, at):
    return lax.dynamic_update_slice(cache, row[:1], (at, 0))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, at: lax.fori_loop(0, 3, lambda _, v: max_pool(v, (1, 3, 3)), x),
        lambda x, at: lax.while_loop(lambda s: s[0] < 2, lambda s: (s[0] + 1, -s[1]), (0, x))[1],
        lambda x, at: lax.scan(lambda c, v: (c + v, c), x[:, 0], x.swapaxes(0, 1))[1],
        lambda x, at: jax.vmap(append)(x, -x, at),
        lambda x, at: jax.vmap(lambda v, i: lax.dynamic_slice(v, (i, 0), (2, 6)))(x, at),
        lambda x, at: lax.cumsum(x.reshape(8, -1), 1)[:, ::2].max(1) + at,
        lambda x, at: jnp.stack([jnp.pad(x, [(0, 0), (1, 1), (0, 2)], "reflect")] * 2, 1),
    ],
)
def test_a_kernel_needs_no_gather(function):
    mesh = make_mesh(batch=4)
    args = put(mesh, normal(8, 5, 6), "batch"), put(mesh, np.int32(np.arange(8) % 4), "batch")
    text = jax.jit(kernel(function)).lower(*args).compile().as_text()
    assert "pane_kernel" in text and not find_collectives(text)
    assert_close(kernel(function)(*args), function(*jax.device_get(args)))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: max_pool(x, (3, 3)),
        lambda x: lax.cumsum(x - x.mean(0), 1),
        lambda x: x + x.T,
        lambda x: x[::-1] + x[:1],
        lambda x: x * lax.broadcasted_iota(x.dtype, x.shape, 0),
        lambda x: lax.scan(lambda c, row: (c + row, c), x[0], x)[1],
        lambda x: lax.fori_loop(0, 2, lambda _, v: v.T + x, x),
        lambda x: x[np.int32([7, 0, 3, 3, 1, 6, 2, 5])] + x.reshape(2, 32).sum(),
    ],
)
def test_an_axis_that_is_crossed_stays_whole(function):
    x = normal(8, 8)
    assert_close(kernel(function)(put(make_mesh(batch=4), x, "batch")), function(jnp.asarray(x)))


def test_accelerate_leaves_a_window_that_is_known_to_cross_shards():
    x = put(make_mesh(AxisType.Explicit, rows=4), normal(256, 256), "rows")
    for window, stays in [((3, 3), True), ((1, 3), False)]:
        layer = accelerate(functools.partial(max_pool, window=window))
        assert bool(windows_in_xla(jax.jit(layer).lower(x))) == stays


def test_two_kernels_of_one_type_lower_to_different_modules():
    """JAX's disk cache may be told to ignore the key by which XLA finds a kernel again."""
    x = put(make_mesh(batch=4), normal(8, 8), "batch")

    def lower(scan):
        text = jax.jit(kernel(lambda x: scan(x, 1))).lower(x).as_text()
        return re.sub(r'backend_config = "\d+"', "", text)

    assert lower(lax.cummax) == lower(lax.cummax) != lower(lax.cummin)


def test_unsupported_ops_are_named():
    x = put(make_mesh(batch=4), normal(8, 8), "batch")
    pytest.raises(BadInputError, kernel(jnp.sort), x).match("stablehlo.sort")


def test_shards_of_unequal_sizes():
    mesh = make_mesh(batch=4)

    def step(layer):
        uneven = jax.NamedSharding(mesh, P("batch"))
        return jax.jit(lambda x: layer(lax.with_sharding_constraint(x[:7], uneven)))

    x = put(mesh, normal(8, 9, 9, 2), "batch")
    assert_close(step(kernel(pool))(x), step(pool)(x))


def test_the_gradient_of_a_kernel_sums_over_shards():
    def gradient(wrap):
        layer = wrap(lambda x, scale: pool(x * scale))
        return jax.grad(lambda scale, x: (layer(x, scale) ** 2).sum())

    mesh = make_mesh(batch=4)
    args = put(mesh, normal(2)), put(mesh, normal(8, 9, 9, 2), "batch")
    collectives = assert_shards_alike(gradient(kernel), gradient(lambda f: f), *args)
    assert collectives == [("all-reduce", "f32[2]")]


@pytest.mark.parametrize("wrap", [kernel, accelerate])
def test_an_export_for_four_devices(wrap):
    x = put(make_mesh(batch=4), normal(8, 48, 48, 8), "batch")
    assert_close(export(jax.jit(wrap(pool)))(x).call(x), pool(x))


@pytest.mark.parametrize("wrap", [kernel, accelerate])
def test_a_shard_map_over_a_part_of_the_mesh(wrap):
    mesh = make_mesh(a=2, b=2)
    x = put(mesh, normal(8, 48, 48, 8), "a", None, None, "b")
    mapped = jax.shard_map(
        wrap(pool), mesh=mesh, in_specs=P("a"), out_specs=P("a"), axis_names={"a"}
    )
    assert_close(jax.jit(mapped)(x), pool(x))
