"""Writes the programs of Pane's functions, for any extent and any strides."""

import contextlib
import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from pane._axes import MAX_RANK
from pane._elements import NAMES
from pane._program import Program

#: A shape in which None is a size that the program does not know.
Pattern = tuple[int | None, ...]

# Up to this length, vector lanes run along the axis before the last, and the compiler must know.
_LONGEST_STATIC_AXIS = 4

T = TypeVar("T")


def pattern_of(shape: Sequence[int]) -> Pattern:
    if len(shape) > 1 and 0 < shape[-1] <= _LONGEST_STATIC_AXIS:
        return (None,) * (len(shape) - 1) + (shape[-1],)
    return (None,) * len(shape)


def split_for_carriers(sizes: Sequence[T]) -> list[Sequence[T]]:
    """A carrier of sizes has one more axis, which the limit on the rank may not leave room for."""
    return [sizes] if len(sizes) < MAX_RANK else [sizes[:1], sizes[1:]]


def _name(element: int | str) -> str:
    return element if isinstance(element, str) else NAMES[element]


def tensor(pattern: Sequence[int | None], element: int | str) -> str:
    sizes = "".join("?x" if size is None else f"{size}x" for size in pattern)
    return f"tensor<{sizes}{_name(element)}>"


class Operand(NamedTuple):
    """What a program knows of an array.

    A dense one is one argument. Any other is its flat base, a carrier of its sizes, its offset in
    the base, and a stride for each of its first `strided` axes. The other axes lie densely.
    """

    element: int
    pattern: Pattern
    strided: int | None = None

    @property
    def type(self) -> str:
        return tensor(self.pattern, self.element)


class _Strided(NamedTuple):
    """The names of a strided operand's parts."""

    base: str
    sizes: list[str]
    offset: str
    strides: list[str]


