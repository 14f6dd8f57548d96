"""Random cases for the property tests of the Python package."""

import os

import numpy as np
import pytest

#: Multiplies the number of cases, for a longer search.
SCALE = int(os.environ.get("PANE_TEST_SCALE", "1"))


def cases(cpu, simulated=0):
    """Runs a test with a seeded `random`, and a `target` if there are simulated cases."""
    counts = {"cpu": cpu, "cuda-sim": simulated, "rocm-sim": simulated}
    targets = [target for target, count in counts.items() for _ in range(count * SCALE)]
    rows = [
        pytest.param(
            np.random.default_rng(seed), *[target] * bool(simulated), id=f"{target}-{seed}"
        )
        for seed, target in enumerate(targets)
    ]
    return pytest.mark.parametrize(["random", "target"][: 1 + bool(simulated)], rows)


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def draw_shapes(random, rank):
    """Shapes that mostly share their code: a large one, small ones and an empty one."""
    longest = {1: 3000, 2: 90, 3: 24}[rank]
    shapes = [random.integers(low, high, rank) for low, high in [(5, longest), (5, 12), (1, 6)]]
    shapes.append(shapes[1] * (np.arange(rank) != 0))
    if rank > 1:
        channels = pick(random, 0, 0, 0, 1, 3)
        for shape in shapes:
            shape[-1] = channels or max(shape[-1], 5)
    return [tuple(shape.tolist()) for shape in shapes]


def draw_values(random, shape, dtype, gaps=0.0):
    """Integers take their whole range, up to what a float64 can sum exactly."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < pick(random, 0.1, 0.5, 0.9)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(
            max(limits.min, -(2**40)), min(limits.max, 2**40), shape, dtype, True
        )
    # Rounding makes ties.
    values = random.normal(3, 5, shape).round(pick(random, 0, 6))
    return np.where(random.random(shape) < gaps, np.nan, values).astype(dtype)


def draw_layout(random):
    """A function that gives an equal array, which may lie otherwise in memory."""

    def cropped(x):
        return np.pad(x, 2)[(slice(2, -2),) * x.ndim]

    def stepped(x):
        return np.repeat(x, 2, -1)[..., ::2]

    def backwards(x):
        return x[::-1].copy()[::-1]

    return pick(random, *[np.asarray] * 4, np.asfortranarray, cropped, stepped, backwards)
