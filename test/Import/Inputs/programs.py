"""Builds StableHLO programs from NumPy arrays, runs them, and compares their results."""

import subprocess
import sys
import tempfile
from pathlib import Path

import ml_dtypes
import numpy as np

TYPES = {
    "i1": np.bool_,
    **{f"i{n}": f"int{n}" for n in (8, 16, 32, 64)},
    **{f"ui{n}": f"uint{n}" for n in (8, 16, 32, 64)},
    **{f"f{n}": f"float{n}" for n in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}


def type_of(array):
    return f"tensor<{''.join(f'{n}x' for n in array.shape)}{NAMES[array.dtype]}>"


def find_fault(got, want, roundings):
    """Bits must match, or else be within that many roundings of the largest part."""
    if got.dtype.kind == "V":
        got = got.view(want.dtype)
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
    got, want = got.ravel(), want.ravel()
    raw = f"V{want.itemsize}"
    with np.errstate(all="ignore"):
        right = (got.view(raw) == want.view(raw)) | ((got != got) & (want != want))
        if roundings and want.dtype.kind not in "biu":
            limits = ml_dtypes.finfo(want.dtype)
            wide, near = want.astype(np.complex128), got.astype(np.complex128)
            step = np.maximum(abs(wide) * float(limits.eps), float(limits.smallest_subnormal))
            right |= np.isfinite(wide) & (abs(near - wide) <= roundings * step)
    if right.all():
        return None
    at = np.argmin(right)
    return f"has {got[at]!r} at {at}, not {want[at]!r} ({np.count_nonzero(~right)} differ)"


def check(text, inputs, expected):
    """Runs `text` with the script's flags. `expected` holds (label, array, roundings)."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, f"out{n}.npy") for n in range(len(expected))]
        command = ["pane-runner", "-", "--verify-each", *sys.argv[1:]]
        for n, array in enumerate(inputs):
            np.save(Path(folder, f"in{n}.npy"), array)
            command.append(f"--input=@{folder}/in{n}.npy")
        command += [f"--output=@{path}" for path in outputs]
        if subprocess.run(command, input=text, text=True, check=False).returncode:
            return [f"{expected[0][0]} did not run"]
        return [
            f"{label} {fault}"
            for path, (label, want, roundings) in zip(outputs, expected, strict=True)
            if (fault := find_fault(np.load(path), np.asarray(want), roundings))
        ]


def report(faults):
    sys.exit("\n".join(faults) or None)


class Program:
    """Independent ops, each on arguments that no folder can see."""

    def __init__(self):
        self.inputs, self.lines, self.expected = [], [], []

    def argument(self, array):
        known = [n for n, other in enumerate(self.inputs) if other is array]
        if not known:
            self.inputs.append(array)
        return f"%arg{known[0] if known else len(self.inputs) - 1}"

    def add(self, op, operands, want, tail="", roundings=0):
        """Adds `op` in generic form; `tail` holds its attributes and regions."""
        names = ", ".join(map(self.argument, operands))
        signature = f"({', '.join(map(type_of, operands))}) -> {type_of(want)}"
        line = f'"{op}"({names}) {tail} : {signature}'
        self.lines.append(f"%{len(self.lines)} = {line}")
        self.expected.append((line, want, roundings))

    def check(self):
        arguments = ", ".join(f"%arg{n}: {type_of(x)}" for n, x in enumerate(self.inputs))
        types = ", ".join(type_of(want) for _, want, _ in self.expected)
        results = ", ".join(f"%{n}" for n in range(len(self.lines)))
        lines = [f"func.func @main({arguments}) -> ({types}) {{", *self.lines]
        text = "\n".join([*lines, f"return {results} : {types}", "}"])
        return check(text, self.inputs, self.expected)
