"""Conversions."""

from functools import partial

import numpy as np
from reference.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    STORED,
    Uniform,
    dtype_of,
    edge_values,
    every_value,
)

NAN, INF = np.nan, np.inf
REAL = ["i1", *INTEGERS, *FLOATS]
TENSORFLOW = ["i16", "i32", "i64", "ui8", "ui16", "ui32", "ui64"]
TENSORFLOW += ["f16", "bf16", "f32", "f64", *STORED]
assert len(TENSORFLOW) == 16


def matrix(source, p):
    """A row of TensorFlow's 16 x 16 casts, with and without `truncate`."""
    x = p.input(p.rng.choice(edge_values(source), (1, 2, 2, 2)), source)
    for to in TENSORFLOW:
        for flags in ([], ["truncate"]):
            p.check(p.convert(x, to, *flags), label=" ".join(flags))


def all_values(source, p):
    """Every value of a type of up to 16 bits, or else its ties and limits, to every type."""
    exhaustive = dtype_of(source).itemsize == 2
    values = every_value(source) if exhaustive else edge_values(source)
    x = p.input(np.resize(values, max(values.size + 3, 67)), source)
    for to in [*REAL, *COMPLEX]:
        p.check(p.convert(x, to))
        if to != "i1":
            p.check(p.convert(x, to, "saturate"), label="saturate")
        if source in FLOATS and to in FLOATS:
            p.check(p.convert(x, to, "truncate"), label="truncate")
            p.check(p.convert(x, to, "truncate", "saturate"), label="both")


# Source, values, the types passed through, and the results as worked out from the rules.
WORKED = [
    ("f32", [-0.060546, 464, 465, -INF], ["f8E4M3FN"], [-0.05859375, 448, NAN, NAN]),
    ("f32", [61439.996, 61440, 2.0**-17], ["f8E5M2"], [57344, INF, 0]),
    ("f64", [1 + 2.0**-8 + 2.0**-40], ["bf16"], [1.0078125]),
    ("f64", [1 + 2.0**-11 + 2.0**-40, 65520], ["f16"], [1 + 2.0**-10, INF]),
    ("f64", [0.5, 0.0, -1, NAN, -0.0, 5e-324], ["i1"], [1, 0, 1, 1, 0, 1]),
    ("f32", [200, -200, 1e10, NAN, INF, -1.9], ["i8"], [127, -128, 127, 0, 127, -1]),
    ("f32", [2.0**31, -(2.0**32), NAN], ["i32"], [2**31 - 1, -(2**31), 0]),
    ("f64", [2.0**64, 2.0**63, -1], ["ui64"], [2**64 - 1, 2**63, 0]),
    ("i64", [16973823, 16842753], ["bf16"], [16908288, 16908288]),
    ("i32", [16973823, 16842753], ["bf16"], [16908288, 16908288]),
    ("ui64", [2**63 + 2**39 + 1], ["f32"], [2.0**63 + 2.0**40]),
    ("i32", [300, -129], ["i8"], [44, 127]),
    ("f32", [0.25, 0.75, 2.5, 5, 7, -INF, NAN], ["f4E2M1FN"], [0, 1, 2, 4, 6, -6, 0]),
    ("f32", [1.49, 1.5, 3, 0, -1, 2.0**-140], ["f8E8M0FNU"], [1, 2, 4, NAN, NAN, 2.0**-127]),
    ("f32", [-0.0, -1e-9, 247, 248, INF], ["f8E4M3FNUZ"], [0, 0, 240, NAN, NAN]),
    ("f32", [7.9, -8.9, 100, NAN], ["i4"], [7, -8, 7, 0]),
    ("i8", [9, -1, 4], ["i4"], [-7, -1, 4]),
    ("i4", [-1, 5], ["ui2", "f32"], [3, 1]),
    ("complex<f32>", [1j, 0, 2], ["i1"], [1, 0, 1]),
    ("complex<f64>", [1.5 + 9j], ["i8"], [1]),
    # A chain keeps each rounding and each clamp.
    ("f32", [1.00390625], ["bf16", "f32"], [1.0]),
    ("f32", [2.0**-130], ["bf16", "f64"], [2.0**-130]),
    ("i32", [16973823], ["f32", "bf16"], [17039360]),
    ("i64", [2**62 + 2**38 + 1], ["f64", "f32"], [2.0**62]),
    ("i16", [2305], ["f16", "f8E5M2"], [2048]),
    ("i16", [300, -300], ["f32", "i8"], [127, -128]),
    ("i8", [-1], ["ui8", "i32"], [255]),
]


def worked(p):
    for source, values, chain, expected in WORKED:
        x = p.input(values * 13, source)
        for to in chain:
            x = p.convert(x, to)
        p.check(x, expected * 13, label=f"{source} to {chain}")
    x = p.input([1 + 2.0**-8 + 2.0**-9, 1e10, NAN], "f32")
    p.check(p.convert(x, "bf16", "truncate"), [1, 149 * 2.0**26, NAN], label="truncate")
    p.check(p.convert(x, "f16", "truncate"), [1.005859375, INF, NAN], label="truncate")
    p.check(p.convert(x, "f16", "saturate"), [1.005859375, 65504, NAN], label="saturate")
    p.check(p.convert(p.input(2.5, "f32"), "ui8"), 2, label="rank 0")

    def narrow(step, x):
        return [p.convert(p.convert(p.convert(x, "bf16"), "f8E5M2"), "f32")]

    p.check(p.loop(2, [p.input(2.7, "f32")], narrow), 2.5, label="a scalar loop on the host")
    p.check(p.convert(p.any((3, 0), "f32"), "bf16"), label="empty")


def quantized(p):
    halves = Uniform("i8", "f32", (0.5,), (1,))
    x = p.input([0.25, 0.75, -100, 100, NAN], "f32")
    p.check(p.convert(x, halves), [2, 2, -128, 127, 0], label="the zero point is added first")
    p.check(p.convert(p.input([-128, 5], halves), "f32"), [-64.5, 2], label="no wrap")
    kinds = [
        Uniform("ui8", "f32", (0.1,), (128,), limits=(3, 250)),
        Uniform("i16", "f16", (0.3,), (-7,)),
        Uniform("ui16", "bf16", (3.0,), (40001,)),
        Uniform("i32", "f32", (1e-3,), (2**24 + 1,)),
        Uniform("ui32", "f64", (0.7,), (2**31 + 5,)),
        Uniform("i8", "f32", (0.5, 0.013, 7.0), (0, -20, 100), axis=0),
        Uniform("ui8", "f32", tuple(np.linspace(0.1, 2, 37)), tuple(range(37)), axis=2),
    ]
    shape = (3, 40, 37)
    ties = p.rng.integers(-600, 600, shape) / 4
    reals = p.input(np.where(ties > 99, p.rng.choice(edge_values("f32"), shape), ties), "f32")
    for kind, other in zip(kinds, kinds[1:] + kinds[:1], strict=True):
        stored = p.any(shape, kind)
        p.check([p.convert(reals, kind), p.convert(p.any(shape, "i16"), kind)], label="to")
        p.check([p.convert(stored, to) for to in ("f32", "bf16", "i16", other)], label="from")


def short_name(element):
    return element.replace("!quant.any<", "q").replace("complex<", "c").rstrip(">")


CASES = {"worked": worked, "quantized": quantized}
CASES |= {f"matrix.{short_name(t)}": partial(matrix, t) for t in TENSORFLOW}
CASES |= {f"values.{short_name(t)}": partial(all_values, t) for t in [*REAL, *COMPLEX]}
