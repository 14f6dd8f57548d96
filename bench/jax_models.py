#!/usr/bin/env python3
"""Times a training step of whole Flax models, with and without `pane.jax.accelerate`.

Each model's outputs and gradients are first compared with XLA's. Needs `pane`, JAX and Flax.
"""

import argparse
import re
import statistics
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import timing
from flax import linen as nn

import pane

TOLERANCE = 1e-4


def convolve(x: Any, features: int, size: int = 3, stride: int = 1) -> Any:
    x = nn.Conv(features, (size,) * (x.ndim - 2), stride, use_bias=False)(x)
    return nn.BatchNorm(use_running_average=False)(x)


def resnet18(x: Any) -> Any:
    x = nn.max_pool(nn.relu(convolve(x, 64, 7, 2)), (3, 3), (2, 2), "SAME")
    for features in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = features // x.shape[-1]
        y = convolve(nn.relu(convolve(x, features, 3, stride)), features)
        x = nn.relu(y + (x if stride == 1 else convolve(x, features, 1, stride)))
    return x


def volumes(x: Any) -> Any:
    """The encoder of a 3-D U-Net."""
    for features in (8, 16, 32):
        x = nn.max_pool(nn.relu(convolve(x, features)), (2, 2, 2), (2, 2, 2))
    return x


def poolformer(x: Any) -> Any:
    x = nn.Conv(64, (7, 7), 4)(x)
    for _ in range(4):
        y = nn.LayerNorm()(x)
        x += nn.avg_pool(y, (3, 3), padding="SAME", count_include_pad=False) - y
        x += nn.Dense(64)(nn.gelu(nn.Dense(256)(nn.LayerNorm()(x))))
    return x


def pyramid(x: Any) -> Any:
    """Spatial pyramid pooling, as at the end of YOLO's backbone."""
    x = nn.Conv(48, (1, 1))(nn.max_pool(nn.relu(nn.Conv(24, (3, 3))(x)), (3, 3), (2, 2), "SAME"))
    pools = [nn.max_pool(x, (size, size), padding="SAME") for size in (3, 5, 9)]
    return nn.Conv(8, (1, 1))(jnp.concatenate([x, *pools], 3)) ** 2


def transformer(x: Any) -> Any:
    """It has no windows."""
    for _ in range(4):
        x += nn.SelfAttention(4)(nn.LayerNorm()(x))
        x += nn.Dense(128)(nn.relu(nn.Dense(512)(nn.LayerNorm()(x))))
    return x


MODELS: dict[Callable[[Any], Any], tuple[int, ...]] = {
    resnet18: (2, 224, 224, 3),
    volumes: (2, 48, 48, 48, 1),
    poolformer: (4, 224, 224, 3),
    pyramid: (16, 96, 96, 3),
    transformer: (8, 128, 128),
}


class Classifier(nn.Module):
    trunk: Callable[[Any], Any]

    @nn.compact
    def __call__(self, x: Any) -> Any:
        return nn.Dense(10)(self.trunk(x).mean(range(1, x.ndim - 1)))


def seconds(work: Callable[..., Any], *args: Any) -> float:
    return timing.seconds(lambda: jax.block_until_ready(work(*args)))


def largest_error(ours: Any, theirs: Any) -> float:
    """Relative to the largest element, as some gradients are nothing but rounding errors."""
    a, b = (np.concatenate([np.ravel(x) for x in jax.tree.leaves(t)]) for t in (ours, theirs))
    return float(np.abs(a - b).max() / np.abs(b).max())


def measure(trunk: Callable[[Any], Any], rounds: int) -> None:
    model, x = Classifier(trunk), jax.random.normal(jax.random.key(0), MODELS[trunk])
    state = jax.jit(model.init)(jax.random.key(1), x)

    def loss(weights: Any, x: Any) -> Any:
        logits, _ = model.apply({**state, "params": weights}, x, mutable=["batch_stats"])
        return -jnp.mean(nn.log_softmax(logits)[:, 0]), logits

    steps = {
        "xla": jax.grad(loss, has_aux=True),
        "accelerate(grad)": pane.jax.accelerate(jax.grad(loss, has_aux=True)),
        "grad(accelerate)": jax.grad(pane.jax.accelerate(loss), has_aux=True),
    }
    steps, args = {name: jax.jit(step) for name, step in steps.items()}, (state["params"], x)
    first = {name: seconds(step, *args) for name, step in steps.items()}
    # They take turns, so that a change in the machine's load meets all alike.
    turns = [[seconds(step, *args) for step in steps.values()] for _ in range(rounds)]
    medians = dict(zip(steps, map(statistics.median, zip(*turns, strict=True)), strict=True))
    expected = steps["xla"](*args)
    for name, step in steps.items():
        error = max(map(largest_error, step(*args), expected))
        print(
            f"{trunk.__name__:12}{name:18}{1e3 * medians[name]:8.1f} ms"
            f"{medians['xla'] / medians[name]:6.2f}x  first call {first[name]:5.1f} s"
            f"  error {error:.0e}",
            flush=True,
        )
        if not error <= TOLERANCE:
            raise SystemExit("the results differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="regular expression on the models' names")
    parser.add_argument("--rounds", type=int, default=15, help="timed steps of each variant")
    options = parser.parse_args()
    for trunk in MODELS:
        if re.search(options.only, trunk.__name__):
            measure(trunk, options.rounds)


if __name__ == "__main__":
    main()
