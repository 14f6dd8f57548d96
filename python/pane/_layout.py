"""Runs an op on arrays where they lie, and puts its result where it is wanted."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from pane import _arrays, _core, _dlpack
from pane._arrays import Place
from pane._core import View
from pane._elements import DTYPES
from pane._errors import BadInputError
from pane._program import Program
from pane._text import Operand, Pattern, split_for_carriers

Array = TypeVar("Array")
T = TypeVar("T")
# An exact test for shared elements can take exponential time. NumPy gives up after this many steps.
_MOST_WORK = 10_000


def _find_order(view: View) -> list[int] | None:
    """The axes from the outermost in memory to the innermost, unless they are in that order."""
    shape, strides = view.shape, view.strides
    # The others say nothing about the order, so they stay where they are.
    moving = [axis for axis, size in enumerate(shape) if size > 1 and strides[axis]]
    places = dict(zip(moving, sorted(moving, key=lambda axis: -abs(strides[axis])), strict=True))
    order = [places.get(axis, axis) for axis in range(len(shape))]
    return None if order == sorted(order) else order


def has_distinct_elements(view: View) -> bool:
    """Whether each step along an axis is sure to pass all of the axes within it."""
    if view.is_contiguous:
        return True
    reach = DTYPES[view.element].itemsize
    for stride, size in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if size > 1 and stride < reach:
            return False
        reach += (size - 1) * stride
    return True


def may_share_elements(one: View, other: View) -> bool:
    if not (one.overlaps(other) and one.is_on_host and other.is_on_host):
        return one.overlaps(other)
    return bool(np.may_share_memory(_arrays.to_numpy(one), _arrays.to_numpy(other), _MOST_WORK))


def view_out(out: Any, place: Place, shape: tuple[int, ...], element: int) -> View:
    if not isinstance(out, np.ndarray) and not _dlpack.is_foreign(out):
        try:
            out = np.asarray(memoryview(out))
        except TypeError:
            raise TypeError(f"out must be an array, but is a {type(out).__name__}") from None
    view, _ = _arrays.view_one(out, place)
    # A byte-swapped array is viewed as a copy.
    dtype = out.dtype if isinstance(out, np.ndarray) else DTYPES[view.element]
    if (view.shape, dtype) != (shape, DTYPES[element]):
        raise BadInputError(
            f"out is {view.shape} of {dtype}, but the result is {shape} of {DTYPES[element]}"
        )
    if view.is_on_host != (place.gpu is None):
        raise BadInputError("out must be on the device of the arguments")
    if view.source is None or (view.source is not out and not isinstance(out, np.ndarray)):
        raise BadInputError("out is read-only, or is not of a library whose arrays Pane may write")
    if not view.is_contiguous and any(
        size > 1 and not stride for size, stride in zip(shape, view.strides, strict=True)
    ):
        raise BadInputError("out is broadcast, so its elements share their memory")
    return view


class Call:
    """One call of an op. Its program sees the axes in the order that they have in `x`'s memory."""

    __slots__ = ("_out", "_shape", "_target", "arguments", "order", "out_view", "place")

    def __init__(
        self, x: View, place: Place, target: str, shape: tuple[int, ...], element: int, out: Any
    ) -> None:
        """`shape` and `element` are those of the result."""
        self.place, self._target, self._shape, self._out = place, target, shape, out
        self.out_view = None if out is None else view_out(out, place, shape, element)
        #: None if the axes keep their order, as they must for JAX's arrays.
        self.order = None if x.is_contiguous or place.library == "jax" else _find_order(x)
        self.arguments: list[View] = []

    def permute(self, items: Sequence[T]) -> tuple[T, ...]:
        return tuple([items[axis] for axis in self.order] if self.order else items)

    def transpose(self, view: View) -> View:
        return view.transpose(self.order) if self.order else view

    @property
    def runs_on_cpu(self) -> bool:
        return self._target in ("auto", "cpu") and not self.place.gpu

    def can_reach(self, view: View) -> bool:
        """Whether the kernel can work on `view` in its base."""
        return (self.runs_on_cpu or not view.is_on_host) and view.find_base() is not None

    def arrange(self, view: View) -> View:
        """`view` with the program's axes. What must be copied anyway is copied without its gaps."""
        if self.order:
            view = view.transpose(self.order)
        return view if view.is_dense or self.can_reach(view) else view.pack()

    def add_sizes(self, sizes: Sequence[int], beside: View) -> None:
        self.arguments += map(beside.carry_sizes, split_for_carriers(sizes))

    def add_operand(self, view: View, pattern: Pattern) -> Operand:
        """Passes an array that has been arranged."""
        if view.is_dense or (base := view.find_base()) is None:
            self.arguments.append(view)
            return Operand(view.element, pattern)
        shape, step = view.shape, DTYPES[view.element].itemsize
        strides, run = [stride // step for stride in view.strides], 1
        # Lanes run along the last axis whose size is not known. Knowing more would gain nothing.
        while strides and (strides[-1] == run or shape[len(strides) - 1] == 1):
            strides.pop()
            if pattern[len(strides)] is None:
                break
            run *= shape[len(strides)]
        numbers = [(view.address - base.address) // step, *strides]
        self.arguments.append(base)
        self.add_sizes(shape, view)
        self.arguments += map(_core.view_integer, numbers)
        return Operand(view.element, pattern, len(strides))

    def run(self, program: Program, donor: View | None = None) -> Any:
        """The result, which is written to `out`, or else to `donor`, if there is one."""
        place, order, home = self.place, self.order, self.out_view or donor
        if not order and not home:
            return place.wrap(program.run_into(self.arguments, place, self._shape, None))
        wanted = home and self.transpose(home)
        result = program.run_into(self.arguments, place, self.permute(self._shape), wanted)
        if not home:
            return self.restore_axes(result, place)
        if result is not wanted and place.gpu:
            place.gpu.assign(home.source, self.restore_axes(result, place))
        elif result is not wanted:
            _arrays.to_numpy(home)[...] = self.restore_axes(result, _arrays.HOST)
        return self.hand_back(home)

    def restore_axes(self, result: View, place: Place) -> Any:
        if not self.order:
            return place.wrap(result)
        axes = sorted(range(len(self.order)), key=self.order.__getitem__)
        if place.gpu and result.made is not None:
            return place.gpu.transpose(result.made, axes)
        return place.wrap(result.transpose(axes))

    def hand_back(self, home: View) -> Any:
        """The array that `home` views, now that it holds the result."""
        if self._out is None and home.is_dense:
            return _arrays.wrap_result(home, self.place)
        _arrays.note_write(home.source)
        return home.source if self._out is None else self._out
