"""Checks and times the programs of the bundle that this file is in.

It needs the GPU's driver and Python 3.10. If they are there, it also uses compute-sanitizer, and
times JAX and PyTorch.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from runtime import ON_DEVICE, Device, Failure, Program
from values import find_difference, is_right

HERE = Path(__file__).resolve().parent
SANITIZERS = {"memcheck": "", "racecheck": r"^windows\.", "synccheck": r"^windows\."}


def median_ms(
    time_ms: Callable[[Callable[[], object]], float], call: Callable[[], object]
) -> float:
    """Times batches of about 20 ms, so that the wait after the last call hardly counts."""
    once = time_ms(call)
    if once > 1000:
        return once
    count = max(1, min(100, int(20 / max(time_ms(call), 1e-3))))

    def batch() -> None:
        for _ in range(count):
            call()

    return statistics.median(time_ms(batch) for _ in range(5)) / count


def check_case(device: Device, folder: Path, rules: list[dict[str, Any]]) -> bool:
    with Program(device, folder / "program.so") as program:
        program.prepare(
            [(folder / f"input{n}").read_bytes() for n in range(len(program.arguments))]
        )
        program()
        outputs = program.download()
    passed = True
    for n, (result, output, rule) in enumerate(zip(program.results, outputs, rules, strict=True)):
        wanted = (folder / f"result{n}").read_bytes()
        if difference := find_difference(result["dtype"], output, wanted, rule):
            print(f"FAIL {folder.name}: {rule['label']} ({result['dtype']}): {difference}")
            passed = False
    return passed


def sanitize(names: list[str]) -> bool:
    sanitizer = shutil.which("compute-sanitizer")
    if not sanitizer:
        print("sanitizer: skipped, as compute-sanitizer is not on the PATH")
        return True
    passed = True
    for tool, pattern in SANITIZERS.items():
        chosen = "|".join(re.escape(name) for name in names if re.search(pattern, name))
        if chosen:
            command = [sanitizer, f"--tool={tool}", "--error-exitcode=1", sys.executable, __file__]
            status = subprocess.call([*command, f"--only=^({chosen})$", "--corpus-only"])
            print(f"{tool}: {'FAILED' if status else 'passed'}", flush=True)
            passed &= status == 0
    return passed


def time_peer(peer: str, name: str, target: str) -> float | None:
    """Each peer gets a process of its own, since they take the device's memory for themselves."""
    command = [sys.executable, "-B", str(HERE / "peers.py"), peer, name, target]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"{name}: no time for {peer}: {done.stderr.strip().splitlines()[-1:]}")
        return None
    return float(done.stdout) if done.stdout.strip() else None


def time_copy(device: Device, traffic: int) -> float:
    source, to = device.allocate(traffic // 2), device.allocate(traffic // 2)
    time = median_ms(device.time_ms, lambda: device.copy(to, source, traffic // 2, ON_DEVICE))
    device.free(source)
    device.free(to)
    return time


def rank_schedules(device: Device, name: str, facts: dict[str, Any], chosen_ms: float) -> bool:
    """Prints the schedules from the fastest on. Gives whether all are right."""
    ranking = []
    for number, schedule in enumerate(facts["schedules"][1:], 1):
        with Program(device, HERE / "workloads" / f"{name}.{number}.so") as program:
            verdict = "" if is_right(program, facts) else "WRONG"
            ranking.append((median_ms(device.time_ms, program), verdict, schedule))
    if ranking:
        ranking.append((chosen_ms, "chosen", facts["schedules"][0]))
    for ms, verdict, schedule in sorted(ranking):
        print(f"    {ms / chosen_ms:5.2f}x the time {verdict:6}  {schedule}", flush=True)
    return all(verdict != "WRONG" for _, verdict, _ in ranking)


def check_workload(device: Device, name: str, facts: dict[str, Any], peers_on: str | None) -> bool:
    with Program(device, HERE / "workloads" / f"{name}.so") as program:
        right = is_right(program, facts)
        times: dict[str, float | None] = {"pane": (own := median_ms(device.time_ms, program))}
    times["copy"] = copy = time_copy(device, facts["bytes"])
    if peers_on:
        times |= {peer: time_peer(peer, name, peers_on) for peer in ("jax", "torch")}
    columns = "  ".join(f"{who} {ms:.4f} ms" for who, ms in times.items() if ms is not None)
    verdict = "right" if right else "WRONG"
    print(f"{name:24} {verdict}  {copy / own:4.0%} of copy speed  {columns}", flush=True)
    return rank_schedules(device, name, facts, own) and right


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for cases and workloads")
    parser.add_argument("--corpus-only", action="store_true", help="no sanitizer and no timing")
    parser.add_argument("--no-peers", action="store_true", help="time neither JAX nor PyTorch")
    options = parser.parse_args()
    manifest = json.loads((HERE / "manifest.json").read_text())
    target = manifest["target"]
    cases, workloads = (
        {name: facts for name, facts in manifest[part].items() if re.search(options.only, name)}
        for part in ("corpus", "workloads")
    )

    device = Device(HERE, target)
    print(f"target {target}: code for {manifest['chip'] or 'the default chip'}", end="")
    print(f", on {device.chip}" if device.chip else ", not on a GPU", flush=True)
    outcomes = [check_case(device, HERE / "corpus" / name, rules) for name, rules in cases.items()]
    print(f"corpus: {sum(outcomes)} of {len(outcomes)} cases passed", flush=True)
    if not options.corpus_only:
        if target == "cuda" and cases:
            outcomes.append(sanitize(list(cases)))
        peers_on = None if options.no_peers or target.endswith("-sim") else target
        outcomes += [check_workload(device, *workload, peers_on) for workload in workloads.items()]
    return bool(outcomes) and all(outcomes)


if __name__ == "__main__":
    try:
        sys.exit(not main())
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(failure.status)
