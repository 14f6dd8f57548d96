"""Scalar arithmetic, which reducers and imported programs are made of."""

import math
from functools import partial

import numpy as np
from reference.elements import COMPLEX, FLOATS, any_values, edge_values, round_to_float, widen
from reference.windows import maximum, minimum, multiply

EXACT_OPS = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "math.sqrt": np.sqrt,
    "arith.negf": np.negative,
    "math.absf": np.abs,
    "math.floor": np.floor,
    "math.roundeven": np.rint,
}


def floats(element, p):
    """Each op rounds once to its own type, and flushes nothing."""
    edges = edge_values(element)
    a, b = (
        p.input(np.append(p.rng.choice(edges, 3000), any_values(p.rng, 1003, element)), element)
        for _ in range(2)
    )

    def rounded(function, *operands):
        # Twice the precision of an f32 makes the first rounding harmless.
        return round_to_float(widen(function(*(x.astype(float) for x in operands))), element)

    for op, function in EXACT_OPS.items():
        p.check(p.apply(op, partial(rounded, function), *(a, b)[: function.nin]), label=op)
    larger = p.apply("arith.maximumf", maximum, a, b)
    p.check([larger, p.apply("arith.minimumf", minimum, a, b)], label="min and max")
    product = p.apply("arith.mulf", partial(rounded, np.multiply), a, b)
    total = p.apply("arith.addf", partial(rounded, np.add), product, larger)
    p.check(total, label="no fused multiply-add")


FUNCTIONS = {name: getattr(np, name) for name in ("exp", "expm1", "log", "log1p", "sin", "cos")}
FUNCTIONS |= {"tan": np.tan, "tanh": np.tanh, "sqrt": np.sqrt, "rsqrt": lambda x: 1 / np.sqrt(x)}
REAL_FUNCTIONS = {name: getattr(np, name) for name in ("exp2", "log2", "log10", "cbrt", "sinh")}
REAL_FUNCTIONS |= {name: getattr(np, f"arc{name[1:]}") for name in ("asin", "acos", "atan")}
REAL_FUNCTIONS |= {name: getattr(np, f"arc{name[1:]}") for name in ("asinh", "acosh", "atanh")}
REAL_FUNCTIONS |= {name: np.vectorize(getattr(math, name), [float]) for name in ("erf", "erfc")}
REAL_FUNCTIONS |= {"cosh": np.cosh, "powf": np.power, "atan2": np.arctan2}


def check_closely(p, result, label):
    result.rtol = 8 * np.finfo(result.array.dtype).eps
    p.check(result, label=label)


def functions(p):
    """Tiny arguments show a function that is made of exp or log and a sum."""
    values = np.append(p.rng.uniform(-9, 9, 500), [0, 1e-20, -1e-7, 1e-3, np.inf, -np.inf, np.nan])
    for element in ("f32", "f64"):
        x, y = p.input(values, element), p.input(np.roll(values, 9), element)
        for name, function in (FUNCTIONS | REAL_FUNCTIONS).items():
            operands = (x, y) if name in ("powf", "atan2") else (x,)
            right = function(*(widen(operand.array) for operand in operands))
            result = p.map(f"math.{name} {{}} : {element}", element, right, *operands)
            check_closely(p, result, name)


def rare_ops(p):
    x = p.input([-2.5, -0.0, 0.49999997, 1e-40, np.inf, np.nan, 3], "f32")
    n = p.input([3, 1, 0, 0, -2, 0, -2], "i32")
    base = p.input([-2, 5, 0, 7, -1, 1, 2], "i32")
    odd = p.input([2, -2, 3, 3, 3, 1, -3], "i32")
    close, minus = p.input([1 + 2.0**-12], "f32"), p.input([-1 - 2.0**-11], "f32")
    for op, element, operands, expected in (
        ("math.round {} : f32", "f32", [x], [-3, -0.0, 0, 0, np.inf, np.nan, 3]),
        ("math.isnormal {} : f32", "i1", [x], [1, 0, 1, 0, 0, 0, 1]),
        ("math.isfinite {} : f32", "i1", [x], [1, 1, 1, 1, 0, 0, 1]),
        ("math.isinf {} : f32", "i1", [x], [0, 0, 0, 0, 1, 0, 0]),
        ("math.fpowi {} : f32, i32", "f32", [x, n], [-15.625, -0.0, 1, 1, 0, 1, 1 / 9]),
        ("math.ipowi {} : i32", "i32", [base, n], [-8, 5, 1, 1, 1, 1, 0]),
        ("math.ctlz {} : i32", "i32", [base], [0, 29, 32, 29, 0, 31, 30]),
        ("math.cttz {} : i32", "i32", [base], [1, 0, 32, 0, 0, 0, 1]),
        ("math.ctpop {} : i32", "i32", [base], [31, 2, 0, 3, 32, 1, 1]),
        ("math.absi {} : i32", "i32", [base], [2, 5, 0, 7, 1, 1, 2]),
        ("math.trunc {} : f32", "f32", [x], [-2, -0.0, 0, 0, np.inf, np.nan, 3]),
        ("math.ceil {} : f32", "f32", [x], [-2, -0.0, 1, 1, np.inf, np.nan, 3]),
        ("math.copysign {} : f32", "f32", [x, x], x.array),
        ("math.fma {} : f32", "f32", [close, close, minus], [2.0**-24]),
        ("arith.floordivsi {} : i32", "i32", [base, odd], [-1, -3, 0, 2, -1, 1, -1]),
        ("arith.ceildivsi {} : i32", "i32", [base, odd], [-1, -2, 0, 3, 0, 1, 0]),
    ):
        p.check(p.map(op, element, np.array(expected), *operands), label=op)
    y = p.input([np.nan, 0, 0, -1, 1, 2, np.nan], "f32")
    expected = np.array([-2.5, 0, 0.49999997, 1e-40, np.inf, 2, 3])
    p.check(p.map("arith.maxnumf {} : f32", "f32", expected, x, y), label="maxnumf")


