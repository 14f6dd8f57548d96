"""Compares seeded random programs with the interpreter, and shrinks those that differ."""

import argparse
import concurrent.futures
import contextlib
import functools
import re
import sys
from pathlib import Path

from generator.cases import ARM_CHIPS, STAGES, TARGETS, generate
from generator.shrink import shrink
from generator.worker import Worker

# A fresh process for each batch keeps what one program leaves behind from piling up.
BATCH = 50


def classify(fault):
    """Shrinking must not slip from one fault to another."""
    return fault and (fault.target, re.sub(r"[^a-z ]", "", fault.message.split("'")[0])[:10])


def shrink_case(worker, case, fault, make):
    """The smallest case with the same fault, and its message."""
    targets, faults = [fault.target] * bool(fault.target), {}

    def find_fault(case):
        key = case.as_test(fault.target, "")
        if key not in faults:
            faults[key] = worker.find_fault(case, targets)
        return faults[key]

    def replay(recording):
        smaller = make(recording)
        return smaller.recording if classify(find_fault(smaller)) == classify(fault) else None

    case = make(shrink(case.recording, replay))
    return case, (find_fault(case) or fault).message


def check_batch(options, seeds):
    """Returns the number of programs that failed."""
    failures = 0
    with contextlib.closing(Worker(options.differ)) as worker:
        for seed in seeds:
            case = options.make(seed)
            fault = worker.find_fault(case, options.targets)
            if not fault:
                continue
            failures += 1
            way = case.ways.get(fault.target, "interpreter")
            print(f"FAIL seed {seed} on {way}: {fault.message}", flush=True)
            if options.keep:
                case, message = shrink_case(worker, case, fault, options.make)
                test = options.keep / f"seed{seed}.mlir"
                test.write_text(case.as_test(fault.target, message))
                print(f"shrunk to {test}:\n{test.read_text()}", flush=True)
            if options.stop:
                break
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--programs", type=int, default=100)
    parser.add_argument("--targets", nargs="*", choices=[*TARGETS, *ARM_CHIPS], default=TARGETS)
    parser.add_argument("--inexact", action="store_true", help="end each program in a freedom")
    parser.add_argument("--dynamic", action="store_true", help="use ?, and several shapes")
    parser.add_argument("--resume", choices=[*STAGES, "last"], help="always go through that text")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="shrink each failure to a test in this folder")
    parser.add_argument("--stop", action="store_true", help="end at the first failure")
    parser.add_argument("--show", action="store_true", help="print the programs, and run none")
    parser.add_argument("--differ", default="pane-differ", help="the path of that tool")
    options = parser.parse_args()
    options.make = functools.partial(
        generate,
        inexact=options.inexact,
        resume=options.resume,
        is_dynamic=options.dynamic,
        # A seed gives each target the same way, whichever others are left out.
        targets=[*TARGETS, *ARM_CHIPS] if ARM_CHIPS.keys() & options.targets else TARGETS,
    )
    seeds = range(options.seed, options.seed + options.programs)
    if options.show:
        for seed in seeds:
            print(options.make(seed).as_test(options.targets[-1], f"Seed {seed}."))
        return
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    batches = [seeds[first : first + BATCH] for first in range(0, len(seeds), BATCH)]
    failures = 0
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        run = pool.map if options.jobs > 1 else map
        for count in run(functools.partial(check_batch, options), batches):
            failures += count
            if failures and options.stop:
                pool.shutdown(cancel_futures=True)
                sys.exit("stopped at a failure")
    print(f"{len(seeds) - failures} of {len(seeds)} programs passed")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
