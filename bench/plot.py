#!/usr/bin/env python3
"""Plots the time of a square maximum filter against its size, for Pane and its peers."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import jax
import matplotlib.pyplot as plt
import numpy as np
import scipy.ndimage
import torch
from scaling import Reducer, time_pane
from timing import settled_ms
from workloads import LOWEST, window

SIZES = [3, 5, 9, 15, 31, 63, 127, 255]
SHAPE = (2048, 2048)
# A peer whose time grows with the window's area leaves the plot here.
SLOWEST_MS = 500


def make_timers(runner: str) -> dict[str, Callable[[int], float]]:
    image = np.random.default_rng(0).standard_normal(SHAPE, dtype=np.float32)
    on_device, planes = jax.device_put(image), torch.from_numpy(image)[None]

    def xla(n: int) -> float:
        call = jax.jit(window(LOWEST, jax.lax.max, (n, n)))
        return settled_ms(lambda: call(on_device).block_until_ready())

    return {
        "XLA": xla,
        "PyTorch": lambda n: settled_ms(partial(torch.max_pool2d, planes, n, 1, n // 2)),
        "SciPy": lambda n: settled_ms(partial(scipy.ndimage.maximum_filter, image, n)),
        "OpenCV": lambda n: settled_ms(partial(cv2.dilate, image, np.ones((n, n), np.uint8))),
        "Pane": lambda n: time_pane(runner, Reducer.of("maximumf", "f32"), SHAPE, (n, n)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="path of pane-runner")
    parser.add_argument("-o", type=Path, required=True, help="the picture to write")
    options = parser.parse_args()
    figure, axes = plt.subplots(figsize=(7, 3.8), layout="constrained")
    for name, timer in make_timers(options.runner).items():
        times: list[float] = []
        while len(times) < len(SIZES) and max(times, default=0) < SLOWEST_MS:
            times.append(timer(SIZES[len(times)]))
        print(f"{name:8}" + "".join(f"{ms:9.2f}" for ms in times), flush=True)
        axes.loglog(
            SIZES[: len(times)], times, "o-", label=name, linewidth=1 + 2 * (name == "Pane")
        )
    axes.set_xticks(SIZES, [str(n) for n in SIZES])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="side of the window", ylabel="milliseconds")
    axes.set_title(f"Maximum over a {SHAPE[0]} x {SHAPE[1]} f32 image")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(options.o, dpi=110)


if __name__ == "__main__":
    main()
