#!/usr/bin/env python3
"""Times Pane from Python on data of many shapes, its first call, and a cache append.

Run it with a Python that has `pane`, OpenCV and Bottleneck. An absent peer is left out.
"""

import argparse
import importlib
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import pane

RANDOM = np.random.default_rng(0)
FIRST_CALL = """
import time, numpy as np, pane
x = np.zeros({shape}, "{dtype}")
start = time.perf_counter()
pane.reduce_window(x, "max", {window}, padding="{padding}")
print(1e3 * (time.perf_counter() - start))"""
FIRST_CALLS = {
    "series": FIRST_CALL.format(shape=5000, dtype="f8", window=60, padding="valid"),
    "photo": FIRST_CALL.format(shape=(480, 640, 3), dtype="u1", window=(15, 15, 1), padding="same"),
}


def time_ms(function: Callable[[Any], Any], items: Sequence[Any]) -> float:
    start = time.perf_counter()
    for item in items:
        function(item)
    return 1e3 * (time.perf_counter() - start)


def median_ms(function: Callable[[Any], Any], items: Sequence[Any]) -> float:
    return statistics.median(time_ms(function, items) for _ in range(21))


def race(
    name: str,
    arrays: Sequence[Any],
    ours: Callable[[Any], Any],
    library: str,
    theirs: Callable[[Any, Any], Any],
    target: float,
) -> None:
    first, rest = time_ms(ours, arrays[:1]), time_ms(ours, arrays[1:])
    pane_ms = median_ms(ours, arrays)
    line = f"{name:8}first call {first:.1f} ms, the rest {rest:.1f} ms  | pane {pane_ms:.2f} ms"
    if importlib.util.find_spec(library):
        module = importlib.import_module(library)
        for array in arrays:
            np.testing.assert_array_equal(ours(array), theirs(module, array))
        peer_ms = median_ms(lambda array: theirs(module, array), arrays)
        line += f"  {library} {peer_ms:.2f} ms  | {peer_ms / pane_ms:.2f}x (target {target}x)"
    print(line)


def series() -> None:
    race(
        "series",
        [RANDOM.standard_normal(length) for length in RANDOM.integers(1000, 20_001, 500)],
        lambda x: pane.reduce_window(x, "max", 60),
        "bottleneck",
        lambda bottleneck, x: bottleneck.move_max(x, 60)[59:],
        target=3,
    )


def photos() -> None:
    shapes = [(*RANDOM.integers(600, 2001, 2), 3) for _ in range(20)]
    square = np.ones((15, 15), np.uint8)
    race(
        "photos",
        [RANDOM.integers(0, 256, shape, np.uint8) for shape in shapes],
        lambda x: pane.reduce_window(x, "max", (15, 15, 1), padding="same"),
        "cv2",
        lambda cv, x: cv.dilate(x, square),
        target=2,
    )


def first_calls() -> None:
    def run(code: str, cache: str) -> float:
        environment = os.environ | {"PANE_CACHE": cache}
        times = (
            subprocess.check_output([sys.executable, "-c", code], env=environment) for _ in range(5)
        )
        return statistics.median(map(float, times))

    for name, code in FIRST_CALLS.items():
        # Of the five runs with a cache, only the first finds it empty.
        with tempfile.TemporaryDirectory() as folder:
            cold, warm = run(code, "off"), run(code, folder)
        print(
            f"{name:8}first call in a process: cold {cold:.1f} ms, warm {warm:.1f} ms"
            f"  | {warm / cold:.3f} of it (target 0.1)"
        )


def append() -> None:
    cache, row = np.zeros((8, 2048, 64), np.float32), np.ones((8, 1, 64), np.float32)
    steps = range(cache.shape[1])

    def step(at: int) -> None:
        pane.dynamic_update_slice(cache, row, (0, at, 0), donate=True)

    print(f"{'append':8}{1e3 * median_ms(step, steps) / len(steps):.2f} us")


def main() -> None:
    parts = {part.__name__: part for part in (series, photos, first_calls, append)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, help="the default is all")
    only = parser.parse_args().only
    os.environ["PANE_CACHE"] = "off"
    for part in [parts[only]] if only else parts.values():
        part()


if __name__ == "__main__":
    main()
