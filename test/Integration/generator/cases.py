"""A whole program with its inputs, the ways to run it, and its form as a lit test."""

import platform
import shlex
from dataclasses import dataclass
from pathlib import Path

from reference.elements import COMPLEX, FLOATS

from . import chains, dynamic, elementwise, windows
from .builder import LONGEST_INLINE, Builder, stored_name
from .extents import RUNS, Extent
from .tape import Tape

# The most elements of the first input. The largest are for several threads, tiles and chunks.
ROOMS = {1000: 22, 60: 10, 5000: 28, 20_000: 23, 70_000: 13, 300_000: 3.7, 1_200_000: 0.3}
METHODS = {None: 12, "direct": 1, "doubling": 3, "van-herk": 3.5, "general": 0.5}
STAGES = {"pane": 1, "linalg": 4, "kernel": 1}
CHIPS = {
    "cpu": {None: 6},
    "cuda-sim": {None: 6, "sm_90": 3, "sm_75": 1},
    "rocm-sim": {None: 6, "gfx1100": 3},
}
if platform.machine() == "x86_64":
    CHIPS["cpu"]["x86-64"] = 1.5
    if {"avx2", "f16c"} <= set(Path("/proc/cpuinfo").read_text().split()):
        CHIPS["cpu"]["x86-64-v3"] = 2.5
TARGETS = ["canonicalize", *CHIPS]
# These run under qemu, and only when asked for.
ARM_CHIPS = {
    "neon": {"neoverse-n1": 3, "armv8-a": 1},
    "sve": {"neoverse-v1": 6, "a64fx": 2, "neoverse-v2": 2},
}


@dataclass
class Case:
    text: str
    runs: list  # The inputs of each.
    flags: list
    ways: dict  # For each target, the value of pane-differ's --run.
    recording: list

    def write_inputs(self, stem, save):
        """The flags for the inputs. `save` takes the path and the input of each large one."""
        flags = []
        for run, arguments in enumerate(self.runs):
            flags += ["--next"] * (run > 0)
            for number, given in enumerate(arguments, run * len(arguments)):
                if given.value.shape and given.value.size > LONGEST_INLINE:
                    save(f"{stem}.{number}.npy", given)
                    flags.append(f"--input=@{stem}.{number}.npy")
                else:
                    flags.append(f"--input={format_inline(given)}")
        return flags

    def as_test(self, target, fault):
        commands = []

        def save(path, given):
            commands.append(f"%python %source/test/Integration/random_data.py {path} {given.data}")

        flags = self.flags + [f"--run={self.ways.get(target)}"] * bool(target)
        flags += self.write_inputs("%t", save)
        lines = [fault, *["REQUIRES: numpy"] * bool(commands), *(f"RUN: {c}" for c in commands)]
        command = "RUN: pane-differ %s"
        for flag in (flag if "%t" in flag else shlex.quote(flag) for flag in flags):
            if len(command) + len(flag) > 90:
                lines.append(command + " \\")
                command = "RUN:  "
            command += " " + flag
        return "".join(f"// {line}\n" for line in [*lines, command]) + "\n" + self.text


def format_inline(given):
    data, element = given.make(), stored_name(given.value.element)
    if element in COMPLEX:
        items = [f"({z.real},{z.imag})" for z in data.ravel().tolist()]
    else:
        items = [str(x) for x in data.astype(float if element in FLOATS else object).ravel()]
    items = items[:1] if len(set(items)) == 1 else items
    return "x".join([*map(str, data.shape), element]) + "=" + ",".join(items).lower()


def end_inexactly(b, x):
    """One of the two freedoms, on numbers that keep the error small."""
    element = b.tape.pick(["f32", "f64", "f16", "bf16", "complex<f32>", "complex<f64>"])
    scale = b.broadcast(b.number(1 / 64, element), x.shape, like=x)
    x = b.convert(b.convert(x, "i8"), element)
    if element in COMPLEX:
        x = b.generic("add", b.like(x), [x, b.tensor(x.shape, element, ["fractions"])])
    x = b.generic("multiply", b.like(x), [x, scale])
    if element in FLOATS and b.tape.chance(0.5):
        return windows.rounding_window(b, b.generic("abs", b.like(x), [x]))
    if b.tape.chance(0.4):
        x = b.tensor(x.shape, element, ["special"])
    return elementwise.function(b, x)


def follow_inexactly(b, x):
    """Ops that carry, cancel or magnify an error. None looks at the bits of a NaN."""
    for _ in b.tape.repeat([4, 3, 2, 1]):
        if x.element not in FLOATS:
            return b.generic(b.tape.pick(["add", "multiply"]), b.like(x), [x, x])
        step = b.tape.pick({"function": 3, "arithmetic": 4, "window": 2, "convert": 2})
        if step == "function":
            x = elementwise.function(b, x)
        elif step == "arithmetic":
            op = b.tape.pick(["subtract", "add", "multiply", "divide", "maximum", "remainder"])
            x = b.generic(op, b.like(x), [x, b.tensor(x.shape, x.element, ["fractions"])])
        elif step == "window":
            x = windows.rounding_window(b, x)
        else:
            element = b.tape.pick(["f32", "f64", "bf16", "f16", "f8E4M3FN", "i8", "ui8", "i1"])
            x = b.convert(x, element)
    return x


