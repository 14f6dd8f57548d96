"""The programs of PyTorch's pools and of their gradients, for any extent.

A max pool notes a choice for each window: the row-major number of the maximum's position within
the window's span. That mostly fits a byte, where PyTorch's index takes eight.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pane._axes import IDLE, Axis
from pane._elements import INT64, NAMES, bits_of
from pane._geometry import spread
from pane._graph import Graph, Size, Tensor
from pane._scalars import Scalar

# Up to this many windows over an element, the compiler reads their shares without the holes.
_MOST_DIRECT_OVERLAPS = 9


class Pool(NamedTuple):
    """A program's first axis holds the batch, and the channels too unless those come last."""

    pooled: tuple[Axis, ...]
    channels_last: bool

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (IDLE, *self.pooled, *[IDLE] * self.channels_last)

    @property
    def choice_bits(self) -> int:
        positions = math.prod(axis.span for axis in self.pooled)
        return next(bits for bits in (8, 16, 32, 64) if positions <= 1 << bits)

    def number(self, offsets: Sequence[Scalar]) -> Scalar:
        """The choice that stands for these offsets from a window's start."""
        terms = [
            offset * math.prod(later.span for later in self.pooled[d + 1 :])
            for d, offset in enumerate(offsets)
        ]
        return sum(terms[1:], terms[0])

    def positions(self, graph: Graph) -> list[Scalar]:
        return [graph.position(d + 1) for d in range(len(self.pooled))]

    def starts(self, graph: Graph) -> list[Scalar]:
        """Within a map over the windows, where one starts. That may be in the padding."""
        pairs = zip(self.positions(graph), self.pooled, strict=True)
        return [position * axis.stride - axis.low for position, axis in pairs]


class Averaging(NamedTuple):
    count_include_pad: bool
    divisor_override: int | None


def _read_sizes(graph: Graph, carrier: Tensor) -> list[Size]:
    return graph.sizes(carrier)[:-1]


def _keep_first_maximum(left: Sequence[Scalar], right: Sequence[Scalar]) -> list[Scalar]:
    """As in PyTorch, the last NaN beats all else."""
    wins = (right[0] > left[0]) | right[0].is_nan()
    return [new.where(wins, old) for old, new in zip(left, right, strict=True)]


def maxima(graph: Graph, x: Tensor, pool: Pool) -> list[Tensor]:
    return graph.window([x], [-math.inf], pool.axes, _keep_first_maximum)


def _skip_padding(start: Scalar, axis: Axis) -> Scalar:
    """The offset of a window's first real element."""
    step = axis.window_dilation
    return ((0 - start).max(0) + (step - 1)) / step * step


def maxima_and_choices(graph: Graph, x: Tensor, pool: Pool) -> list[Tensor]:
    # Numbers as wide as the values need no packing in a vector.
    wide = NAMES.index(f"i{max(pool.choice_bits, bits_of(x.element))}")

    def choose(maximum: Scalar, number: Scalar) -> Scalar:
        starts = pool.starts(graph)
        # The difference is right even where both numbers have wrapped around.
        choice = number - pool.number(starts).to(wide)
        # No element beats the init if all are -inf.
        first = pool.number(list(map(_skip_padding, starts, pool.pooled))).to(wide)
        choice = first.where(maximum.compare("eq", -math.inf), choice)
        return choice.to(NAMES.index(f"i{pool.choice_bits}"))

    numbers = graph.map(lambda: pool.number(pool.positions(graph)).to(wide), sizes=graph.sizes(x))
    values, chosen = graph.window([x, numbers], [-math.inf, 0], pool.axes, _keep_first_maximum)
    return [values, graph.map(choose, values, chosen)]


def indices(graph: Graph, choices: Tensor, input_sizes: Tensor, pool: Pool) -> list[Tensor]:
    """PyTorch's index of each choice, which is into the flattened plane of its channel."""
    lengths = _read_sizes(graph, input_sizes)[1:]

    def locate(choice: Scalar) -> Scalar:
        rest = choice.to(NAMES.index(f"ui{pool.choice_bits}"))
        rest = rest.to(NAMES.index(f"ui{max(pool.choice_bits, 32)}"))
        index, pitch = graph.constant(0, INT64), graph.constant(1)
        for axis, start, length in reversed(
            list(zip(pool.pooled, pool.starts(graph), lengths, strict=False))
        ):
            index += (start.to(INT64) + (rest % axis.span).to(INT64)) * pitch.to(INT64)
            rest, pitch = rest / axis.span, pitch * length
        return index

    return [graph.map(locate, choices)]


def scatter(
    graph: Graph, gradient: Tensor, choices: Tensor, input_sizes: Tensor, pool: Pool
) -> list[Tensor]:
    sizes = _read_sizes(graph, input_sizes)
    zeros = graph.map(lambda: graph.constant(0, gradient.element), sizes=sizes)
    return [graph.scatter(gradient, choices, zeros, pool.axes)]


def _divide(
    graph: Graph, sums: Tensor, input_sizes: Sequence[Size], pool: Pool, averaging: Averaging
) -> Tensor:
    """Divides each window's value by the positions that count."""

    def count(start: Scalar, axis: Axis, length: Size) -> Size:
        # The padding that `ceil_mode` adds never counts.
        margin = axis.low if averaging.count_include_pad else 0
        if axis.high <= margin:
            return axis.size
        return (start + axis.size).min(length + margin) - start.max(-margin)

    def divide(value: Scalar) -> Scalar:
        divisor = averaging.divisor_override or math.prod(
            map(count, pool.starts(graph), pool.pooled, input_sizes[1:])
        )
        return value / (divisor.to(value.element) if isinstance(divisor, Scalar) else divisor)

    return graph.map(divide, sums)


def averages(graph: Graph, x: Tensor, pool: Pool, averaging: Averaging) -> list[Tensor]:
    sums = graph.add_up(graph.widen(x), pool.axes)
    return [graph.convert(_divide(graph, sums, graph.sizes(x), pool, averaging), x.element)]


def spread_averages(
    graph: Graph, gradient: Tensor, input_sizes: Tensor, pool: Pool, averaging: Averaging
) -> list[Tensor]:
    """The transpose of `averages`: each element sums the shares of the windows over it."""
    sizes = _read_sizes(graph, input_sizes)
    shares = _divide(graph, graph.widen(gradient), sizes, pool, averaging)
    # These reach the end of the longest input that has as many windows.
    transposed = tuple(
        Axis(
            axis.size,
            base_dilation=axis.stride,
            low=axis.size - 1 - axis.low,
            high=axis.size - 1 - axis.high + axis.stride - 1,
        )
        for axis in pool.pooled
    )
    axes = pool._replace(pooled=transposed).axes
    overlaps = math.prod(math.ceil(axis.size / axis.stride) for axis in pool.pooled)
    if overlaps <= _MOST_DIRECT_OVERLAPS or all(axis.stride == 1 for axis in pool.pooled):
        sums = graph.add_up(shares, axes)
    else:
        # The holes of all axes together would outnumber the shares too far.
        sums = shares
        for d in reversed(range(1, len(transposed) + 1)):
            sums = graph.add_up(sums, spread([axes[d]], [d], len(axes)))
    return [graph.convert(graph.crop(sums, [0] * len(sizes), sizes), gradient.element)]
