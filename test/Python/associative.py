# REQUIRES: pytest, jax
# RUN: %pytest %s
"""pane.associative frees the bracketing of a reducer that is written in JAX."""

import subprocess

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import pane


def compose(first, second):
    """Maps x -> mx + c of integers, which do not commute."""
    return first[0] * second[0], first[1] * second[0] + second[1]


def merge(left, right):
    """Counts, means and squared deviations."""
    count = left[0] + right[0]
    gap, share = right[1] - left[1], right[0] / jnp.maximum(count, 1)
    return count, left[1] + gap * share, left[2] + right[2] + gap * gap * left[0] * share


def composed(reducer):
    inits = (jnp.int32(1), jnp.int32(0))
    return lambda m, c: lax.reduce_window((m, c), inits, reducer, (100,), (1,), "VALID")


MAPS = np.random.default_rng(0).integers(0, 99, (2, 3000), np.int32) | 1


def test_elements_keep_their_order():
    wanted = composed(compose)(*MAPS)
    for compiler in (pane.jit, jax.jit):
        np.testing.assert_array_equal(compiler(composed(pane.associative(compose)))(*MAPS), wanted)


@pytest.mark.parametrize("dialect", ["stablehlo", "hlo"])
def test_only_a_marked_reducer_is_associative(dialect):
    def is_associative(reducer):
        text = jax.jit(composed(reducer)).lower(*MAPS).as_text(dialect)
        command = ["pane-compile", "-", "--emit=pane"]
        return "associative" in subprocess.check_output(command, input=text, text=True)

    def around(first, second):
        slope, offset = pane.associative(compose)(first, second)
        return slope, offset * offset

    assert is_associative(pane.associative(compose))
    assert not is_associative(compose)
    assert not is_associative(around)


def test_a_stable_variance():
    def variance(x):
        states, zero = (jnp.ones_like(x), x, jnp.zeros_like(x)), jnp.float32(0)
        _, _, squares = lax.reduce_window(
            states, (zero,) * 3, pane.associative(merge), (200,), (1,), "VALID"
        )
        return squares / 200

    x = np.random.default_rng(1).normal(1000, 1, 5000).astype(np.float32)
    wanted = np.lib.stride_tricks.sliding_window_view(x.astype(float), 200).var(1)
    np.testing.assert_allclose(pane.jit(variance)(x), wanted, 1e-3)
