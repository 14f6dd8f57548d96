"""--random-inputs gives each type the values that the manual says, and follows its seed.

REQUIRES: numpy
RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""

import subprocess

import ml_dtypes
import numpy as np

FLOATS = {
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "complex<f64>": np.float64,
}
TYPES = [f"tensor<1000x{element}>" for element in [*FLOATS, "i1", "i8"]] + ["tensor<i64>"]


def draw(seed):
    names = [f"%x{index}" for index in range(len(TYPES))]
    arguments = ", ".join(map(": ".join, zip(names, TYPES, strict=True)))
    results = ", ".join(TYPES)
    program = (
        f"func.func @main({arguments}) -> ({results}) {{ return {', '.join(names)} : {results} }}"
    )
    files = [f"{index}.npy" for index in range(len(TYPES))]
    command = ["pane-runner", "-", "--target=interpreter", f"--random-inputs={seed}"]
    subprocess.run(
        [*command, *(f"--output=@{f}" for f in files)], input=program.encode(), check=True
    )
    return list(map(np.load, files))


*floats, booleans, integers, start = arrays = draw(1)
for array, dtype in zip(floats, FLOATS.values(), strict=True):
    values = array.view(dtype).astype(np.float64)
    assert -1 <= values.min() < -0.9 and 0.9 < values.max() <= 1, dtype
    assert abs(values.mean()) < 0.1, dtype
assert set(booleans.view(np.uint8)) == {0, 1}
assert integers.min() < -100 and integers.max() > 100
assert 0 <= start < 16

for first, again, other in zip(arrays[:-1], draw(1), draw(2), strict=False):
    assert first.tobytes() == again.tobytes() != other.tobytes()
