"""Reducers as text and as NumPy, and pane.reduce_window as a plain left fold."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .elements import COMPLEX, FLOATS, dtype_of, kind_of, storage_of


@dataclass(frozen=True)
class Axis:
    size: int = 1
    stride: int = 1
    base_dilation: int = 1
    window_dilation: int = 1
    low: int = 0
    high: int = 0

    def count_windows(self, n):
        padded = self.low + self.high + ((n - 1) * self.base_dilation + 1 if n else 0)
        span = (self.size - 1) * self.window_dilation + 1
        return max((padded - span) // self.stride + 1, 0)

    def taps(self, n):
        """For each position in the window: the windows that find an element there, and which."""
        origins = np.arange(self.count_windows(n)) * self.stride - self.low
        for k in range(self.size):
            index, hole = np.divmod(origins + k * self.window_dilation, self.base_dilation)
            real = np.flatnonzero((hole == 0) & (index >= 0) & (index < n))
            if real.size:
                yield as_slice(real), as_slice(index[real])


def as_slice(progression):
    step = progression[1] - progression[0] if len(progression) > 1 else 1
    return slice(progression[0], progression[-1] + 1, step)


@dataclass(frozen=True)
class Reducer:
    """`body` computes %r0... from %a0... and %b0...; `combine` does so from the same order."""

    elements: tuple
    body: str
    combine: Callable
    in_f32: bool = False
    associative: bool = False


def fold(inputs, inits, axes, reducer):
    shape = inputs[0].shape
    counts = [axis.count_windows(n) for axis, n in zip(axes, shape, strict=True)]
    types = [np.float32 if reducer.in_f32 else dtype_of(e) for e in reducer.elements]
    inputs = [x.astype(t) for x, t in zip(inputs, types, strict=True)]
    totals = [np.full(counts, init, t) for init, t in zip(inits, types, strict=True)]
    for tap in itertools.product(*(axis.taps(n) for axis, n in zip(axes, shape, strict=True))):
        windows, elements = (tuple(pair[side] for pair in tap) for side in (0, 1))
        values = reducer.combine(
            *(t[windows].copy() for t in totals), *(x[elements] for x in inputs)
        )
        for total, value in zip(totals, values, strict=True):
            total[windows] = value
    return [total.astype(dtype_of(e)) for total, e in zip(totals, reducer.elements, strict=True)]


def maximum(a, b):
    wins = (a != a) | (a > b) | ((a == b) & ~np.signbit(a.astype(np.float64)))
    return np.where(wins, a, b)


def minimum(a, b):
    wins = (a != a) | (a < b) | ((a == b) & np.signbit(a.astype(np.float64)))
    return np.where(wins, a, b)


def multiply(a, b):
    """NumPy's own complex product may be fused."""
    if a.dtype.kind != "c":
        return a * b
    product = np.empty(np.shape(a), a.dtype)
    product.real = a.real * b.real - a.imag * b.imag
    product.imag = a.imag * b.real + a.real * b.imag
    return product


FUNCTIONS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": multiply,
    "min": minimum,
    "max": maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def op_name(name, element):
    if element in COMPLEX:
        return f"complex.{name}"
    if name not in ("min", "max"):
        return f"arith.{name}{'f' if element in FLOATS else 'i'}"
    if element in FLOATS:
        return f"arith.{name}imumf"
    return f"arith.{name}{'si' if kind_of(element) == 'i' else 'ui'}"


def named(*pairs):
    """One binary op for each (name, element) pair."""
    body = "\n".join(
        f"%r{i} = {op_name(name, element)} %a{i}, %b{i} : {storage_of(element)}"
        for i, (name, element) in enumerate(pairs)
    )

    def combine(*values):
        return [
            FUNCTIONS[n](a, b)
            for (n, _), a, b in zip(pairs, values[: len(pairs)], values[len(pairs) :], strict=True)
        ]

    narrow = [n in ("add", "mul") and e in FLOATS and dtype_of(e).itemsize < 4 for n, e in pairs]
    assert len(set(narrow)) == 1
    return Reducer(tuple(element for _, element in pairs), body, combine, in_f32=narrow[0])


