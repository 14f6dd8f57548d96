"""Sizes that differ between the runs of one program."""

RUNS = 4


class Extent(int):
    """A `?`, with its size in each run. As a number it is the largest, which bounds any cost."""

    def __new__(cls, sizes):
        sizes = tuple(max(size, 0) for size in sizes)
        extent = super().__new__(cls, max(sizes))
        extent.sizes = sizes
        return extent

    def __eq__(self, other):
        return isinstance(other, Extent) and self.sizes == other.sizes

    def __ne__(self, other):
        return not self == other

    def __hash__(self):
        return hash(self.sizes)


def is_static(shape):
    return not any(isinstance(size, Extent) for size in shape)


def sizes_of(size):
    return size.sizes if isinstance(size, Extent) else (size,) * RUNS


def lift(function, *sizes):
    """Applies `function` in each run."""
    if is_static(sizes):
        return function(*sizes)
    return Extent(map(function, *map(sizes_of, sizes)))


def shape_in(run, shape):
    return tuple(sizes_of(size)[run] for size in shape)
