"""Makes and compares raw arrays. It needs only the standard library."""

import hashlib
import math
import random
import struct
from typing import Any

from runtime import Program

# The least magnitude that is a NaN, for the 8-bit floats that have several.
FIRST_NANS = {"float8_e4m3fn": 0x7F, "float8_e5m2": 0x7D, "float8_e4m3": 0x79, "float8_e3m4": 0x71}
FLOATS = dict.fromkeys(FIRST_NANS, 1) | {"float16": 2, "bfloat16": 2, "float32": 4, "float64": 8}
SAMPLE_BYTES = 1 << 16
PARTS = {"complex64": "float32", "complex128": "float64"}


def decode(dtype: str, data: bytes) -> float:
    """An 8-bit float is never compared with a tolerance, so its code stands for its value."""
    if dtype in FIRST_NANS:
        return math.nan if data[0] & 0x7F >= FIRST_NANS[dtype] else data[0]
    if dtype == "bfloat16":
        data = bytes(len(data)) + data
    return float(struct.unpack("<" + {2: "e", 4: "f", 8: "d"}[len(data)], data)[0])


def find_difference(dtype: str, actual: bytes, wanted: bytes, rule: dict[str, Any]) -> str | None:
    """The first wrong element. A NaN matches any other, unless the rule says it was copied."""
    if actual == wanted:
        return None
    part = PARTS.get(dtype, dtype)
    size = FLOATS.get(part, 1)
    step = size * (2 if dtype in PARTS else 1)
    for at in range(0, len(wanted), size):
        got, right = actual[at : at + size], wanted[at : at + size]
        if got == right:
            continue
        if part in FLOATS and not rule["copied"]:
            x, y = decode(part, got), decode(part, right)
            places = range(at - at % step, at - at % step + step, size)
            scale = math.hypot(*(decode(part, wanted[place : place + size]) for place in places))
            if math.isnan(x) and math.isnan(y):
                continue
            if rule["rtol"] and abs(x - y) <= rule["rtol"] * scale < math.inf:
                continue
        return f"byte {at} starts {got.hex()}, not {right.hex()}"
    return None


def make_input(argument: dict[str, Any]) -> bytes:
    """Sixteenths that repeat and cancel, so that a sum is exact however it is bracketed."""
    if not argument["shape"]:
        return (19).to_bytes(argument["bytes"], "little")
    source = random.Random(argument["bytes"])
    half = [int(source.random() * 2048) - 1024 for _ in range(32749)]
    numbers = half + [0] + [-number for number in half]
    if argument["dtype"] not in ("float16", "bfloat16", "float32", "float64"):
        period = bytes(number % 256 for number in numbers)
    else:
        code = {"float16": "<e", "float64": "<d"}.get(argument["dtype"], "<f")
        first = 2 if argument["dtype"] == "bfloat16" else 0
        period = b"".join(struct.pack(code, number / 16)[first:] for number in numbers)
    size: int = argument["bytes"]
    return (period * (size // len(period) + 1))[:size]


def run_workload(program: Program) -> dict[str, str]:
    """Runs a program once on made-up inputs. Gives a digest of its results, and their end."""
    program.prepare([make_input(argument) for argument in program.arguments])
    program()
    results = b"".join(program.download())
    return {"digest": hashlib.sha256(results).hexdigest(), "end": results[-SAMPLE_BYTES:].hex()}


def is_right(program: Program, facts: dict[str, Any]) -> bool:
    """Results that come from a math library differ from the CPU's, so a sample stands for them."""
    seen = run_workload(program)
    if not facts["is_inexact"]:
        return bool(seen["digest"] == facts["digest"])
    ends = (bytes.fromhex(each["end"]) for each in (seen, facts))
    rule = {"copied": False, "rtol": 1e-5}
    return not find_difference(program.results[-1]["dtype"], next(ends), next(ends), rule)
