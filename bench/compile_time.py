#!/usr/bin/env python3
"""Measures how pane-compile's CPU time grows with the number of ops, and with their sizes."""

from __future__ import annotations

import argparse
import os
import re
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from itertools import pairwise

from scaling import REDUCERS, report, write_program

FEW_OPS, MANY_OPS = 100, 1000
SMALL_SIZE, LARGE_SIZE = 1 << 10, 1 << 17
MOST_FOR_OPS, MOST_FOR_SIZE = 12, 2

MATRIX = "tensor<256x256xf32>"
ROW = "tensor<1x256xf32>"
INDEX = "tensor<i32>"

# Gives the ops that compute the second name from the first, as step number n.
Step = Callable[[str, str, int], str]


def function(body: str, result: str, attributes: str = "") -> str:
    """A function of the matrices %x and %y and the index %i."""
    return f"""
    func.func @main(%x: {MATRIX} {attributes}, %y: {MATRIX}, %i: {INDEX}) -> {MATRIX} {{
      %zero = stablehlo.constant dense<0> : {INDEX}
      %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
      {body}
      return {result} : {MATRIX}
    }}"""


def repeat(step: Step, count: int, first: str = "%x") -> str:
    """Steps from `first` to %last."""
    names = [first, *(f"%v{n}" for n in range(count - 1)), "%last"]
    return "\n".join(step(old, new, n) for n, (old, new) in enumerate(pairwise(names)))


