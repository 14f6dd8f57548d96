"""Seeded arrays, each made to expose a kind of fault. As a command, saves one as .npy."""

import argparse
from dataclasses import dataclass

import numpy as np
from reference.elements import (
    COMPLEX,
    FLOATS,
    any_values,
    bits_of,
    dtype_of,
    edge_values,
    from_bits,
    small_values,
    width_of,
)

np.seterr(all="ignore")


def small(rng, count, element):
    return small_values(rng, count, element)


def ties(rng, count, element):
    return small_values(rng, count, element, limit=1)


def signs(rng, count, element):
    """A product of these never becomes 0."""
    if element in FLOATS or element == "i1":
        return rng.choice([1, -1], count)
    return from_bits(bits_of(any_values(rng, count, element)) | 1, element)


def sparse(rng, count, element):
    """Mostly zeros, so that a long `or` or `max` still depends on its window."""
    values = small(rng, count, element)
    return np.where(rng.random(count) < pick_share(rng, count), values, np.zeros((), values.dtype))


def dense(rng, count, element):
    """The same for `and` and `min`."""
    values = sparse(rng, count, element).astype(dtype_of(element))
    if element in FLOATS:
        return -abs(values)
    return ~values if element == "i1" else from_bits(~bits_of(values), element)


def rising(rng, count, element):
    """The ends of each window hold its least and its greatest value."""
    if element == "i1":
        return np.arange(count) % (count // 3 + 2) > count // 6
    steps = np.cumsum(rng.integers(0, 3, count)) - count
    if element not in FLOATS:
        return from_bits(steps, element)
    # Successive bit patterns, since narrow floats have few whole numbers.
    sign = 1 << (width_of(element) - 1)
    magnitudes = (abs(steps) % min(sign * 15 // 16, 2**62)).astype(np.uint64)
    bits = magnitudes | (steps < 0).astype(np.uint64) * np.uint64(sign)
    return from_bits(bits, element)


def falling(rng, count, element):
    return rising(rng, count, element)[::-1]


def fractions(rng, count, element):
    return rng.uniform(-2, 2, count) if element in FLOATS else small(rng, count, element)


def special(rng, count, element):
    values = small(rng, count, element)
    if element not in FLOATS:
        return values
    strays = rng.choice([np.nan, -np.nan, np.inf, -np.inf, -0.0], count).astype(values.dtype)
    return np.where(rng.random(count) < pick_share(rng, count), strays, values)


def edges(rng, count, element):
    return rng.choice(edge_values(element), count)


def bits(rng, count, element):
    return any_values(rng, count, element)


def pick_share(rng, count):
    return rng.choice([0.3, 0.03, 3 / (count + 3)])


KINDS = {
    kind.__name__: kind
    for kind in (
        small,
        ties,
        signs,
        sparse,
        dense,
        rising,
        falling,
        fractions,
        special,
        edges,
        bits,
    )
}
# No finite float of these kinds is a fraction, or is larger than this.
WHOLE_BOUNDS = {"small": 8, "ties": 1, "signs": 1, "sparse": 8, "dense": 8, "special": 8}


@dataclass(frozen=True)
class Recipe:
    """`element` is as pane-runner spells it."""

    shape: tuple
    element: str
    kind: str
    seed: int

    def make(self):
        rng, count = np.random.default_rng(self.seed), int(np.prod(self.shape))
        part = self.element[8:-1] if self.element in COMPLEX else self.element
        count *= 1 if part == self.element else 2
        values = np.ascontiguousarray(KINDS[self.kind](rng, count, part), dtype_of(part))
        return values.view(dtype_of(self.element)).reshape(self.shape)

    def __str__(self):
        return f"'{'x'.join([*map(str, self.shape), self.element])}' {self.kind} {self.seed}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("type", help="such as 2x3xf32")
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("seed", type=int)
    options = parser.parse_args()
    element = options.type.lstrip("0123456789x")
    shape = tuple(map(int, options.type.removesuffix(element).split("x")[:-1]))
    np.save(options.file, Recipe(shape, element, options.kind, options.seed).make())


if __name__ == "__main__":
    main()
