# REQUIRES: pytest, jax
# RUN: %pytest -W error %s
"""pane.jax.kernel under JAX's transformations, against the same function without it."""

import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.test_util import check_grads
from jax_checks import assert_close, count_kernels, distinct, max_pool, normal, windows_in_xla
from numpy.testing import assert_array_equal

import pane


def blend(x, scale):
    return jnp.sin(max_pool(x * scale, (3,))) * lax.cumsum(x)


def assert_alike(transform, function, *args):
    """The transformed kernel gives JAX's values, and leaves no window to XLA."""
    ours = jax.jit(transform(pane.jax.kernel(function))).lower(*args)
    assert count_kernels(ours) and not windows_in_xla(ours)
    assert_close(ours.compile()(*args), jax.jit(transform(function))(*args))


def test_check_grads_to_the_second_order():
    with jax.enable_x64():
        x = distinct(9).astype(np.float64)
        check_grads(pane.jax.kernel(blend), (x, np.float64(0.7)), order=2)


def total(f):
    return lambda x, scale: (f(x, scale) ** 2).sum()


@pytest.mark.parametrize(
    "transform",
    [
        lambda f: jax.grad(total(f), (0, 1)),
        lambda f: jax.grad(jax.grad(jax.grad(total(f), 1), 1), 1),
        lambda f: jax.jacfwd(jax.jacrev(total(f))),
        lambda f: lambda x, s: jax.linearize(f, x, s)[1](x[::-1], s),
        lambda f: jax.grad(jax.checkpoint(total(f))),
        lambda f: jax.grad(lambda x, s: lax.fori_loop(0, 2, lambda _, v: f(v, s), x).sum()),
        lambda f: jax.grad(lambda x, s: lax.cond(s > 0, total(f), lambda x, s: s, x, s)),
    ],
)
def test_derivatives_run_in_pane(transform):
    assert_alike(transform, blend, distinct(7), 0.7)


@pytest.mark.parametrize("scan", [lax.cumprod, lax.cummax, lax.cumlogsumexp])
def test_the_gradients_of_scans(scan):
    assert_alike(lambda f: jax.grad(lambda x: (f(x) * x).sum()), scan, distinct(6))


def test_linear_transpose():
    def sums(x):
        return lax.reduce_window(lax.cumsum(x), 0.0, lax.add, (3,), (2,), "VALID")

    assert_alike(lambda f: jax.linear_transpose(f, normal(9)), sums, normal(4))


def test_nested_batches_on_any_axis():
    def transform(f):
        inner = jax.vmap(jax.grad(total(f)), (1, None), 1)
        return jax.grad(lambda x, s: (jax.vmap(inner, (None, 0))(x, s) ** 2).sum(), (0, 1))

    assert_alike(transform, blend, distinct(6, 4), np.float32([0.5, 1, 2]))


def test_a_result_that_no_batch_reaches_is_not_batched():
    def pair(x, y):
        return lax.cumsum(x), lax.cummax(y)

    assert_alike(lambda f: jax.vmap(f, (0, None), (0, None)), pair, normal(3, 5), normal(5))


def test_a_custom_vjp_in_a_kernel_holds_under_vmap():
    halved = jax.custom_vjp(lambda x: x)
    halved.defvjp(lambda x: (x, None), lambda _, g: (lax.cummax(g) / 2,))

    def transform(f):
        return jax.grad(lambda x: (jax.vmap(f)(x) ** 2).sum())

    assert_alike(transform, lambda x: lax.cumsum(halved(x)), normal(3, 5))


def test_a_second_derivative_goes_through_the_forward_rule():
    cube = jax.custom_vjp(lambda x: x**3)
    cube.defvjp(lambda x: (x**3, x), lambda x, g: (x * g,))

    def transform(f):
        return jax.grad(lambda x: jax.grad(lambda x: (f(x) ** 2).sum())(x).sum())

    assert_alike(transform, lambda x: lax.cumsum(cube(x)), normal(5))


@pytest.mark.parametrize("outer", [lambda f: f, jax.checkpoint])
def test_a_custom_rule_may_get_value_and_tangent_from_one_kernel(outer):
    def transform(both):
        function = jax.custom_jvp(lambda x: both(x, x)[0])
        function.defjvp(lambda args, tangents: both(*args, *tangents))
        return jax.grad(outer(lambda x: (function(x) ** 2).sum()))

    assert_alike(transform, lambda x, t: (lax.cummax(x), lax.cumsum(t * x)), normal(6))