def choose_stage(b, stages, always):
    """Settings that write a stage's text, perhaps edit it, and compile that."""
    stage = b.tape.pick({None: 0 if always else 2 * sum(stages.values()), **stages})
    if stage is None:
        return ["canonicalize"] * (b.may_canonicalize and b.tape.chance(0.1))
    edits = ["canonicalize"] * (always or b.tape.chance(0.6))
    if stage == "linalg" and b.tape.chance(0.7):
        edits.append(f"schedule={b.tape.between(0, 999)}")
    return [f"resume={stage}", *edits]


def choose_way(b, target, resume, is_dynamic):
    tape, settings = b.tape, [target]
    if target == "canonicalize":
        first = tape.pick(["import", "resume=linalg", *[""] * b.may_canonicalize])
        return ",".join(
            filter(None, ["cpu" if is_dynamic else "interpreter", first, "canonicalize"])
        )
    if target in ARM_CHIPS:
        chip, target = tape.pick(ARM_CHIPS[target]), "cpu"
        settings = [target, f"chip={chip}", f"qemu={chip}"]
    elif chip := tape.pick(CHIPS[target]):
        settings.append(f"chip={chip}")
    # The general path would take minutes over a long scan.
    if (method := tape.pick(METHODS)) and (method != "general" or b.room <= 20_000):
        settings.append(f"window-method={method}")
    last = "vector" if target == "cpu" else "gpu"
    stages = {resume: 1} if resume in STAGES else {**STAGES, last: 1}
    settings += choose_stage(b, {last: 1} if resume == "last" else stages, bool(resume))
    settings += ["donate"] * tape.chance(0.7)
    if target == "cpu":
        # Guards take temporaries apart, so the plan that packs them needs runs without.
        settings += ["guard"] * tape.chance(0.85) + ["threads=3"] * tape.chance(0.3)
    else:
        settings.append(f"order={tape.between(0, 9)}")
        settings += ["by-value"] * tape.chance(0.25)
    return ",".join(settings)


def choose_runs(b, arguments):
    """The inputs of several runs. In the last, one size is off, so the shapes may not fit."""
    runs = [[given.in_run(run) for given in arguments] for run in range(RUNS)]
    places = [
        (number, d)
        for number, given in enumerate(arguments)
        for d, size in enumerate(given.value.shape or ())
        if isinstance(size, Extent) and size.sizes[0] > 0
    ]
    if len(places) > 1 and b.tape.chance(0.5):
        number, d = b.tape.pick(places)
        runs.append(list(runs[0]))
        shape = list(runs[0][number].value.shape)
        shape[d] -= 1
        runs[-1][number] = runs[0][number].with_shape(tuple(shape))
    return [runs[0], *(run for run in b.tape.each(runs[1:]) if b.tape.chance(1))]


def generate(source, inexact=False, resume=None, is_dynamic=False, targets=TARGETS):
    """`source` is a seed or a recording. `inexact` makes the program use a freedom.

    `resume` makes each target canonicalize the text of that stage, and go on from there.
    `is_dynamic` gives the program `?` dimensions, and several runs.
    """
    tape = Tape(source)
    b = Builder(tape, dynamic.REPERTOIRE if is_dynamic else chains.REPERTOIRE)
    with tape.group():
        b.theme = chains.THEMES[tape.pick(dict.fromkeys(chains.THEMES, 1) | {"mixed": 5})]
        b.room = tape.pick(ROOMS)
        element, shape = b.element(), b.shape(b.room)
        if is_dynamic:
            shape = dynamic.vary_shape(b, shape)
    x = b.unread = b.tensor(shape, element)
    results = [chains.extend(b, x, [0, 18, 32, 26, 14, 7, 3])]
    for _ in tape.repeat([5, 4, 1]):
        # The latest is often the other result of a window or a loop.
        if b.visible:
            results.append(tape.pick(b.visible[::-1]))
    with tape.group():
        is_exact = not (tape.chance(0.06) or inexact)
        if not is_exact:
            results = [follow_inexactly(b, end_inexactly(b, results[0]))]
    text, arguments = b.render(results)
    flags = ["--exact"] * is_exact + ["--verify-each"] * tape.chance(0.1)
    ways = {target: choose_way(b, target, resume, is_dynamic) for target in tape.each(targets)}
    runs = choose_runs(b, arguments) if is_dynamic else [arguments]
    return Case(text, runs, flags + ["--keep-dynamic"] * is_dynamic, ways, tape.recording)
