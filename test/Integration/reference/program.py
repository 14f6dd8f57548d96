"""Builds a program op by op, and computes the right value of each op as it goes."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from . import elements, windows
from .elements import dtype_of, storage_of

np.seterr(all="ignore")


@dataclass(eq=False)
class Value:
    name: str
    element: object
    array: np.ndarray
    is_scalar: bool = False
    copied: bool = False  # Even the bits of a NaN are known.
    rtol: float = 0.0
    label: str = ""

    @property
    def shape(self):
        return self.array.shape

    @property
    def type(self):
        return self.element if self.is_scalar else tensor_type(self.shape, self.element)


@dataclass(eq=False)
class Statement:
    results: list
    operands: list
    text: str = ""  # Empty for an input.
    attributes: str = ""


def tensor_type(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + f"{element}>"


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(value.type for value in values)


def constant_text(value):
    stored = storage_of(value.element)
    plain = tensor_type(value.shape, stored)
    if value.array.size == 0:
        data = ""
    elif stored == "i1":
        data = str(value.array.tolist()).lower()
    else:
        data = f'"0x{value.array.tobytes().hex()}"'
    if plain == value.type:
        return f"{value.name} = arith.constant dense<{data}> : {plain}"
    text = f"{value.name}_data = arith.constant dense<{data}> : {plain}\n  {value.name} = "
    if value.is_scalar:
        return f"{text}tensor.extract {value.name}_data[] : {plain}"
    cast = "quant.scast" if "quant" in value.type else "tensor.bitcast"
    return f"{text}{cast} {value.name}_data : {plain} to {value.type}"


def clamp(starts, whole, sizes):
    lows = [
        min(max(int(s.array), 0), n - size)
        for s, n, size in zip(starts, whole.shape, sizes, strict=True)
    ]
    return tuple(slice(low, low + size) for low, size in zip(lows, sizes, strict=True))


def start_types(starts):
    return f"[{types(starts)}]" if starts else ""


@dataclass
class Program:
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    statements: list = field(default_factory=list)
    results: list = field(default_factory=list)
    numbers: itertools.count = field(default_factory=itertools.count)

    def new(self, element, array, **details):
        return Value(f"%v{next(self.numbers)}", element, np.asarray(array), **details)

    def define(self, results, operands, text):
        self.statements.append(Statement(results, operands, f"{names(results)} = {text}"))
        return results[0] if len(results) == 1 else results

    def input(self, values, element, donated=False, is_scalar=False):
        """An argument, or a constant when the program is rendered that way."""
        array = np.array(values, dtype_of(element))
        value = self.new(element, array, is_scalar=is_scalar, copied=True)
        attributes = " {jax.buffer_donor = true}" if donated else ""
        self.statements.append(Statement([value], [], attributes=attributes))
        return value

    def scalar(self, number, element):
        stored = np.array(number, dtype_of(element)).view(dtype_of(storage_of(element)))
        return self.input(stored, storage_of(element), is_scalar=True)

    def fixed(self, value):
        """Makes an input a constant in every rendering."""
        next(s for s in self.statements if value in s.results).text = constant_text(value)
        return value

    def starts(self, numbers, element="i32"):
        return [self.input(number, element) for number in numbers]

    def small(self, shape, element, limit=8):
        return self.input(elements.small_values(self.rng, shape, element, limit), element)

    def any(self, shape, element, donated=False):
        return self.input(elements.any_values(self.rng, shape, element), element, donated)

    def slice(self, x, starts, sizes):
        result = self.new(x.element, x.array[clamp(starts, x, sizes)], copied=x.copied)
        text = f"pane.dynamic_slice {x.name}[{names(starts)}] sizes {[int(n) for n in sizes]}"
        text += f" : {x.type}{start_types(starts)} -> {result.type}"
        return self.define([result], [x, *starts], text)

    def update(self, x, block, starts):
        result = self.new(x.element, x.array.copy(), copied=x.copied and block.copied)
        result.array[clamp(starts, x, block.shape)] = block.array
        text = f"pane.dynamic_update_slice {block.name} into {x.name}[{names(starts)}]"
        text += f" : {block.type} into {x.type}{start_types(starts)}"
        return self.define([result], [x, block, *starts], text)

    def convert(self, x, element, *flags):
        options = dict.fromkeys(flags, True)
        result = self.new(element, elements.convert(x.array, x.element, element, **options))
        text = f"pane.convert {' '.join([*flags, x.name])} : {x.type} -> {result.type}"
        return self.define([result], [x], text)

    def apply(self, op, function, *operands):
        """An elementwise arith or math op on signless tensors."""
        result = self.new(operands[0].element, function(*(x.array for x in operands)))
        return self.define([result], list(operands), f"{op} {names(operands)} : {result.type}")

    def map(self, op, element, array, *operands):
        """A linalg.generic that applies `op`, with `{}` for its operands. `array` is its value."""
        result = self.new(element, array.astype(dtype_of(element)))
        empty = self.new(element, result.array)
        self.define([empty], [], f"tensor.empty() : {empty.type}")
        maps = ", ".join(["affine_map<(i) -> (i)>"] * (len(operands) + 1))
        scalars = [f"%x{i}" for i in range(len(operands))]
        arguments = "".join(
            f"{name}: {x.element}, " for name, x in zip(scalars, operands, strict=True)
        )
        text = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
      ins({names(operands)} : {types(operands)}) outs({empty.name} : {empty.type}) {{
  ^bb0({arguments}%unused: {element}):
    %y = {op.format(", ".join(scalars))}
    linalg.yield %y : {element}
  }} -> {result.type}"""
        return self.define([result], [*operands, empty], text)

    def window(self, inputs, inits, axes, reducer, known=None):
        """`known` gives the results where the plain fold would take too long."""
        inputs, inits = (v if isinstance(v, list) else [v] for v in (inputs, inits))
        inits = [
            v if isinstance(v, Value) else self.scalar(v, e)
            for v, e in zip(inits, reducer.elements, strict=True)
        ]
        if known is None:
            known = windows.fold(
                [x.array for x in inputs],
                [v.array.view(dtype_of(e)) for v, e in zip(inits, reducer.elements, strict=True)],
                axes,
                reducer,
            )
        results = [
            self.new(e, np.asarray(a, dtype_of(e)))
            for e, a in zip(reducer.elements, known, strict=True)
        ]
        clauses = {
            "window": [a.size for a in axes],
            "strides": [a.stride for a in axes],
            "base_dilations": [a.base_dilation for a in axes],
            "window_dilations": [a.window_dilation for a in axes],
            "padding": [[a.low, a.high] for a in axes],
        }
        text = f"pane.reduce_window {names(inputs)} init {names(inits)}"
        for clause, values in clauses.items():
            if clause == "window" or not np.all(np.equal(values, clause != "padding")):
                text += f" {clause} {np.array(values, int).tolist()}"
        text += " associative" * reducer.associative
        text += f" : {types(inputs)} -> {types(results)} {{\n  ^bb0("
        text += ", ".join(f"%{s}{i}: {v.type}" for s in "ab" for i, v in enumerate(inits)) + "):\n"
        text += "".join(f"    {line.strip()}\n" for line in reducer.body.splitlines())
        yielded = ", ".join(f"%r{i}" for i in range(len(inits)))
        text += f"    pane.yield {yielded} : {types(inits)}\n  }}"
        return self.define(results, inputs + inits, text)

    def loop(self, count, carried, body):
        """An scf.for. `body(step, *carried)` must build the same ops each time, and no input."""
        zero, one, limit = (self.fixed(self.scalar(n, "i32")) for n in (0, 1, count))
        outer, state = self.statements, carried
        for iteration in range(count):
            self.statements = []
            step = self.new("i32", np.int32(iteration), is_scalar=True)
            arguments = [self.new(v.element, v.array) for v in state]
            state = body(step, *arguments)
        inner, self.statements = self.statements, outer
        bindings = ", ".join(
            f"{a.name} = {v.name}" for a, v in zip(arguments, carried, strict=True)
        )
        text = f"scf.for {step.name} = {zero.name} to {limit.name} step {one.name}"
        text += f" iter_args({bindings}) -> ({types(carried)}) : i32 {{\n"
        text += "".join(f"    {statement.text}\n" for statement in inner)
        text += f"    scf.yield {names(state)} : {types(state)}\n  }}"
        operands = [zero, one, limit, *carried, *state, *(v for s in inner for v in s.operands)]
        return self.define([self.new(v.element, v.array) for v in state], operands, text)

    def check(self, values, expected=None, label=""):
        """Makes results. `expected` is a value worked out without the reference."""
        for value in values if isinstance(values, list) else [values]:
            if expected is not None:
                wanted = np.array(expected, value.array.dtype)
                assert not find_difference(value.array, self.new(value.element, wanted)), label
            value.label = label
            self.results.append(value)

    def needed_for(self, results):
        needed, kept = set(results), []
        for statement in reversed(self.statements):
            if needed.intersection(statement.results):
                needed.update(statement.operands)
                kept.append(statement)
        return kept[::-1]

    def render(self, results, constants=False):
        """The text of a function that returns `results`, and its arguments."""
        arguments, signature, lines = [], [], []
        for statement in self.needed_for(results):
            value = statement.results[0]
            if statement.text or constants:
                lines.append(statement.text or constant_text(value))
            else:
                arguments.append(value)
                signature.append(f"{value.name}: {value.type}{statement.attributes}")
        lines.append(f"return {names(results)} : {types(results)}")
        text = f"func.func @main({', '.join(signature)}) -> ({types(results)}) {{\n"
        return text + "".join(f"  {line}\n" for line in lines) + "}\n", arguments


def find_difference(actual, right):
    """Describes the first element of `actual` that is not that of the value `right`."""
    wanted = right.array
    if actual.shape != wanted.shape or actual.itemsize != wanted.itemsize:
        return f"is {actual.dtype}{actual.shape}, not {wanted.dtype}{wanted.shape}"
    actual, wanted = actual.ravel().view(wanted.dtype), wanted.ravel()
    slack = None
    if right.rtol:
        slack = right.rtol * abs(np.nan_to_num(wanted.astype(np.clongdouble), posinf=0, neginf=0))
    if wanted.dtype.kind == "c":
        actual, wanted = actual.view(wanted.real.dtype), wanted.view(wanted.real.dtype)
        slack = None if slack is None else slack.repeat(2)
    same = elements.bits_of(actual) == elements.bits_of(wanted)
    if not right.copied:
        same |= (actual != actual) & (wanted != wanted)
    if slack is not None:
        same |= actual == wanted
        same |= abs(actual.astype(float) - wanted.astype(float)) <= slack
    if same.all():
        return None
    at = int(np.argmin(same))
    return f"differs in {np.sum(~same)} of {same.size}; at {at} is {actual[at]}, not {wanted[at]}"
