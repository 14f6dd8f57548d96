"""Converts all 2^32 f32 values to each narrow float, and checks every result.

The right results come from no conversion routine: each code owns the f32 values between the
midpoints to its neighbours. Flags that are not listed here, such as --chip=, go to pane-runner.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from reference.elements import bits_of, every_value

NARROW = ["f16", "bf16", "f8E4M3FN", "f8E5M2"]
CHUNK = 2**26
SIGN, INFINITY = 2**31, 0x7F800000


def make_program():
    wide, results = f"tensor<{CHUNK}xf32>", [f"tensor<{CHUNK}x{element}>" for element in NARROW]
    converts = (f"%r{n} = pane.convert %x : {wide} -> {to}" for n, to in enumerate(results))
    return f"""func.func @main(%first: i32) -> ({", ".join(results)}) {{
      %empty = tensor.empty() : {wide}
      %x = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]}} outs(%empty : {wide}) {{
      ^bb0(%unused: f32):
        %index = linalg.index 0 : index
        %offset = arith.index_cast %index : index to i32
        %bits = arith.addi %first, %offset : i32
        %value = arith.bitcast %bits : i32 to f32
        linalg.yield %value : f32
      }} -> {wide}
      {" ".join(converts)}
      return %r0, %r1, %r2, %r3 : {", ".join(results)}
    }}"""


def find_steps(element):
    """For each positive code up to the first NaN, the lowest f32 bits that give it."""
    values = every_value(element).astype(np.float64)
    finite = values[: np.argmin(np.isfinite(values))]
    ladder = np.append(finite, 2 * finite[-1] - finite[-2])
    midpoints = bits_of(((ladder[:-1] + ladder[1:]) / 2).astype(np.float32)).astype(np.int64)
    tie_stays = np.arange(len(midpoints)) % 2 == 0
    has_infinity = np.isinf(values[len(finite)])
    return np.array([0, *(midpoints + tie_stays), *[INFINITY + 1] * int(has_infinity), SIGN])


def count_wrong(codes, first, steps):
    sign = codes.dtype.type(1 << 8 * codes.itemsize - 1)
    counts = np.diff(np.clip(steps - first % SIGN, 0, CHUNK))
    right = np.arange(len(counts), dtype=codes.dtype) + sign * (first >= SIGN)
    numbers, first_nan = CHUNK - counts[-1], len(counts) - 1
    wrong = np.count_nonzero(codes[:numbers] != np.repeat(right[:-1], counts[:-1]))
    return wrong + np.count_nonzero(codes[numbers:] & ~sign < first_nan)


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--runner", default="pane-runner")
    options, flags = parser.parse_known_args()
    with np.errstate(invalid="ignore"):
        steps = {element: find_steps(element) for element in NARROW}
    wrong = dict.fromkeys(NARROW, 0)
    with tempfile.TemporaryDirectory() as folder:
        outputs = {element: Path(folder, f"{element}.npy") for element in NARROW}
        for first in range(0, 2**32, CHUNK):
            command = [
                options.runner,
                "-",
                f"--input=i32={first - 2**32 * (first >= SIGN)}",
                *flags,
            ]
            command += [f"--output=@{path}" for path in outputs.values()]
            subprocess.run(command, input=make_program(), text=True, check=True)
            for element, path in outputs.items():
                codes = bits_of(np.load(path, mmap_mode="r"))
                wrong[element] += count_wrong(codes, first, steps[element])
    for element, count in wrong.items():
        print(f"f32 to {element}: {count} of {2**32} differ")
    sys.exit(any(wrong.values()))


if __name__ == "__main__":
    main()
