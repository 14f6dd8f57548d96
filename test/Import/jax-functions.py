"""Twenty functions as a JAX user writes them, from both of as_text()'s dialects, against JAX.

REQUIRES: jax
RUN: %python %s --target=cpu
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from programs import check, report

random = np.random.default_rng(20)
faults = []


def quarters(*shape):
    """Sums of these are exact in any order, and ties are common."""
    return (random.integers(-40, 40, shape) / 4).astype(np.float32)


def case(*inputs, roundings=0, donate=()):
    def run(function):
        lowered = jax.jit(function, donate_argnums=donate, keep_unused=True).lower(*inputs)
        results = jax.tree.leaves(lowered.compile()(*map(jnp.array, inputs)))
        for dialect in "stablehlo", "hlo":
            label = f"{function.__name__} from {dialect}"
            expected = [(label, np.asarray(result), roundings) for result in results]
            faults.extend(check(lowered.as_text(dialect, debug_info=True), inputs, expected))
        return function

    return run


images = quarters(2, 9, 10, 3)
pixels = random.integers(0, 256, (13, 17), np.uint8)
series = quarters(3, 50)
gaps = np.where(random.random(series.shape) < 0.2, np.float32("nan"), series)


@case(images)
def max_pool(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")


@case(images, roundings=2)
def average_pool(x):
    def total(y):
        return lax.reduce_window(y, 0.0, lax.add, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")

    return total(x) / total(jnp.ones_like(x))


@case(images)
def max_pool_gradient(x):
    return jax.grad(lambda y: jnp.square(max_pool(y)).sum())(x)


@case(images, quarters(2, 4, 3, 3))
def sum_pool_gradient(x, upstream):
    def pool(y):
        return lax.reduce_window(y, 0.0, lax.add, (1, 2, 3, 1), (1, 2, 3, 1), "VALID")

    return jax.vjp(pool, x)[1](upstream)


@case(images.astype(jnp.bfloat16))
def dilated_min_pool(x):
    window, ones = (1, 2, 3, 1), (1, 1, 1, 1)
    return lax.reduce_window(x, jnp.inf, lax.min, window, ones, "VALID", ones, (1, 3, 2, 1))


@case(quarters(2, 12, 4).astype(jnp.bfloat16), quarters(5, 2, 4), np.int32(6), donate=0)
def fill_cache(cache, keys, first):
    def append(step, cache):
        key = keys[step][:, None].astype(cache.dtype)
        return lax.dynamic_update_slice(cache, key, (0, first + step, 0))

    return lax.fori_loop(0, len(keys), append, cache)


@case(quarters(3, 8, 4), quarters(3, 2, 4), np.int32([0, 7, 3]), donate=0)
def append_per_example(cache, new, lengths):
    return jax.vmap(lambda c, n, at: lax.dynamic_update_slice(c, n, (at, 0)))(cache, new, lengths)


@case(images, np.int32([[2, -1], [7, 3]]))
def crop_and_flip(x, corners):
    crop = jax.vmap(lambda image, at: lax.dynamic_slice(image, (*at, 0), (4, 5, 3)))
    return crop(x, corners)[:, :, ::-1]


@case(series)
def cumulative_sums(x):
    return jnp.cumsum(x, 1), lax.cumsum(x, 0, reverse=True)


@case(series)
def drawdown(x):
    return lax.cummax(x, 1) - x


@case(series)
def rolling_variance(x):
    def mean(y):
        return lax.reduce_window(y, 0.0, lax.add, (1, 8), (1, 1), "VALID") / 8

    return mean(x * x) - mean(x) ** 2


@case(gaps)
def rolling_count_and_peak(x):
    present = ~jnp.isnan(x)
    behind = (1, 7), (1, 1), ((0, 0), (6, 0))
    count = lax.reduce_window(present.astype(jnp.int32), 0, lax.add, *behind)
    return count, lax.reduce_window(jnp.where(present, x, -jnp.inf), -jnp.inf, lax.max, *behind)


@case(series)
def exponential_average(x):
    def step(level, value):
        level = jnp.round(level / 2) + value
        return level, level

    return lax.scan(step, x[:, 0], x.T)[1].T


@case(pixels)
def opening(x):
    eroded = lax.reduce_window(x, np.uint8(255), lax.min, (3, 5), (1, 1), "SAME")
    return lax.reduce_window(eroded, np.uint8(0), lax.max, (3, 5), (1, 1), "SAME")


@case(pixels)
def flood_fill(x):
    def grow(seen):
        near = lax.reduce_window(seen, False, lax.bitwise_or, (3, 3), (1, 1), "SAME")
        return seen | near & (x > 100)

    seed = jnp.zeros(x.shape, bool).at[6, 8].set(True)
    return lax.while_loop(lambda seen: (grow(seen) != seen).any(), grow, seed)


@case(pixels)
def local_maxima(x):
    padded = jnp.pad(x, 1, mode="reflect")
    peaks = x == lax.reduce_window(padded, np.uint8(0), lax.max, (3, 3), (1, 1), "VALID")
    return peaks, jnp.argmax(x, 1)


@case(series)
def quantize_rows(x):
    scale = jnp.abs(x).max(1, keepdims=True) / 128
    return jnp.clip(jnp.round(x / scale), -127, 127).astype(jnp.int8), scale


@case(pixels, np.bool_(True))
def unpack_nibbles(x, signed):
    nibbles = jnp.stack([x & 15, x >> 4], -1).reshape(len(x), -1).astype(jnp.float32)
    return lax.cond(signed, lambda n: n - 8, lambda n: n, nibbles).astype(jnp.float8_e4m3fn)


@case(quarters(6, 4), np.int32([5, 0, 5, -2, 9]), quarters(5, 4))
def update_embeddings(table, rows, change):
    return table.at[rows].add(change), table[rows], jnp.bincount(rows, length=7)


@case(series, roundings=16)
def soft_running_maximum(x):
    return lax.cumlogsumexp(x + 11, 1), jax.nn.softmax(x)


report(faults)
