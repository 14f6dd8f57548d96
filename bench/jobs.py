#!/usr/bin/env python3
"""Times whole jobs from Python, as their owners run them: with the usual tool, and with Pane.

Each run is a fresh process. Pane runs twice, with an empty disk cache and then with that cache.
Compiling counts, except in the two training jobs; importing and making the data do not.
Needs pane, bottleneck, OpenCV, xarray, JAX and PyTorch.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(0)
# A job is reported as short below this share of its target.
LEAST_SHARE = 0.8
Work = Callable[[], list[Any]]


def with_gaps(*shape: int) -> np.ndarray:
    return np.where(RANDOM.random(shape) < 0.01, np.nan, RANDOM.normal(100, 5, shape))


def series(pane: Any) -> Work:
    """Rolling statistics of 500 series of different lengths, with gaps."""
    import bottleneck as bn

    data = [with_gaps(n) for n in RANDOM.integers(1000, 20000, 500)]

    def statistics(x: np.ndarray) -> list[Any]:
        if pane:
            window = pane.rolling(x, 60, min_periods=20)
            return [window.mean(), window.std(), window.max()]
        return [bn.move_mean(x, 60, 20), bn.move_std(x, 60, 20, ddof=1), bn.move_max(x, 60, 20)]

    return lambda: [y[::97].copy() for x in data for y in statistics(x)]


def photos(pane: Any) -> Work:
    """The background of 60 colour photos of different sizes, by an opening."""
    import cv2

    data = [RANDOM.integers(0, 256, (*s, 3), np.uint8) for s in RANDOM.integers(800, 2400, (60, 2))]

    def background(x: np.ndarray) -> Any:
        if pane:
            return pane.ndimage.grey_opening(x, size=(21, 21, 1), mode="reflect")
        square = np.ones((21, 21), np.uint8)
        return cv2.morphologyEx(x, cv2.MORPH_OPEN, square, borderType=cv2.BORDER_REFLECT)

    return lambda: [background(x)[::41, ::41].copy() for x in data]


def field(pane: Any) -> Work:
    """The local mean and deviation of a map with gaps."""
    import xarray

    data = xarray.DataArray(with_gaps(1000, 1200), dims=("y", "x"))
    rolling = pane.rolling if pane else xarray.DataArray.rolling

    def work() -> list[Any]:
        window = rolling(data, {"y": 15, "x": 15}, min_periods=100, center=True)
        return [window.mean().values, window.std(ddof=1).values]

    return work


def jax_training(pane: Any) -> Work:
    """Ten steps of a small network with a pooling pyramid."""
    import jax
    import jax.numpy as jnp
    from jax import lax

    images = jnp.asarray(RANDOM.normal(size=(16, 96, 96, 3)), "float32")
    shapes = (3, 3, 3, 24), (1, 1, 24, 48), (1, 1, 192, 8)
    start = [jnp.asarray(RANDOM.normal(0, 0.1, s), "float32") for s in shapes]

    def convolve(x: Any, w: Any) -> Any:
        return lax.conv_general_dilated(x, w, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"))

    def pool(x: Any, size: int, by: int) -> Any:
        return lax.reduce_window(x, -np.inf, lax.max, (1, size, size, 1), (1, by, by, 1), "SAME")

    def loss(weights: Any, x: Any) -> Any:
        x = convolve(pool(jax.nn.relu(convolve(x, weights[0])), 3, 2), weights[1])
        x = jnp.concatenate([x, *(pool(x, size, 1) for size in (3, 5, 9))], 3)
        return jnp.mean(convolve(x, weights[2]) ** 2)

    def step(weights: Any, x: Any) -> Any:
        return [w - 0.01 * g for w, g in zip(weights, jax.grad(loss)(weights, x), strict=True)]

    compiled = jax.jit(pane.jax.accelerate(step) if pane else step)
    jax.block_until_ready(compiled(start, images))

    def work() -> Any:
        weights = start
        for _ in range(10):
            weights = compiled(weights, images)
        return jax.block_until_ready(weights)

    return work


def torch_training(pane: Any) -> Work:
    """Ten steps of the same kind of network."""
    import torch
    from torch import nn

    class Pyramid(nn.ModuleList):
        def forward(self, x: Any) -> Any:
            return torch.cat([x, *(pool(x) for pool in self)], 1)

    torch.manual_seed(0)
    images = torch.randn(16, 3, 96, 96)
    model = nn.Sequential(
        nn.Conv2d(3, 24, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
        nn.Conv2d(24, 48, 1),
        Pyramid(nn.MaxPool2d(size, 1, size // 2) for size in (3, 5, 9)),
        nn.Conv2d(192, 8, 1),
    )
    model = pane.torch.accelerate(model) if pane else model
    optimizer = torch.optim.SGD(model.parameters(), 0.01)

    def work(steps: int = 10) -> list[Any]:
        for _ in range(steps):
            optimizer.zero_grad()
            model(images).square().mean().backward()
            optimizer.step()
        return [p.detach().numpy() for p in model.parameters()]

    work(1)
    return work


# Each job, the modules of Pane that it uses, its tolerance, and its targets: cold, then warm.
JOBS = {
    series: ((), 1e-7, 0.3, 1.5),
    photos: (("ndimage",), 0, 1.5, 3),
    field: ((), 1e-7, 10, 100),
    jax_training: (("jax",), 1e-3, 5, 5),
    torch_training: (("torch",), 1e-3, 3, 3),
}


def run_here(name: str, contender: str, path: str) -> None:
    job = globals()[name]
    work = job(__import__("pane", fromlist=JOBS[job][0]) if contender == "pane" else None)
    start = time.perf_counter()
    results = work()
    seconds = time.perf_counter() - start
    np.savez(path, seconds=seconds, values=np.concatenate([np.ravel(r) for r in results]))


def run(name: str, contender: str, folder: str) -> tuple[float, np.ndarray]:
    command = [sys.executable, __file__, "--one", name, contender, f"{folder}/out.npz"]
    subprocess.run(command, env={**os.environ, "PANE_CACHE": f"{folder}/cache"}, check=True)
    with np.load(f"{folder}/out.npz") as saved:
        return float(saved["seconds"]), saved["values"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="regular expression on job names")
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        return run_here(*options.one)
    short = []
    for job, (_, tolerance, *targets) in JOBS.items():
        if not re.search(options.only, name := job.__name__):
            continue
        with tempfile.TemporaryDirectory() as folder:
            usual, wanted = run(name, "usual", folder)
            print(f"{name:15} the usual tool takes {usual:.3f} s", flush=True)
            for cache, target in zip(("cold", "warm"), targets, strict=True):
                try:
                    seconds, values = run(name, "pane", folder)
                    np.testing.assert_allclose(values, wanted, tolerance, tolerance)
                except (subprocess.CalledProcessError, AssertionError) as error:
                    print(error)
                    short.append(f"{name} fails")
                    break
                print(f"{'':15} {cache}: {usual / seconds:.2f}x (target {target}x)", flush=True)
                if usual / seconds < LEAST_SHARE * target:
                    short.append(f"{name} {cache} {usual / seconds:.2f}x")
    print(f"short: {short}")
    sys.exit(bool(short))


if __name__ == "__main__":
    main()
