# REQUIRES: pytest, jax
# RUN: %pytest -W error %s
"""pane.jit keeps 64-bit values, and keeps float32 data in float32."""

import functools
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from numpy.testing import assert_allclose, assert_array_equal

import pane

TIMES = np.int64([1767000000000, 1767000005000, 1767000002000])
PRICES = np.float64([1767000000.25, 1767000005.5, 0.1])
X = np.float32([0.1, 2.7, 3.3])
START = np.float64(1767000000.25)


def same(actual, expected):
    assert_array_equal(np.asarray(actual), np.asarray(expected), strict=True)


def differences(x):
    x = jnp.asarray(x)
    return x[1:] - x[:-1]


@pytest.mark.parametrize("x", [TIMES, TIMES.astype(np.uint64), PRICES, PRICES * (1 + 1j)])
def test_arrays_keep_their_bits(x):
    same(pane.jit(differences)(x), np.diff(x))
    same(pane.jit(differences)(list(x)), np.diff(x))
    same(pane.jit(lambda a, b: a - b)(x[1], x[0]), x[1] - x[0])
    assert not jax.config.jax_enable_x64


@pytest.mark.parametrize("x", [TIMES, PRICES])
def test_python_numbers_keep_their_bits(x):
    same(pane.jit(differences)(x.tolist()), np.diff(x))
    same(pane.jit(lambda x, n: x - n)(x, x[0].item()), x - x[0])


def test_small_values_may_have_large_results():
    x = np.int64([2**20, 2**29])
    same(pane.jit(lambda x: x * x)(x), x * x)
    same(pane.jit(lambda x: jnp.where(x * x > 5, jnp.ones(2), 0))(x), np.float32([1, 1]))


def test_an_integer_too_large_for_its_partner_widens_it():
    same(pane.jit(lambda x, n: x + n)(np.int32([1]), 2**40), np.int64([2**40 + 1]))
    pytest.raises(pane.BadInputError, pane.jit(lambda n: n), 2**64).match("not a value of int64")


@pytest.mark.parametrize("nest", [lambda function: function, jax.jit, jax.checkpoint])
def test_each_result_has_its_own_width(nest):
    @nest
    def function(t, x):
        return t / 1000, lax.cummax(t), x + jnp.zeros(3), x.argmax(), (t / 1000)[x.argmax()]

    expected = TIMES / 1000, np.maximum.accumulate(TIMES), X, np.int64(2), TIMES[2] / 1000
    jax.tree.map(same, pane.jit(function)(TIMES, X), expected)


def test_widths_pass_through_loops_and_branches():
    def function(t, x):
        def step(carry, row):
            return (carry[1], row[0], carry[2] + row[1]), None

        before, _, total = lax.scan(step, (0, 0, jnp.zeros(())), (t, x))[0]
        chosen = lax.cond(total > 0, lambda: t[0], lambda: t[1])
        return before, total, lax.while_loop(lambda v: v < 0, lambda v: 1, chosen)

    before, total, chosen = pane.jit(function)(TIMES, np.float32([1, 2, 3]))
    jax.tree.map(same, (before, total, chosen), (TIMES[1], np.float32(6), TIMES[0]))


HOLDER = types.SimpleNamespace(tables={"prices": PRICES})


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda x: x + PRICES, X + PRICES),
        (lambda x: x + HOLDER.tables["prices"], X + PRICES),
        (functools.partial(lambda p, x: x + p, PRICES), X + PRICES),
        (jax.jit(lambda x: x + PRICES), X + PRICES),
        (lambda x: x + START, X.astype(np.float64) + START),
        (lambda x: x.astype(np.int32) + TIMES, X.astype(np.int32) + TIMES),
        (lambda x: x.astype(np.int32) + np.int64(2**40), X.astype(np.int64) + 2**40),
        (lambda x: jnp.asarray(PRICES[:2])[x.argmin()], PRICES[0]),
        (lambda x: x + np.float64(2**24 + 1.5) - np.float64(2**24), X + np.float32(1.5)),
        (lambda x: x.astype(jnp.float64) / 3, X.astype(np.float64) / 3),
    ],
)
def test_constants_keep_their_bits(function, expected):
    same(pane.jit(function)(X), expected)


def test_a_constant_is_shared_with_jax_in_either_order():
    for order in ([jax.jit, pane.jit], [pane.jit, jax.jit]):
        table = PRICES.copy()

        def function(x, table=table):
            return x + table

        compiled = {wrap: wrap(function) for wrap in order}
        results = {wrap: each(X) for wrap, each in compiled.items()}
        same(results[pane.jit], X + PRICES)
        same(results[jax.jit], X + PRICES.astype(np.float32))


@pytest.mark.parametrize(
    "function",
    [
        lambda x, s: x * (1 / 255),
        lambda x, s: x * s,
        lambda x, s: (x.sum(), x.argmax(), (x > 1).mean(), jnp.linspace(0, jnp.pi, 3)),
        lambda x, s: jax.random.normal(jax.random.key(0), (3,)) * jnp.sqrt(s) / np.sqrt(2),
    ],
)
def test_narrow_data_gives_what_jax_gives(function):
    x = np.uint8([1, 2, 200])
    results = pane.jit(function)(x, 0.3), jax.jit(function)(x, 0.3)
    jax.tree.map(functools.partial(assert_allclose, rtol=1e-5, strict=True), *results)


