"""Steps for tensors with `?`, where those for static ones would compute with their sizes."""

import math
import operator

from . import chains, elementwise, idioms, movement, reducers, slices, windows
from .builder import Repertoire, array, names
from .extents import RUNS, Extent, is_static, lift, sizes_of


def vary(b, n):
    """`n` in the first run. The others are smaller, and often empty or short."""
    sizes = [n]
    for _ in b.tape.each(range(RUNS - 1)):
        kind = b.tape.pick({"same": 1, "any": 12, "short": 3, "one": 1.5, "empty": 1})
        if kind == "any":
            sizes.append(b.length(n + 2, usual_least=n // 8))
        elif kind == "short":
            sizes.append(b.tape.between(1, min(n + 1, 7)))
        else:
            sizes.append({"same": n, "one": 1, "empty": 0}[kind])
    return Extent(sizes)


def vary_shape(b, shape):
    shape = [n if b.tape.chance(0.2) else vary(b, n) for n in b.tape.each(shape or [3])]
    return shape if not is_static(shape) else [vary(b, shape[0]), *shape[1:]]


def compute(b, op, left, right):
    return b.emit(b.new("index", None), f"arith.{op} {left}, {right} : index")


def run_time_index(b, number):
    scalar = b.number(number, "i64", is_constant=False, shape=None)
    return b.emit(b.new("index", None), f"arith.index_cast {scalar} : i64 to index")


def choose_fixed(b, n):
    """A static size within `n`. Some runs may be too small for it, but not the first."""
    sizes = sizes_of(n)
    most = min(filter(None, sizes), default=0) if not b.tape.chance(0.15) else sizes[0]
    return min(b.length(most), sizes[0])


def choose_part(b, n):
    """A size within `n` in every run."""
    if not isinstance(n, Extent) and b.tape.chance(0.5):
        return min(b.length(n), n)
    if not b.tape.chance(0.7):
        return n
    cuts = b.tape.each(sizes_of(n))
    return Extent([min(b.length(m) if b.tape.chance(0.6) else m - 1, m) for m in cuts])


def slice_(b, x):
    return slices.take_block(b, x, [choose_fixed(b, n) for n in b.tape.each(x.shape)])


def update(b, x):
    choices = {choose_part: 3, choose_fixed: 1}
    shape = [b.tape.pick(choices)(b, n) for n in b.tape.each(x.shape)]
    return slices.put_block(b, x, b.tensor(shape, x.element))


def cut(b, x, shape, sizes):
    """A block of `shape` at run-time offsets. `sizes` are its sizes as values."""
    offsets = [run_time_index(b, b.tape.between(0, 9)) for _ in b.tape.each(shape)]
    sizes = [size if isinstance(n, Extent) else n for n, size in zip(shape, sizes, strict=True)]
    result = b.moved(shape, x)
    text = f"tensor.extract_slice {x}[{names(offsets)}] [{names(sizes)}] {[1] * x.rank}"
    return b.emit(result, f"{text} : {x.type} to {result.type}")


def sized_slice(b, x):
    shape = [choose_part(b, n) for n in b.tape.each(x.shape)]
    return cut(b, x, shape, [b.size(n, x) for n in shape])


def shift_block(b, x):
    return slices.put_block(b, x, b.tape.pick([sized_slice, slice_])(b, x))


def write_into(b, dest, x):
    """Updates `dest` with as much of `x` as fits, whatever their types."""
    if x.rank != dest.rank:
        x = b.signless(x)
        padding = [b.index(0)] * x.rank
        x = b.generate(
            dest.shape, x.element, lambda *at: read(b, x, [*padding, *at][len(at) :]), dest
        )
    elif x.shape != dest.shape:
        pairs = list(zip(x.shape, dest.shape, strict=True))
        sizes = [compute(b, "minsi", b.size(m, x), b.size(n, dest)) for m, n in pairs]
        x = cut(b, x, [lift(min, m, n) for m, n in pairs], sizes)
    return slices.put_block(b, dest, b.convert(x, dest.element))


def write_back(b, x):
    return write_into(b, b.tape.pick(b.visible), x)


def revise(b, x):
    block = b.tape.pick([sized_slice, slice_])(b, x)
    with b.nested():
        return slices.put_block(b, x, chains.fit(b, block, chains.extend(b, block, [0, 4, 1])))


def read(b, x, indices):
    # An index may be out of range, which only the import gives a meaning.
    b.may_canonicalize = False
    return b.emit(b.moved(None, x), f"tensor.extract {x}[{names(indices)}] : {x.type}")


def view(b, x):
    """Reads a flat tensor at run-time strides, as for a view of NumPy's."""
    x = b.signless(x)
    flat, shape = flatten(b, x), vary_shape(b, b.shape(max(x.size, 4)))
    strides, pitch = [0] * len(shape), 1
    for d in b.tape.each(movement.permute(b, range(len(shape)))):
        strides[d] = pitch * b.tape.pick({1: 6, 2: 1, -1: 1, 0: 0.3})
        pitch *= shape[d]
    start = sum(-stride * (n - 1) for stride, n in zip(strides, shape, strict=True) if stride < 0)
    offset = run_time_index(b, start)
    steps = [b.index(1) if s == 1 and b.tape.chance(0.6) else run_time_index(b, s) for s in strides]

    def read_element(*indices):
        place = offset
        for index, step in zip(indices, steps, strict=True):
            place = compute(b, "addi", place, compute(b, "muli", index, step))
        return read(b, flat, [place])

    return b.generate(shape, x.element, read_element, x)


def collapse(b, x, first, last):
    """Merges the axes from `first` to `last`."""
    groups = [[d] for d in range(x.rank)]
    groups[first : last + 1] = [list(range(first, last + 1))]
    merged = lift(lambda *sizes: math.prod(sizes), *x.shape[first : last + 1])
    result = b.moved([*x.shape[:first], merged, *x.shape[last + 1 :]], x)
    return b.emit(result, f"tensor.collapse_shape {x} {groups} : {x.type} into {result.type}")


def flatten(b, x):
    return collapse(b, x, 0, x.rank - 1) if x.rank > 1 else x if x.rank else b.reshape(x, [1])


def merge_axes(b, x):
    if x.rank < 2:
        return x
    first = b.tape.between(0, x.rank - 2)
    return collapse(b, x, first, b.tape.between(first + 1, x.rank - 1))


def split_axis(b, x):
    """In a run where the factor does not divide the size, the shapes do not fit."""
    if not 0 < x.rank < 5:
        return x
    axis = b.tape.between(0, x.rank - 1)
    n = x.shape[axis]
    factor = b.tape.pick([k for k in (1, 2, 3, 4, 8) if sizes_of(n)[0] % k == 0])
    pair = movement.permute(b, [lift(lambda m: m // factor, n), factor])
    shape = [*x.shape[:axis], *pair, *x.shape[axis + 1 :]]
    quotient = compute(b, "divui", b.size(n, x), b.index(factor))
    sizes = [
        m if not isinstance(m, Extent) else quotient if d - axis in (0, 1) else b.size(m, x)
        for d, m in enumerate(shape)
    ]
    groups = [[d] for d in range(x.rank + 1)]
    groups[axis : axis + 2] = [[axis, axis + 1]]
    result = b.moved(shape, x)
    text = f"tensor.expand_shape {x} {groups} output_shape [{names(sizes)}]"
    return b.emit(result, f"{text} : {x.type} into {result.type}")


def broadcast(b, x):
    if x.rank > 4:
        return x
    x, axis = b.plain(x), b.tape.between(0, x.rank)
    size = b.length(max(b.room // max(x.size, 1), 3))
    shape = (*x.shape[:axis], size if b.tape.chance(0.3) else vary(b, size), *x.shape[axis:])
    return b.broadcast(x, shape, [d for d in range(x.rank + 1) if d != axis])


def forget_size(b, x):
    shape = [Extent(sizes_of(n)) if b.tape.chance(0.7) else n for n in b.tape.each(x.shape)]
    result = b.moved(shape, x)
    return b.emit(result, f"tensor.cast {x} : {x.type} to {result.type}")


def pad(b, x):
    x = b.plain(x)
    filler, edges, shape = b.tensor((), x.element), [], []
    for n in b.tape.each(x.shape):
        low, high = (b.tape.pick([0, 1, 0, 3, -1 if sizes_of(n)[0] > 2 else 0]) for _ in range(2))
        gap = b.tape.pick({0: 6, 1: 1, 2: 0.5}) if x.size < b.room else 0
        edges.append((low, high, gap))
        shape.append(lift(lambda m, rim, gap: rim + m + max(m - 1, 0) * gap, n, low + high, gap))
    keys = ["edge_padding_low", "edge_padding_high", "interior_padding"]
    attributes = {key: array([row[i] for row in edges]) for i, key in enumerate(keys)}
    return b.generic("pad", b.moved(shape, x, filler), [x, filler], **attributes)


def concatenate(b, x):
    if not x.rank:
        return x
    axis = b.tape.between(0, x.rank - 1)
    shape = list(x.shape)
    shape[axis] = choose_part(b, shape[axis])
    parts = movement.permute(b, [x, b.tensor(shape, x.element)])
    shape[axis] = lift(operator.add, shape[axis], x.shape[axis])
    return b.generic("concatenate", b.moved(shape, *parts), parts, dimension=f"{axis} : i64")


def add_iota(b, x):
    x = b.plain(x)
    if not x.rank or x.element == "i1":
        return x
    iota = b.convert(b.iota(x, b.tape.between(0, x.rank - 1)), x.element)
    return reducers.Scalars(b).apply("add", x, iota)


def along_whole_axes(b, x):
    """A scan, or a reduction that keeps its axes, beside other windows."""
    x = b.plain(x)
    unknown = [d for d, n in enumerate(x.shape) if isinstance(n, Extent)]
    if not unknown:
        return x
    axis = b.tape.pick(unknown)
    kinds = {windows.WHOLE: 2, windows.FORWARD_SCAN: 3}
    if x.size * x.shape[axis] * b.trips < 10 * windows.MOST_FOLDS:
        kinds[windows.BACKWARD_SCAN] = 2
    axes = [windows.Axis()] * x.rank
    if x.size * x.shape[axis] * b.trips < windows.MOST_FOLDS // 20 and b.tape.chance(0.4):
        axes = windows.choose_axes(b, x.shape)
    axes[axis] = b.tape.pick(kinds)
    reducer = reducers.choose(b, x, x.element, windows.count_taps(axes, x.shape))
    return windows.pick_result(b, windows.write_window(b, reducer, x.element, axes))


STEPS = {elementwise.convert: 10, elementwise.stablehlo_op: 7, elementwise.upstream_op: 3}
STEPS |= {elementwise.compare: 2, elementwise.ternary: 1, elementwise.on_floats: 0.5}
STEPS |= {windows.window: 40, windows.reduce: 5, along_whole_axes: 9}
STEPS |= {slice_: 3, sized_slice: 5, update: 5, shift_block: 3, write_back: 3}
STEPS |= {movement.transpose: 3, movement.reverse: 2, movement.structured: 1.5}
STEPS |= {view: 4, merge_axes: 2, split_axis: 1.5, broadcast: 2, forget_size: 1, pad: 2.5}
STEPS |= {windows.select_and_scatter: 2, idioms.siblings: 2}
STEPS |= {concatenate: 2, add_iota: 1, chains.choose_whole: 1}
REPERTOIRE = Repertoire(STEPS, {chains.loop: 8, chains.conditional: 2.5, revise: 2}, write_into)
