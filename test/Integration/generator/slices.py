"""Steps that slice and update, at starts of every type and origin."""

from reference.elements import INTEGERS, limits_of

from .builder import array, names, types

START_TYPES = {name: 8 if name == "i32" else 1 for name in ["i32", *INTEGERS]}


def make_start(b, size, element):
    """A rank-0 tensor, which may lie outside 0 .. size."""
    if b.counters and b.tape.chance(0.5):
        counter = b.tape.pick(b.counters)
        step = b.number(b.tape.pick([1, 2, 7, 33]), "i32")
        return b.convert(b.generic("multiply", b.like(counter), [counter, step]), element)
    low, high = limits_of(element)
    number = b.tape.between(0, size + 1)
    if b.tape.chance(0.12):
        number = b.tape.pick([max(-1, low), low, high, high // 2 + 1])
    return b.number(min(number, high), element, is_constant=b.tape.chance(0.35))


def make_starts(b, shape, sizes, for_stablehlo):
    starts, common = [], b.tape.pick(START_TYPES)
    for whole, size in b.tape.each(zip(shape, sizes, strict=True)):
        element = common if for_stablehlo or not b.tape.chance(0.3) else b.tape.pick(START_TYPES)
        start = make_start(b, whole - size, element)
        if not for_stablehlo and element.startswith("i") and b.tape.chance(0.3):
            start = b.extract(start)
            if b.tape.chance(0.3):
                text = f"arith.index_cast {start} : {element} to index"
                start = b.emit(b.new("index", None), text)
        starts.append(start)
    return starts


def choose_block(b, shape):
    sizes = []
    for n in b.tape.each(shape):
        cut = b.tape.pick({"none": 40, "any": 35, "little": 25, "all": 0.5})
        size = b.length(n) if cut == "any" else n - b.tape.between(0, 3) * (cut == "little")
        sizes.append(0 if cut == "all" else min(max(size, 1), n))
    return tuple(sizes)


def start_types(starts):
    return f"[{types(starts)}]" if starts else ""


def take_block(b, x, sizes):
    result, for_stablehlo = b.moved(sizes, x), b.tape.chance(0.35)
    starts = make_starts(b, x.shape, sizes, for_stablehlo)
    if for_stablehlo:
        return b.generic("dynamic_slice", result, [x, *starts], slice_sizes=array(sizes))
    text = f"pane.dynamic_slice {x}[{names(starts)}] sizes [{names(sizes)}]"
    return b.emit(result, f"{text} : {x.type}{start_types(starts)} -> {result.type}")


def put_block(b, x, block):
    result, for_stablehlo = b.moved(x.shape, x, block), b.tape.chance(0.35)
    starts = make_starts(b, x.shape, block.shape, for_stablehlo)
    if for_stablehlo:
        return b.generic("dynamic_update_slice", result, [x, block, *starts])
    text = f"pane.dynamic_update_slice {block} into {x}[{names(starts)}]"
    return b.emit(result, f"{text} : {block.type} into {x.type}{start_types(starts)}")


def write_into(b, dest, x):
    """Updates `dest` with as much of `x` as fits, whatever their types."""
    shape = (1,) * (dest.rank - x.rank) + x.shape
    while len(shape) > max(dest.rank, 1):
        shape = (shape[0] * shape[1], *shape[2:])
    if not dest.rank and shape:
        if not x.size:
            return dest
        x, shape = take_block(b, x, (1,) * x.rank), ()
    x = b.reshape(x, shape)
    sizes = tuple(map(min, shape, dest.shape))
    if sizes != shape:
        x = take_block(b, x, sizes)
    return put_block(b, dest, b.convert(x, dest.element))


def slice_(b, x):
    return take_block(b, x, choose_block(b, x.shape))


def update(b, x):
    return put_block(b, x, b.tensor(choose_block(b, x.shape), x.element))


def shift_block(b, x):
    """The update overlaps what it reads."""
    return put_block(b, x, slice_(b, x))


def embed(b, x):
    shape = [n + b.tape.between(0, 3) for n in b.tape.each(x.shape)]
    return put_block(b, b.tensor(shape, x.element), x)


def write_back(b, x):
    return write_into(b, b.tape.pick(b.visible), x)


STEPS = {slice_: 8, update: 4, shift_block: 3, embed: 3, write_back: 4}
