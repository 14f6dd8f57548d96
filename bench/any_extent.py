#!/usr/bin/env python3
"""Compares each workload's code for any extent with the code for its own shapes.

It measures time on the CPU, and launches and memory traffic on cuda-sim. Each run also checks that
the two forms give the same results.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import numpy as np
from workloads import PROGRAMS, WORKLOADS, Workload

MEASURES = {"time": ["--target=cpu", "--benchmark"], "traffic": ["--target=cuda-sim", "--stats"]}
# The targets, as multiples of the static form's figures.
MEAN_TIME, WORST_TIME, WORST_TRAFFIC = 1.15, 1.5, 1.1
Figures = dict[str, float]


def save(workload: Workload, folder: Path) -> list[str]:
    """Writes the program and its inputs, and gives the runner's arguments for those."""
    (folder / f"{workload.name}.mlir").write_text(workload.export_for_any_extent())
    flags = []
    for index, array in enumerate(workload.inputs()):
        np.save(path := folder / f"{workload.name}.in{index}.npy", array)
        flags.append(f"--input=@{path}")
    return flags


def run(workload: Workload, command: list[str], folder: Path) -> tuple[Figures, list[np.ndarray]]:
    types = jax.tree.leaves(jax.eval_shape(workload.function, *workload.inputs()))
    paths = [folder / f"out{index}.npy" for index in range(len(types))]
    outputs = [f"--output=@{path}" for path in paths]
    environment = os.environ | {"PANE_CACHE": "off"}
    figures = json.loads(subprocess.check_output([*command, *outputs, "--json"], env=environment))
    results = [np.load(path).view(each.dtype) for path, each in zip(paths, types, strict=True)]
    return figures, results


def measure(workload: Workload, runner: str, flags: list[str]) -> tuple[Figures, Figures]:
    """The figures of the static form, and those of the other."""
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name), f"{workload.name}.mlir"
        command = [runner, *flags, *save(workload, folder)]
        dynamic, results = run(workload, [*command, str(folder / file), "--keep-dynamic"], folder)
        static, expected = run(workload, [*command, str(PROGRAMS / file)], folder)
    for got, want in zip(results, expected, strict=True):
        if got.tobytes() != want.tobytes():
            wide = want.astype(np.float64)
            margin = workload.tolerance * np.nanmax(np.abs(wide))
            np.testing.assert_allclose(got.astype(np.float64), wide, 0, margin)
    return static, dynamic


def report_time(static: Figures, dynamic: Figures) -> float:
    ratio = dynamic["median_ms"] / static["median_ms"]
    print(
        f"{static['median_ms']:9.3f} -> {dynamic['median_ms']:9.3f} ms  {ratio:5.2f}x"
        f"   compiling {static['compile_ms']:4.0f} -> {dynamic['compile_ms']:4.0f} ms"
        + (": too slow" if ratio > WORST_TIME else "")
    )
    return ratio


def report_traffic(static: Figures, dynamic: Figures) -> float:
    before, after = (f["global_load_bytes"] + f["global_store_bytes"] for f in (static, dynamic))
    is_worse = dynamic["launches"] > static["launches"] or after > WORST_TRAFFIC * before
    print(
        f"launches {static['launches']} -> {dynamic['launches']}"
        f"   traffic {before / 1e6:8.2f} -> {after / 1e6:8.2f} MB  {after / before:5.2f}x"
        + (": too much" if is_worse else "")
    )
    return after / before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runner", default="pane-runner", help="path of pane-runner")
    parser.add_argument("--only", default="", help="regular expression on workload names")
    parser.add_argument("--measure", choices=MEASURES, help="only this; the default is both")
    parser.add_argument("--save", type=Path, help="only write the programs and their inputs here")
    options = parser.parse_args()
    chosen = [w for w in WORKLOADS if re.search(options.only, w.name) and w.symbols is not None]
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
        for workload in chosen:
            print(options.save / f"{workload.name}.mlir", *save(workload, options.save))
        return
    failed = []
    for kind in [options.measure] if options.measure else MEASURES:
        report, target = (
            (report_time, MEAN_TIME) if kind == "time" else (report_traffic, WORST_TRAFFIC)
        )
        ratios = []
        for workload in chosen:
            print(f"{workload.name:24}", end="", flush=True)
            try:
                ratios.append(report(*measure(workload, options.runner, MEASURES[kind])))
            except (subprocess.CalledProcessError, AssertionError) as error:
                print("wrong results" if isinstance(error, AssertionError) else "failed")
                failed.append(workload.name)
        if ratios:
            print(f"{kind}: geometric mean {statistics.geometric_mean(ratios):.2f}x", end=" ")
            print(f"(target {target}x), worst {max(ratios):.2f}x")
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
