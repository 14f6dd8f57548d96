# REQUIRES: pytest, jax
# RUN: env XLA_FLAGS=--xla_force_host_platform_device_count=4 %pytest %s
"""JAX arrays, pane.jit and pane.jax.kernel, against JAX itself."""

import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.sharding import PartitionSpec
from jax_checks import normal
from numpy.testing import assert_allclose, assert_array_equal

import pane


def pool(x):
    return lax.reduce_window(x, -np.inf, lax.max, (1, 13, 13, 1), (1, 1, 1, 1), "SAME")


def smooth(x, scale):
    return scale * lax.reduce_window(x, -np.inf, lax.max, (3,), (1,), "SAME")


def calls_pane(function, *args):
    return "pane_kernel" in jax.jit(function).lower(*args).compile().as_text()


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e5m2", "uint8", "bool"])
def test_jax_arrays_come_back(dtype):
    x = jnp.asarray(abs(normal(9, 11)) * 3 // 1, dtype)
    result = pane.reduce_window(x, "max", (2, 4), (2, 3), "same")
    assert isinstance(result, jax.Array)
    expected = lax.reduce_window(x.astype("float32"), -np.inf, lax.max, (2, 4), (2, 3), "SAME")
    assert_array_equal(result, expected.astype(dtype), strict=True)


def test_lowered_with_a_pytree_and_an_unused_argument():
    arguments = normal(3), {"x": normal(8), "scale": 2.0}
    function = pane.compile(jax.jit(lambda unused, tree: smooth(**tree)).lower(*arguments))
    assert_array_equal(function(*arguments), smooth(**arguments[1]))


def test_jit_takes_pytrees_and_traces_once_for_each_signature():
    traces = []

    @pane.jit(static_argnums=1)
    def function(tree, width, *, unused, scale):
        traces.append(width)
        return {"crop": lax.dynamic_slice(tree["x"], tree["at"], (width,)) * scale, "none": None}

    x = np.arange(6, dtype=np.float16)
    for start, width in [(1, 2), (3, 2), (0, 3)]:
        result = function({"x": x, "at": [start]}, width, unused=x, scale=2.0)
        assert result["none"] is None
        assert_array_equal(result["crop"], 2 * x[start : start + width], strict=True)
    assert traces == [2, 3]


def test_jit_follows_the_default_types_of_jax():
    shift = pane.jit(lambda x: x + jnp.ones(2))
    assert shift(normal(2)).dtype == np.float32
    with jax.enable_x64():
        assert shift(normal(2)).dtype == np.float64


@pytest.mark.parametrize("x64", [False, True])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int32"])
def test_sums_have_the_type_that_jax_gives(dtype, x64):
    with jax.enable_x64(x64):
        x = jnp.full(3, 100).astype(dtype)
        assert_array_equal(pane.reduce_window(x, "add", 3), x.sum(keepdims=True), strict=True)


def test_donated_memory_takes_the_shape_and_type_of_the_result():
    def write(x):
        return x.at[1].set(-1).reshape(-1).view(np.uint32)

    x = np.zeros((2, 2), np.int32)
    result = pane.jit(write, donate_argnums=0)(x)
    assert result.base is x
    assert result.tolist() == [0, 0, 2**32 - 1, 2**32 - 1]


def test_lowered_takes_its_arguments_as_jax_does():
    x, y = np.float32([5]), np.float32([3])
    by_name = pane.compile(jax.jit(lambda b, a: b - a).lower(b=x, a=y))
    assert by_name(b=x, a=y).tolist() == [2]
    pytest.raises(pane.BadInputError, by_name, x, y).match("but JAX lowered")
    nested = pane.compile(jax.jit(lambda d: d["b"] - d["a"]).lower({"a": y, "b": x}))
    assert nested({"b": x, "a": y}).tolist() == nested(y, x).tolist() == [2]
    pytest.raises(pane.BadInputError, nested, {"p": x, "q": y}).match("but JAX lowered")


def test_jit_cannot_close_over_a_tracer():
    with pytest.raises(pane.BadInputError, match="closes over a value that JAX traces"):
        jax.jit(lambda y: pane.jit(lambda x: x + y)(np.float32(1)))(2.0)


def test_a_constant_argument_adds_nothing_to_a_derivative():
    def model(x, variance):
        return lax.cumsum(x) + jnp.sqrt(variance)

    x, variance = jnp.ones(3), jnp.float32([0, 1, 4])
    _, slopes = jax.jvp(lambda x: pane.jax.kernel(model)(x, variance), [x], [x])
    assert slopes.tolist() == [1, 2, 3]

    def after(x):
        sums, doubled = pane.jax.kernel(lambda x, v: (lax.cumsum(x), 2 * v))(x, variance)
        return sums + jnp.sqrt(doubled)

    assert jax.jvp(after, [x], [x])[1].tolist() == [1, 2, 3]


def test_jit_closes_over_a_large_mask():
    mask = np.tri(11, dtype=bool)
    result = pane.jit(lambda x: jnp.where(mask, x, 0))(np.ones((11, 11), np.int32))
    assert_array_equal(result, mask)


def test_jit_donates_numpy_arrays_but_not_jax_arrays():
    write = pane.jit(lambda x, i: x.at[i].set(1), donate_argnums=0)
    x = np.zeros(4, np.float32)
    assert np.shares_memory(write(x, 2), x)
    frozen = jnp.zeros(4)
    assert (write(frozen, 2).tolist(), frozen.tolist()) == (x.tolist(), [0] * 4)


def test_unsupported_ops_are_named():
    for wrap in (pane.jit, pane.jax.kernel):
        with pytest.raises(pane.BadInputError, match="dot_general"):
            wrap(lambda x: x @ x)(normal(2, 2))


def test_tracers_are_sent_to_kernel():
    with pytest.raises(pane.BadInputError, match="use pane.jax.kernel"):
        jax.jit(pane.jit(jnp.cumsum))(normal(2))


def test_model_has_the_same_values_and_gradients():
    def loss(weights, images, pool):
        layout = ("NHWC", "HWIO", "NHWC")
        features = lax.conv_general_dilated(images, weights, (1, 1), "SAME", None, None, layout)
        return (pool(features) ** 2).mean()

    weights, images, kernel = normal(3, 3, 3, 8), normal(2, 20, 20, 3), pane.jax.kernel(pool)
    step = jax.jit(jax.value_and_grad(loss), static_argnums=2)
    for ours, theirs in zip(
        step(weights, images, kernel), step(weights, images, pool), strict=True
    ):
        assert_allclose(ours, theirs, rtol=1e-6)
    assert calls_pane(lambda w: jax.value_and_grad(loss)(w, images, kernel), weights)


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: lambda x, s: f(x[0, 0], s[0]),
        lambda f: jax.vmap(jax.vmap(f, (0, None))),
        lambda f: lambda x, s: jax.vmap(f, (None, 0))(x[0, 0], s),
        lambda f: lambda x, s: jax.vmap(f, (1, None), 1)(x[0], s[0]),
        lambda f: lambda x, s: jax.vmap(jax.value_and_grad(lambda *a: f(*a).sum()))(x[0], s),
        lambda f: jax.value_and_grad(lambda x, s: jax.vmap(f)(x[0], s).max(), 1),
        lambda f: lambda x, s: jax.hessian(lambda v: (f(v, s[0]) ** 2).sum() * f(v, 1)[0])(x[0, 0]),
        lambda f: lambda x, s: lax.scan(lambda v, scale: (f(v, scale), None), x[0, 0], s)[0],
    ],
)
def test_transforms(transform):
    x, scales = normal(4, 4, 10), normal(4)
    ours = transform(pane.jax.kernel(smooth))
    results = jax.jit(ours)(x, scales), jax.jit(transform(smooth))(x, scales)
    jax.tree.map(lambda a, b: assert_allclose(a, b, rtol=1e-5, atol=1e-6), *results)
    assert calls_pane(ours, x, scales)


