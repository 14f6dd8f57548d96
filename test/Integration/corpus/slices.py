"""Slices and updates."""

import numpy as np
from reference.elements import INTEGERS, Uniform, limits_of

TOP_BIT = 2**31
LINE, SQUARE, BOX = (8,), (3, 3), (2, 3, 2)

# The scenarios of XLA's tests: the operand's shape, and (starts, block shape) pairs.
SLICES = {
    "R1": (LINE, [([0], [5]), ([2], [3]), ([5], [3]), ([2], [0])]),
    "R2": (SQUARE, [([0, 0], [2, 2]), ([1, 1], [2, 1]), ([0, 0], [2, 0]), ([0, 0], [0, 2])]),
    "R3": (BOX, [([0, 0, 0], [2, 1, 2]), ([0, 1, 1], [2, 2, 1])]),
}
SLICES_OUTSIDE = {
    "R1": (LINE, [([6], [4])]),
    "R2": (SQUARE, [([1, 1], [3, 3])]),
    "R3": (BOX, [([0, 2, 1], [2, 1, 2])]),
}
UPDATES = {
    "R0": ((), [([], [])]),
    "R1": (LINE, [([0], [3]), ([2], [3]), ([5], [3]), ([2], [0])]),
    "R2": (SQUARE, [([0, 0], [1, 2]), ([1, 1], [1, 2]), ([2, 1], [1, 2]), ([2, 1], [1, 0])]),
    "R3": (BOX, [([0, 0, 0], [2, 2, 2]), ([1, 1, 1], [1, 2, 1])]),
}
UPDATES_OUTSIDE = [
    (LINE, [([6], [3])]),
    (SQUARE, [([2, 2], [1, 2])]),
    (BOX, [([1, 2, 1], [1, 2, 1])]),
]
UNSIGNED_OUTSIDE = {
    "R1": ((5,), [([TOP_BIT], [2])]),
    "R2": ((2, 2), [([TOP_BIT, 0], [1, 1])]),
    "R3": ((2, 2, 2), [([TOP_BIT, 0, TOP_BIT], [1, 1, 1])]),
}
CONTIGUOUS = {
    "SingleElement": ((4, 5, 2), [([1, 0, 0], [1, 5, 2])]),
    "MultipleElements": ((4, 5, 2), [([1, 0, 0], [2, 5, 2])]),
    "MultipleOOB": ((4, 5, 2), [([3, 0, 0], [2, 5, 2])]),
    "TooLarge": ((4, 5, 2), [([5, 0, 0], [2, 5, 2])]),
    "Unaligned": ((3, 123, 247), [([1, 0, 0], [1, 123, 247])]),
}


def add_scenario(p, name, start, element, geometry, is_update):
    shape, blocks = geometry
    x = p.any(shape, element)
    for numbers, sizes in blocks:
        starts = p.starts(numbers, start)
        if is_update:
            p.check(p.update(x, p.any(sizes, element), starts), label=name)
        else:
            p.check(p.slice(x, starts, sizes), label=name)


def xla_slices(p):
    for rank, integer in (("R1", "i32"), ("R2", "i32"), ("R3", "f32")):
        for name, start, element, table in (
            (f"Int32{rank}", "i32", integer, SLICES),
            (f"Int32{rank}BF16", "i32", "bf16", SLICES),
            (f"Int32{rank}Pred", "i32", "i1", SLICES),
            (f"Int32{rank}OOB", "i32", integer, SLICES_OUTSIDE),
            (f"Int64{rank}", "i64", "f32", SLICES),
            (f"UInt64{rank}", "ui64", "i32" if rank == "R2" else "f32", SLICES),
            (f"UInt32{rank}OOB", "ui32", "i32", UNSIGNED_OUTSIDE),
        ):
            add_scenario(p, name, start, element, table[rank], is_update=False)
    assert len({result.label for result in p.results}) == 21


def xla_updates(p):
    scenarios = []
    for rank, geometry in UPDATES.items():
        scenarios += [
            (f"Int32{rank}", "i32", "f32", geometry),
            (f"Int32{rank}BF16", "i32", "bf16", geometry),
            (f"Int64{rank}", "i64", "i64" if rank >= "R2" else "f32", geometry),
            (f"UInt64{rank}", "ui64", {"R2": "i32", "R3": "ui64"}.get(rank, "f32"), geometry),
        ]
    for rank, geometry in UNSIGNED_OUTSIDE.items():
        scenarios.append((f"Int32{rank}Pred", "i32", "i1", UPDATES[rank]))
        scenarios.append((f"UInt32{rank}OOB", "ui32", "i32", geometry))
    for geometry in UPDATES_OUTSIDE:
        scenarios += [
            ("Int32OOB", "i32", "f32", geometry),
            ("Int32OOBBF16", "i32", "bf16", geometry),
            ("Int64OOB", "i64", "i64", geometry),
            ("UInt64OOB", "ui64", "ui64", geometry),
        ]
    for name, geometry in CONTIGUOUS.items():
        scenarios.append((f"R3Contiguous{name}", "i32", "f32", geometry))
        scenarios.append((f"R3Contiguous{name}BF16", "i32", "bf16", geometry))
    for scenario in scenarios:
        add_scenario(p, *scenario, is_update=True)
    patched = p.update(p.input(range(2, 8), "i32"), p.input([10, 20], "i32"), p.starts([2]))
    doubled = p.apply("arith.addi", np.add, patched, patched)
    p.check(p.slice(doubled, p.starts([3]), [2]), [40, 12], label="AddOfDUS")
    assert len({result.label for result in p.results}) == 37


