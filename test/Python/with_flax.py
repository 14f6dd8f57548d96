# REQUIRES: pytest, jax, flax
# RUN: %pytest %s
"""pane.jax.accelerate on Flax models, against the same models without it."""

import jax
import jax.numpy as jnp
import optax
import pytest
from flax import linen
from jax_checks import assert_close, count_kernels, normal, windows_in_xla

from pane.jax import accelerate, explain


class Network(linen.Module):
    rank: int

    @linen.compact
    def __call__(self, x):
        two, three = (2,) * self.rank, (3,) * self.rank
        x = linen.relu(linen.GroupNorm(2)(linen.Conv(8, three, use_bias=False)(x)))
        x = linen.max_pool(x, three, two, "SAME")
        x += linen.avg_pool(x, three, padding="SAME")
        return linen.Dense(4)(x.mean(range(1, self.rank + 1)))


@pytest.mark.parametrize("shape", [(4, 64, 64, 3), (2, 24, 24, 24, 1)])
def test_outputs_and_gradients(shape):
    model, x = Network(len(shape) - 2), normal(*shape)
    weights = jax.jit(model.init)(jax.random.key(0), x)

    def step(apply):
        def loss(weights):
            logits = apply(weights, x)
            return jnp.mean(logits**2), logits

        return jax.value_and_grad(loss, has_aux=True)

    expected = jax.jit(step(model.apply))(weights)
    for ours in (accelerate(step(model.apply)), step(accelerate(model.apply))):
        lowered = jax.jit(ours).lower(weights)
        assert count_kernels(lowered) and not windows_in_xla(lowered)
        assert_close(lowered.compile()(weights), expected, 1e-4)


@pytest.fixture
def nnx():
    """NNX reads JAX's internals, and so may not import until a while after a release of JAX."""
    return pytest.importorskip("flax.nnx", exc_type=ImportError)


def make_block(nnx):
    rngs = nnx.Rngs(0)
    layers = nnx.Linear(3, 8, use_bias=False, rngs=rngs), nnx.BatchNorm(8, rngs=rngs)
    return nnx.Sequential(*layers, lambda x: nnx.max_pool(x, (5, 5)))


def loss(model, x):
    return jnp.mean(model(x) ** 2)


def test_nnx_objects_are_updated_in_place(nnx):
    x = normal(4, 32, 32, 3)

    def train(model, optimizer, x, loss=loss):
        value, gradients = nnx.value_and_grad(loss)(model, x)
        optimizer.update(model, gradients)
        return value

    def after_training(step):
        model = make_block(nnx)
        optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)
        losses = [step(model, optimizer, x) for _ in range(2)]
        return losses, nnx.state((model, optimizer))

    expected = after_training(nnx.jit(train))
    for step in (
        nnx.jit(accelerate(train)),
        accelerate(nnx.jit(train)),
        nnx.jit(lambda *args: train(*args, accelerate(loss))),
    ):
        assert_close(after_training(step), expected, 1e-4)


def test_an_nnx_model_from_outside_the_trace(nnx):
    model, x = make_block(nnx), normal(4, 32, 32, 3)
    model.eval()
    assert len(explain(loss, model, x).taken) == 1
    assert_close(jax.jit(accelerate(model))(x), model(x))
    assert_close(jax.jit(lambda x: accelerate(loss)(model, x))(x), loss(model, x))
