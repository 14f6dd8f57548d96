# REQUIRES: pytest, jax
# RUN: %pytest -W error %s
"""pane.jax.accelerate and pane.jax.explain, against the same function without them."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.ad_checkpoint import checkpoint_name
from jax.test_util import check_grads
from jax_checks import assert_close, count_kernels, distinct, max_pool, normal, windows_in_xla
from numpy.testing import assert_array_equal

import pane
from pane.jax import accelerate, explain

SHAPE = (4, 32, 32, 8)


def pool(x):
    return max_pool(x, (1, 5, 5, 1))


def assert_taken(ours, theirs, *args, tolerance=1e-5):
    lowered = jax.jit(ours).lower(*args)
    assert count_kernels(lowered) and not windows_in_xla(lowered)
    assert_close(lowered.compile()(*args), jax.jit(theirs)(*args), tolerance)


def assert_trains_alike(loss, *args, tolerance=1e-5):
    """Before the derivative is taken, and after."""
    step = jax.value_and_grad(loss)
    assert_taken(jax.value_and_grad(accelerate(loss)), step, *args, tolerance=tolerance)
    assert_taken(accelerate(step), step, *args, tolerance=tolerance)


@jax.custom_jvp
def with_jvp(x):
    return pool(x)


with_jvp.defjvp(lambda xs, ts: (pool(*xs) + 0, lax.cumsum(ts[0] * pool(2 * xs[0]), 1)))


@jax.custom_vjp
def with_vjp(x):
    return x


with_vjp.defvjp(lambda x: (x, pool(x)), lambda kept, g: (pool(g * kept),))


@pytest.mark.parametrize(
    "layer",
    [
        jax.jit(lambda x: jnp.tanh(pool(x))),
        jax.checkpoint(lambda x: jnp.tanh(pool(x))),
        lambda x: lax.scan(lambda v, s: (pool(v) * s, None), x, np.float32([1, -1]))[0],
        lambda x: lax.cond(x.max() > 0, pool, jnp.negative, x),
        jax.vmap(lambda image: max_pool(image, (5, 5, 1))),
        with_jvp,
        with_vjp,
    ],
)
def test_windows_are_found_at_any_depth(layer):
    assert_trains_alike(lambda x: (layer(x) ** 2).mean(), normal(*SHAPE))


def test_both_parts_of_a_while_loop():
    def flood(x):
        return lax.while_loop(lambda v: pool(v).min() < 2, pool, x)

    assert_taken(accelerate(flood), flood, normal(*SHAPE))


def test_a_batch_of_small_windows_is_large():
    def smooth(row):
        return max_pool(row, (9,))

    rows = normal(1024, 64)
    assert not count_kernels(jax.jit(accelerate(smooth)).lower(rows[0]))
    assert_taken(jax.vmap(accelerate(smooth)), jax.vmap(smooth), rows)


def test_check_grads():
    def function(x):
        return jnp.sin(lax.cumsum(pool(x * x), 1) / 32)

    with jax.enable_x64():
        x = distinct(*SHAPE).astype(np.float64)
        assert not explain(jax.grad(lambda x: accelerate(function)(x).sum()), x).left
        check_grads(jax.jit(accelerate(function)), (x,), order=2, eps=1e-7, atol=1e-4, rtol=1e-4)


def draw_window(random):
    """A pool with random parameters. Its inputs have few values, so that there are ties."""
    rank = random.integers(1, 4)
    side = {1: 1500, 2: 40, 3: 14}[rank]
    shape = 6, *random.integers(side, side + 5, rank), random.choice([3, 16, 17])
    window = random.integers(2, 6, rank)
    strides = [random.integers(1, 3) for _ in window]
    padding = [tuple(random.integers(0, size, 2)) for size in window]
    reducer, init = [(lax.max, -np.inf), (lax.min, np.inf), (lax.add, 0.0)][random.integers(3)]
    dilations = [random.integers(1, 3, rank) if reducer is lax.add else [1] * rank for _ in "bw"]
    window, strides, *dilations = ((1, *map(int, p), 1) for p in (window, strides, *dilations))
    padding = [(0, 0), *padding, (0, 0)]

    def layer(x):
        return lax.reduce_window(x, init, reducer, window, strides, padding, *dilations)

    return layer, np.float32(random.integers(-9, 9, shape))


@pytest.mark.parametrize("seed", range(8))
def test_random_pools(seed):
    layer, x = draw_window(np.random.default_rng(seed))
    untied = distinct(*x.shape)

    # XLA's tangent may come from any tied element, even from another than its gradient goes to.
    def derive(f, x, untied):
        y, pull_back = jax.vjp(f, x)
        return y, pull_back(y), jax.jvp(f, [untied], [x])[1]

    ours = functools.partial(derive, accelerate(layer))
    assert_taken(ours, functools.partial(derive, layer), x, untied, tolerance=0)


@pytest.mark.parametrize(
    "scan", [lax.cumsum, lax.cumprod, lax.cummax, lax.cummin, lax.cumlogsumexp]
)
def test_random_scans(scan):
    random = np.random.default_rng(list(scan.__name__.encode()))
    axis, reverse = int(random.integers(3)), bool(random.integers(2))
    x = np.float32(random.normal(1, 0.1, random.integers(40, 60, 3)))

    def layer(x):
        return scan(x, axis, reverse)

    assert_taken(accelerate(layer), layer, x)


@pytest.mark.parametrize("scan", [jnp.cumsum, jnp.cumprod, lax.cummax, lax.cumlogsumexp])
def test_the_gradient_of_a_scan_is_a_kernel(scan):
    def loss(x):
        return jnp.sin(scan(2 * x, 0) / 8).sum()

    x, ours = normal(5, 4096), jax.value_and_grad(accelerate(loss))
    assert len(explain(ours, x).taken) == 2
    assert_taken(ours, jax.value_and_grad(loss), x)


def test_nan_and_infinities_go_where_jax_sends_them():
    x = normal(*SHAPE)
    for limit, value in [(2.5, np.nan), (2, np.inf), (0, -np.inf)]:
        x[x > limit] = value
    x[0] = -np.inf

    def derive(x, g):
        y, pull_back = jax.vjp(pool, x)
        return y, pull_back(g), jax.jvp(pool, [x], [g])[1]

    assert_taken(accelerate(derive), derive, x, np.round(9 * normal(*SHAPE)), tolerance=0)


def test_a_region_takes_the_cheap_ops_around_its_windows():
    def block(x, weights):
        x = jax.nn.relu(x @ weights + weights[0])
        pyramid = jnp.concatenate([pool(jnp.pad(x, 0)), jnp.cumsum(x, 1)], 3)
        return jnp.exp(pyramid.astype("float16") / 64)

    args = normal(*SHAPE), normal(8, 8)
    [part] = explain(block, *args).parts
    assert part.windows == (
        "reduce_window_max 1x5x5x1 -> float32[4,32,32,8]",
        "cumsum along axis 1 -> float32[4,32,32,8]",
    )
    assert {"add", "max", "concatenate", "convert_element_type", "div"} <= set(part.fused)
    assert not {"dot_general", "exp"} & set(part.fused)
    assert "jax_checks.py" in part.source and not part.reason
    assert_taken(accelerate(block), block, *args, tolerance=2e-3)


@pytest.mark.parametrize("seed", range(5))
def test_random_graphs_keep_their_meaning(seed):
    """Values with many readers, inside and outside of regions."""
    ops = [
        lambda a, b: max_pool(a, (1, 5)),
        lambda a, b: lax.cummin(a, 1),
        lambda a, b: jnp.where(a > b, a, -b),
        lambda a, b: jax.nn.relu(a) - b[:1],
        lambda a, b: jnp.concatenate([a[:, 1:], b[:, :1]], 1),
        lambda a, b: a.T,
    ]
    steps = np.random.default_rng(seed).integers(60, size=(14, 3))

    def graph(x):
        values = [x, max_pool(x, (3, 3))]
        for op, *operands in steps:
            values.append(
                ops[op % len(ops)](*(values[-4:][i % len(values[-4:])] for i in operands))
            )
        return values[1::4] + values[-1:]

    assert_taken(accelerate(graph), graph, normal(256, 256), tolerance=0)


def test_what_pane_would_not_speed_up_or_cannot_run_stays_in_xla():
    def function(x):
        def reducer(a, b):
            return a + lax.sort(jnp.stack([b, -b]))[1]

        return (
            pool(x[:1, :4, :4]),
            lax.reduce_window(x, 0.0, reducer, (1, 3, 3, 1), (1, 1, 1, 1), "VALID"),
            lax.cummax(x.astype("int4"), 1),
        )

    x = normal(*SHAPE)
    report = explain(function, jax.ShapeDtypeStruct(SHAPE, np.float32))
    small, refused, packed = (part.reason for part in report.left)
    assert "too small" in small and "Pane refuses" in refused and "element type" in packed
    assert not report.taken and str(report).startswith("XLA, as it is too small")
    lowered = jax.jit(accelerate(function)).lower(x)
    assert "pane_kernel" not in lowered.as_text() and len(windows_in_xla(lowered)) == 3


def test_a_model_without_windows_is_the_same_program():
    def loss(weights, x):
        x = lax.scan(lambda x, w: (jax.nn.relu(x @ w), None), x, weights)[0]
        return jax.nn.log_softmax(jax.checkpoint(jax.nn.gelu)(x)).mean()

    args = normal(2, 8, 8), normal(4, 8)
    assert str(explain(loss, *args)) == "no windows or scans"
    plain, *ours = (
        jax.jit(step).lower(*args).as_text()
        for step in (jax.grad(loss), accelerate(jax.grad(loss)), jax.grad(accelerate(loss)))
    )
    assert ours == [plain, plain]


def test_static_values_stay_static():
    def function(x, size, *, mode):
        return {
            "y": max_pool(x, (1, size, size, 1)) if mode == "max" else x,
            "size": size,
            "m": mode,
        }

    x = jnp.asarray(normal(*SHAPE))
    results = accelerate(function)(x, 5, mode="max")
    assert (results["size"], results["m"]) == (5, "max")
    assert_array_equal(results["y"], pool(x))
    jitted = jax.jit(
        accelerate(lambda x, size: function(x, size, mode="max")["y"]), static_argnums=1
    )
    assert_array_equal(jitted(x, 5), pool(x))


def test_calls_outside_jit_compile_once_for_each_computation(caplog):
    x = jnp.asarray(normal(*SHAPE))
    shifted = accelerate(lambda x, shift: pool(jax.nn.relu(x + shift)))
    shifted(x, 1.0)
    with jax.log_compiles():
        shifted(x, 1.0)
    assert "Compiling" not in caplog.text
    assert_array_equal(shifted(x, 2.0), pool(jax.nn.relu(x + 2)))


def test_keys_callbacks_and_names_pass_through():
    seen = []

    def loss(x, key):
        y = checkpoint_name(pool(x * jax.random.bernoulli(key, 0.5, x.shape)), "pooled")
        jax.debug.callback(seen.append, y.max(), ordered=True)
        return (y**2).sum()

    policy = jax.checkpoint_policies.save_only_these_names("pooled")
    assert_trains_alike(jax.checkpoint(loss, policy=policy), normal(*SHAPE), jax.random.key(0))
    jax.effects_barrier()
    assert len(seen) >= 4 and len(set(map(float, seen))) == 1


def test_the_jaxprs_are_well_typed_and_leak_no_tracer():
    loss = jax.checkpoint(accelerate(lambda x: (pool(jax.nn.relu(x)) + jnp.cumsum(x, 1)).max()))
    with jax.enable_checks(True), jax.checking_leaks():
        traced = jax.make_jaxpr(jax.vmap(jax.grad(loss)))(normal(2, *SHAPE))
    assert "pane_kernel" in str(traced)


def test_accelerating_twice_or_around_a_kernel_changes_nothing():
    def function(x):
        return pane.jax.kernel(jnp.tanh)(pool(x))

    x = normal(*SHAPE)
    assert count_kernels(jax.jit(accelerate(accelerate(function))).lower(x)) == 2
    assert len(explain(accelerate(function), x).taken) == 2
