"""Which elements a window takes: its axes, its borders and its footprint."""

import datetime
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pane import _values
from pane._axes import IDLE, Axis
from pane._errors import BadInputError

#: np.pad's modes. A window may also have the mode "constant", and then a fill.
BORDERS = ("edge", "reflect", "symmetric", "wrap")


class Border(NamedTuple):
    mode: str
    #: Whether the padding is too wide for one reflection or wrap.
    is_wide: bool = False

    def fit(self, axis: Axis, length: int) -> "Border":
        is_wide = self.mode not in ("edge", "constant") and max(axis.low, axis.high) >= length
        return Border(self.mode, is_wide)


class Window(NamedTuple):
    axes: tuple[Axis, ...]
    #: For each axis, what stands in its padding. None skips that.
    borders: tuple[Border | None, ...]
    #: As `float.hex` writes it, since a cache would take -0.0 for 0.0.
    fill_text: str = "0"
    #: A byte for each position within the sizes of `axes`, or None for all of them.
    footprint: bytes | None = None
    #: "same" or "same_lower", if the padding follows from each length.
    same: str = ""

    @classmethod
    def plain(cls, axes: Sequence[Axis]) -> "Window":
        return cls(tuple(axes), (None,) * len(axes))

    @property
    def fill(self) -> float:
        return float.fromhex(self.fill_text)

    @property
    def is_plain(self) -> bool:
        return self.footprint is None and not any(self.borders)

    @property
    def taps(self) -> int:
        if self.footprint is None:
            return math.prod(axis.size for axis in self.axes)
        return self.footprint.count(1)

    @property
    def mask(self) -> np.ndarray[Any, Any]:
        assert self.footprint is not None
        return np.frombuffer(self.footprint, bool).reshape([axis.size for axis in self.axes])

    def with_borders(self, modes: Sequence[str | None]) -> "Window":
        return self._replace(
            borders=tuple(
                Border(mode) if mode and (self.same or max(axis.low, axis.high) > 0) else None
                for axis, mode in zip(self.axes, modes, strict=True)
            )
        )

    def along(self, d: int) -> "Window":
        """Only the axis `d` of a window without a footprint."""
        borders = tuple(border if i == d else None for i, border in enumerate(self.borders))
        return self._replace(axes=spread([self.axes[d]], [d], len(borders)), borders=borders)

    def result_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(Axis.count_windows, self.axes, shape))

    def fit(self, shape: Sequence[int]) -> "Window":
        """With all that depends on the lengths of the axes."""
        axes = self.axes
        if self.same:
            leans_low = self.same == "same_lower"
            axes = tuple(
                axis.pad_to_same(n, leans_low) for axis, n in zip(axes, shape, strict=True)
            )
        # A border or a footprint would read elements that are not there.
        if 0 in shape or 0 in map(Axis.count_windows, axes, shape):
            return Window.plain(axes)
        borders = tuple(
            border and border.fit(axis, length)
            for border, axis, length in zip(self.borders, axes, shape, strict=True)
        )
        return self._replace(axes=axes, borders=borders, same="")

    def permute(self, order: Sequence[int]) -> "Window":
        return self._replace(
            axes=tuple(self.axes[d] for d in order),
            borders=tuple(self.borders[d] for d in order),
            footprint=self.footprint and self.mask.transpose(order).tobytes(),
        )

    def without_repeats(self) -> "Window":
        """Skips a border that only repeats what its windows hold, which no extreme can tell."""

        def repeats(axis: Axis, mode: str) -> bool:
            slack = {"edge": axis.size, "symmetric": 1, "reflect": 0}.get(mode, -1)
            is_centred = abs(2 * axis.low - (axis.size - 1)) <= slack
            is_inside = min(axis.low, axis.high) >= 0 and axis.low + axis.high == axis.size - 1
            return is_centred and is_inside and axis.window_dilation == 1 and not self.same

        if self.footprint is not None:
            return self
        return self._replace(
            borders=tuple(
                None if border and repeats(axis, border.mode) else border
                for axis, border in zip(self.axes, self.borders, strict=True)
            )
        )


def spread(axes: Sequence[Axis], chosen: Sequence[int], rank: int) -> tuple[Axis, ...]:
    """`axes` at the places `chosen`, among ones that do nothing."""
    places = dict(zip(chosen, axes, strict=True))
    return tuple(places.get(d, IDLE) for d in range(rank))


def refuse_time_span(window: Any) -> None:
    if isinstance(window, str | datetime.timedelta | np.timedelta64) or hasattr(window, "freqstr"):
        raise BadInputError(
            f"window is {window!r}, but must be a number of elements; a time span is not supported"
        )


def read_footprint(footprint: Any) -> tuple[tuple[int, ...], bytes]:
    mask = _values.as_numpy(footprint.cpu() if hasattr(footprint, "cpu") else footprint) != 0
    if not mask.any():
        raise BadInputError("footprint has no element that is set")
    return mask.shape, mask.tobytes()


def with_footprint(window: Window, footprint: bytes, chosen: Sequence[int]) -> Window:
    """`footprint` has the axes `chosen`, in that order."""
    mask = np.frombuffer(footprint, bool).reshape([window.axes[d].size for d in chosen])
    if mask.all():
        return window
    return window._replace(footprint=mask.transpose(np.argsort(chosen)).tobytes())
