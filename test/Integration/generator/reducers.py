"""Reducers, on data that makes their result the same however it is bracketed."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from reference.elements import COMPLEX, FLOATS, INTEGERS, kind_of, limits_of, storage_of
from reference.windows import op_name

from .builder import is_inexact

STABLEHLO_NAMES = {"sub": "subtract", "mul": "multiply", "min": "minimum", "max": "maximum"}
ORDERED = {"rising": 3, "falling": 3, "bits": 2, "special": 2, "sparse": 1, "dense": 1, "edges": 1}
KINDS = {
    "max": ORDERED,
    "min": ORDERED,
    "and": ["dense", "dense", "bits"],
    "or": ["sparse", "sparse", "bits"],
    "mul": ["signs", "signs", "special"],
}


class Scalars:
    """Writes a reducer's ops in arith, or in StableHLO if its operands are tensors."""

    def __init__(self, b):
        self.b = b

    def new(self, x, element=None):
        return self.b.new(element or x.element, x.shape)

    def apply(self, name, x, y, element=None):
        """`element` gives a scalar its signedness."""
        if x.shape is not None:
            return self.b.generic(STABLEHLO_NAMES.get(name, name), self.new(x), [x, y])
        text = f"{op_name(name, element or x.element)} {x}, {y} : {x.type}"
        return self.b.emit(self.new(x), text)

    def compare(self, direction, x, y, element=None):
        result = self.new(x, "i1")
        if x.shape is not None:
            attribute = f"#stablehlo<comparison_direction {direction.upper()}>"
            return self.b.generic("compare", result, [x, y], comparison_direction=attribute)
        if x.element in FLOATS:
            unordered = direction == "ne" or self.b.tape.chance(0.3)
            op = f"arith.cmpf {'u' if unordered else 'o'}"
        elif direction in ("eq", "ne"):
            op = "arith.cmpi "
        else:
            op = f"arith.cmpi {'s' if kind_of(element or x.element) == 'i' else 'u'}"
        return self.b.emit(result, f"{op}{direction}, {x}, {y} : {x.type}")

    def select(self, condition, x, y):
        op = "arith.select" if x.shape is None else "select"
        return self.b.generic(op, self.new(x), [condition, x, y])


@dataclass
class Reducer:
    inputs: list
    combine: Callable  # Takes Scalars, the accumulators and the elements.
    bounds: list | None = None  # Of the results, but for their inits.
    associative: bool = False


def make_whole(b, x, most):
    """`x`, or something made of it whose floats are whole and no larger than `most`."""
    if x.bound <= most:
        return x
    return b.convert(b.convert(x, "i8" if most >= 256 else "i1"), x.element)


