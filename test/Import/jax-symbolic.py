"""What jax.export writes for symbolic shapes, at several sizes, against JAX.

REQUIRES: jax
RUN: %python %s --target=interpreter
RUN: %python %s --target=cpu --keep-dynamic
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, lax
from programs import check, report

random = np.random.default_rng(16)
faults = []
SIZES = [{"b": 1, "n": 1, "k": 2}, {"b": 3, "n": 6, "k": 4}, {"b": 2, "n": 37, "k": 1}]


def case(*shapes):
    """A shape that starts with # is of indices. Sums of the other elements are exact."""

    def make(shape, sizes):
        numbers = eval(f"[{shape.lstrip('#')}]", dict(sizes))
        if shape.startswith("#"):
            return np.asarray(random.integers(-2, 5, numbers), np.int32)
        return (random.integers(-40, 40, numbers) / 4).astype(np.float32)

    def run(function):
        scope = export.SymbolicScope()
        specs = [
            jax.ShapeDtypeStruct(
                export.symbolic_shape(shape.lstrip("#"), scope=scope), make(shape, SIZES[0]).dtype
            )
            for shape in shapes
        ]
        compiled = jax.jit(function, keep_unused=True)
        text = export.export(compiled)(*specs).mlir_module()
        for sizes in SIZES:
            inputs = [make(shape, sizes) for shape in shapes]
            results = jax.tree.leaves(compiled(*inputs))
            label = f"{function.__name__} with {sizes}"
            expected = [(f"{label}, {n}", np.asarray(y), 0) for n, y in enumerate(results)]
            faults.extend(check(text, inputs, expected))
        return function

    return run


def pool(x, size, stride, padding):
    return lax.reduce_window(x, -jnp.inf, lax.max, size, stride, padding)


@case("b, n", "n", "b, 1")
def broadcasts(x, row, column):
    return jnp.where(x > row, x + column, 2.0), x[:, None] + jnp.zeros((1, 2, 1)), x.T


@case("b, 2*n", "b, k")
def reshapes(x, y):
    b, n = x.shape
    joined = jnp.concatenate([x, y, x], 1)
    return x.reshape(b, n // 2, 2), x.reshape(-1), x.reshape(n, b), joined, joined[:, ::-1]


@case("b, n")
def arithmetic(x):
    b, n = x.shape
    most, least = jax.core.max_dim(b, n), jax.core.min_dim(b, n)
    return jnp.arange(n // 3), jnp.arange(n % 4 + most), jnp.ones(least), jnp.eye(b, n), x + b * n


@case("b + 1, n + 2", "#")
def slices(x, at):
    b, n = x.shape
    row = lax.dynamic_slice(x, (at, 1), (1, n - 1))
    return (
        x[1:, ::2],
        lax.slice(x, (1, 1), (b, n), (1, 3)),
        lax.slice(x, (0, 1), (2, 3)),
        lax.dynamic_slice(x, (at, at), (2, 2)),
        lax.dynamic_update_slice(x, row + 1, (at - 1, at)),
    )


@case("b, n")
def pads(x):
    b, n = x.shape
    return lax.pad(x, 7.0, [(n, 1, 0), (0, b, 0)]), lax.pad(x, 7.0, [(0, 0, 0), (2, 1, 2)])


@case("b, n, 3")
def reductions(x):
    return x.sum(1), x.max((0, 1)), x.min(), x.sum(2), x.argmax(1), (x > 0).any(0)


@case("b, n", "b, n + 1")
def scans(x, y):
    return x.cumsum(1), lax.cummax(x, 0, reverse=True), y.cumsum(1), (x.reshape(-1) > 0).cumsum()


@case("b, n + 2, 2")
def pools(x):
    return (
        pool(x, (1, 3, 1), (1, 1, 1), "VALID"),
        pool(x, (1, 3, 1), (1, 1, 1), "SAME"),
        pool(x, (2, 3, 1), (2, 2, 1), "SAME"),
        lax.reduce_window(x, 0.0, lax.add, (1, 4, 1), (1, 3, 1), "SAME"),
    )


@case("n + k", "k")
def windows_of_any_size(x, like):
    (k,) = like.shape
    return pool(x, (k,), (1,), "VALID"), pool(x, (k,), (1,), [(k - 1, 0)])


@case("b, 2*n")
def gradient_of_a_pool(x):
    return jax.grad(lambda x: pool(x, (1, 2), (1, 2), "VALID").sum())(x)


@case("b, 2*n, k + 2, 2", "b, n, k + 2, 2")
def gradients_of_padded_pools(x, cotangent):
    return (
        jax.vjp(lambda x: pool(x, (1, 3, 3, 1), (1, 2, 1, 1), "SAME"), x)[1](cotangent),
        jax.grad(lambda x: pool(x, (1, 17, 17, 1), (1, 1, 1, 1), "SAME").sum())(x),
        jax.grad(lambda x: pool(x, (1, 2, 3, 1), (1, 1, 1, 1), "SAME").sum())(x)[:, 1:],
    )


@case("b + 2, n + 2")
def reflected_border(x):
    return pool(jnp.pad(x, 2, "reflect"), (5, 5), (1, 1), "VALID")


@case("b + 4, n", "#k", "#b + 4, k")
def gathers_and_scatters(x, rows, columns):
    taken = jnp.take_along_axis(x, columns, 1, mode="clip")
    return x[rows], x.at[rows].add(x[rows]), taken, x.at[0].set(1.0)


@case("b, n", "#")
def control_flow(x, choice):
    def step(total, row):
        return total + row, total * jnp.arange(x.shape[1])

    branches = [lambda x: x + 1, jnp.ones_like, lambda x: x.cumsum(1)]
    doubled = lax.fori_loop(0, choice, lambda _, x: x + x + jnp.ones(x.shape), x)
    return lax.scan(step, x[0], x), lax.switch(choice, branches, x), doubled


report(faults)
