"""The geometry of a window along one axis."""

from typing import NamedTuple

from pane._core import MAX_EXTENT

#: As `maxRank` in Support/Limits.h.
MAX_RANK = 64
#: A shorter window stays itself on an axis that happens to be as long, which compiles nothing new.
SHORTEST_WHOLE_AXIS = 65
#: Code for any extent has scratch for all of its window, however short the axis.
LONGEST_SPAN = 65_536


class Axis(NamedTuple):
    size: int = 1
    stride: int = 1
    base_dilation: int = 1
    window_dilation: int = 1
    low: int = 0
    high: int = 0

    @classmethod
    def around(cls, size: int, before: int) -> "Axis":
        """A window for each element, which has `before` positions ahead of that element."""
        return cls(size, low=before, high=size - 1 - before)

    @property
    def span(self) -> int:
        return (self.size - 1) * self.window_dilation + 1

    def pad(self, length: int) -> int:
        """The length with its padding and holes."""
        return self.low + self.high + (length and (length - 1) * self.base_dilation + 1)

    def count_windows(self, length: int) -> int:
        room = self.pad(length) - self.span
        return room // self.stride + 1 if room >= 0 else 0

    def unpadded(self) -> "Axis":
        return self._replace(base_dilation=1, low=0, high=0)

    def pad_to_same(self, length: int, leans_low: bool) -> "Axis":
        windows = -(-length // self.stride)
        total = max((windows - 1) * self.stride + self.span - length, 0)
        low = (total + leans_low) // 2
        return self._replace(low=low, high=total - low)

    def generalize(self, length: int) -> "Axis":
        """A window over all of an axis, or a scan along it, in the form that suits any length."""
        if self.size != length or length < SHORTEST_WHOLE_AXIS:
            return self
        if self._replace(stride=1) == Axis(length):
            return WHOLE
        scans = {Axis(length, low=length - 1): PREFIXES, Axis(length, high=length - 1): SUFFIXES}
        return scans.get(self, self)


IDLE = Axis()
# These are WindowAxis::getWhole and getScan, which the scheduler knows.
WHOLE = Axis(MAX_EXTENT, 2 * MAX_EXTENT, high=MAX_EXTENT)
PREFIXES = Axis(MAX_EXTENT, low=MAX_EXTENT - 1)
SUFFIXES = Axis(MAX_EXTENT, high=MAX_EXTENT - 1)
