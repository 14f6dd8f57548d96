"""The text of a program under way, its inputs, and what is known of each value."""

import contextlib
import itertools
import math
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from random_data import KINDS, WHOLE_BOUNDS, Recipe
from reference import program
from reference.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    PLAIN,
    STORED,
    WITHOUT_NAN,
    Uniform,
    dtype_of,
    from_bits,
    kind_of,
)

from .extents import Extent, is_static, shape_in

# Vectors, warps, tiles and chunks are multiples of these.
UNITS = [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192]
FAVOURED = {"i32": 4, "f32": 8, "bf16": 2, "f16": 2, "ui8": 2, "i8": 1.5, "f64": 1.5}
RARE = dict.fromkeys(STORED, 0.1) | {e: 0.6 for e in FLOATS if dtype_of(e).itemsize == 1}
ELEMENTS = {e: (FAVOURED | RARE).get(e, 1) for e in [*FAVOURED, *PLAIN]}
LONGEST_INLINE, LONGEST_CONSTANT = 24, 5000


@dataclass(frozen=True)
class Value:
    name: str
    element: object
    shape: tuple | None  # None for a scalar.
    # If floats have a bound, each finite one is whole and no larger. Their sums are then exact.
    bound: float = math.inf
    copied: bool = False  # Even the bits of a NaN are fixed.

    def __str__(self):
        return self.name

    @property
    def type(self):
        if self.shape is None:
            return str(self.element)
        sizes = ["?" if isinstance(size, Extent) else size for size in self.shape]
        return program.tensor_type(sizes, self.element)

    @property
    def size(self):
        return math.prod(self.shape)

    @property
    def rank(self):
        return len(self.shape)


@dataclass
class Input:
    value: Value
    data: object  # A Recipe or an array.
    is_constant: bool
    donation: str | None = None

    def make(self):
        return self.data.make() if isinstance(self.data, Recipe) else self.data

    def with_shape(self, shape):
        return replace(
            self, value=replace(self.value, shape=shape), data=replace(self.data, shape=shape)
        )

    def in_run(self, run):
        shape = self.value.shape or ()
        return self if is_static(shape) else self.with_shape(shape_in(run, shape))


@dataclass
class Repertoire:
    """The weights of the steps, and how to update a tensor with one of any type."""

    steps: dict
    nesting_steps: dict
    write_into: Callable


def names(values):
    return ", ".join(map(str, values))


def types(values):
    return ", ".join(value.type for value in values)


def declare(values):
    return ", ".join(f"{value}: {value.type}" for value in values)


def array(numbers):
    return f"array<i64: {names(numbers)}>" if numbers else "array<i64>"


def is_quantized(element):
    return isinstance(element, Uniform) or element in STORED


def is_inexact(element):
    return element in FLOATS or element in COMPLEX


def stored_name(element):
    return next(name for name in PLAIN if dtype_of(name) == dtype_of(element))


def find_names(text):
    return set(re.findall(r"%v\d+", text))


def keep_needed(statements, last):
    """The text of the statements that `last` depends on, and of `last`."""
    needed, kept = find_names(last), [last]
    for results, text in reversed(statements):
        if needed.intersection(map(str, results)):
            needed |= find_names(text)
            kept.append(text)
    return "\n".join(reversed(kept))


def indent(text):
    return textwrap.indent(text, "  ")


