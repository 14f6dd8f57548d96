#!/usr/bin/env python3
"""Measures how pane-runner's time grows with the window and with the data."""

from __future__ import annotations

import argparse
import functools
import json
import re
import statistics
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

SHORT, LONG = 23, 233
MOST_FOR_WINDOW, MOST_FOR_DATA = 2, 12


@dataclass(frozen=True)
class Reducer:
    name: str
    types: tuple[str, ...]
    # Computes %r0... from the accumulators %a0... and the elements %b0...
    body: str

    @staticmethod
    def of(op: str, element: str) -> Reducer:
        return Reducer(f"{op} {element}", (element,), f"%r0 = arith.{op} %a0, %b0 : {element}")


REDUCERS = [
    Reducer.of("addf", "f32"),
    Reducer.of("addf", "bf16"),
    Reducer.of("mulf", "f64"),
    Reducer.of("maximumf", "f32"),
    Reducer.of("minui", "i8"),
    Reducer.of("xori", "i32"),
    Reducer.of("addi", "i8"),
    Reducer(
        "log-add-exp f32",
        ("f32",),
        """%difference = arith.subf %a0, %b0 : f32
        %undefined = arith.cmpf une, %difference, %difference : f32
        %sum = arith.addf %a0, %b0 : f32
        %larger = arith.maximumf %a0, %b0 : f32
        %distance = math.absf %difference : f32
        %negated = arith.negf %distance : f32
        %ratio = math.exp %negated : f32
        %correction = math.log1p %ratio : f32
        %result = arith.addf %larger, %correction : f32
        %r0 = arith.select %undefined, %sum, %result : f32""",
    ),
    Reducer("last i16", ("i16",), "%r0 = arith.ori %b0, %b0 : i16"),
    Reducer(
        "sum and max f32",
        ("f32", "f32"),
        "%r0 = arith.addf %a0, %b0 : f32\n%r1 = arith.maximumf %a1, %b1 : f32",
    ),
    Reducer(
        "argmax f32",
        ("f32", "i32"),
        """%keep = arith.cmpf oge, %a0, %b0 : f32
        %r0 = arith.select %keep, %a0, %b0 : f32
        %r1 = arith.select %keep, %a1, %b1 : i32""",
    ),
]


def write_program(reducer: Reducer, shape: Sequence[int], window: Sequence[int]) -> str:
    """A window with "same" padding, whose inputs and inits are arguments."""
    tensors = [f"tensor<{'x'.join(map(str, shape))}x{t}>" for t in reducer.types]

    def names(prefix: str) -> str:
        return ", ".join(f"%{prefix}{n}" for n in range(len(tensors)))

    def typed(prefix: str, types: Sequence[str]) -> str:
        return ", ".join(f"%{prefix}{n}: {t}" for n, t in enumerate(types))

    results = ", ".join(tensors)
    return f"""
    func.func @main({typed("x", tensors)}, {typed("i", reducer.types)}) -> ({results}) {{
      {names("y")} = pane.reduce_window {names("x")} init {names("i")} window {list(window)}
          padding {[[(size - 1) // 2, size // 2] for size in window]} : {results} -> {results} {{
      ^bb0({typed("a", reducer.types)}, {typed("b", reducer.types)}):
        {reducer.body}
        pane.yield {names("r")} : {", ".join(reducer.types)}
      }}
      return {names("y")} : {results}
    }}"""


def time_pane(runner: str, reducer: Reducer, shape: Sequence[int], window: Sequence[int]) -> float:
    command = [runner, "-", "--target=cpu", "--random-inputs", "--benchmark", "--json"]
    figures = subprocess.check_output(
        command, input=write_program(reducer, shape, window), text=True
    )
    return float(json.loads(figures)["median_ms"])


def report(label: str, small: float, large: float, most: float) -> None:
    ratio = large / small
    verdict = "" if ratio <= most else f"  | above {most}x"
    print(f"{label:48}{small:8.2f} ms {large:8.2f} ms {ratio:6.2f}x{verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", required=True, help="path of pane-runner")
    parser.add_argument("--only", default="", help="regular expression on reducer names")
    parser.add_argument("--runs", type=int, default=1, help="of the windows, for their median")
    parser.add_argument("--no-data", action="store_true", help="grow only the window")
    options = parser.parse_args()
    for reducer in (r for r in REDUCERS if re.search(options.only, r.name)):
        time = functools.partial(time_pane, options.runner, reducer)
        for axes in ((0,), (1,), (0, 1)):
            short, long = ([n if d in axes else 1 for d in (0, 1)] for n in (SHORT, LONG))
            pairs = [[time((2048, 2048), w) for w in (short, long)] for _ in range(options.runs)]
            _, small, large = statistics.median_high((b / a, a, b) for a, b in pairs)
            report(f"{reducer.name}, window {short} to {long}", small, large, MOST_FOR_WINDOW)
        if options.no_data:
            continue
        # 64 MiB of the first input, and as much of results, is out of any cache here.
        rows = (64 << 20) // 4096 // (int(re.sub(r"\D", "", reducer.types[0])) // 8)
        small, large = (time((n, 4096), (SHORT, SHORT)) for n in (rows, 10 * rows))
        report(f"{reducer.name}, {rows} to {10 * rows} rows", small, large, MOST_FOR_DATA)


if __name__ == "__main__":
    main()
