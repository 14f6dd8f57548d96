"""Checks seeded random chains of the four ops against the NumPy reference.

Flags that are not listed here, such as --chip=, go to pane-runner.
"""

import sys

import numpy as np
from harness import check, make_parser
from reference import windows
from reference.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    PLAIN,
    SIGNED,
    Uniform,
    dtype_of,
    edge_values,
    widen,
)
from reference.program import Program
from reference.windows import Axis

# Around vector lengths, warps and tiles.
SIZES = [1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 255, 257]
SIZES += [511, 513, 1023, 1025, 2049, 4100, 9001, 40000]
METHODS = [None, None, "direct", "doubling", "van-herk", "general"]
WIDER = {"i1": "i32", "i8": "i32", "ui8": "ui16", "i16": "i64", "f16": "f32", "f8E5M2": "bf16"}


class Chains:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.p = Program(self.rng)
        self.history = []

    def pick(self, choices):
        choices = list(choices)
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def chance(self, probability):
        return self.rng.random() < probability

    def shape(self):
        room, shape = self.pick([60, 3000, 3000, 40000, 300000]), []
        for _ in range(self.pick([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4])):
            shape.append(0 if self.chance(0.01) else self.pick(n for n in SIZES if n <= room))
            room //= max(shape[-1], 1)
        self.rng.shuffle(shape)
        return tuple(shape)

    def element(self):
        if self.chance(0.04):
            stored, expressed = self.pick(["i8", "ui8", "i16"]), self.pick(["f32", "f16"])
            return Uniform(stored, expressed, (self.pick([0.5, 0.3]),), (self.between(0, 9),))
        return self.pick([*PLAIN, "f32", "f32", "f32", "i32", "i32", "bf16", "ui8"])

    def maybe_fixed(self, value, probability):
        return self.p.fixed(value) if self.chance(probability) else value

    def tensor(self, shape, element):
        if element in FLOATS and self.chance(0.7):
            values = self.rng.integers(-8, 9, shape).astype(float)
            specials = self.rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
            share = self.pick([0, 0.001, 0.05])
            x = self.p.input(np.where(self.rng.random(shape) < share, specials, values), element)
        elif element in COMPLEX or self.chance(0.3):
            x = self.p.small(shape, element)
        elif element in PLAIN and self.chance(0.3):
            x = self.p.input(self.rng.choice(edge_values(element), shape), element)
        else:
            x = self.p.any(shape, element)
        if self.chance(0.4):
            self.p.statements[-1].attributes = " {jax.buffer_donor = true}"
        return self.maybe_fixed(x, 0.15)

    def starts(self, shape):
        starts = []
        for size in shape:
            element = self.pick(INTEGERS)
            info = np.iinfo(dtype_of(element))
            number = (
                self.between(-2, size + 1) if self.chance(0.85) else self.pick([-(2**64), 2**64])
            )
            number = min(max(number, info.min), info.max)
            start = (self.p.scalar if self.chance(0.2) else self.p.input)(number, element)
            start = self.maybe_fixed(start, 0.3)
            if not start.is_scalar and self.chance(0.2):
                start = self.p.convert(start, self.pick(INTEGERS))
            starts.append(start)
        return starts

    def block(self, shape):
        def size(n):
            return self.pick([n, n, max(n - 1, min(n, 1)), self.between(min(n, 1), n)])

        return tuple(0 if self.chance(0.01) else size(n) for n in shape)

    def slice(self, x):
        return self.p.slice(x, self.starts(x.shape), self.block(x.shape))

    def update(self, x):
        if self.chance(0.2):
            shape = tuple(n + self.between(0, 3) for n in x.shape)
            return self.p.update(self.tensor(shape, x.element), x, self.starts(shape))
        block = self.slice(x) if self.chance(0.4) else self.tensor(self.block(x.shape), x.element)
        return self.p.update(x, block, self.starts(x.shape))

    def convert(self, x):
        flags = [flag for flag in ("truncate", "saturate") if self.chance(0.2)]
        return self.p.convert(x, self.element(), *flags)

    def axis(self, n):
        kind = self.pick(["one"] * 3 + ["short"] * 3 + ["long"] * 2 + ["scan", "whole", "wild"])
        if kind == "one":
            return Axis(stride=self.pick([1, 1, 1, 1, 2]))
        if kind == "whole":
            return Axis(max(n, 1))
        if kind == "scan":
            size = max(n + self.pick([0, 0, 0, 1, -1]), 1)
            return Axis(size, low=size - 1) if self.chance(0.6) else Axis(size, high=size - 1)
        size = self.between(2, 5) if kind == "short" else self.between(2, min(n + 3, 300))
        pads = self.pick([(0, 0), ((size - 1) // 2, size // 2), (size - 1, 0)])
        if kind != "wild":
            return Axis(size, self.pick([1, 1, 1, 2, 3, size]), 1, self.pick([1] * 6 + [2]), *pads)
        size = self.between(1, 24)
        steps = [self.pick([1, 1, 2, 3, 4]) for _ in range(3)]
        return Axis(size, *steps, *(self.between(-4, 2 * size) for _ in range(2)))

    def axes(self, shape):
        while True:
            axes = [self.axis(n) for n in shape]
            taps = np.prod([axis.size for axis in axes], dtype=float)
            results = np.prod(
                [axis.count_windows(n) for axis, n in zip(axes, shape, strict=True)], dtype=float
            )
            if taps <= 5000 and taps * results <= 2e7 and (results or self.chance(0.1)):
                return axes

    def reducer(self, x):
        """A reducer whose result on `x` does not depend on the bracketing, and its inputs."""
        element = WIDER.get(x.element, x.element) if self.chance(0.2) else x.element
        parts = widen(np.stack([x.array.real, x.array.imag]) if element in COMPLEX else x.array)
        finite = parts[np.isfinite(parts)]
        sums = ["add"] * 3 if np.all((finite == np.rint(finite)) & (abs(finite) < 1000)) else []
        if element in COMPLEX:
            return windows.simple(self.pick([*sums, "sub"]), element), [x]
        if element in FLOATS and self.chance(0.25):
            by = windows.select_by(self.pick(windows.COMPARISONS), element, "i32")
            return self.pick([by, windows.argmax(element)]), [x, self.tensor(x.shape, "i32")]
        if element in INTEGERS and self.chance(0.1):
            return windows.compose(element), [x, self.tensor(x.shape, x.element)]
        if self.chance(0.1):
            last = windows.keep("last", element)
            odd = windows.horner(element) if element in INTEGERS else last
            return self.pick([last, windows.add_square(element) if element in FLOATS else odd]), [x]
        names = ["min", "max", "max"] + (sums if element in FLOATS else ["and", "or", "xor"])
        if element in INTEGERS:
            names += ["add", "add", "add", "mul", "sub"]
        return windows.simple(self.pick(names), element), [x]

    def window(self, x):
        if x.element not in PLAIN or "quant" in x.element:
            return self.convert(x)
        reducer, inputs = self.reducer(x)
        inits = []
        for element in reducer.elements:
            numbers = [0, 0, 1, 3]
            if element in FLOATS:
                numbers += [np.inf, -np.inf, -np.inf, -0.0]
            elif element in INTEGERS:
                numbers += [np.iinfo(dtype_of(element)).min, np.iinfo(dtype_of(element)).max]
            inits.append(self.maybe_fixed(self.p.scalar(self.pick(numbers), element), 0.6))
        results = self.p.window(inputs, inits, self.axes(x.shape), reducer)
        if len(inputs) == 1:
            return results
        self.p.check(results[1])
        return results[0]

    def loop(self, x):
        """Moves a block of one carried tensor into another, and perhaps swaps the two."""
        other = x if self.chance(0.3) else self.tensor(x.shape, x.element)
        sizes, read, written = self.block(x.shape), self.starts(x.shape), self.starts(x.shape)
        moving, source, swap = self.between(0, len(sizes)), self.between(0, 1), self.chance(0.5)
        smooth = x.element in INTEGERS and len(sizes) < 3 and self.chance(0.4)
        init = self.p.scalar(1, x.element) if smooth else None

        def body(step, *carried):
            block = self.p.slice(carried[source], read, sizes)
            if smooth:
                axes = [Axis(3, low=1, high=1) for _ in sizes]
                block = self.p.window(block, init, axes, windows.simple("add", x.element))
            starts = [step if d == moving else start for d, start in enumerate(written)]
            return [self.p.update(carried[0], block, starts), carried[1]][:: -1 if swap else 1]

        first, second = self.p.loop(self.between(1, 4), [x, other], body)
        if self.chance(0.5):
            self.p.check(second)
        return first

    def join(self, x):
        """Combines `x` with an earlier value, so that values have several uses."""
        if x.element not in [*SIGNED, *FLOATS]:
            return self.convert(x)
        other = self.pick(v for v in self.history if len(v.shape) == len(x.shape))
        if other.shape != x.shape:
            sizes = tuple(map(min, x.shape, other.shape))
            x, other = (self.p.slice(v, self.starts(v.shape), sizes) for v in (x, other))
        name = self.pick(["sub", "max"])
        other = self.p.convert(other, x.element)
        return self.p.apply(windows.op_name(name, x.element), windows.FUNCTIONS[name], x, other)

    def write_back(self, x):
        """Updates an earlier value with something computed from it."""
        dest = self.pick(self.history)
        sizes = tuple(map(min, x.shape, self.block(dest.shape)))
        block = self.p.convert(self.p.slice(x, self.starts(x.shape), sizes), dest.element)
        return self.p.update(dest, block, self.starts(dest.shape))

    def add_chain(self):
        x = self.tensor(self.shape(), self.element())
        steps = [self.slice, self.update, self.convert] * 2 + [self.window] * 5 + [self.loop]
        steps += [self.join, self.write_back] * 2
        self.history = []
        for _ in range(self.between(1, 6)):
            self.history.append(x)
            if self.chance(0.15):
                self.p.check(x)
            x = self.pick(steps)(x)
        self.p.check(x)


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--targets", default="cpu", help="comma-separated")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--programs", type=int, default=20)
    options, flags = parser.parse_known_args()
    outcomes = []
    for seed in range(options.seed, options.seed + options.programs):
        chains = Chains(seed)
        for _ in range(3):
            chains.add_chain()
        method = chains.pick(METHODS)
        forced = [f"--window-method={method}"] if method else []
        for target in options.targets.split(","):
            runner = [options.runner, "--verify-each", f"--target={target}", *forced, *flags]
            name = f"seed{seed}.{target}.{method or 'default'}"
            outcomes.append(check(name, chains.p, runner, False, options.keep))
    print(f"{sum(outcomes)} of {len(outcomes)} runs passed")
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
