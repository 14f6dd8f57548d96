"""Finds the axes along which a jaxpr can run piece by piece, and makes the jaxpr of a piece.

Axes that an op maps onto each other element by element are *tied*, and make up one *factor*.
An op that reads across an axis, as a window does, spoils that axis's whole factor. An op that is
not known here spoils all of its axes.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from jax.extend import core

from pane._jax.jaxprs import Equation, Jaxpr, bodies, retype
from pane._jax.ops import CALLS, CONTROL_FLOW, ELEMENTWISE, REDUCTIONS, SCANS, WINDOWS

#: An axis of one of an equation's arrays, which are numbered operands first.
_Slot = tuple[int, int]
_Tie = list[_Slot]
_SPOILT = "spoilt"


def _shapes(equation: Equation) -> list[tuple[int, ...]]:
    return [getattr(atom.aval, "shape", ()) for atom in (*equation.invars, *equation.outvars)]


def _find_crossed(equation: Equation) -> Sequence[int] | None:
    """For an op whose arrays all have the same axes: those that it reads across."""
    name, params, shapes = equation.primitive.name, equation.params, _shapes(equation)
    axes = range(len(shapes[-1]))

    def differing(default: Any, *names: str) -> list[int]:
        return [a for name in names if name in params for a in axes if params[name][a] != default]

    if name in ELEMENTWISE:
        return []
    if name in WINDOWS:
        steps = "window_dimensions", "window_strides", "base_dilation", "window_dilation"
        return differing(1, *steps) + differing((0, 0), "padding")
    if name in SCANS or name == "split":
        return [params["axis"]]
    if name in ("concatenate", "iota"):
        return [params["dimension"]]
    if name == "rev":
        return list(params["dimensions"])
    if name == "pad":
        return differing((0, 0, 0), "padding_config")
    if name in ("slice", "dynamic_slice", "dynamic_update_slice"):
        return [axis for axis in axes if len({shape[axis] for shape in shapes if shape}) > 1]
    return None


def _tie_indexed(equation: Equation) -> Iterator[_Tie]:
    """A gather or scatter, which is what `vmap` makes of a dynamic slice or update."""
    numbers, shapes = equation.params["dimension_numbers"], _shapes(equation)
    is_gather = equation.primitive.name == "gather"
    # Both number alike: the operand, the indices, the slices, and then a scatter's result.
    if is_gather:
        whole, window, dropped = [0], numbers.offset_dims, numbers.collapsed_slice_dims
        index_batch = numbers.start_indices_batching_dims
    else:
        whole, window, dropped = [0, 3], numbers.update_window_dims, numbers.inserted_window_dims
        index_batch = numbers.scatter_indices_batching_dims
    batch = numbers.operand_batching_dims
    sliced = (axis for axis in range(len(shapes[0])) if axis not in (*dropped, *batch))
    for axis, slice_axis in zip(sliced, window, strict=True):
        if shapes[0][axis] == shapes[2][slice_axis]:
            yield [*((array, axis) for array in whole), (2, slice_axis)]
    for index_axis, axis in enumerate(a for a in range(len(shapes[2])) if a not in window):
        paired = [a for a, i in zip(batch, index_batch, strict=True) if i == index_axis]
        if paired or is_gather:
            yield [*((array, a) for array in whole for a in paired), (1, index_axis), (2, axis)]


def _tie(equation: Equation) -> Iterator[_Tie]:
    name, params, shapes = equation.primitive.name, equation.params, _shapes(equation)
    operand, result = shapes[0], shapes[-1]
    arrays = [index for index, shape in enumerate(shapes) if shape]

    def tie_around(fewer: Sequence[int], more: Sequence[int], gone: Any) -> Iterator[_Tie]:
        """The arrays `fewer` lack the axes `gone` of the arrays `more`."""
        kept = (axis for axis in range(len(shapes[more[0]])) if axis not in gone)
        for low, high in enumerate(kept):
            yield [*((array, low) for array in fewer), *((array, high) for array in more)]

    operands, results = range(len(equation.invars)), range(len(equation.invars), len(shapes))
    if (crossed := _find_crossed(equation)) is not None:
        if all(len(shapes[array]) == len(result) for array in arrays):
            for axis in set(range(len(result))).difference(crossed):
                yield [(array, axis) for array in arrays if shapes[array][axis] == result[axis]]
    elif name == "broadcast_in_dim":
        yield from ([(1, axis)] for axis in range(len(result)))
        mapped = enumerate(params["broadcast_dimensions"])
        yield from ([(0, old), (1, new)] for old, new in mapped if operand[old] == result[new])
    elif name == "transpose":
        yield from ([(0, old), (1, new)] for new, old in enumerate(params["permutation"]))
    elif name == "reshape" and params["dimensions"] is None and 0 not in result:
        places = {(math.prod(operand[:axis]), n): axis for axis, n in enumerate(operand)}
        for axis, extent in enumerate(result):
            if (old := places.get((math.prod(result[:axis]), extent))) is not None:
                yield [(0, old), (1, axis)]
    elif name in REDUCTIONS or name == "squeeze":
        gone = params.get("axes", params.get("dimensions"))
        yield from tie_around(results, [i for i in operands if shapes[i] == operand], gone)
    elif name == "stack":
        yield from tie_around(operands, results, [params["axis"]])
    elif name == "unstack":
        yield from tie_around(results, operands, [params["axis"]])
    elif name == "gather" or name.startswith("scatter"):
        yield from _tie_indexed(equation)


def _pair_with_bodies(equation: Equation) -> Iterator[tuple[Any, Any]]:
    """The values inside and outside an equation that are one, or a stack of one."""
    name, params, operands = equation.primitive.name, equation.params, equation.invars
    for body in bodies(equation) if name != "while" else ():
        yield from zip(operands[name == "cond" :], body.invars, strict=True)
        yield from zip(equation.outvars, body.outvars, strict=True)
        if name == "scan":

            def unstacked(outer: Any, inner: Any) -> list[Any]:
                return [i for o, i in zip(outer, inner, strict=True) if o.aval.ndim == i.aval.ndim]

            carried = unstacked(equation.outvars, body.outvars)
            yield from zip(carried[::-1], unstacked(operands, body.invars)[::-1], strict=False)
    if name == "while":
        test, body = params["cond_jaxpr"].jaxpr, params["body_jaxpr"].jaxpr
        split, carried = params["cond_nconsts"], operands[len(operands) - len(body.outvars) :]
        yield from zip([*operands[:split], *carried], test.invars, strict=True)
        yield from zip(operands[split:], body.invars, strict=True)
        yield from zip(carried, body.outvars, strict=True)
        yield from zip(carried, equation.outvars, strict=True)


class Factors:
    """The factor of each axis of a jaxpr's values."""

    def __init__(self, jaxpr: Jaxpr) -> None:
        #: A union-find forest of axes, each of which is a value and a number.
        self._parents: dict[Hashable, Hashable] = {}
        self._values: list[Any] = []
        self._visit(jaxpr)
        # Such as in `x + x.T`, where a piece would need another piece's elements.
        for value in self._values:
            found = self.of(value)
            for factor in found:
                if factor is not None and found.count(factor) > 1:
                    self._join(factor, _SPOILT)

    def of(self, atom: Any) -> list[Hashable | None]:
        """None stands for an axis that must stay whole."""
        roots = map(self._find, self._axes(atom))
        return [None if root == self._find(_SPOILT) else root for root in roots]

    def _axes(self, atom: Any) -> list[Hashable]:
        axes = range(len(getattr(atom.aval, "shape", ())))
        return [(atom, axis) if isinstance(atom, core.Var) else _SPOILT for axis in axes]

    def _find(self, axis: Hashable) -> Hashable:
        root = axis
        while root in self._parents:
            root = self._parents[root]
        if root is not axis:
            self._parents[axis] = root
        return root

    def _join(self, first: Hashable, *others: Hashable) -> None:
        for other in others:
            if (root := self._find(other)) != self._find(first):
                self._parents[root] = self._find(first)

    def _spoil(self, atoms: Sequence[Any]) -> None:
        self._join(_SPOILT, *(axis for atom in atoms for axis in self._axes(atom)))

    def _visit(self, jaxpr: Jaxpr) -> None:
        self._spoil(jaxpr.constvars)
        self._values += jaxpr.invars
        for equation in jaxpr.eqns:
            self._values += equation.outvars
            for body in bodies(equation):
                self._visit(body)
            if equation.primitive.name in CALLS | CONTROL_FLOW | {"pane_kernel"}:
                self._visit_nesting(equation)
            else:
                self._visit_op(equation)

    def _visit_nesting(self, equation: Equation) -> None:
        for outer, inner in _pair_with_bodies(equation):
            steps = outer.aval.ndim - inner.aval.ndim
            self._join(_SPOILT, *self._axes(outer)[:steps])
            for pair in zip(self._axes(outer)[steps:], self._axes(inner), strict=True):
                self._join(*pair)
        # A batched loop runs until its whole batch is done, which a shard's padding may never be.
        if equation.primitive.name == "while":
            self._spoil(equation.params["cond_jaxpr"].jaxpr.outvars)

    def _visit_op(self, equation: Equation) -> None:
        atoms = (*equation.invars, *equation.outvars)
        slots = {(i, a): x for i, atom in enumerate(atoms) for a, x in enumerate(self._axes(atom))}
        ties = list(_tie(equation))
        for tie in ties:
            self._join(*(slots[slot] for slot in tie))
        self._join(_SPOILT, *(slots[slot] for slot in set(slots).difference(*ties)))
        for body in bodies(equation):
            self._spoil([*body.invars, *body.outvars])


def _fit_extents(old: Equation, new: Equation) -> Equation:
    """Some parameters repeat the extents of the operand or of the result."""
    before, after, params = _shapes(old), _shapes(new), dict(new.params)
    if before == after:
        return new
    for name in params.keys() & {"shape", "new_sizes"}:
        params[name] = after[-1]
    for name in params.keys() & {"limit_indices", "slice_sizes"}:
        extents = zip(params[name], before[0], after[0], strict=True)
        params[name] = tuple(piece if given == whole else given for given, whole, piece in extents)
    return new.replace(params=params)


def make_piece(jaxpr: Jaxpr, factors: Factors, counts: Mapping[Hashable, int]) -> Jaxpr:
    """The jaxpr with each factor cut into so many pieces. XLA pads the last to the same size."""

    def cut(atom: Any) -> Any:
        extents = zip(atom.aval.shape, factors.of(atom), strict=True)
        return atom.aval.update(shape=tuple(-(-n // counts.get(f, 1)) for n, f in extents))

    return retype(jaxpr, cut, _fit_extents)