INTEGER_OPS = {
    "addi": np.add,
    "subi": np.subtract,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    "maxui": lambda a, b: np.maximum(a.view("u8"), b.view("u8")).view("i8"),
    "divsi": lambda a, b: (a - np.fmod(a, b)) // b,
    "remsi": np.fmod,
    "divui": lambda a, b: (a.view("u8") // b.view("u8")).view("i8"),
    "remui": lambda a, b: (a.view("u8") % b.view("u8")).view("i8"),
    "shrsi": np.right_shift,
    "shrui": lambda a, b: (a.view("u8") >> b.view("u8")).view("i8"),
    "shli": np.left_shift,
}


def widened_integers(p):
    """An i64 made from 32 bits may be computed in 32 bits only with the right signedness."""
    seven = p.fixed(p.input([7] * 67, "i64"))
    for element in ("ui32", "i32"):
        x = p.convert(p.any((67,), element), "i64")
        for name, function in INTEGER_OPS.items():
            p.check(p.apply(f"arith.{name}", function, x, seven), label=f"{name} of {element}")
        p.check(p.map("arith.cmpi slt, {} : i64", "i1", x.array < 7, x, seven), label=element)


def divide(a, b):
    """Smith's method, for finite numbers."""
    steep = abs(b.real) < abs(b.imag)
    a, b = np.where(steep, a * -1j, a), np.where(steep, b * -1j, b)
    ratio = b.imag / b.real
    scale = b.real + ratio * b.imag
    return (a.real + a.imag * ratio) / scale + 1j * ((a.imag - a.real * ratio) / scale)


def complex_numbers(p):
    for element in COMPLEX:
        a, b = (p.input(p.rng.uniform(-3, 3, (301, 2)) @ [1, 1j], element) for _ in range(2))
        for name, function in (("add", np.add), ("mul", multiply), ("div", divide)):
            right = function(a.array, b.array)
            p.check(p.map(f"complex.{name} {{}} : {element}", element, right, a, b), label=name)
        exact = a.array.astype(np.clongdouble)
        for name, function in FUNCTIONS.items():
            result = p.map(f"complex.{name} {{}} : {element}", element, function(exact), a)
            check_closely(p, result, name)
        check_closely(
            p, p.map(f"complex.abs {{}} : {element}", element[8:-1], abs(exact), a), "abs"
        )

        for name, operands, right in (
            ("log1p", [[-1, 1e-30 + 1e-30j]], [-np.inf, 1e-30 + 1e-30j]),
            ("log", [[1 - 2.0**-30 * 1j, 0]], [2.0**-61 - 2.0**-30 * 1j, -np.inf]),
            ("sin", [[1e-30j, 1000j]], [1e-30j, complex(0, np.inf)]),
            ("exp", [[1000, complex(-np.inf, 1)]], [np.inf, 0]),
            ("pow", [[0, 0, 1, np.inf], [0, 2, np.nan, 2]], [1, 0, 1, np.inf]),
        ):
            inputs = [p.input(values, element) for values in operands]
            result = p.map(f"complex.{name} {{}} : {element}", element, np.array(right), *inputs)
            check_closely(p, result, f"{name} at zeros and poles")

        infinite = complex(np.inf, np.inf)
        a, b = p.input([1 + 1j, infinite, 1 + 2j], element), p.input([0, 1, infinite], element)
        right = np.array([infinite, infinite, 0])
        p.check(p.map(f"complex.div {{}} : {element}", element, right, a, b), label="infinities")


def complex_extremes(p):
    """NumPy's functions in extended precision follow Annex G of C, and overflow nowhere here."""
    parts = [0, -0.0, 1, 0.3, -2, 1e-320, 1e-200, 710.2, -800, 1.5e308, np.inf, -np.inf, np.nan]
    element = "complex<f64>"
    z = p.input([complex(re, im) for re in parts for im in parts], element)
    exact = z.array.astype(np.clongdouble)
    functions = {name: FUNCTIONS[name] for name in ("exp", "log", "sqrt", "sin", "cos", "tanh")}
    for name, function in functions.items():
        check_closely(
            p, p.map(f"complex.{name} {{}} : {element}", element, function(exact), z), name
        )
    for name, operand, right in (
        ("sign", [1.5e308 + 1.5e308j, 1e-320 - 1e-320j], np.sqrt(0.5) * np.array([1 + 1j, 1 - 1j])),
        ("expm1", [complex(709.9, np.pi / 4)], [np.exp(np.clongdouble(709.9) + 0.25j * np.pi)]),
        ("tan", [np.inf], [np.nan]),
    ):
        operand = p.input(operand, element)
        result = p.map(f"complex.{name} {{}} : {element}", element, np.array(right), operand)
        check_closely(p, result, name)
    root = p.map(f"complex.sqrt {{}} : {element}", element, np.array([2j]), p.input([-4], element))
    p.check(root, label="an exact root")


def narrow_fma(p):
    """17 * 17 is a tie between two bf16 values, which the least addend breaks."""
    factor, addend = p.input([17, 17, 17, np.inf], "bf16"), p.input([1e-30, -1e-30, 0, -1], "bf16")
    right = np.array([290, 288, 288, np.inf])
    p.check(p.map("math.fma {} : bf16", "bf16", right, factor, factor, addend))


CASES = {element: partial(floats, element) for element in FLOATS}
CASES |= {f.__name__: f for f in (functions, rare_ops, widened_integers, narrow_fma)}
CASES |= {f.__name__: f for f in (complex_numbers, complex_extremes)}
