#!/usr/bin/env python3
"""Times rolling statistics against Bottleneck and Numbagg, and image filters against OpenCV.

Each row is checked against its peers, and must beat them all. Compiling does not count.
"""

import argparse
import re
import sys
from collections.abc import Callable
from typing import Any

import bottleneck
import cv2
import numbagg
import numpy as np
from timing import median_ms

import pane

RANDOM = np.random.default_rng(0)
#: Pane comes first.
Contenders = dict[str, Callable[[], Any]]


def rolling(name: str, *shape: int) -> Contenders:
    x = np.where(RANDOM.random(shape) < 0.01, np.nan, RANDOM.normal(100, 5, shape))
    ddof = {"ddof": 1} if name == "std" else {}
    return {
        "Pane": lambda: pane.rolling(x, 60, min_periods=20, axis=-1).agg(name),
        "Bottleneck": lambda: getattr(bottleneck, f"move_{name}")(x, 60, 20, **ddof),
        "Numbagg": lambda: getattr(numbagg, f"move_{name}")(x, window=60, min_count=20),
    }


def draw_image(*channels: int) -> np.ndarray:
    return RANDOM.integers(0, 256, (2000, 3000, *channels), np.uint8)


def opening(radius: int, *channels: int) -> Contenders:
    x = draw_image(*channels)
    disk = np.uint8(np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius)
    return {
        "Pane": lambda: pane.ndimage.grey_opening(x, footprint=disk, axes=(0, 1)),
        "OpenCV": lambda: cv2.morphologyEx(x, cv2.MORPH_OPEN, disk, borderType=cv2.BORDER_REFLECT),
    }


def blur(size: int, *channels: int) -> Contenders:
    x = draw_image(*channels)
    return {
        "Pane": lambda: pane.ndimage.uniform_filter(x, size, axes=(0, 1)),
        "OpenCV": lambda: cv2.blur(x, (size, size), borderType=cv2.BORDER_REFLECT),
    }


def integral(*shape: int) -> Contenders:
    x = RANDOM.integers(0, 256, shape, np.uint8)
    padding = [(length - 1, 0) for length in x.shape]
    return {
        "Pane": lambda: pane.reduce_window(x, "add", x.shape, padding=padding, dtype=np.int32),
        "OpenCV": lambda: cv2.integral(x)[1:, 1:],
    }


# The contenders of each row, and how far their results may differ. OpenCV rounds a blur once, where
# Pane follows SciPy and cuts off the fraction after each axis.
ROWS: dict[str, tuple[Callable[[], Contenders], float]] = {
    "mean_f64": (lambda: rolling("mean", 4_000_000), 1e-6),
    "std_f64": (lambda: rolling("std", 4_000_000), 1e-6),
    "mean_f64_rows": (lambda: rolling("mean", 400, 10_000), 1e-6),
    "std_f64_rows": (lambda: rolling("std", 400, 10_000), 1e-6),
    "opening_disk_3": (lambda: opening(3), 0),
    "opening_disk_15": (lambda: opening(15), 0),
    "opening_disk_3_rgb": (lambda: opening(3, 3), 0),
    "opening_disk_15_rgb": (lambda: opening(15, 3), 0),
    "blur_5": (lambda: blur(5), 2),
    "blur_15": (lambda: blur(15), 2),
    "blur_15_rgb": (lambda: blur(15, 3), 2),
    "integral_1080p": (lambda: integral(1080, 1920), 0),
    "integral": (lambda: integral(2000, 3000), 0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="regular expression on the rows' names")
    only, short = parser.parse_args().only, []
    for name, (make, tolerance) in ROWS.items():
        if not re.search(only, name):
            continue
        contenders = make()
        ours, *theirs = (call().astype(np.float64) for call in contenders.values())
        for expected in theirs:
            np.testing.assert_allclose(ours, expected, rtol=0, atol=tolerance)
        times = {
            contender: median_ms(call, least_calls=5, least_seconds=0.3)
            for contender, call in contenders.items()
        }
        columns = "".join(f"{contender:>11} {ms:6.2f} ms" for contender, ms in times.items())
        pane_ms = times.pop("Pane")
        ratio = min(times.values()) / pane_ms
        print(f"{name:20}{ratio:6.2f}x{columns}", flush=True)
        short += [name] * (ratio <= 1)
    print(f"short: {short}")
    sys.exit(bool(short))


if __name__ == "__main__":
    main()
