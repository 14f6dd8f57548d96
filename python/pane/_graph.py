"""Writes programs of several ops: maps, windows, and the ops that move elements."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pane._axes import WHOLE, Axis
from pane._elements import NAMES, working_float
from pane._program import Program
from pane._scalars import INDEX, Scalar, constant, storage_of
from pane._text import Operand, Pattern, ProgramText, tensor

Size = int | Scalar
Combine = Callable[[Sequence[Scalar], Sequence[Scalar]], Sequence[Scalar]]


class Tensor(NamedTuple):
    name: str
    element: int
    pattern: Pattern
    #: Where a map reads it, if not at its own position: expressions in d0, d1 and so on.
    position: tuple[str, ...] | None = None

    @property
    def type(self) -> str:
        return tensor(self.pattern, self.element)

    def at(self, *position: str) -> "Tensor":
        return self._replace(position=position)


def _join(items: Any) -> str:
    return ", ".join(map(str, items))


def _names(tensors: Sequence[Tensor]) -> str:
    return _join(each.name for each in tensors)


def _types(tensors: Sequence[Tensor]) -> str:
    return _join(each.type for each in tensors)


def _pattern(sizes: Sequence[Size]) -> Pattern:
    return tuple(size if isinstance(size, int) else None for size in sizes)


class Graph(ProgramText):
    def take(self, operand: Operand) -> Tensor:
        name = f"%operand{len(self._parameters)}"
        self.read(name, operand)
        return Tensor(name, operand.element, operand.pattern)

    def take_index(self) -> Scalar:
        return Scalar(self, self.index_parameter(), INDEX)

    def give(self, results: Sequence[Tensor], target: str) -> Program:
        return self.finish(_types(results), target, _names(results))

    def constant(self, number: Any, element: int = INDEX) -> Scalar:
        return constant(self, number, element)

    def sizes(self, x: Tensor) -> list[Size]:
        names = self.sizes_of(x.name, x.type, x.pattern)
        pairs = zip(names, x.pattern, strict=True)
        return [Scalar(self, name, INDEX) if size is None else size for name, size in pairs]

    def define(self, op: str, element: int, pattern: Pattern) -> Tensor:
        """`op` lacks only its result's type."""
        return Tensor(self.value(f"{op} {tensor(pattern, element)}"), element, pattern)

    def convert(self, x: Tensor, element: int, flags: str = "") -> Tensor:
        if x.element == element:
            return x
        op = f'"pane.convert"({x.name}) {{{flags}}} : ({x.type}) ->'
        return self.define(op, element, x.pattern)._replace(position=x.position)

    def widen(self, x: Tensor) -> Tensor:
        """As float32, unless it is float64."""
        return self.convert(x, working_float(x.element))

    def signless(self, x: Tensor) -> Tensor:
        return self.convert(x, NAMES.index(storage_of(x.element)))

    def _open_block(self, elements: Sequence[int]) -> list[Scalar]:
        prefix = f"%in{len(self._lines)}_"
        arguments = [Scalar(self, f"{prefix}{i}", each) for i, each in enumerate(elements)]
        self.add(f"^bb0({_join(f'{each}: {each.type}' for each in arguments)}):")
        return arguments

    def _close_block(self, terminator: str, values: Sequence[Scalar]) -> None:
        self.add(f"{terminator} {_join(values)} : {_join(each.type for each in values)} }}")

    def position(self, axis: int) -> Scalar:
        """Within a map, the index of its element."""
        return Scalar(self, self.value(f"linalg.index {axis} : index"), INDEX)

    def extract(self, x: Tensor, position: Sequence[Size]) -> Scalar:
        """Within a map, any element of a signless tensor."""
        indices = _join(map(self.constant, position))
        return Scalar(self, self.value(f"tensor.extract {x.name}[{indices}] : {x.type}"), x.element)

    def maps(
        self,
        body: Callable[..., Sequence[Scalar]],
        inputs: Sequence[Tensor],
        sizes: Sequence[Size] | None = None,
    ) -> list[Tensor]:
        """Tensors whose elements `body` computes from those of `inputs`."""
        sizes = self.sizes(inputs[0]) if sizes is None else sizes
        stored, pattern = list(map(self.signless, inputs)), _pattern(sizes)
        # The head of the op names the results' types, which only its body shows.
        head = len(self._lines)
        self.add("")
        arguments = [Scalar(self, f"%in{head}_{i}", each.element) for i, each in enumerate(inputs)]
        values = body(*arguments)
        self._close_block("linalg.yield", values)
        outputs = [
            Tensor(f"%empty{head}_{i}", NAMES.index(value.type), pattern)
            for i, value in enumerate(values)
        ]
        self.add(f"-> ({_types(outputs)})")

        unknown = _join(size for size in sizes if isinstance(size, Scalar))
        own = [f"d{axis}" for axis in range(len(sizes))]
        maps = [
            f"affine_map<({_join(own)}) -> ({_join(each.position or own)})>"
            for each in (*stored, *outputs)
        ]
        declared = [f"{each}: {each.type}" for each in arguments]
        declared += [f"%out{head}_{i}: {value.type}" for i, value in enumerate(values)]
        empties = (f"{each.name} = tensor.empty({unknown}) : {each.type}" for each in outputs)
        self._lines[head] = f"""{" ".join(empties)}
          %{head}:{len(values)} = linalg.generic {{indexing_maps = [{_join(maps)}],
              iterator_types = [{_join(['"parallel"'] * len(sizes))}]}}
              {f"ins({_names(stored)} : {_types(stored)})" if stored else ""}
              outs({_names(outputs)} : {_types(outputs)}) {{
          ^bb0({_join(declared)}):"""
        return [
            self.convert(output._replace(name=f"%{head}#{i}"), value.element)
            for i, (output, value) in enumerate(zip(outputs, values, strict=True))
        ]

    def map(
        self, body: Callable[..., Scalar], *inputs: Tensor, sizes: Sequence[Size] | None = None
    ) -> Tensor:
        return self.maps(lambda *elements: [body(*elements)], inputs, sizes)[0]

    def window(
        self,
        inputs: Sequence[Tensor],
        inits: Sequence[Any],
        axes: Sequence[Axis],
        combine: Combine,
        is_declared_associative: bool = False,
    ) -> list[Tensor]:
        starts = [self.constant(init, x.element) for init, x in zip(inits, inputs, strict=True)]
        pattern = tuple(
            1 if axis == WHOLE else None if length is None else axis.count_windows(length)
            for axis, length in zip(axes, inputs[0].pattern, strict=True)
        )
        name, count = f"%{len(self._lines)}", len(inputs)
        results = [Tensor(f"{name}#{i}", x.element, pattern) for i, x in enumerate(inputs)]
        self.add(f"""{name}:{count} = pane.reduce_window {_names(inputs)} init {_join(starts)}
            window {[axis.size for axis in axes]} strides {[axis.stride for axis in axes]}
            base_dilations {[axis.base_dilation for axis in axes]}
            window_dilations {[axis.window_dilation for axis in axes]}
            padding {[[axis.low, axis.high] for axis in axes]}
            {"associative" * is_declared_associative} : {_types(inputs)} -> {_types(results)} {{""")
        pair = self._open_block([x.element for x in inputs] * 2)
        self._close_block("pane.yield", combine(pair[:count], pair[count:]))
        return results

    def add_up(self, x: Tensor, axes: Sequence[Axis]) -> Tensor:
        """The sum of each window."""
        return self.window([x], [0], axes, lambda left, right: [left[0] + right[0]])[0]

    def scatter(
        self, values: Tensor, choices: Tensor, zeros: Tensor, axes: Sequence[Axis]
    ) -> Tensor:
        """Adds the value of each window to the position in it that its choice numbers."""
        choices = self.signless(choices)
        name = self.value(f"""sched.scatter {values.name} at {choices.name} into {zeros.name}
            window {[axis.span for axis in axes]} strides {[axis.stride for axis in axes]}
            padding {[[axis.low, axis.high] for axis in axes]}
            : {values.type}, {choices.type} into {zeros.type} {{""")
        so_far, following = self._open_block([values.element] * 2)
        self._close_block("sched.yield", [so_far + following])
        return zeros._replace(name=name)

    def crop(self, x: Tensor, starts: Sequence[Size], sizes: Sequence[Size]) -> Tensor:
        stored, steps = self.signless(x), [1] * len(sizes)
        op = f"tensor.extract_slice {stored.name}[{_join(starts)}] [{_join(sizes)}] {steps}"
        part = self.define(f"{op} : {stored.type} to", stored.element, _pattern(sizes))
        return self.convert(part, x.element)

    def slice(self, x: Tensor, axis: int, start: Size, length: int) -> Tensor:
        starts, sizes = list[Size]([0] * len(x.pattern)), self.sizes(x)
        starts[axis], sizes[axis] = start, length
        return self.crop(x, starts, sizes)

    def reverse(self, x: Tensor, axis: int) -> Tensor:
        return self.define(f"stablehlo.reverse {x.name}, dims = [{axis}] :", x.element, x.pattern)

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        pattern, lengths = list(parts[0].pattern), [part.pattern[axis] for part in parts]
        pattern[axis] = None if None in lengths else sum(filter(None, lengths))
        op = f"stablehlo.concatenate {_names(parts)}, dim = {axis} : ({_types(parts)}) ->"
        return self.define(op, parts[0].element, tuple(pattern))

    def pad(self, x: Tensor, fill: Any, axes: Sequence[Axis]) -> Tensor:
        """Puts `fill` in the padding and the holes of `axes`."""
        stored = self.signless(x)
        value = self.constant(fill, x.element)
        boxed = self.define(f"tensor.from_elements {value} :", stored.element, ())
        pattern = tuple(
            None if length is None else axis.pad(length)
            for axis, length in zip(axes, x.pattern, strict=True)
        )
        op = f"""stablehlo.pad {stored.name}, {boxed.name}, low = {[axis.low for axis in axes]},
            high = {[axis.high for axis in axes]},
            interior = {[axis.base_dilation - 1 for axis in axes]}
            : ({_types([stored, boxed])}) ->"""
        return self.convert(self.define(op, stored.element, pattern), x.element)

    def bitcast(self, x: Tensor, element: int, pattern: Pattern) -> Tensor:
        return self.define(f"stablehlo.bitcast_convert {x.name} : ({x.type}) ->", element, pattern)