def test_a_static_argument_keeps_its_bits():
    same(pane.jit(lambda x, t: x + t, static_argnums=1)(X, START + 1), X + np.array([START + 1]))


def with_float32_carry(x, i):
    return lax.scan(lambda total, v: (total + v * jnp.ones(()), None), x[i], x)[0]


INDEXED = [
    lambda x, i: x[i],
    lambda x, i: x[i] * jnp.array([0.1, 0.7]) + jnp.linspace(0, 1, 2),
    lambda x, i: jnp.zeros(5).at[i].set(x[0]),
    lambda x, i: jnp.zeros(5).at[i].add(1),
    lambda x, i: x.at[i].set(jnp.ones(())),
    lambda x, i: jnp.where(jnp.arange(3) <= i, 0.1, 0.9),
    lambda x, i: lax.dynamic_slice(jnp.stack([x, -x]), (i, jnp.int32(1)), (1, 2)),
    lambda x, i: x[i] + jax.random.uniform(jax.random.key(0), (3,)),
    with_float32_carry,
]


@pytest.mark.parametrize("function", INDEXED)
def test_an_index_changes_nothing_for_float32(function):
    compiled = pane.jit(function)
    expected = compiled(X, np.int32(1))
    assert_allclose(expected, jax.jit(function)(X, 1), rtol=1e-6)
    same(compiled(X, np.int64(1)), expected.astype(np.float32))
    same(compiled(jnp.asarray(X), 1), expected)


@pytest.mark.parametrize("kind", [np.asarray, jnp.asarray])
@pytest.mark.parametrize(
    "function",
    [lambda x, n: x * (n / 3), lambda x, n: x / np.sqrt(2) + jnp.ones(3) * n, lambda x, n: x**n],
)
def test_numbers_take_the_type_of_float_data(function, kind):
    for number in (2, 0.3, np.int64(2)):
        result = pane.jit(function)(kind(X), number)
        assert result.dtype == np.float32
        assert_allclose(result, function(X, number), rtol=1e-6)


def test_a_large_index_is_clamped_and_not_wrapped():
    window = pane.jit(lambda x, i: lax.dynamic_slice(x, (i,), (1,)) + jnp.zeros(1))
    for index, expected in [(1, X[1:2]), (2**32, X[2:]), (0, X[:1])]:
        same(window(X, np.int64(index)), expected)


def test_donation_beside_64_bits():
    @pane.jit(donate_argnums=(0, 1))
    def append(times, values, now, at):
        return times.at[at].set(now), values.at[at].set(1), at + 1, jnp.ones(())

    times, values = np.zeros(3, np.int64), np.zeros(3, np.float32)
    results = append(times, values, TIMES[0], 1)
    assert results[0] is times and results[1] is values
    assert (times[1], values[1], results[2], results[3].dtype) == (TIMES[0], 1, 2, np.float32)


def test_what_must_be_narrowed_may_not_change():
    def crop(x, i):
        return lax.dynamic_slice(jnp.stack([x, x]), (i, 0), (1, 3))[0]

    index = np.int32(1)
    assert pane.jit(crop)(np.float64([1, 0.5, np.nan]), index)[:2].tolist() == [1, 0.5]
    same(pane.jit(lambda x, i, s: crop(x, i) * s)(X, index, 1 / 3), X * np.float32(1 / 3))
    for function, x in [
        (crop, TIMES),
        (crop, PRICES),
        (lambda x, i: crop(jnp.asarray(x), i), PRICES.tolist()),
        (lambda x, i: crop(x, i) + PRICES, X),
        (lambda x, i: crop(x, i) + START, X),
        (lambda x, i: crop(x, i) + (PRICES + 1), X),
    ]:
        compiled = pane.jit(function)
        for _ in range(2):
            with pytest.raises(pane.BadInputError, match="holds 1767.*64 bits .*of the same type"):
                compiled(x, index)


def test_a_jax_result_has_32_bits_or_is_refused():
    add = pane.jit(lambda x, y: x + y)
    small = add(jnp.int32([1, 2, 3]), np.int64([1, 1, 1]))
    assert isinstance(small, jax.Array)
    same(small, np.int32([2, 3, 4]))
    for x, y in [(jnp.int32([1, 2, 3]), TIMES), (jnp.asarray(X), PRICES)]:
        pytest.raises(pane.BadInputError, add, x, y).match("a result holds 1767.*x64 mode")
        with jax.enable_x64():
            same(add(x, y), np.asarray(x) + y)


def test_a_kernel_refuses_what_jax_would_change():
    kernel = pane.jax.kernel(differences)
    for x in (TIMES, PRICES):
        pytest.raises(pane.BadInputError, kernel, x).match("JAX would narrow it")
        with jax.enable_x64():
            same(kernel(x), np.diff(x))
    assert kernel(np.arange(3)).tolist() == [1, 1]