class Builder:
    def __init__(self, tape, repertoire):
        self.tape, self.repertoire = tape, repertoire
        self.numbers = itertools.count()
        self.inputs = {}
        self.statements, self.visible = [], []
        self.counters = []  # Those of the enclosing loops.
        self.depth = 0
        self.theme = {}  # Factors for the weights of steps.
        self.room = 0  # The most elements that a new tensor should have.
        self.trips = 1  # How often the current block runs.
        self.may_canonicalize = True
        self.unread = None  # An input whose data may still change.

    def new(self, element, shape, **facts):
        shape = None if shape is None else tuple(shape)
        return Value(f"%v{next(self.numbers)}", element, shape, **facts)

    def like(self, x):
        """A new value of the type of `x`, of which nothing is known."""
        return self.new(x.element, x.shape)

    def moved(self, shape, *sources):
        """A new value whose elements all come from `sources`."""
        bound, copied = max(x.bound for x in sources), all(x.copied for x in sources)
        return self.new(sources[0].element, shape, bound=bound, copied=copied)

    def emit(self, result, text):
        """`result` is a value or a list of them."""
        results = result if isinstance(result, list) else [result]
        self.statements.append((results, f"{names(results)} = {text}"))
        return result

    def generic(self, op, result, operands, regions=(), **attributes):
        """Any op, in MLIR's generic form."""
        text = f'"{op if "." in op else "stablehlo." + op}"({names(operands)})'
        if regions:
            text += f" ({', '.join(regions)})"
        if attributes:
            text += " {" + ", ".join(f"{key} = {value}" for key, value in attributes.items()) + "}"
        results = types(result) if isinstance(result, list) else result.type
        return self.emit(result, f"{text} : ({types(operands)}) -> ({results})")

    def region(self, arguments, terminator, build, label=True):
        """The text of a region that ends with the values of `build(*arguments)`."""
        outer, self.statements = self.statements, []
        visible = len(self.visible)
        results = build(*arguments)
        text = keep_needed(self.statements, f"{terminator} {names(results)} : {types(results)}")
        self.statements, self.visible[visible:] = outer, []
        head = f"^bb0({declare(arguments)}):\n" if arguments and label else ""
        return f"{{\n{head}{indent(text)}\n}}"

    @contextlib.contextmanager
    def nested(self, trips=1, counter=None):
        outer = self.depth, self.trips, self.counters
        self.depth, self.trips = self.depth + 1, self.trips * max(trips, 1)
        self.counters = self.counters + [counter] * bool(counter)
        yield
        self.depth, self.trips, self.counters = outer

    def length(self, most, least=1, usual_least=0):
        """Often on or beside a multiple of a vector's or a tile's length.

        Only the shrinker goes below `usual_least`.
        """

        def sample(rng):
            units = [unit for unit in UNITS if unit <= most]
            if not units or rng.random() < 0.3:
                return round(math.exp(rng.uniform(0, math.log(max(most, 1)))))
            unit = rng.choice(units)
            return unit * rng.randint(1, min(most // unit, 3)) + rng.choice([-1, 0, 0, 1, 1, 2])

        return self.tape.between(least, max(most, least), lambda rng: max(sample(rng), usual_least))

    def shape(self, room):
        shape, rank = [], self.tape.pick({1: 28, 2: 40, 3: 18, 4: 9, 0: 4, 5: 1})
        for d in self.tape.each(range(rank)):
            # The last axis chosen takes most of the room that is left.
            fills = d == rank - 1 and self.tape.chance(0.75)
            size = self.length(room, usual_least=room // 4 + 1 if fills else 0)
            shape.insert(self.tape.between(0, d), 0 if self.tape.chance(0.004) else size)
            room = max(room // size, 1)
        return tuple(shape)

    def element(self):
        if not self.tape.chance(0.03):
            return self.tape.pick(ELEMENTS)
        return self.uniform()

    def uniform(self, count=1, axis=None):
        stored = self.tape.pick(["i8", "ui8", "i16", "i32"])
        expressed = self.tape.pick(
            dict.fromkeys(["f32", "f16", "bf16", "f64"], 3)
            | dict.fromkeys(["f8E3M4", "f8E4M3", "f8E4M3FN", "f8E5M2"], 1)
        )
        scale, zero = self.tape.pick([0.5, 0.3, 7.0]), self.tape.between(0, 9)
        scales = tuple(scale + i % 7 / 8 for i in range(count))
        limits = (0, 100) if self.tape.chance(0.15) else None
        return Uniform(stored, expressed, scales, (zero,) * count, axis, limits)

    def tensor(self, shape, element, kinds=tuple(KINDS)):
        """A new argument or constant."""
        with self.tape.group():
            value = self.new(element, shape, copied=True)
            is_constant = self.tape.chance(0.12) and value.size <= LONGEST_CONSTANT
            is_constant &= is_static(shape)
            donation = self.tape.pick({None: 6, "anonymous": 2, "named": 2})
            self.inputs[value.name] = Input(value, None, is_constant, donation)
            return self.fill(value, kinds)

    def fill(self, x, kinds):
        """Gives an input data of one of `kinds`."""
        kind, seed = self.tape.pick(kinds), self.tape.between(0, 999)
        self.inputs[x.name].data = Recipe(x.shape, stored_name(x.element), kind, seed)
        return replace(x, bound=WHOLE_BOUNDS.get(kind, math.inf))

    def suit(self, x, kinds):
        """Changes the data of `x` to one of `kinds`, if nothing has read it yet."""
        with self.tape.group():
            if x is not self.unread:
                return x
            self.unread = None
            return self.fill(x, kinds)

    def number(self, number, element, is_constant=True, shape=()):
        """A scalar or a tensor of one value. An integer wraps."""
        dtype = dtype_of(element)
        if kind_of(element) in "iu":
            number = from_bits(number % 2**64, element)
        elif element in FLOATS:
            number = float(np.array(float(number)).astype(dtype))
        data = np.full(shape or (), number, dtype)
        bound = 0
        if is_inexact(element) and np.isfinite(number):
            bound = abs(number) if number == round(number) else math.inf
        value = self.new(element, shape, bound=bound, copied=True)
        self.inputs[value.name] = Input(value, data, is_constant)
        return value

    def index(self, number):
        return self.emit(self.new("index", None), f"arith.constant {number} : index")

    def companion(self, x, kinds=tuple(KINDS)):
        """Something of the type of `x`: an earlier value, so that it has several uses, or not."""
        alike = [v for v in self.visible if (v.type, v.shape) == (x.type, x.shape)]
        earlier = [v for v in reversed(alike) if v.name != x.name]
        with self.tape.group():
            source = self.tape.pick({"input": 5, "earlier": 5, "uniform": 2, "itself": 0.5})
            if source == "earlier" and earlier:
                return self.tape.pick(earlier)
            if source == "uniform" and not is_quantized(x.element):
                return self.broadcast(self.tensor((), x.element, kinds), x.shape, like=x)
            return x if source == "itself" else self.tensor(x.shape, x.element, kinds)

    def size(self, n, *holders):
        """`n` as an index: from one of `holders` if they have it, or else from a new argument."""
        if not isinstance(n, Extent):
            return self.index(n)
        x = next((x for x in holders if n in x.shape), None) or self.tensor([n], "i8", ["small"])
        text = f"tensor.dim {x}, {self.index(x.shape.index(n))} : {x.type}"
        return self.emit(self.new("index", None), text)

    def generate(self, shape, element, build, *holders):
        """A map. `build` takes the indices, and gives the element."""
        sizes = [self.size(n, *holders) for n in shape if isinstance(n, Extent)]
        indices, result = [self.new("index", None) for _ in shape], self.new(element, shape)
        region = self.region(indices, "tensor.yield", lambda *at: [build(*at)])
        return self.emit(result, f"tensor.generate {names(sizes)} {region} : {result.type}")

    def shape_tensor(self, shape, *holders):
        """The operand from which a dynamic op of StableHLO takes its result's shape."""
        sizes = [
            self.generic("arith.index_cast", self.new("i32", None), [self.size(n, *holders)])
            for n in shape
        ]
        return self.generic("tensor.from_elements", self.new("i32", [len(shape)]), sizes)

    def iota(self, like, axis):
        result, attribute = self.new("i32", like.shape), {"iota_dimension": f"{axis} : i64"}
        if is_static(like.shape):
            return self.generic("iota", result, [], **attribute)
        sizes = self.shape_tensor(like.shape, like)
        return self.generic("dynamic_iota", result, [sizes], **attribute)

    def broadcast(self, x, shape, axes=(), like=None):
        result, attribute = self.moved(shape, x), {"broadcast_dimensions": array(axes)}
        if is_static(shape):
            return self.generic("broadcast_in_dim", result, [x], **attribute)
        sizes = self.shape_tensor(shape, like or x)
        return self.generic("dynamic_broadcast_in_dim", result, [x, sizes], **attribute)

    def reshape(self, x, shape):
        if x.shape == tuple(shape):
            return x
        return self.generic("reshape", self.moved(shape, x), [x])

    def convert(self, x, element, *flags):
        if x.element == element and not flags:
            return x
        bound = math.inf
        if is_inexact(x.element) and not is_quantized(element):
            # It may round up, and an infinity saturates to the largest number.
            bound = math.inf if "saturate" in flags or element in WITHOUT_NAN else 2 * x.bound
        elif x.element in ("i1", "i8", "ui8"):
            bound = 1 if x.element == "i1" else 256
        result = self.new(element, x.shape, bound=bound if is_inexact(element) else math.inf)
        text = f"pane.convert {' '.join([*flags, x.name])} : {x.type} -> {result.type}"
        return self.emit(result, text)

    def plain(self, x):
        """`x`, or what it stands for if it is quantized."""
        if isinstance(x.element, Uniform):
            return self.convert(x, x.element.expressed)
        return self.convert(x, stored_name(x.element))

    def signless(self, x):
        x = self.plain(x)
        return self.convert(x, x.element.removeprefix("u")) if x.element in INTEGERS else x

    def extract(self, x):
        return self.emit(self.moved(None, x), f"tensor.extract {x}[] : {x.type}")

    def box(self, x):
        result = self.moved((), x)
        return self.emit(result, f"tensor.from_elements {x} : {result.type}")

    def render(self, results):
        """The program's text, and the inputs that are its arguments."""
        body = keep_needed(self.statements, f"return {names(results)} : {types(results)}")
        used = find_names(body)
        inputs = [given for name, given in self.inputs.items() if name in used]
        arguments = [given for given in inputs if not given.is_constant]
        free = list(enumerate(results))
        signature = ", ".join(
            declare([given.value]) + donation_text(given, free) for given in arguments
        )
        constants = "".join(f"{constant_text(given)}\n" for given in inputs if given.is_constant)
        text = f"func.func @main({signature}) -> ({types(results)}) {{\n"
        text += indent(constants + body) + "\n}\n"
        return renumber(text), arguments


def donation_text(given, free):
    """The attribute of an argument. It may name one of the `free` results, which is then taken."""
    if not given.donation:
        return ""
    result = next((pair for pair in free if pair[1].type == given.value.type), None)
    if given.donation == "anonymous" or not result:
        return " {jax.buffer_donor = true}"
    free.remove(result)
    return f" {{tf.aliasing_output = {result[0]} : i32}}"


def constant_text(given):
    x, data = given.value, given.make()
    if data.size and not isinstance(given.data, Recipe) and not is_inexact(x.element):
        literal = str(data.flat[0].item()).lower()
        if x.shape is None:
            return f"{x} = arith.constant {literal}" + f" : {x.type}" * (x.element != "i1")
        return f"{x} = stablehlo.constant dense<{literal}> : {x.type}"
    text = program.constant_text(program.Value(x.name, x.element, data, x.shape is None))
    return text.replace("\n  ", "\n")


def renumber(text):
    """Names the values in order, so that equal programs have equal text."""
    numbers = {}
    return re.sub(r"%v\d+", lambda name: f"%v{numbers.setdefault(name[0], len(numbers))}", text)
