"""Steps that move elements: the views, gathers and scatters of StableHLO and of upstream."""

import math

from reference.elements import COMPLEX

from .builder import array, names
from .reducers import Scalars
from .slices import START_TYPES, choose_block


def permute(b, items):
    order = []
    for item in b.tape.each(items):
        order.insert(b.tape.between(0, len(order)), item)
    return order


def transpose(b, x):
    order = permute(b, range(x.rank))
    result = b.moved([x.shape[d] for d in order], x)
    return b.generic("transpose", result, [x], permutation=array(order))


def reverse(b, x):
    axes = [d for d in b.tape.each(range(x.rank)) if b.tape.chance(0.6)]
    return b.generic("reverse", b.moved(x.shape, x), [x], dimensions=array(axes))


def reshape(b, x):
    shape, rest = [], x.size
    for _ in b.tape.repeat([1, 3, 2]):
        shape.append(b.tape.pick([n for n in range(1, 300) if rest % n == 0]))
        rest //= shape[-1]
    return b.reshape(x, permute(b, [*shape, rest]))


def broadcast(b, x):
    if x.rank > 4:
        return x
    axis, size = b.tape.between(0, x.rank), b.length(max(b.room // max(x.size, 1), 3))
    shape = (*x.shape[:axis], size, *x.shape[axis:])
    return b.broadcast(x, shape, [d for d in range(x.rank + 1) if d != axis])


def choose_strided(b, shape):
    """The starts, sizes and strides of a block."""
    block = []
    for n, span in b.tape.each(zip(shape, choose_block(b, shape), strict=True)):
        stride = b.tape.pick({1: 5, 2: 2, 3: 1, 8: 0.3})
        block.append((b.tape.between(0, n - span), -(-span // stride), stride))
    return ([row[i] for row in block] for i in range(3))


def strided_slice(b, x):
    starts, sizes, strides = choose_strided(b, x.shape)
    result = b.moved(sizes, x)
    if b.tape.chance(0.4) and all(sizes):
        text = f"tensor.extract_slice {x}{starts} {sizes} {strides} : {x.type} to {result.type}"
        return b.emit(result, text)
    limits = [
        start + max((size - 1) * stride + 1, 0)
        for start, size, stride in zip(starts, sizes, strides, strict=True)
    ]
    bounds = {"start_indices": array(starts), "limit_indices": array(limits)}
    return b.generic("slice", result, [x], **bounds, strides=array(strides))


def strided_insert(b, x):
    starts, sizes, strides = choose_strided(b, x.shape)
    if not all(sizes):
        return x
    block = b.tensor(sizes, x.element)
    text = f"tensor.insert_slice {block} into {x}{starts} {sizes} {strides}"
    return b.emit(b.moved(x.shape, x, block), f"{text} : {block.type} into {x.type}")


def pad(b, x):
    x = b.plain(x)
    filler, lows, highs, gaps, shape = b.tensor((), x.element), [], [], [], []
    for n in b.tape.each(x.shape):
        lows.append(b.tape.pick([0, 1, 0, 3, -1 if n > 2 else 0]))
        highs.append(b.tape.pick([0, 1, 0, 9 if x.rank < 3 else 2, -1 if n > 2 else 0]))
        gaps.append(b.tape.pick({0: 6, 1: 1, 2: 0.5}) if x.size < b.room else 0)
        shape.append(lows[-1] + highs[-1] + n + max(n - 1, 0) * gaps[-1])
    result = b.moved(shape, x, filler)
    if b.tape.chance(0.5) and min(lows + highs + [0]) == 0 and x.rank and not any(gaps):
        indices, scalar = [b.new("index", None) for _ in shape], b.extract(filler)
        region = b.region(indices, "tensor.yield", lambda *_: [scalar])
        text = f"tensor.pad {x} low{lows} high{highs} {region} : {x.type} to {result.type}"
        return b.emit(result, text)
    edges = {"edge_padding_low": array(lows), "edge_padding_high": array(highs)}
    return b.generic("pad", result, [x, filler], **edges, interior_padding=array(gaps))


def concatenate(b, x):
    if not x.rank:
        return x
    axis = b.tape.between(0, x.rank - 1)

    def with_size(size):
        return (*x.shape[:axis], size, *x.shape[axis + 1 :])

    parts = [x]
    for _ in b.tape.repeat([0, 3, 1]):
        shape = with_size(b.length(x.shape[axis], least=0))
        parts.append(b.companion(x) if b.tape.chance(0.4) else b.tensor(shape, x.element))
    parts = permute(b, parts)
    result = b.moved(with_size(sum(part.shape[axis] for part in parts)), *parts)
    if b.tape.chance(0.3):
        return b.generic("tensor.concat", result, parts, dim=f"{axis} : i64")
    return b.generic("concatenate", result, parts, dimension=f"{axis} : i64")


def choose_windows(b, x):
    """Indices that pick blocks of `x`, the axes that they index, and the size of a block."""
    axes = [d for d in permute(b, range(x.rank))[:2] if b.tape.chance(0.7)] or [0]
    sizes = list(choose_block(b, x.shape))
    for d in b.tape.each(axes):
        sizes[d] = 1 if not b.tape.chance(0.4) else min(sizes[d], 5) or 1
    dropped = [d for d in sorted(axes) if sizes[d] == 1]
    count = b.length(max(min(b.room // max(math.prod(sizes), 1), 300), 2))
    indices = b.tensor((count, len(axes)), b.tape.pick(START_TYPES), ["small", "rising", "edges"])
    kept = [n for d, n in enumerate(sizes) if d not in dropped]
    return indices, axes, sizes, dropped, (count, *kept)


def gather(b, x):
    if not x.rank or not x.size:
        return x
    indices, axes, sizes, dropped, shape = choose_windows(b, x)
    numbers = f"offset_dims = {list(range(1, len(shape)))}, collapsed_slice_dims = {dropped}, "
    numbers += f"start_index_map = {axes}, index_vector_dim = 1"
    attributes = {"dimension_numbers": f"#stablehlo.gather<{numbers}>", "slice_sizes": array(sizes)}
    return b.generic("gather", b.moved(shape, x), [x, indices], **attributes)


def scatter(b, x):
    x = b.plain(x)
    if not x.rank or not x.size:
        return x
    indices, axes, _, dropped, shape = choose_windows(b, x)
    updates, name = b.tensor(shape, x.element), b.tape.pick([None, "add", "mul", "max"])
    region = b.region(
        [b.new(x.element, ()) for _ in range(2)],
        "stablehlo.return",
        lambda old, new: [Scalars(b).apply(name, old, new) if name else new],
    )
    numbers = f"update_window_dims = {list(range(1, len(shape)))}, inserted_window_dims = {dropped}"
    numbers += f", scatter_dims_to_operand_dims = {axes}, index_vector_dim = 1"
    attributes = {"scatter_dimension_numbers": f"#stablehlo.scatter<{numbers}>"}
    return b.generic("scatter", b.like(x), [x, indices, updates], [region], **attributes)


def add_iota(b, x):
    x = b.plain(x)
    if not x.rank or x.element == "i1":
        return x
    axis = b.tape.between(0, x.rank - 1)
    return Scalars(b).apply("add", x, b.generic("iota", b.like(x), [], iota_dimension=f"{axis}"))


def move_element(b, x):
    """Reads and writes single elements, between the kernels."""
    if not x.size:
        return x
    source, target = (
        [b.index(b.tape.between(0, n - 1)) for n in b.tape.each(x.shape)] for _ in range(2)
    )
    scalar = b.emit(b.moved(None, x), f"tensor.extract {x}[{names(source)}] : {x.type}")
    return b.emit(
        b.moved(x.shape, x), f"tensor.insert {scalar} into {x}[{names(target)}] : {x.type}"
    )


def structured(b, x):
    """A linalg.generic that permutes its input, and folds some of its axes into the output."""
    x = b.signless(x)
    order = permute(b, range(x.rank))
    kept = [d for d in b.tape.each(order) if not b.tape.chance(0.3)]
    output = b.tensor([x.shape[d] for d in kept], x.element)
    name = b.tape.pick(["add", "sub"] + ["max"] * (x.element not in COMPLEX))
    region = b.region(
        [b.new(x.element, None) for _ in range(2)],
        "linalg.yield",
        lambda element, so_far: [Scalars(b).apply(name, so_far, element)],
    )
    loops = names(f"d{d}" for d in range(x.rank))
    maps = f"affine_map<({loops}) -> ({loops})>, "
    maps += f"affine_map<({loops}) -> ({names(f'd{d}' for d in kept)})>"
    iterators = names('"parallel"' if d in kept else '"reduction"' for d in range(x.rank))
    text = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}\n"
    text += f"    ins({x} : {x.type}) outs({output} : {output.type}) {region} -> {output.type}"
    return b.emit(b.like(output), text)


STEPS = {transpose: 3, reverse: 2, reshape: 2.5, broadcast: 1.5, strided_slice: 2.5, pad: 2.5}
STEPS |= {strided_insert: 1, concatenate: 2, gather: 1.5, scatter: 1.5, add_iota: 1}
STEPS |= {move_element: 1, structured: 1.5}
