#!/usr/bin/env python3
"""Times Pane from Python: the cost of a call, two windows beside their peers, and a JAX model.

Run it with a Python that has `pane`, JAX, OpenCV and Bottleneck. An absent peer is left out.
"""

import argparse
import functools
import importlib
import importlib.util
import json
import subprocess
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from compare import TARGETS
from jax import lax
from timing import settled_ms
from workloads import WORKLOADS

import pane

TINY = """func.func @main(%x: tensor<64xf32>) -> tensor<64xf16> {
  %y = pane.convert %x : tensor<64xf32> -> tensor<64xf16>
  return %y : tensor<64xf16>
}"""
WINDOWS: dict[str, Callable[[Any], Any]] = {
    "dilate_31x31_u8": lambda x: pane.reduce_window(x, "max", (31, 31), padding="same"),
    "rolling_max_1001": lambda x: pane.reduce_window(x, "max", (1, 1001)),
}


def time_jax(function: Callable[..., Any], *arrays: Any) -> float:
    arrays = jax.device_put(arrays)
    return settled_ms(lambda: jax.block_until_ready(function(*arrays)))


def call_overhead(runner: str) -> None:
    command = [runner, "-", "--target=cpu", "--random-inputs", "--benchmark", "--json"]
    kernel = json.loads(subprocess.check_output(command, input=TINY, text=True))["median_ms"]
    x = np.ones(64, np.float32)
    calls = {
        "a compiled program": functools.partial(pane.compile(TINY), x),
        "pane.convert": functools.partial(pane.convert, x, np.float16),
        "pane.jit": functools.partial(pane.jit(lambda x: x.astype(np.float16)), x),
    }
    for name, call in calls.items():
        print(f"{name:20}adds {1e3 * (settled_ms(call) - kernel):.1f} us to the kernel's time")


def windows() -> None:
    for workload in (w for w in WORKLOADS if w.name in WINDOWS):
        (x,), ours = workload.inputs(), WINDOWS[workload.name]
        np.testing.assert_array_equal(ours(x), workload.jit()(x))
        peers = {"xla": time_jax(workload.jit(), x)}
        for name, peer in workload.peers.items():
            if importlib.util.find_spec(name):
                peers[name] = settled_ms(functools.partial(peer, importlib.import_module(name), x))
        time = settled_ms(functools.partial(ours, x))
        print(
            f"{workload.name:20}{'  '.join(f'{name} {ms:.3f} ms' for name, ms in peers.items())}"
            f"  pane {time:.3f} ms  | {min(peers.values()) / time:.2f}x the best peer"
            f" (target {TARGETS[workload.name]}x)"
        )


def model() -> None:
    def pool(x: Any) -> Any:
        return lax.reduce_window(x, -np.inf, lax.max, (1, 13, 13, 1), (1, 1, 1, 1), "SAME")

    def forward(pool: Callable[[Any], Any], weights: Any, images: Any) -> Any:
        layout = ("NHWC", "HWIO", "NHWC")
        features = lax.conv_general_dilated(images, weights, (1, 1), "SAME", None, None, layout)
        return pool(jax.nn.relu(features))

    random = np.random.default_rng(0)
    arrays = [
        random.standard_normal(shape, np.float32) for shape in [(3, 3, 3, 64), (8, 40, 40, 3)]
    ]
    theirs, ours = (jax.jit(functools.partial(forward, f)) for f in (pool, pane.jax.kernel(pool)))
    np.testing.assert_array_equal(ours(*arrays), theirs(*arrays))
    before, after = time_jax(theirs, *arrays), time_jax(ours, *arrays)
    print(
        f"{'conv_and_pool':20}xla {before:.3f} ms  with the pool as a Pane kernel {after:.3f} ms"
        f"  | {before / after:.2f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", default="pane-runner", help="path of pane-runner")
    call_overhead(parser.parse_args().runner)
    windows()
    model()


if __name__ == "__main__":
    main()
