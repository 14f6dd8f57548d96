"""Steps of several ops that the compiler rewrites together, as JAX writes them."""

from dataclasses import replace

from reference.elements import COMPLEX, FLOATS
from reference.windows import Axis

from . import movement, reducers, slices, windows
from .builder import array
from .reducers import Scalars


def with_size(x, axis, size):
    return (*x.shape[:axis], size, *x.shape[axis + 1 :])


def cut(b, x, starts, shape):
    limits = [start + size for start, size in zip(starts, shape, strict=True)]
    bounds = {"start_indices": array(starts), "limit_indices": array(limits)}
    return b.generic("slice", b.moved(shape, x), [x], **bounds, strides=array([1] * x.rank))


def take_margin(b, x, axis):
    """Some elements of `x` along `axis`: in order, reversed, or one of them repeated."""
    way, n = b.tape.pick(["wrap", "reflect", "edge"]), x.shape[axis]
    width = b.length(min(n, 40))
    count = 1 if way == "edge" else width
    starts = [0] * x.rank
    starts[axis] = b.tape.pick([0, n - count, (n - count) // 2])
    part = cut(b, x, starts, with_size(x, axis, count))
    if way == "reflect":
        return b.generic("reverse", b.moved(part.shape, x), [part], dimensions=array([axis]))
    return b.broadcast(part, with_size(x, axis, width), range(x.rank))


def border(b, x):
    """Concatenates parts of a tensor to itself."""
    x = b.plain(x)
    for _ in b.tape.repeat([0, 3, 3, 2, 2]):
        if not x.rank or not x.size or x.size > 2 * b.room:
            break
        axis = b.tape.between(0, x.rank - 1)
        before, after = (take_margin(b, x, axis) for _ in b.tape.each(range(2)))
        parts = b.tape.pick([[before, x], [x, after], [before, x, after], [before, after]])
        shape = with_size(x, axis, sum(part.shape[axis] for part in parts))
        x = b.generic("concatenate", b.moved(shape, x), parts, dimension=f"{axis} : i64")
    return windows.window(b, x) if b.tape.chance(0.6) else x


def siblings(b, x):
    """Two windows over one input, and maps of their results."""
    x = b.plain(x)
    b.unread = None  # Data that suits one reducer would void what the other knows of it.
    axes, results = windows.choose_axes(b, x.shape), []
    for source in b.tape.each([x, b.convert(x, b.tape.pick([x.element, "i32", "f32"]))]):
        reducer = reducers.choose(b, source, source.element, windows.count_taps(axes, x.shape))
        results.append(windows.write_window(b, reducer, source.element, axes)[0])
    first, second = (b.convert(result, "i16") for result in results)
    b.visible += [results[0], first]
    return Scalars(b).apply("add", first, second)


def choose_pool(b, x):
    axes, taps = [], 1
    for n in b.tape.each(x.shape):
        size = b.tape.between(1, max(min(n, 9, 60 // taps), 1))
        taps *= size
        stride, low = b.tape.pick([1, 2, 2, size, 3]), b.tape.between(0, size - 1)
        axes.append(Axis(size, stride, low=low, high=b.tape.between(0, size - 1)))
    return axes


def pad_like(b, x, filler, axes):
    shape = [
        axis.low + axis.high + (n - 1) * axis.base_dilation + 1
        for axis, n in zip(axes, x.shape, strict=True)
    ]
    attributes = {
        "edge_padding_low": array([axis.low for axis in axes]),
        "edge_padding_high": array([axis.high for axis in axes]),
        "interior_padding": array([axis.base_dilation - 1 for axis in axes]),
    }
    return b.generic("pad", b.moved(shape, x, filler), [x, filler], **attributes)


def pool(b, x, init, name, axes):
    region = b.region(
        [b.like(init), b.like(init)], "stablehlo.return", lambda *p: [Scalars(b).apply(name, *p)]
    )
    return b.generic(
        "reduce_window",
        b.new(x.element, windows.result_shape(axes, x.shape)),
        [x, init],
        [region],
        window_dimensions=array([axis.size for axis in axes]),
        window_strides=array([axis.stride for axis in axes]),
        padding=windows.padding_attribute(axes),
    )


def max_pool_gradient(b, x):
    x = b.plain(x)
    if x.element not in FLOATS or not 0 < x.size * b.trips <= 20_000:
        return x
    axes, lowest = choose_pool(b, x), b.number(-2, x.element)
    b.visible.append(pool(b, x, lowest, "max", axes))
    plain = [replace(axis, low=0, high=0) for axis in axes]
    gradient = windows.scatter_to_chosen(b, pad_like(b, x, lowest, axes), plain)
    return cut(b, gradient, [axis.low for axis in axes], x.shape)


def sum_pool_gradient(b, x):
    if not 0 < x.size * b.trips <= 2_000 or x.rank > 3:
        return x
    x = b.convert(b.plain(x), b.tape.pick(["i32", "ui8", "i16"]))
    axes, zero = choose_pool(b, x), b.number(0, x.element)
    spread = pad_like(b, x, zero, [replace(axis, base_dilation=axis.stride) for axis in axes])
    return pool(b, spread, zero, "add", [Axis(axis.size) for axis in axes])


def change_part(b, x):
    """An update of `x`, by a slice or by a scatter."""
    if x.rank and b.tape.chance(0.4):
        return movement.scatter(b, x)
    return slices.update(b, x)


def masked_update(b, x):
    """In a loop, this is a batch in which some have stopped."""
    x = b.plain(x)
    updated = change_part(b, x)
    pair = [updated, x] if b.tape.chance(0.7) else [x, updated]
    mask = b.tensor(x.shape if b.tape.chance(0.8) else (), "i1")
    return b.generic("select", b.moved(x.shape, x, updated), [mask, *pair])


def added_update(b, x):
    """In a loop, this is the gradient of a slice."""
    x = b.plain(x)
    if x.element in COMPLEX:
        return x
    return Scalars(b).apply("add", x, change_part(b, b.number(0, x.element, shape=x.shape)))


STEPS = {border: 4, siblings: 3, max_pool_gradient: 2, sum_pool_gradient: 1.5}
UPDATES = {masked_update: 1, added_update: 1}
