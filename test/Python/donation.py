# REQUIRES: pytest, jax
# RUN: %pytest -W error %s
"""pane.jax.kernel updates in place inside jax.jit, and only where nothing else can tell."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from numpy.testing import assert_array_equal

import pane


def append(cache, row, at):
    return lax.dynamic_update_slice(cache, row, (at, 0))


def counting(*shape):
    return jnp.array(np.arange(np.prod(shape), dtype=np.float32).reshape(shape))


def compiled_text(function, *args, donated=()):
    return jax.jit(function, donate_argnums=donated).lower(*args).compile().as_text()


def many_steps(step):
    return lambda cache, row, at: lax.fori_loop(0, at, lambda i, c: step(c, row, i), cache)


@pytest.mark.parametrize(
    ("transform", "batch"),
    [
        (lambda f: f, ()),
        (many_steps, ()),
        (lambda f: jax.vmap(f, (0, 0, None)), (3,)),
        (lambda f: lambda c, r, at: jax.vmap(f)(c, r, at + jnp.arange(3)), (3,)),
    ],
)
def test_a_donated_cache_is_not_copied(transform, batch):
    cache, row = counting(*batch, 64, 32), -jnp.ones((*batch, 1, 32))
    expected = transform(append)(cache, row, 7)
    step = transform(pane.jax.kernel(append))
    text = compiled_text(step, cache, row, 7, donated=0)
    assert not [line for line in text.splitlines() if " copy(" in line and "64,32]" in line]
    address = cache.unsafe_buffer_pointer()
    result = jax.jit(step, donate_argnums=0)(cache, row, 7)
    assert result.unsafe_buffer_pointer() == address
    assert_array_equal(result, expected)


def test_the_updated_argument_is_found_among_its_like():
    kernel = pane.jax.kernel(lambda other, cache: (other * 2, append(cache, other[:1], 3)))
    other, cache = -counting(8, 4), counting(8, 4)
    expected = append(cache, other[:1], 3)
    assert "output_to_operand_aliasing={{1}: (1, {})}" in compiled_text(kernel, other, cache)
    assert_array_equal(jax.jit(kernel, donate_argnums=1)(other, cache)[1], expected)


def reverse_rows(cache, source):
    return lax.fori_loop(0, 8, lambda i, c: c.at[i].set(source[7 - i]), cache)


@pytest.mark.parametrize("donated", [(), (0,)])
@pytest.mark.parametrize(
    "model",
    [
        lambda wrap, c, r: wrap(append)(c, r, 2),
        lambda wrap, c, r: wrap(append)(c, r, 2) + c,
        lambda wrap, c, r: wrap(append)(c, r, 2) * wrap(append)(c, r, 5),
        lambda wrap, c, r: wrap(reverse_rows)(c, c),
        lambda wrap, c, r: sum(wrap(lambda a, b: (append(a, r, 1), append(b, r, 2)))(c, c)),
        lambda wrap, c, r: wrap(lambda c: append(c, r, 1).reshape(-1))(c).reshape(8, 4),
        lambda wrap, c, r: jax.vmap(wrap(append), (None, None, 0))(c, r, jnp.arange(3)).sum(0),
        lambda wrap, c, r: jax.grad(lambda c: (wrap(append)(c, r, 2) ** 2 * c).sum())(c),
        lambda wrap, c, r: jax.grad(lambda c: wrap(lambda c: append(c, c[:1] ** 2, 0))(c).sum())(c),
    ],
)
def test_an_argument_that_is_still_needed_is_spared(model, donated):
    cache, row = counting(8, 4), -jnp.ones((1, 4))
    expected = model(lambda f: f, cache, row)
    step = jax.jit(lambda c, r: model(pane.jax.kernel, c, r), donate_argnums=donated)
    assert_array_equal(step(cache, row), expected)
    if not donated:
        assert_array_equal(cache, counting(8, 4))


def test_a_direct_call_leaves_its_argument():
    cache = counting(8, 4)
    assert pane.jax.kernel(append)(cache, -jnp.ones((1, 4)), 2)[2, 0] == -1
    assert_array_equal(cache, counting(8, 4))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + 1,
        lambda x: lax.cummax(x),
        lambda x: lax.reduce_window(x, -np.inf, lax.max, (3, 3), (1, 1), "SAME"),
        lambda x: append(x * 2, x[:1], 3),
    ],
)
def test_other_kernels_gain_no_copy(function):
    text = compiled_text(pane.jax.kernel(function), counting(64, 32))
    assert "pane_kernel" in text
    assert " copy(" not in text and "output_to_operand_aliasing" not in text
