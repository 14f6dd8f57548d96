"""Follows 64-bit values through a function that JAX traced in its x64 mode."""

import collections
import enum
import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax.extend.core import Literal

from pane._elements import NARROWER
from pane._jax.ops import CALLS, CONTROL_FLOW


class Origin(enum.Flag):
    """What a value was computed from. Serving as an index or a condition does not count."""

    NONE = 0
    #: An array of float64 or complex128.
    FLOAT_ARRAY = enum.auto()
    #: One such element, with a dtype.
    FLOAT_SCALAR = enum.auto()
    INTEGER_ARRAY = enum.auto()
    #: A Python number, a single integer, or a constant that the function makes.
    NUMBER = enum.auto()
    #: Floats of fewer than 64 bits.
    NARROW_FLOAT = enum.auto()
    NARROW_INTEGER = enum.auto()
    WIDE = FLOAT_ARRAY | FLOAT_SCALAR | INTEGER_ARRAY | NUMBER


# The operands that hold data, where the others are indices.
_DATA = {
    "dynamic_slice": slice(1),
    "dynamic_update_slice": slice(2),
    "gather": slice(1),
    "scatter": slice(0, 3, 2),
    "select_n": slice(1, None),
}
_MOVES = {*_DATA, *"broadcast_in_dim concatenate reshape slice squeeze transpose".split()}
_CANNOT_OVERFLOW = set("clamp div eq ge gt le lt max min ne rem".split())
# Their operands end with the arguments of their bodies, and their results are the bodies'.
_CALLS = CALLS | CONTROL_FLOW


def _union(origins: Iterable[Origin]) -> Origin:
    return functools.reduce(operator.or_, origins, Origin.NONE)


def _dtype(variable: Any) -> Any:
    return getattr(variable.aval, "dtype", np.dtype(bool))


def _type(variable: Any) -> tuple[Any, Any]:
    return getattr(variable.aval, "shape", ()), _dtype(variable)


def is_inexact(dtype: Any) -> bool:
    return bool(jnp.issubdtype(dtype, np.inexact))


def _bodies(equation: Any) -> Iterator[tuple[str, Any]]:
    for name, value in equation.params.items():
        for body in value if isinstance(value, tuple) else (value,):
            if hasattr(body, "eqns"):
                yield name, body


def find_constants(closed: Any) -> Iterator[Any]:
    """The constants of a jaxpr and of those within it."""
    yield from getattr(closed, "consts", ())
    yield from (result.val for result in closed.outvars if isinstance(result, Literal))
    for equation in closed.eqns:
        yield from (operand.val for operand in equation.invars if isinstance(operand, Literal))
        for _, body in _bodies(equation):
            yield from find_constants(body)


def _works_in_32_bits(equation: Any, origins: Sequence[Origin]) -> bool:
    """Whether the result stays the same if small 64-bit operands are narrowed beforehand."""
    wide = [v for v, origin in zip(equation.invars, origins, strict=True) if origin & Origin.WIDE]
    name = equation.primitive.name
    if not wide or name in _MOVES:
        return True
    if any(is_inexact(_dtype(operand)) for operand in wide):
        return name == "convert_element_type" and is_inexact(_dtype(equation.outvars[0]))
    if name in ("add", "sub"):
        return len(wide) == 1
    return name in _CANNOT_OVERFLOW or name == "convert_element_type" or name.startswith("scatter")


class Dataflow:
    def __init__(
        self, closed: Any, arguments: Sequence[Origin], classify: Callable[[Any, Any], Origin]
    ) -> None:
        """`classify` gives the origin of a 64-bit constant from its value and its type."""
        self._classify = classify
        #: Whether some value has 64 bits without having a 64-bit origin, as `jnp.zeros(3)` does.
        self.has_default_types = False
        #: Whether 64-bit values only serve in ways that 32 bits can, as small indices do.
        self.works_in_32_bits = True
        #: Whether random numbers are drawn that would be other ones in 32 bits.
        self.draws_64_bits = False
        self.results = self._follow(closed, arguments)

    def _settle(self, variable: Any, origin: Origin) -> Origin:
        """What is left of `origin` in a value of this variable's type."""
        dtype = _dtype(variable)
        if dtype not in NARROWER:
            if is_inexact(dtype):
                return Origin.NARROW_FLOAT
            return Origin.NONE if dtype == np.bool_ else Origin.NARROW_INTEGER
        return origin if is_inexact(dtype) else origin & ~Origin.NARROW_FLOAT

    def _of_constant(self, variable: Any, value: Any) -> Origin:
        if _dtype(variable) not in NARROWER:
            return self._settle(variable, Origin.NONE)
        return self._classify(np.asarray(value), variable.aval)

    def _follow(self, closed: Any, arguments: Sequence[Origin]) -> list[Origin]:
        jaxpr = getattr(closed, "jaxpr", closed)
        known = {v: self._settle(v, o) for v, o in zip(jaxpr.invars, arguments, strict=True)}
        for variable, value in zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True):
            known[variable] = self._of_constant(variable, value)

        def read(atom: Any) -> Origin:
            return self._of_constant(atom, atom.val) if isinstance(atom, Literal) else known[atom]

        for equation in jaxpr.eqns:
            origins = self._apply(equation, list(map(read, equation.invars)))
            for result, origin in zip(equation.outvars, origins, strict=True):
                known[result] = self._settle(result, origin)
                self.has_default_types |= _dtype(result) in NARROWER and not origin & Origin.WIDE
        return list(map(read, jaxpr.outvars))

    def _apply(self, equation: Any, operands: list[Origin]) -> list[Origin]:
        name = equation.primitive.name
        results = [Origin.NONE] * len(equation.outvars)
        self.draws_64_bits |= name == "random_bits" and equation.params["bit_width"] == 64
        if name not in _CALLS:
            self.works_in_32_bits &= _works_in_32_bits(equation, operands)
            data = operands[_DATA.get(name.partition("-")[0], slice(None))]
            results = [_union(data)] * len(results)
        for role, body in _bodies(equation):
            count = len(body.invars)
            if name not in _CALLS:
                found = [_union(self._follow(body, [_union(results)] * count))] * len(results)
            elif role == "cond_jaxpr":
                carried = len(results)
                self._follow(body, operands[: count - carried] + operands[-carried:])
                continue
            else:
                found = self._follow_call(name, body, operands[len(operands) - count :])
            results = list(map(operator.or_, results, found))
        return results

    def _follow_call(self, name: str, body: Any, arguments: list[Origin]) -> list[Origin]:
        results = self._follow(body, arguments)
        if name not in ("scan", "while"):
            return results
        # A loop may hand each result back to an argument of its type.
        handed: dict[Any, Origin] = collections.defaultdict(lambda: Origin.NONE)
        for result, origin in zip(body.outvars, results, strict=True):
            handed[_type(result)] |= origin
        again = [o | handed[_type(v)] for v, o in zip(body.invars, arguments, strict=True)]
        if again != arguments:
            return self._follow_call(name, body, again)
        if name == "scan":
            return results
        # The body may never run.
        return list(map(operator.or_, results, arguments[len(arguments) - len(results) :]))