def single(b, x, element, taps):
    names = {"add": 5, "max": 5, "min": 3, "mul": 1}
    if element in COMPLEX:
        names = {"add": 1}  # The sign of a zero in a product depends on the bracketing.
    elif element not in FLOATS:
        names |= {"and": 1, "or": 1, "xor": 1}
    name = b.tape.pick(names)
    if name == "add":
        x = b.suit(x, ["small", "special"] if is_inexact(element) else ["small", "bits"])
    else:
        x = b.suit(x, KINDS.get(name, ["bits"]))
    bound = x.bound
    if is_inexact(element) and name == "add":
        x = make_whole(b, x, 2**23 // taps)
        bound = 2 * taps * x.bound
    elif is_inexact(element) and name == "mul":
        x, bound = make_whole(b, x, 2 ** (16 // taps)), 2**20

    def combine(s, so_far, next_):
        return [
            s.apply(name, *((next_, so_far) if b.tape.chance(0.2) else (so_far, next_)), element)
        ]

    return Reducer([x], combine, [bound])


def several(b, x, element, taps):
    """Independent reducers in one region."""
    other = b.tensor(x.shape, b.tape.pick([x.element, "i32", "f32", "ui8", "bf16", "i1"]))
    with b.tape.group():
        first = single(b, x, element, taps)
    b.unread = other
    second = single(b, other, other.element, taps)
    return Reducer(
        first.inputs + second.inputs,
        lambda s, a, c, d, e: first.combine(s, a, d) + second.combine(s, c, e),
    )


def make_payload(b, x):
    if not x.rank or b.tape.chance(0.4):
        return b.tensor(x.shape, b.tape.pick(["i32", "i64", "ui8", "f32"]), ["bits", "ties"])
    axis = b.tape.between(0, x.rank - 1)
    return b.iota(x, axis)


def selection(b, x, element, taps):
    """Keeps one side by a comparison, which a NaN makes non-associative."""
    x = b.suit(x, ORDERED | {"ties": 3, "special": 5})
    direction, swapped = b.tape.pick(["gt", "ge", "lt", "le"]), b.tape.chance(0.3)
    inputs = [x, make_payload(b, x)] if b.tape.chance(0.8) else [x]

    def combine(s, *values):
        left, right = values[: len(inputs)], values[len(inputs) :]
        if swapped:
            left, right = right, left
        keeps = s.compare(direction, left[0], right[0], element)
        return [s.select(keeps, *pair) for pair in zip(left, right, strict=True)]

    return Reducer(inputs, combine)


def argmax(b, x, element, taps):
    """As JAX writes it: the first NaN wins, and among equals the lowest index."""
    x, payload = b.suit(x, ORDERED | {"ties": 3, "special": 5}), make_payload(b, x)
    direction = b.tape.pick(["gt", "lt"])

    def combine(s, value, index, next_value, next_index):
        wins = s.compare(direction, value, next_value, element)
        keeps = s.apply("or", wins, s.compare("ne", value, value))
        is_equal = s.compare("eq", value, next_value)
        tie = s.apply("and", is_equal, s.compare("lt", index, next_index, payload.element))
        keeps_index = s.apply("or", keeps, tie)
        return [s.select(keeps, value, next_value), s.select(keeps_index, index, next_index)]

    return Reducer([x, payload], combine)


def one_side(b, x, element, taps):
    side = b.tape.between(0, 1)
    return Reducer([b.suit(x, ["bits"])], lambda s, *values: [values[side]])


def composition(b, x, element, taps):
    """Composes maps x -> mx + c of integers: associative, unrecognised and not commutative."""

    def combine(s, m, c, n, d):
        return [s.apply("mul", m, n), s.apply("add", s.apply("mul", c, n), d)]

    inputs = [b.suit(x, ["signs"]), b.tensor(x.shape, x.element, ["bits"])]
    return Reducer(inputs, combine, associative=True)


def latest_nonzero(b, x, element, taps):
    """Associative, and not commutative. Its zero comes from outside the region."""

    def combine(s, so_far, next_):
        zero = b.number(0, next_.element, b.tape.chance(0.5), next_.shape)
        return [s.select(s.compare("eq", next_, zero), so_far, next_)]

    return Reducer([b.suit(x, ["sparse"])], combine, associative=True)


def unrecognised(b, x, element, taps):
    """These get the left fold, and so are exact on any data."""
    form = b.tape.pick(["a - b", "a + b * b", "a + a + a + b"])

    def combine(s, a, c):
        if form == "a - b":
            return [s.apply("sub", a, c)]
        if form == "a + b * b":
            return [s.apply("add", a, s.apply("mul", c, c))]
        return [s.apply("add", s.apply("add", s.apply("add", a, a), a), c)]

    return Reducer([b.suit(x, ["small", "fractions", "bits"])], combine)


def choose(b, x, element, taps):
    """`element` is the type that the first input is reduced in."""
    makers = {single: 60, several: 6, one_side: 2}
    if element not in COMPLEX:
        makers |= {selection: 8, argmax: 5}
    if element != "i1":
        makers |= {unrecognised: 5}
    if element in INTEGERS and element == x.element:
        makers |= {composition: 14, latest_nonzero: 3}
    with b.tape.group():
        return b.tape.pick(makers)(b, x, element, taps)


def rounding(b, x):
    """A reducer whose result may move by rounding error, on data that keeps the error small."""
    name = b.tape.pick(["add", "log-add-exp"])

    def combine(s, so_far, next_):
        total = s.apply("add", so_far, next_)
        if name == "add":
            return [total]
        larger, gap = s.apply("max", so_far, next_), s.apply("sub", so_far, next_)
        excess = gap
        ops = ["abs", "negate", "exponential", "log_plus_one"]
        for op in ops if gap.shape == () else ["math.absf", "arith.negf", "math.exp", "math.log1p"]:
            excess = b.generic(op, b.like(gap), [excess])
        return [s.select(s.compare("ne", gap, gap), total, s.apply("add", larger, excess))]

    return Reducer([x], combine)


def make_init(b, element, as_tensor):
    """Often an identity, and often not, since init must count exactly once."""
    numbers = [0, 1, 3, 0]
    if element in FLOATS:
        numbers += [-math.inf, math.inf, -math.inf, -0.0] + [math.nan] * b.tape.chance(0.2)
    elif element in INTEGERS:
        numbers += [*limits_of(element), -1]
    stored, shape = (element, ()) if as_tensor else (storage_of(element), None)
    return b.number(b.tape.pick(numbers), stored, b.tape.chance(0.7), shape)