@pytest.mark.parametrize(("policy", "kernels"), [("everything_saveable", 2), ("dots_saveable", 3)])
def test_a_checkpoint_follows_its_policy(policy, kernels):
    loss = total(pane.jax.kernel(blend))
    step = jax.checkpoint(loss, policy=getattr(jax.checkpoint_policies, policy))
    assert len(pane.jax.explain(jax.value_and_grad(step), normal(7), 0.7).taken) == kernels


def test_a_kernel_in_a_kernel_is_a_part_of_it():
    inner = pane.jax.kernel(lax.cumsum)
    outer, x = pane.jax.kernel(lambda x: lax.cummax(inner(x))), normal(9)
    assert count_kernels(jax.jit(outer).lower(x)) == 1
    assert_close(outer(x), lax.cummax(lax.cumsum(x)))


def test_an_unused_result_is_not_computed():
    pair = pane.jax.kernel(lambda x: (lax.cumsum(x), jnp.tanh(x)))
    assert "tanh" not in jax.jit(lambda x: pair(x)[0]).lower(normal(4)).as_text()


def test_without_jit():
    with jax.disable_jit():
        assert pane.jax.kernel(lax.cumsum)(jnp.arange(4)).tolist() == [0, 1, 3, 6]


def test_an_export_runs_in_another_process_with_its_gradient(tmp_path):
    kernel, x = pane.jax.kernel(lambda x: blend(x, 2.0)), distinct(8)
    exported = pane.jax.export(jax.jit(kernel))(x)
    assert "@pane_kernel" in exported.mlir_module()
    (tmp_path / "exported").write_bytes(exported.serialize(vjp_order=1))
    np.save(tmp_path / "x", x)
    script = """if True:
        import jax, numpy as np, pane.jax
        call = jax.export.deserialize(bytearray(open("exported", "rb").read())).call
        x = np.load("x.npy")
        np.save("results", (call(x), *jax.vjp(call, x)[1](x)))"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
    value, pull_back = jax.vjp(lambda x: blend(x, 2.0), x)
    assert_close(tuple(np.load(tmp_path / "results.npy")), (value, *pull_back(x)))


@pytest.mark.parametrize("wrap", [pane.jax.kernel, pane.jax.accelerate])
def test_an_export_with_symbolic_shapes(wrap):
    def function(x):
        return lax.cumsum(max_pool(x, (1, 5), (1, 2)), 1)

    shape = jax.ShapeDtypeStruct(jax.export.symbolic_shape("rows, columns"), np.float32)
    exported = pane.jax.export(jax.jit(lambda x: wrap(function)(x[::2])))(shape)
    assert "@pane_kernel" in exported.mlir_module()
    for x in (normal(2, 7), normal(3, 20)):
        assert_close(exported.call(x), function(x[::2]))


def test_a_platform_without_pane_gets_the_ops_themselves():
    traced = jax.jit(pane.jax.kernel(blend)).trace(normal(7), 0.7)
    lowered = traced.lower(lowering_platforms=("tpu",))
    assert windows_in_xla(lowered) and not count_kernels(lowered)


PACKED = {"int4": (7,), "uint4": (3, 5), "int2": (3, 3), "uint2": (8,), "float4_e2m1fn": (2, 6)}


@pytest.mark.parametrize(("dtype", "shape"), PACKED.items())
def test_packed_elements(dtype, shape):
    x = jnp.asarray(np.random.default_rng(0).integers(-8, 8, shape), "int8").astype(dtype)
    wide, flipped = pane.jax.kernel(lambda x: (x.astype("float32"), jnp.flip(x)))(x)
    assert_array_equal(wide, np.asarray(x).astype("float32"))
    assert flipped.dtype == x.dtype
    assert_array_equal(np.asarray(flipped).astype("float32"), np.flip(wide))


@pytest.mark.parametrize("donated", [(), (0,)])
@pytest.mark.parametrize(
    "function",
    [
        lambda x, row: lax.dynamic_update_slice(x, row, (1, 0)),
        lambda x, row: x.reshape(5, 3),
        lambda x, row: (lax.bitcast_convert_type(x, "uint4"), row[0, 1]),
    ],
)
def test_packed_elements_may_be_donated(function, donated):
    x, row = np.arange(-7, 8).reshape(3, 5), np.arange(5).reshape(1, 5)
    args = jnp.asarray(x, "int4"), jnp.asarray(row, "int4")
    expected = jax.tree.map(lambda y: y.tolist(), function(*args))
    results = jax.jit(pane.jax.kernel(function), donate_argnums=donated)(*args)
    assert jax.tree.map(lambda y: y.tolist(), results) == expected
    assert donated or args[0].tolist() == x.tolist()