class ProgramText:
    """A function that is being written. Each method appends ops, and some append parameters."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._parameters: list[str] = []
        self._lines: list[str] = []

    def add(self, ops: str) -> None:
        self._lines.append(ops)

    def value(self, op: str) -> str:
        name = f"%{len(self._lines)}"
        self.add(f"{name} = {op}")
        return name

    def index(self, op: str, *operands: object) -> str:
        return self.value(f"arith.{op} {', '.join(map(str, operands))} : index")

    def parameter(self, type_: str, is_donated: bool = False, name: str = "") -> str:
        name = name or f"%argument{len(self._parameters)}"
        self._parameters.append(f"{name}: {type_}" + " {tf.aliasing_output = 0 : i32}" * is_donated)
        return name

    def sizes_of(self, name: str, type_: str, pattern: Pattern) -> list[str]:
        return [
            self.value(f"tensor.dim {name}, {self.index('constant', axis)} : {type_}")
            if size is None
            else self.index("constant", size)
            for axis, size in enumerate(pattern)
        ]

    def sizes_parameter(self, pattern: Pattern) -> list[str]:
        """Sizes come as the shape of an empty array, since no shape may depend on data."""
        sizes = []
        for part in split_for_carriers(pattern):
            type_ = tensor((*part, 0), "i8")
            sizes += self.sizes_of(self.parameter(type_), type_, tuple(part))
        return sizes

    def index_parameter(self, element: int | str = "i64") -> str:
        type_ = tensor((), element)
        name = self.parameter(type_)
        wide = self.value(f"pane.convert saturate {name} : {type_} -> tensor<i64>")
        number = self.value(f"tensor.extract {wide}[] : tensor<i64>")
        return self.value(f"arith.index_cast {number} : i64 to index")

    def strided_parameters(self, operand: Operand, is_donated: bool = False) -> _Strided:
        base = self.parameter(tensor([None], operand.element), is_donated)
        sizes, offset = self.sizes_parameter(operand.pattern), self.index_parameter()
        strides = [self.index_parameter() for _ in range(operand.strided or 0)]
        return _Strided(base, sizes, offset, strides)

    def clamp(self, value: str, least: str, most: str) -> str:
        return self.index("minsi", self.index("maxsi", value, least), most)

    def locate(self, offset: str, position: Sequence[str], strides: Sequence[str]) -> str:
        for along, stride in zip(position, strides, strict=True):
            offset = self.index("addi", offset, self.index("muli", along, stride))
        return offset

    @contextlib.contextmanager
    def _generate(
        self, name: str, sizes: Sequence[str], pattern: Pattern, element: int | str
    ) -> Iterator[list[str]]:
        """Gives a position. The last value that is added meanwhile is the element there."""
        position = [f"{name}_{axis}" for axis in range(len(pattern))]
        unknown = [size for size, known in zip(sizes, pattern, strict=True) if known is None]
        self.add(f"""{name} = tensor.generate {", ".join(unknown)} {{
          ^bb0({", ".join(f"{along}: index" for along in position)}):""")
        yield position
        self.add(f"tensor.yield %{len(self._lines) - 1} : {_name(element)} }}")
        self.add(f": {tensor(pattern, element)}")

    def complete_strides(self, strides: Sequence[str], sizes: Sequence[str]) -> list[str]:
        """Adds the strides of the axes that lie densely."""
        dense = [self.index("constant", 1)]
        for size in reversed(sizes[len(strides) :]):
            dense.insert(0, self.index("muli", dense[0], size))
        return [*strides, *dense[1:]]

    def locate_rows(
        self, name: str, pattern: Pattern, sizes: Sequence[str], offset: str, strides: Sequence[str]
    ) -> None:
        """Defines `name` as a tensor of `pattern` with the offset of each position."""
        with self._generate(name, sizes, pattern, "i64") as position:
            self.value(f"arith.index_cast {self.locate(offset, position, strides)} : index to i64")

    def read(self, name: str, operand: Operand, is_donated: bool = False) -> None:
        """Takes the parameters of `operand`, and defines `name` as its tensor."""
        if operand.strided is None:
            self.parameter(operand.type, is_donated, name)
            return
        base, sizes, offset, strides = self.strided_parameters(operand)
        element, pattern, count = operand.element, operand.pattern, operand.strided
        flat = tensor([None], element)
        if count == len(pattern):
            with self._generate(name, sizes, pattern, element) as position:
                at = self.locate(offset, position, strides)
                self.value(f"tensor.extract {base}[{at}] : {flat}")
            return

        # The importer clamps each index that it cannot prove to be in range, and a clamped row is
        # read element by element. It does accept a row that is checked to fit and clamped whole.
        width = functools.reduce(functools.partial(self.index, "muli"), sizes[count:])
        (length,), zero = self.sizes_of(base, flat, (None,)), self.index("constant", 0)
        self.add(f'cf.assert {self.index("cmpi", "sge", length, width)}, "a row leaves its base"')
        last = self.index("subi", length, width)
        known = None if None in pattern[count:] else math.prod(filter(None, pattern[count:]))
        rows = (*pattern[:count], known)
        is_whole = len(rows) == len(pattern)
        source = name if is_whole else f"{name}_rows"
        with self._generate(source, [*sizes[:count], width], rows, element) as (*position, column):
            start = self.clamp(self.locate(offset, position, strides), zero, last)
            self.value(f"tensor.extract {base}[{self.index('addi', start, column)}] : {flat}")
        if not is_whole:
            groups = [*([axis] for axis in range(count)), list(range(count, len(pattern)))]
            self.add(f"""{name} = tensor.expand_shape {source} {groups}
              output_shape {mix(sizes, pattern)} : {tensor(rows, element)} into {operand.type}""")

    def finish(self, types: str, target: str, names: str = "%result") -> Program:
        """The program that returns the values `names`, which have `types`."""
        head = f"func.func @{self._name}({', '.join(self._parameters)}) -> ({types}) {{"
        text = "\n".join([head, *self._lines, f"return {names} : {types}", "}"])
        return Program(text.encode(), f"<pane.{self._name}>", target=target)


def mix(sizes: Sequence[str], pattern: Pattern) -> str:
    """A list with the numbers of `pattern`, and the values of `sizes` for the rest."""
    pairs = zip(sizes, pattern, strict=True)
    return f"[{', '.join(size if known is None else str(known) for size, known in pairs)}]"