def simple(name, element):
    return named((name, element))


def keep(which, element):
    """Keeps the "first" operand or the "last"."""
    first = which == "first"
    body = f"""%first = arith.constant {str(first).lower()}
        %r0 = arith.select %first, %a0, %b0 : {storage_of(element)}"""
    return Reducer((element,), body, lambda a, b: [a if first else b])


def add_square(element):
    body = f"""%square = {op_name("mul", element)} %b0, %b0 : {storage_of(element)}
        %r0 = {op_name("add", element)} %a0, %square : {storage_of(element)}"""
    return Reducer((element,), body, lambda a, b: [a + multiply(b, b)])


def log_add_exp(element):
    body = f"""%larger = arith.maximumf %a0, %b0 : {element}
        %gap = arith.subf %a0, %b0 : {element}
        %undefined = arith.cmpf une, %gap, %gap : {element}
        %sum = arith.addf %a0, %b0 : {element}
        %distance = math.absf %gap : {element}
        %negated = arith.negf %distance : {element}
        %ratio = math.exp %negated : {element}
        %excess = math.log1p %ratio : {element}
        %total = arith.addf %larger, %excess : {element}
        %r0 = arith.select %undefined, %sum, %total : {element}"""
    narrow = dtype_of(element).itemsize < 4
    return Reducer((element,), body, lambda a, b: [np.logaddexp(a, b)], in_f32=narrow)


def horner(element):
    """3a + b on integers, which shows any change of order or of bracketing."""
    t = storage_of(element)
    body = f"""%three = arith.constant 3 : {t}
        %scaled = arith.muli %a0, %three : {t}
        %r0 = arith.addi %scaled, %b0 : {t}"""
    return Reducer((element,), body, lambda a, b: [a + a + a + b])


def compose(element):
    """Composes maps x -> mx + c of integers: associative, unrecognised and not commutative."""
    t = storage_of(element)
    body = f"""%r0 = arith.muli %a0, %b0 : {t}
        %scaled = arith.muli %a1, %b0 : {t}
        %r1 = arith.addi %scaled, %b1 : {t}"""
    return Reducer(
        (element, element), body, lambda m, c, n, d: [m * n, c * n + d], associative=True
    )


COMPARISONS = {
    "oge": np.greater_equal,
    "ogt": np.greater,
    "ole": np.less_equal,
    "uge": lambda a, b: ~(a < b),
    "ugt": lambda a, b: ~(a <= b),
}


def select_by(predicate, value, payload):
    """Keeps the accumulator while it passes a float comparison with the element."""
    body = f"""%keep = arith.cmpf {predicate}, %a0, %b0 : {value}
        %r0 = arith.select %keep, %a0, %b0 : {value}
        %r1 = arith.select %keep, %a1, %b1 : {storage_of(payload)}"""

    def combine(a, i, b, j):
        kept = COMPARISONS[predicate](a, b)
        return [np.where(kept, a, b), np.where(kept, i, j)]

    return Reducer((value, payload), body, combine)


def argmax(value):
    """The first NaN wins, and among equals the lowest index."""
    body = f"""%greater = arith.cmpf ogt, %a0, %b0 : {value}
        %nan = arith.cmpf une, %a0, %a0 : {value}
        %keep_value = arith.ori %greater, %nan : i1
        %equal = arith.cmpf oeq, %a0, %b0 : {value}
        %earlier = arith.cmpi slt, %a1, %b1 : i32
        %tie = arith.andi %equal, %earlier : i1
        %keep_index = arith.ori %keep_value, %tie : i1
        %r0 = arith.select %keep_value, %a0, %b0 : {value}
        %r1 = arith.select %keep_index, %a1, %b1 : i32"""

    def combine(a, i, b, j):
        kept = (a > b) | (a != a)
        return [np.where(kept, a, b), np.where(kept | ((a == b) & (i < j)), i, j)]

    return Reducer((value, "i32"), body, combine)
