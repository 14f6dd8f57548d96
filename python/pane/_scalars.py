"""Scalar code, written with Python's operators."""

from __future__ import annotations

from typing import Any

import numpy as np

from pane._elements import BOOL, DTYPES, INT64, NAMES, bits_of, kind_of
from pane._text import ProgramText

#: Stands among the elements for the type of sizes and positions.
INDEX = -1

# The op for booleans, signed and unsigned integers, floats and complex numbers.
_KINDS = "biufc"
_OPS = {
    "add": ("arith.ori", "arith.addi", "arith.addi", "arith.addf", "complex.add"),
    "sub": ("arith.xori", "arith.subi", "arith.subi", "arith.subf", None),
    "mul": ("arith.andi", "arith.muli", "arith.muli", "arith.mulf", "complex.mul"),
    "div": (None, "arith.divsi", "arith.divui", "arith.divf", None),
    "rem": (None, "arith.remsi", "arith.remui", None, None),
    "min": ("arith.andi", "arith.minsi", "arith.minui", "arith.minimumf", None),
    "max": ("arith.ori", "arith.maxsi", "arith.maxui", "arith.maximumf", None),
    "and": ("arith.andi", "arith.andi", "arith.andi", None, None),
    "or": ("arith.ori", "arith.ori", "arith.ori", None, None),
    "xor": ("arith.xori", "arith.xori", "arith.xori", None, None),
}


def _kind(element: int) -> str:
    return "i" if element == INDEX else kind_of(element)


def find_op(name: str, element: int) -> str | None:
    return _OPS[name][_KINDS.index(_kind(element))]


def storage_of(element: int) -> str:
    """The signless type that scalar code has for `element`."""
    return "index" if element == INDEX else NAMES[element].removeprefix("u")


def constant(text: ProgramText, number: Any, element: int) -> Scalar:
    """`number` may also be the bytes of an element."""
    if isinstance(number, Scalar):
        return number
    if element == INDEX:
        return Scalar(text, text.index("constant", number), INDEX)
    bits = number if isinstance(number, bytes) else np.asarray(number, DTYPES[element]).tobytes()

    def literal(part: bytes) -> str:
        return hex(int.from_bytes(part, "little"))

    op = f"arith.constant {literal(bits)}"
    if kind_of(element) == "c":
        half = len(bits) // 2
        parts = (f"{literal(part)} : f{8 * half}" for part in (bits[:half], bits[half:]))
        op = f"complex.constant [{', '.join(parts)}]"
    return Scalar(text, text.value(f"{op} : {storage_of(element)}"), element)


class Scalar:
    """A value in a program. Each operator appends an op, and takes numbers as constants.

    Division of integers is toward zero. `-x` and `abs` are only for floats, and `~` for booleans.
    """

    def __init__(self, text: ProgramText, name: str, element: int) -> None:
        self.text, self.name, self.element = text, name, element

    def __str__(self) -> str:
        return self.name

    @property
    def type(self) -> str:
        return storage_of(self.element)

    def like(self, number: Any) -> Scalar:
        return constant(self.text, number, self.element)

    def _define(self, op: str, element: int) -> Scalar:
        return Scalar(self.text, self.text.value(op), element)

    def apply(self, op: str, *others: Any) -> Scalar:
        operands = ", ".join(self.like(each).name for each in (self, *others))
        return self._define(f"{op} {operands} : {self.type}", self.element)

    def combine(self, name: str, other: Any) -> Scalar:
        return self.apply(str(find_op(name, self.element)), other)

    def compare(self, test: str, other: Any) -> Scalar:
        """`test` is eq, lt, le, gt or ge, which are all false for NaN."""
        kind = _kind(self.element)
        prefix = "o" if kind == "f" else "" if test == "eq" else "s" if kind == "i" else "u"
        op = "arith.cmpf" if kind == "f" else "arith.cmpi"
        return self._define(f"{op} {prefix}{test}, {self}, {self.like(other)} : {self.type}", BOOL)

    def is_nan(self) -> Scalar:
        if _kind(self.element) != "f":
            return constant(self.text, False, BOOL)
        return self._define(f"arith.cmpf uno, {self}, {self} : {self.type}", BOOL)

    def where(self, condition: Scalar, other: Any) -> Scalar:
        """This where `condition` holds, and else `other`."""
        choices = f"{condition}, {self}, {self.like(other)}"
        return self._define(f"arith.select {choices} : {self.type}", self.element)

    def cast(self, op: str, element: int) -> Scalar:
        return self._define(f"arith.{op} {self} : {self.type} to {storage_of(element)}", element)

    def to(self, element: int) -> Scalar:
        """As another integer or index, which may wrap, or as a float."""
        source, target = _kind(self.element), _kind(element)
        if storage_of(element) == self.type:
            return Scalar(self.text, self.name, element)
        if self.element == INDEX and target == "f":
            return self.to(INT64).to(element)
        if INDEX in (self.element, element):
            return self.cast("index_cast" if source == "i" else "index_castui", element)
        if source != "f" and target == "f":
            return self.cast("sitofp" if source == "i" else "uitofp", element)
        if self.element != BOOL and bits_of(element) < bits_of(self.element):
            return self.cast("truncf" if source == "f" else "trunci", element)
        return self.cast({"f": "extf", "i": "extsi"}.get(source, "extui"), element)

    def min(self, other: Any) -> Scalar:
        return self.combine("min", other)

    def max(self, other: Any) -> Scalar:
        return self.combine("max", other)

    def __add__(self, other: Any) -> Scalar:
        return self.combine("add", other)

    def __sub__(self, other: Any) -> Scalar:
        return self.combine("sub", other)

    def __rsub__(self, other: Any) -> Scalar:
        return self.like(other) - self

    def __mul__(self, other: Any) -> Scalar:
        return self.combine("mul", other)

    def __truediv__(self, other: Any) -> Scalar:
        return self.combine("div", other)

    def __mod__(self, other: Any) -> Scalar:
        return self.combine("rem", other)

    def __and__(self, other: Any) -> Scalar:
        return self.combine("and", other)

    def __or__(self, other: Any) -> Scalar:
        return self.combine("or", other)

    def __invert__(self) -> Scalar:
        return self.combine("xor", True)

    def __neg__(self) -> Scalar:
        return self.apply("arith.negf")

    def __abs__(self) -> Scalar:
        return self.apply("math.absf")

    def __lt__(self, other: Any) -> Scalar:
        return self.compare("lt", other)

    def __gt__(self, other: Any) -> Scalar:
        return self.compare("gt", other)

    def __ge__(self, other: Any) -> Scalar:
        return self.compare("ge", other)

    __radd__, __rmul__ = __add__, __mul__
