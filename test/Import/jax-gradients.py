"""Seeded pools with their gradients, against JAX. Ties, NaN and infinities are common.

REQUIRES: jax
RUN: %python %s --target=cpu
RUN: %python %s --target=cuda-sim
"""

import random

import jax
import numpy as np
from jax import lax
from programs import check, report


def make_case(seed):
    r, numbers = random.Random(seed), np.random.default_rng(seed)
    rank, is_max, is_last = r.choice([1, 2, 2, 3]), seed % 3 != 0, r.random() < 0.5

    def lay(batch, channels, space):
        return (batch, *space, channels) if is_last else (batch, channels, *space)

    size = [r.randint(1, 7 - rank) for _ in range(rank)]
    stride = [r.choice([1, 2, 3, n]) for n in size]
    sides = [r.randint(n, 70 // rank**2 + n) for n in size]
    padding = r.choice(["SAME", "VALID"])
    init, op = (-np.inf, lax.max) if is_max else (0.0, lax.add)

    def pool(x):
        return lax.reduce_window(x, init, op, lay(1, 1, size), lay(1, 1, stride), padding)

    def both(x, upstream):
        value, pull_back = jax.vjp(pool, x)
        return value, *pull_back(upstream)

    x = numbers.integers(-3, 4, lay(2, r.choice([1, 3, 20]), sides)).astype(np.float32)
    if is_max:
        for special in np.nan, -np.inf:
            x[numbers.random(x.shape) < 0.1] = special
    return both, [x, numbers.integers(1, 9, jax.eval_shape(pool, x).shape).astype(np.float32)]


faults = []
for seed in range(24):
    function, inputs = make_case(seed)
    lowered = jax.jit(function).lower(*inputs)
    expected = [(f"seed {seed}", np.asarray(y), 0) for y in lowered.compile()(*inputs)]
    faults += check(lowered.as_text(), inputs, expected)
report(faults)