def test_closures_integers_and_pytrees():
    def loss(scale, x, wrap):
        crop = wrap(lambda at: {"y": lax.dynamic_slice(x, (at,), (3,)) * scale, "at": at + 1})
        return crop(jnp.int32(2))["y"].sum()

    x = normal(8)
    ours = jax.jit(jax.value_and_grad(loss), static_argnums=2)(2.0, x, pane.jax.kernel)
    assert_allclose(ours, jax.value_and_grad(loss)(2.0, x, lambda f: f), rtol=1e-6)


@pytest.mark.parametrize("axis_type", [jax.sharding.AxisType.Auto, jax.sharding.AxisType.Explicit])
def test_shard_map(axis_type):
    mesh = jax.make_mesh((4,), ("batch",), (axis_type,))
    split = PartitionSpec("batch")
    x = jax.device_put(normal(8, 15, 15, 2), jax.NamedSharding(mesh, split))

    def step(wrap):
        body = wrap(lambda x, scale: pool(x) * scale)
        sharded = jax.shard_map(body, mesh=mesh, in_specs=(split, PartitionSpec()), out_specs=split)
        return lambda x: (sharded(x, 2.0), jax.grad(lambda s: (sharded(x, s) ** 2).sum())(2.0))

    with jax.set_mesh(mesh):
        ours, theirs = jax.jit(step(pane.jax.kernel))(x), jax.jit(step(lambda f: f))(x)
        assert calls_pane(step(pane.jax.kernel), x)
    assert len(ours[0].sharding.device_set) == 4
    assert_array_equal(ours[0], theirs[0])
    assert_allclose(ours[1], theirs[1], rtol=1e-5)