def chain(step: Step, ops_in_step: int = 1, attributes: str = "") -> Callable[[int], str]:
    return lambda ops: function(repeat(step, ops // ops_in_step), "%last", attributes)


def arithmetic(old: str, new: str, n: int) -> str:
    op = ("add", "multiply", "subtract", "maximum")[n % 4]
    return f"{new} = stablehlo.{op} {old}, %y : {MATRIX}"


def transcendental(old: str, new: str, n: int) -> str:
    return f"{new} = stablehlo.{('tanh', 'exponential')[n % 2]} {old} : {MATRIX}"


def window(old: str, new: str, n: int) -> str:
    return f"""{new} = "stablehlo.reduce_window"({old}, %lowest) <{{
        window_dimensions = array<i64: 3, 3>, padding = dense<1> : tensor<2x2xi64>}}> ({{
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %c = stablehlo.maximum %a, %b : tensor<f32>
      stablehlo.return %c : tensor<f32>
    }}) : ({MATRIX}, tensor<f32>) -> {MATRIX}"""


def move_row(old: str, new: str, n: int) -> str:
    return f"""{new}.step = stablehlo.constant dense<{n}> : {INDEX}
    {new}.at = stablehlo.add %i, {new}.step : {INDEX}
    {new}.row = stablehlo.dynamic_slice {old}, {new}.at, %zero, sizes = [1, 256]
        : ({MATRIX}, {INDEX}, {INDEX}) -> {ROW}
    {new} = stablehlo.dynamic_update_slice {old}, {new}.row, %i, %zero
        : ({MATRIX}, {ROW}, {INDEX}, {INDEX}) -> {MATRIX}"""


def round_trip(old: str, new: str, n: int) -> str:
    narrow = MATRIX.replace("f32", ("bf16", "f16", "f8E4M3FN", "i8")[n % 4])
    return f"""{new}.narrow = stablehlo.convert {old} : ({MATRIX}) -> {narrow}
    {new} = stablehlo.convert {new}.narrow : ({narrow}) -> {MATRIX}"""


def diamond(old: str, new: str, n: int) -> str:
    """Reads its input at two places, so fusing every step would double the code each time."""
    return f"""{new}.turned = stablehlo.reverse {old}, dims = [{n % 2}] : {MATRIX}
    {new} = stablehlo.add {old}, {new}.turned : {MATRIX}"""


def reshuffle(old: str, new: str, n: int) -> str:
    """Nests index arithmetic, in which each level uses the one before twice."""
    return f"""{new}.flat = stablehlo.reshape {old} : ({MATRIX}) -> tensor<128x512xf32>
    {new}.turned = stablehlo.transpose {new}.flat, dims = [1, 0]
        : (tensor<128x512xf32>) -> tensor<512x128xf32>
    {new}.back = stablehlo.reshape {new}.turned : (tensor<512x128xf32>) -> {MATRIX}
    {new} = stablehlo.add {new}.back, {new}.back : {MATRIX}"""


def center(old: str, new: str, n: int) -> str:
    return f"""{new}.top = stablehlo.reduce({old} init: %lowest) applies stablehlo.maximum
        across dimensions = [1] : ({MATRIX}, tensor<f32>) -> tensor<256xf32>
    {new}.spread = stablehlo.broadcast_in_dim {new}.top, dims = [{n % 2}]
        : (tensor<256xf32>) -> {MATRIX}
    {new} = stablehlo.subtract {old}, {new}.spread : {MATRIX}"""


def add_constant(old: str, new: str, n: int) -> str:
    return f"""{new}.bias = stablehlo.constant dense<{[float(n + i) for i in range(256)]}>
        : tensor<256xf32>
    {new}.spread = stablehlo.broadcast_in_dim {new}.bias, dims = [1]
        : (tensor<256xf32>) -> {MATRIX}
    {new} = stablehlo.add {old}, {new}.spread : {MATRIX}"""


def shift(old: str, new: str, n: int) -> str:
    """Nests branches, as each step reads the one before under a condition."""
    return f"""{new} = stablehlo.pad {old}, %lowest, low = [0, 1], high = [0, -1],
        interior = [0, 0] : ({MATRIX}, tensor<f32>) -> {MATRIX}"""


def branch(old: str, new: str, n: int) -> str:
    return f"""{new}.limit = stablehlo.constant dense<{n}> : {INDEX}
    {new}.above = stablehlo.compare GT, %i, {new}.limit : ({INDEX}, {INDEX}) -> tensor<i1>
    {new} = "stablehlo.if"({new}.above) ({{
      {arithmetic(old, f"{new}.changed", n)}
      stablehlo.return {new}.changed : {MATRIX}
    }}, {{
      stablehlo.return {old} : {MATRIX}
    }}) : (tensor<i1>) -> {MATRIX}"""


def fan(ops: int) -> str:
    """Many windows of one input, which are all alive until they are added up."""
    count = ops // 4
    branches = "\n".join(
        f"""%c{n} = stablehlo.constant dense<{n}.0> : {MATRIX}
        %m{n} = stablehlo.multiply %x, %c{n} : {MATRIX}
        {window(f"%m{n}", f"%w{n}", n)}"""
        for n in range(count)
    )
    total = repeat(lambda old, new, n: f"{new} = stablehlo.add {old}, %w{n} : {MATRIX}", count)
    return function(f"{branches}\n{total}", "%last")


def unrolled_rows(ops: int) -> str:
    """Many slices of one input, which are put together again."""
    count = ops // 2
    rows = "\n".join(
        f"""%s{n} = stablehlo.slice %x [{n % 256}:{n % 256 + 1}, 0:256] : ({MATRIX}) -> {ROW}
        %r{n} = stablehlo.negate %s{n} : {ROW}"""
        for n in range(count)
    )
    joined = f"tensor<{count}x256xf32>"
    return f"""
    func.func @main(%x: {MATRIX}) -> {joined} {{
      {rows}
      %all = stablehlo.concatenate {", ".join(f"%r{n}" for n in range(count))}, dim = 0
          : ({", ".join([ROW] * count)}) -> {joined}
      return %all : {joined}
    }}"""


def loop(ops: int) -> str:
    def step(old: str, new: str, n: int) -> str:
        return f"{move_row(old, f'{new}.moved', n)}\n{arithmetic(f'{new}.moved', new, n)}"

    body = f"""%end:2 = stablehlo.while(%n = %zero, %carried = %x) : {INDEX}, {MATRIX}
    cond {{
      %more = stablehlo.compare LT, %n, %i : ({INDEX}, {INDEX}) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    }} do {{
      %one = stablehlo.constant dense<1> : {INDEX}
      %next = stablehlo.add %n, %one : {INDEX}
      {repeat(step, ops // 5, "%carried")}
      stablehlo.return %next, %last : {INDEX}, {MATRIX}
    }}"""
    return function(body, "%end#1")


def calls(ops: int) -> str:
    def call(old: str, new: str, n: int) -> str:
        return f"{new} = call @f{n}({old}, %y) : ({MATRIX}, {MATRIX}) -> {MATRIX}"

    callees = "\n".join(
        f"""func.func private @f{n}(%x: {MATRIX}, %y: {MATRIX}) -> {MATRIX} {{
          {arithmetic("%x", "%z", n)}
          return %z : {MATRIX}
        }}"""
        for n in range(ops)
    )
    return f"{chain(call)(ops)}\n{callees}"


def hlo(ops: int) -> str:
    def step(old: str, new: str, n: int) -> str:
        return f"{new} = f32[256,256] {('add', 'multiply')[n % 2]}({old}, %y)"

    return f"""HloModule chain
    ENTRY main {{
      %x = f32[256,256] parameter(0)
      %y = f32[256,256] parameter(1)
      {repeat(step, ops)}
      ROOT %result = f32[256,256] negate(%last)
    }}"""


def splats(size: int) -> str:
    """Pads a tensor to nine times its size, and adds a constant of that size."""
    small, large = (f"tensor<{n}x{n}xf32>" for n in (size, 3 * size))
    return f"""
    func.func @main(%x: {small}) -> ({large}, {large}) {{
      %fill = stablehlo.constant dense<1.0> : tensor<f32>
      %twos = stablehlo.constant dense<2.0> : {large}
      %padded = stablehlo.pad %x, %fill, low = [{size}, {size}], high = [{size}, {size}],
          interior = [0, 0] : ({small}, tensor<f32>) -> {large}
      %sum = stablehlo.add %padded, %twos : {large}
      %narrow = stablehlo.convert %twos : ({large}) -> {large.replace("f32", "bf16")}
      %wide = stablehlo.convert %narrow : ({large.replace("f32", "bf16")}) -> {large}
      return %sum, %wide : {large}, {large}
    }}"""


def resized(program: str) -> Callable[[int], str]:
    return lambda size: re.sub(r"(?<!%v)256", str(size), program)


SUM, ARGMAX = REDUCERS[0], REDUCERS[-1]
BY_OPS: dict[str, Callable[[int], str]] = {
    "elementwise": chain(arithmetic),
    "transcendentals": chain(transcendental),
    "windows": chain(window),
    "updates": chain(move_row, 4, "{tf.aliasing_output = 0 : i32}"),
    "converts": chain(round_trip, 2),
    "diamonds": chain(diamond, 2),
    "reshapes": chain(reshuffle, 4),
    "reductions": chain(center, 3),
    "constants": chain(add_constant, 3),
    "pads": chain(shift),
    "branches": chain(branch, 4),
    "fan": fan,
    "concatenate": unrolled_rows,
    "loop": loop,
    "calls": calls,
    "hlo": hlo,
}
BY_SIZE: dict[str, Callable[[int], str]] = {
    "tensor of maps": resized(BY_OPS["diamonds"](10)),
    "tensor of updates": resized(BY_OPS["updates"](12)),
    "tensor of windows": resized(BY_OPS["windows"](3)),
    "window of a sum": lambda size: write_program(SUM, (1 << 18, 1 << 18), (size, size)),
    "window of an argmax": lambda size: write_program(ARGMAX, (64, 1 << 20), (1, size)),
    "padding and splats": splats,
}


def time_compiler(command: Sequence[str], program: str, runs: int) -> float:
    """The least CPU time of several runs, in milliseconds, with that of ptxas or the linker."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (usage.ru_utime + usage.ru_stime)

    def run() -> float:
        before = used()
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([*command, "-o", f"{folder}/a.o"], input=program, text=True, check=True)
        return used() - before

    return min(run() for _ in range(runs))


def main() -> None:
    os.environ["PANE_CACHE"] = "off"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", required=True, help="path of pane-compile")
    parser.add_argument("--targets", default="cpu,cuda,rocm", help="separated by commas")
    parser.add_argument("--only", default="", help="regular expression on the programs' names")
    parser.add_argument("--runs", type=int, default=1, help="how often each program is compiled")
    options = parser.parse_args()
    for target in options.targets.split(","):
        command = [options.compiler, "-", f"--target={target}", "--emit=object"]
        for programs, few, many, most in (
            (BY_OPS, FEW_OPS, MANY_OPS, MOST_FOR_OPS),
            (BY_SIZE, SMALL_SIZE, LARGE_SIZE, MOST_FOR_SIZE),
        ):
            for name, write in programs.items():
                if re.search(options.only, name):
                    times = [time_compiler(command, write(n), options.runs) for n in (few, many)]
                    report(f"{target}, {name}, {few} to {many}", times[0], times[1], most)


if __name__ == "__main__":
    main()