def start_types(p):
    """The clamp's limit need not fit the start's type, and an unsigned start stays unsigned."""
    x, block = p.input(np.arange(70000), "i32"), p.input([-1] * 80, "i32")
    short = p.input(np.arange(257), "i32")
    for element in INTEGERS:
        low, high = limits_of(element)
        for number in (low, high, high // 2 + 1):
            starts = p.starts([number], element)
            first = min(max(number, 0), 69998)
            p.check(p.slice(x, starts, [2]), [first, first + 1], label=f"slice at {element}")
        widened = p.convert(p.input(high, element), "i64", "saturate")
        p.check(p.slice(x, [widened], [2]), label=f"widened {element}")
        p.check(p.update(short, block, p.starts([high], element)), label=f"at {element}")
    p.check(p.slice(x, [p.scalar(-3, "i8")], [1]), [0], label="scalar start")


def chains(p):
    x = p.input(np.arange(10), "f32")
    inner = p.slice(x, p.starts([9]), [4])
    p.check(p.slice(inner, p.starts([0]), [1]), [6], label="each slice clamps")
    p.check(p.slice(inner, p.starts([-5]), [2]), [6, 7], label="starts do not add")
    far = p.starts([100])
    updated = p.update(x, p.input([-1, -2, -3], "f32"), far)
    p.check(p.slice(updated, far, [2]), [-2, -3], label="a shorter slice of an update")
    p.check(p.slice(updated, far, [4]), [6, -1, -2, -3], label="a longer one")
    table, row = p.input([[0] * 4] * 2, "i32"), p.input([[7, 8]], "i32")
    starts = [p.fixed(start) for start in p.starts([0, 3])]
    p.check(p.update(table, row, starts), [[0, 0, 7, 8], [0] * 4], label="constant start")
    box = p.any((7, 5, 3), "i8")
    p.check(p.update(box, p.any((2, 0, 1), "i8"), p.starts([1] * 3)), box.array, label="empty")
    p.check(p.slice(p.any((0, 4), "f16"), p.starts([1, 1]), [0, 2]), label="empty operand")


def in_place(p):
    """An update never reads what it wrote, and never writes what is still read."""
    x = p.input([1, 2, 3, 4], "i32", donated=True)
    p.check(p.update(x, p.slice(x, p.starts([0]), [3]), p.starts([1])), [1, 1, 2, 3])
    for source, target in (([0, 0], [1, 1]), ([1, 1], [0, 0])):
        x = p.any((130, 517), "i16", donated=True)
        block = p.slice(x, p.starts(source), [129, 516])
        p.check(p.update(x, block, p.starts(target)), label="overlap")
    for donated in (False, True):
        x = p.any((40, 33), "f32", donated)
        first = p.update(x, p.any((3, 9), "f32"), p.starts([2, 2]))
        second = p.update(x, p.any((3, 9), "f32"), p.starts([3, 4]))
        p.check([first, second, p.slice(x, p.starts([1, 1]), [9, 9])], label="read afterwards")
    constant = p.fixed(p.any((5000,), "ui8"))
    p.check([p.update(constant, p.any((9,), "ui8"), p.starts([7])), constant], label="constant")

    zero, rows = p.input(0, "i32"), p.any((9, 70), "bf16")

    def append(step, cache, previous):
        row = p.slice(rows, [step, zero], [1, 70])
        return [p.update(cache, row, [step, zero]), cache]

    cache = p.any((6, 70), "bf16", donated=True)
    p.check(p.loop(8, [cache, cache], append), label="loop")


def large(p):
    """Vector bodies, remainders and threads, with every bit kept."""
    channels = Uniform("i8", "f32", (0.5, 0.25, 2.0), (0, 1, -3), axis=1)
    narrow = ("i1", "i2", "ui4", "ui8", "f4E2M1FN", "f8E4M3FN", "f8E8M0FNU")
    for element in (*narrow, "f16", "f32", "f64", "complex<f32>", "complex<f64>"):
        x = p.any((150, 301), element)
        p.check(p.slice(x, p.starts([9, 200]), [131, 257]), label="slice")
        p.check(p.update(x, p.any((131, 67), element), p.starts([-4, 33])), label="update")
    x = p.any((50, 3, 9), channels)
    p.check(p.slice(x, p.starts([3, 1, 2]), [40, 3, 5]), label="per axis")


CASES = {f.__name__: f for f in (xla_slices, xla_updates, start_types, chains, in_place, large)}
