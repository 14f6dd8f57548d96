"""Converts all 2^32 f32 values to each narrow type, and checks every result.

The right results come from no conversion routine: each code owns the f32 values between the
midpoints to its neighbours. Flags that are not listed here, such as --chip=, go to pane-runner.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from reference.elements import (
    FLOATS,
    INTEGERS,
    WITHOUT_NAN,
    bits_of,
    every_value,
    width_of,
)

NARROW = [e for e in FLOATS if width_of(e) <= 16] + [e for e in INTEGERS if width_of(e) < 8]
CHUNK = 2**26
SIGN, INFINITY = 2**31, 0x7F800000
NAN = -1


def make_program(element):
    wide, narrow = f"tensor<{CHUNK}xf32>", f"tensor<{CHUNK}x{element}>"
    return f"""func.func @main(%first: i32) -> {narrow} {{
      %x = tensor.generate {{
      ^bb0(%index: index):
        %offset = arith.index_cast %index : index to i32
        %bits = arith.addi %first, %offset : i32
        %value = arith.bitcast %bits : i32 to f32
        tensor.yield %value : f32
      }} : {wide}
      %result = pane.convert %x : {wide} -> {narrow}
      return %result : {narrow}
    }}"""


def f32_bits(values):
    return bits_of(np.asarray(values, np.float32)).astype(np.int64)


def find_steps(element, sign):
    """For the f32 values of one sign: where each run of magnitudes starts, and its code."""
    values = every_value(element).astype(np.float64)
    code_of = {(x, np.signbit(x)): code for code, x in enumerate(values)}
    ladder = np.unique(sign * values[np.isfinite(values) & (sign * values >= 0)]) + 0.0
    if not ladder.size:
        return [0], [NAN]
    codes = [code_of.get((sign * x, sign < 0), 0) for x in ladder]
    if element in INTEGERS:
        return [*f32_bits(ladder), INFINITY + 1], [*codes, 0]
    ladder = np.append(ladder, 2 * ladder[-1] - ladder[-2])
    starts = f32_bits((ladder[:-1] + ladder[1:]) / 2)
    if element == "f8E8M0FNU":
        # Ties go up, and there is no zero.
        return [0, 1, *starts[:-1], f32_bits(1.5 * ladder[-2])], [NAN, *codes, NAN]
    starts += np.arange(len(starts)) % 2 == 0
    if element in WITHOUT_NAN:
        return [0, *starts[:-1], INFINITY + 1], [*codes, 0]
    return [0, *starts, INFINITY + 1], [*codes, code_of.get((sign * np.inf, sign < 0), NAN), NAN]


def count_wrong(codes, first, steps, is_nan):
    starts, right = steps
    bounds = np.clip(np.append(starts, SIGN) - first % SIGN, 0, CHUNK)
    wrong = 0
    for run in np.flatnonzero(np.diff(bounds)):
        part = codes[bounds[run] : bounds[run + 1]]
        if right[run] != NAN:
            wrong += np.count_nonzero(part != int(right[run]))
        elif not is_nan[part[0]] or np.any(part != part[0]):
            wrong += np.count_nonzero(~is_nan[part])
    return wrong


def check(element, command, path):
    is_nan = np.isnan(every_value(element).astype(np.float64))
    steps, wrong = [find_steps(element, sign) for sign in (1, -1)], 0
    for first in range(0, 2**32, CHUNK):
        files = [f"--input=i32={first - 2**32 * (first >= SIGN)}", f"--output=@{path}"]
        subprocess.run([*command, *files], input=make_program(element), text=True, check=True)
        codes = bits_of(np.load(path, mmap_mode="r"))
        wrong += count_wrong(codes, first, steps[first >= SIGN], is_nan)
    print(f"f32 to {element}: {wrong} of {2**32} differ", flush=True)
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--runner", default="pane-runner")
    parser.add_argument("--types", nargs="+", choices=NARROW, default=NARROW)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder, np.errstate(invalid="ignore", over="ignore"):
        command, path = [options.runner, "-", *flags], Path(folder, "codes.npy")
        sys.exit(any([check(element, command, path) for element in options.types]))


if __name__ == "__main__":
    main()
