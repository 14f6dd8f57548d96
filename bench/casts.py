#!/usr/bin/env python3
"""Times `pane.convert` to each type of a byte, beside a copy of as many bytes.

Run it with a Python that has `pane` and PyTorch, whose threaded copy is the limit.
"""

import argparse
import functools
import re
import time
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import timing
import torch

import pane

COUNT = 1 << 25
TYPES = """float8_e4m3fn float8_e5m2 float8_e4m3 float8_e3m4 float8_e4m3fnuz float8_e5m2fnuz
    float8_e4m3b11fnuz float8_e8m0fnu float6_e2m3fn float6_e3m2fn float4_e2m1fn int4 uint4 int2
    uint2""".split()


def median_ms(call: Callable[[], Any]) -> float:
    # The last contender's threads spin for a while.
    time.sleep(0.02)
    timing.warm_up(call, most_calls=5)
    return timing.median_ms(call, least_calls=20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", default="float32")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    numbers = np.random.default_rng(0).standard_normal(COUNT, np.float32)
    x = pane.convert(numbers, np.dtype(options.source))
    source, target = torch.ones(2, (x.nbytes + COUNT) // 8)
    for name in filter(re.compile(options.only).search, TYPES):
        copy = median_ms(lambda: target.copy_(source))
        cast = median_ms(functools.partial(pane.convert, x, getattr(ml_dtypes, name)))
        print(f"{name:20} {cast:6.2f} ms, {copy / cast:4.0%} of a copy's speed", flush=True)


if __name__ == "__main__":
    main()