def test_subnormals_survive_on_the_threads_of_xla():
    x = np.full(1 << 20, 1e-40, np.float32)
    assert_array_equal(jax.jit(pane.jax.kernel(lambda x: x + x))(x), x + x)


def test_results_are_never_narrowed_for_jax():
    x = jnp.float32([1e10])
    with pytest.raises(pane.BadInputError, match="narrow a result from int64 to int32"):
        pane.convert(x, np.int64)
    with jax.enable_x64():
        assert pane.convert(x, np.int64).tolist() == [10**10]


def test_jit_tells_equal_static_arguments_apart():
    scale = pane.jit(lambda x, factors: x * factors[0], static_argnums=1)
    for factor in 0.0, -0.0:
        assert np.signbit(scale(np.float32([1]), (factor,))[0]) == np.signbit(factor)
    for factor, dtype in (1, np.int32), (1.0, np.float32):
        assert scale(np.int32([1]), (factor,)).dtype == dtype


def test_jit_takes_a_static_argument_by_its_name():
    scaled = pane.jit(lambda x, mode: x * (2 if mode == 1 else 3), static_argnums=1)
    x = np.int32([1])
    assert [scaled(x, 1), scaled(x, mode=1), scaled(x=x, mode=0)] == [2, 2, 3]


def test_jit_refuses_a_mask():
    with pytest.raises(pane.BadInputError, match="has a mask"):
        pane.jit(jnp.sum)(np.ma.masked_array([1, 2], [False, True]))


def test_a_kernel_starts_no_threads_beside_those_of_xla():
    script = """if True:
        import os, jax, jax.numpy as jnp, pane
        x = jnp.linspace(0, 1, 1 << 22)
        expected = jax.jit(jnp.exp)(x).block_until_ready()
        step = jax.jit(pane.jax.kernel(jnp.exp)).lower(x).compile()
        before = set(os.listdir("/proc/self/task"))
        result = step(x).block_until_ready()
        assert set(os.listdir("/proc/self/task")) <= before
        assert jnp.allclose(result, expected)"""
    subprocess.run([sys.executable, "-c", script], check=True)
