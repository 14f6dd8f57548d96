"""Windows. Float sums are of small whole numbers, so every bracketing gives one result."""

import numpy as np
from reference import windows as reducers
from reference.elements import FLOATS, INTEGERS, dtype_of, small_values
from reference.windows import Axis, named, simple

NAN, INF = np.nan, np.inf
ONE = Axis()


def same(size, **more):
    return Axis(size, low=(size - 1) // 2, high=size // 2, **more)


def prefix(n):
    return Axis(n, low=n - 1)


def suffix(n):
    return Axis(n, high=n - 1)


def sprinkled(p, shape, element, specials=(NAN, INF, -INF, -0.0), share=0.01):
    values = small_values(p.rng, shape, "f64", 50)
    values = np.where(p.rng.random(shape) < share, p.rng.choice(specials, shape), values)
    return p.input(values, element)


def half_reductions(p):
    """Whole f16 arrays, with a prior value as init."""
    for name, values, prior, expected in (
        ("add", range(15), 33, 138),
        ("add", range(64), 0, 2016),
        ("max", range(35), 99, 99),
        ("max", [-3, -1, -2], -INF, -1),
        ("min", range(3584, 0, -1), INF, 1),
        ("min", range(7), 99, 0),
        ("min", range(7), -10, -10),
        ("mul", [1, 2, 3, 4], 77, 1848),
        ("mul", range(1, 9), 1, 40320),
        ("add", [60000, 60000, -60000], 0, 60000),
        ("add", [1] * 4096, 0, 4096),
    ):
        x = p.input(values, "f16")
        result = p.window(x, prior, [Axis(len(values))], simple(name, "f16"))
        p.check(result, [expected], label=f"{name} of {len(values)}")


def worked(p):
    def check(label, values, element, init, axis, name, expected):
        result = p.window(p.input(values, element), init, [axis], simple(name, element))
        p.check(result, expected, label)

    check("init counts once", [1, 2], "i32", 10, Axis(2, low=1, high=1), "add", [11, 13, 12])
    check("only padding", [1], "i32", 7, Axis(1, low=2, high=1), "add", [7, 7, 8, 7])
    check("holes", [2, 3], "i32", 5, Axis(2, base_dilation=3), "mul", [10, 5, 15])
    check("init wins", [-1, -2, -3, -4], "f32", 0, Axis(2, 2), "max", [0, 0])
    check("zeros", [-0.0, 0, -0.0, -0.0], "f32", -INF, Axis(2), "max", [0, 0, -0.0])
    check("zeros", [0, -0.0, 0, 0], "f16", INF, Axis(2), "min", [-0.0, -0.0, 0])
    check("zeros", [-0.0] * 3, "f32", -0.0, Axis(2, low=1), "add", [-0.0] * 3)
    check("a unit window", [-0.0, 1], "f32", 0, ONE, "add", [0, 1])
    check("crop", [1, 2, 3], "f32", 0, Axis(low=-1), "add", [2, 3])
    check("crop holes", [1, 2, 3], "i8", 0, Axis(base_dilation=2, low=-1, high=-2), "or", [0, 2])
    check("suffix", [1, 2, 3], "i32", 0, suffix(3), "add", [6, 5, 3])
    check("too long", [1], "f32", 0, Axis(3, window_dilation=3), "add", [])
    check("empty", [], "f32", 4, Axis(2, low=2, high=1), "add", [4, 4])
    check("in f32", [1] * 512, "bf16", 0, Axis(512), "add", [512])
    check("left fold", [1, 2, 3], "i32", 10, Axis(2), "sub", [7, 5])
    check("unsigned", [200, 100], "ui8", 0, Axis(2), "max", [200])
    p.check(p.window(p.input(3, "i32"), 4, [], simple("mul", "i32")), 12, "rank 0")
    far = Axis(2**40, 2**39, low=2**40, high=2**39)
    x = p.input([1, 2, 3], "i32")
    p.check(p.window(x, 10, [far], simple("add", "i32"), known=[[10, 16]]), label="vast padding")


def short(p):
    """Pooling, with vector bodies, remainders, borders and threads."""
    pool = [ONE, same(3, stride=2), same(3, stride=2), ONE]
    p.check(p.window(sprinkled(p, (2, 33, 31, 19), "f32"), -INF, pool, simple("max", "f32")))
    p.check(p.window(sprinkled(p, (2, 19, 20, 16), "bf16"), 3, pool, simple("add", "bf16")))
    planes = [ONE, Axis(2, 2), Axis(2, 2)]
    p.check(p.window(sprinkled(p, (5, 90, 135), "f16"), 7, planes, simple("min", "f16")))
    p.check(p.window(p.any((260, 301), "ui8"), 9, [same(3)] * 2, simple("max", "ui8")))
    p.check(p.window(p.any((9, 10, 37), "i16"), 1, [same(3)] * 3, simple("xor", "i16")))
    p.check(p.window(p.any((40, 67), "i1"), 1, [Axis(2), same(3)], simple("and", "i1")))
    x = p.small((12, 21), "complex<f32>", 2)
    p.check(p.window(x, 1j, [Axis(2), same(3)], simple("add", "complex<f32>")))
    rows = np.zeros((20, 19))
    np.fill_diagonal(rows, NAN)
    x = p.input(rows, "f64")
    p.check(p.window(x, -INF, [Axis(2), ONE], simple("max", "f64")), label="NaN in each lane")


def long(p):
    x = sprinkled(p, (3, 5003), "f32", share=0.001)
    p.check(p.window(x, -3, [ONE, same(301)], simple("max", "f32")), label="along rows")
    x = p.any((700, 37), "i32")
    p.check(p.window(x, 5, [Axis(100, low=99), ONE], simple("add", "i32")), label="along columns")
    p.check(p.window(x, 5, [Axis(65, 7, high=20), Axis(2)], simple("min", "i32")), label="strided")
    x = p.any((130, 203), "ui8")
    p.check(p.window(x, 0, [same(17), same(23)], simple("xor", "ui8")), label="both axes")
    x = sprinkled(p, (90, 100), "f16", share=0.0003)
    p.check(p.window(x, 1, [same(15), same(16)], simple("add", "f16")), label="in f32")
    values = np.ones(502)
    values[[10, 200]] = INF, 2.0**100
    sums = p.window(p.input(values, "f32"), 0, [Axis(64)], simple("add", "f32"))
    p.check(sums, [INF] * 11 + [64] * 126 + [2.0**100] * 64 + [64] * 238, label="no trace")


def dilations(p):
    x = p.any((64, 128), "f32")
    holes = [Axis(2, 2), Axis(base_dilation=2)]
    p.check(p.window(x, -INF, holes, simple("max", "f32")), label="holes under a window of 1")
    x = p.any((45, 150), "i32")
    for axes in (
        [Axis(3, window_dilation=2, low=2), Axis(20, window_dilation=3, high=30)],
        [Axis(4, 3, 2, 1, -3, 5), Axis(5, 2, 3, 2, 4, -7)],
        [Axis(17, 1, 4, 6, 9, 9), Axis(33, 1, 2, 1, -1, 40)],
        [Axis(low=-5, high=3), Axis(2, 5, low=-20, high=-20)],
    ):
        p.check(p.window(x, 11, axes, simple("add", "i32")), label=str(axes))
    p.check(p.window(x, 11, [Axis(3, 2, 2, 3, 1, -1)] * 2, reducers.horner("i32")), label="order")


def scans(p):
    x = p.any((70001,), "i32")
    p.check(p.window(x, 3, [prefix(70001)], simple("add", "i32"), [x.array.cumsum() + 3]))
    known = np.maximum.accumulate(x.array[::-1])[::-1].clip(min=0)
    p.check(p.window(x, 0, [suffix(70001)], simple("max", "i32"), [known]))
    x = sprinkled(p, (67, 131), "f32", share=0.002)
    for axes in ([ONE, prefix(131)], [suffix(67), ONE], [ONE, Axis(131, low=131, high=-1)]):
        p.check(p.window(x, 2, axes, simple("add", "f32")), label=str(axes))
    x = p.small((5, 300), "bf16")
    p.check(p.window(x, 0, [ONE, suffix(300)], simple("add", "bf16")), label="in f32")
    x = p.any((20, 21), "i64")
    p.check(p.window(x, 1, [prefix(20), prefix(21)], simple("add", "i64")), label="both axes")
    p.check(p.window(x, 1, [ONE, prefix(21)], reducers.horner("i64")), label="left fold")


def whole_axes(p):
    x = p.small((200003,), "f32")
    p.check(p.window(x, 5, [Axis(200003)], simple("add", "f32"), [[x.array.sum() + 5]]))
    x = p.any((257, 130), "i16")
    for axes in ([Axis(257), ONE], [ONE, Axis(130)]):
        p.check(p.window(x, 77, axes, simple("add", "i16")), label=str(axes))
    known = [[[x.array.min()]]]
    p.check(p.window(x, 0, [Axis(257), Axis(130)], simple("min", "i16"), known))
    known = [[[x.array[-1, -1]]]]
    p.check(p.window(x, 0, [Axis(257), Axis(130)], reducers.keep("last", "i16"), known))


def log_sums(p):
    """In bf16 itself, a sum this long would stall far below its value."""
    values = np.append([-INF] * 3, p.rng.uniform(1, 3, 997))
    for element, rtol in (("f32", 1e-5), ("bf16", 2.0**-7)):
        for axis in (prefix(1000), same(50)):
            sums = p.window(p.input(values, element), -INF, [axis], reducers.log_add_exp(element))
            sums.rtol = rtol
            p.check(sums, label=str(axis))


def widening(p):
    for source, wide in (("ui8", "ui32"), ("i8", "i16"), ("i1", "i32"), ("i32", "i64")):
        x = p.any((30, 70), source)
        p.check(p.window(x, 1, [same(3), same(19)], simple("add", wide)), label=source)
    for source, wide in (("f8E4M3FN", "f16"), ("bf16", "f32"), ("f32", "f64")):
        x = p.small((30, 70), source)
        p.check(p.window(x, 1, [same(11), Axis(2, 2)], simple("add", wide)), label=source)


def narrow_types(p):
    """A sum of floats rounds once, and one of integers wraps."""
    for element in (e for e in [*INTEGERS, *FLOATS] if dtype_of(e).itemsize == 1):
        values, whole = p.any((9, 70), element), p.small((9, 70), element)
        for name, x in (("max", values), ("min", values), ("add", whole)):
            axes = [same(3), Axis(2, 2)] if name == "min" else [ONE, same(40)]
            p.check(p.window(x, 1, axes, simple(name, element)), label=name)


SHAPES = [
    [Axis(2, low=1), same(3, stride=2)],
    [ONE, same(40)],
    [same(12), Axis(9)],
    [ONE, prefix(300)],
    [ONE, Axis(300)],
]


def selections(p):
    """A NaN displaces what came before it, and is displaced by what follows."""
    pair = [p.input([5, NAN, 1, 0], "f32"), p.input(range(4), "i32")]
    selected = p.window(pair, [-INF, -1], [prefix(4)], reducers.select_by("oge", "f32", "i32"))
    p.check(selected[1], [0, 1, 2, 2], label="worked")
    values = sprinkled(p, (24, 300), "f32", (NAN, -0.0, 50), share=0.03)
    pair = [values, p.input(np.arange(7200).reshape(24, 300), "i32")]
    for axes, predicate in zip(SHAPES, ("ole", "ogt", "oge", "uge", "oge"), strict=True):
        for reducer in (reducers.select_by(predicate, "f32", "i32"), reducers.argmax("f32")):
            p.check(p.window(pair, [7, -1], axes, reducer), label=f"{predicate} {axes}")


def orders(p):
    """Reducers that show a change of order, or of bracketing."""
    x, real = p.any((24, 300), "i32"), p.input(p.rng.normal(size=(24, 300)), "f16")
    odd = p.input(x.array | 1, "i32")
    for axes in SHAPES:
        p.check(p.window([odd, x], [3, 5], axes, reducers.compose("i32")), label=f"maps {axes}")
        p.check(p.window(real, 1, axes, reducers.add_square("f16")), label=f"squares {axes}")
    for axes in SHAPES[1:3]:
        p.check(p.window(x, 9, axes, reducers.horner("i32")), label=f"horner {axes}")
        p.check(p.window(x, 9, axes, reducers.keep("last", "i32")), label=f"last {axes}")
        both = named(("min", "f16"), ("mul", "i32"))
        p.check(p.window([real, odd], [0, 3], axes, both), label=f"tuple {axes}")
    p.check(p.window(x, 9, SHAPES[1], reducers.keep("first", "i32")), label="first")


def fused(p):
    """Slices, updates and converts on both sides of a window."""
    frame = p.slice(p.any((140, 150, 3), "ui8"), p.starts([30, 3, 0]), [128, 131, 3])
    pool = [Axis(2, 2), Axis(2, 2), ONE]
    p.check(p.convert(p.window(p.convert(frame, "f32"), 0, pool, simple("add", "f32")), "bf16"))
    x = p.any((60, 200), "i16", donated=True)
    patched = p.update(x, p.any((9, 50), "i16"), p.starts([55, 70]))
    smooth = p.window(patched, 0, [same(5), same(21)], simple("max", "i16"))
    p.check(p.update(patched, p.slice(smooth, p.starts([1, 2]), [50, 190]), p.starts([3, 3])))
    opened = p.window(smooth, 32767, [same(5), same(21)], simple("min", "i16"))
    p.check(p.convert(opened, "i8", "saturate"))


CASES = {
    f.__name__: f
    for f in (half_reductions, worked, short, long, dilations, scans, whole_axes, widening)
    + (narrow_types, log_sums, selections, orders, fused)
}
