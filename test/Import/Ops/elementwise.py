"""Every elementwise op on each kind of element, against Python's integers and NumPy's floats.

REQUIRES: numpy, scipy
RUN: %each_target %python %s
"""

import itertools
import operator

import ml_dtypes
import numpy as np
from programs import TYPES, Program, report
from scipy import special

np.seterr(all="ignore")
DIRECTIONS = {name: getattr(operator, name.lower()) for name in "EQ NE GE GT LE LT".split()}


def direction(name, ordering="NOTYPE"):
    return (
        f"{{comparison_direction = #stablehlo<comparison_direction {name}>, "
        f"compare_type = #stablehlo<comparison_type {ordering}>}}"
    )


def pairs(values, dtype):
    return [
        np.array(side, dtype) for side in zip(*itertools.product(values, repeat=2), strict=True)
    ]


def quotient(a, b):
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def add_integers(program, dtype):
    limits = np.iinfo(dtype)
    bits, size = limits.bits, 2**limits.bits
    values = [0, 1, 2, 7, bits - 1, bits, 100, limits.max, limits.min or size // 2]
    x, y = pairs(values + ([-1, -7] if limits.min else []), dtype)

    def signed(a):
        return (a + size // 2) % size - size // 2

    rules = {
        "stablehlo.add": lambda a, b: a + b,
        "stablehlo.subtract": lambda a, b: a - b,
        "stablehlo.multiply": lambda a, b: a * b,
        "stablehlo.divide": quotient,
        "stablehlo.remainder": lambda a, b: a - b * quotient(a, b),
        "stablehlo.power": lambda a, b: pow(a, abs(b), size) if b >= 0 or abs(a) == 1 else 0,
        "stablehlo.maximum": lambda a, b: max(a, b),
        "stablehlo.minimum": lambda a, b: min(a, b),
        "stablehlo.and": lambda a, b: a & b,
        "stablehlo.or": lambda a, b: a | b,
        "stablehlo.xor": lambda a, b: a ^ b,
        "stablehlo.shift_left": lambda a, b: a << min(b % size, bits),
        "stablehlo.shift_right_logical": lambda a, b: a % size >> min(b % size, bits),
        "stablehlo.shift_right_arithmetic": lambda a, b: signed(a) >> min(b % size, bits),
        "chlo.mulhi": lambda a, b: a * b >> bits,
        "stablehlo.negate": lambda a: -a,
        "stablehlo.abs": lambda a: abs(a),
        "stablehlo.sign": lambda a: (a > 0) - (a < 0),
        "stablehlo.not": lambda a: ~a,
        "stablehlo.popcnt": lambda a: (a % size).bit_count(),
        "stablehlo.count_leading_zeros": lambda a: bits - (a % size).bit_length(),
        "chlo.square": lambda a: a * a,
    }
    for op, rule in rules.items():
        operands = [x, y][: rule.__code__.co_argcount]
        exact = [rule(*map(int, row)) % size for row in zip(*operands, strict=True)]
        program.add(op, operands, np.array(exact, f"uint{bits}").view(dtype))
    add_choices(program, x, y)


def add_choices(program, x, y):
    for name, test in DIRECTIONS.items():
        program.add("stablehlo.compare", [x, y], test(x, y), direction(name))
    keep = np.arange(x.size) % 3 == 0
    program.add("stablehlo.select", [keep, x, y], np.where(keep, x, y))
    program.add("stablehlo.select", [np.array(False), x, y], y)
    if x.dtype.kind != "c":
        high = np.array(2).astype(x.dtype)
        program.add("stablehlo.clamp", [x, y, high], np.minimum(maximum(x, y), high))


def add_booleans(program):
    x, y = pairs([False, True], bool)
    for op in "stablehlo.add", "stablehlo.maximum", "stablehlo.or":
        program.add(op, [x, y], x | y)
    for op in "stablehlo.multiply", "stablehlo.minimum", "stablehlo.and":
        program.add(op, [x, y], x & y)
    program.add("stablehlo.xor", [x, y], x ^ y)
    program.add("stablehlo.not", [x], ~x)
    add_choices(program, x, y)


def maximum(a, b):
    """NumPy leaves the order of the zeros open."""
    return np.where(a == b, np.where(np.signbit(a.astype(float)), b, a), np.maximum(a, b))


EXACT = {
    "stablehlo.add": np.add,
    "stablehlo.subtract": np.subtract,
    "stablehlo.multiply": np.multiply,
    "stablehlo.divide": np.divide,
    "stablehlo.remainder": np.fmod,
    "stablehlo.maximum": maximum,
    "stablehlo.minimum": lambda a, b: -maximum(-a, -b),
    "stablehlo.negate": np.negative,
    "stablehlo.abs": np.abs,
    "stablehlo.sign": lambda a: np.copysign(np.sign(a), a),
    "stablehlo.floor": np.floor,
    "stablehlo.ceil": np.ceil,
    "stablehlo.round_nearest_even": np.rint,
    "stablehlo.round_nearest_afz": lambda a: np.trunc(a + np.copysign(0.5, a)),
    "stablehlo.sqrt": np.sqrt,
    "stablehlo.real": lambda a: a,
    "stablehlo.imag": lambda a: np.zeros_like(a),
    "chlo.conj": np.conj,
    "chlo.square": np.square,
    "stablehlo.is_finite": np.isfinite,
    "chlo.is_inf": np.isinf,
    "chlo.is_pos_inf": lambda a: a == np.inf,
    "chlo.is_neg_inf": lambda a: a == -np.inf,
}
ANALYTIC = {
    "stablehlo.power": np.power,
    "stablehlo.rsqrt": lambda a: 1 / np.sqrt(a),
    "stablehlo.exponential": np.exp,
    "stablehlo.exponential_minus_one": np.expm1,
    "stablehlo.log": np.log,
    "stablehlo.log_plus_one": np.log1p,
    "stablehlo.logistic": lambda a: 1 / (1 + np.exp(-a)),
    "stablehlo.sine": np.sin,
    "stablehlo.cosine": np.cos,
    "stablehlo.tan": np.tan,
    "stablehlo.tanh": np.tanh,
    "chlo.tan": np.tan,
    "chlo.sinh": np.sinh,
    "chlo.cosh": np.cosh,
    "chlo.asin": np.arcsin,
    "chlo.acos": np.arccos,
    "chlo.atan": np.arctan,
    "chlo.asinh": np.arcsinh,
    "chlo.acosh": np.arccosh,
    "chlo.atanh": np.arctanh,
}
REAL = {
    "stablehlo.cbrt": np.cbrt,
    "stablehlo.exp2": np.exp2,
    "stablehlo.log2": np.log2,
    "stablehlo.atan2": np.arctan2,
    "chlo.erf": special.erf,
    "chlo.erfc": special.erfc,
}
SERIES = {
    "chlo.erf_inv": special.erfinv,
    "chlo.lgamma": lambda a: np.where(np.isinf(a), np.inf, special.gammaln(a)),
    "chlo.digamma": lambda a: np.where(a == 0, np.nan, special.digamma(a)),
    "chlo.bessel_i1e": special.i1e,
}
COMPLEX = {
    **{op: EXACT[op] for op in ("stablehlo.add", "stablehlo.subtract", "stablehlo.multiply")},
    **{op: EXACT[op] for op in ("stablehlo.divide", "stablehlo.negate", "stablehlo.sqrt")},
    "stablehlo.maximum": np.maximum,
    "stablehlo.minimum": np.minimum,
    "stablehlo.abs": np.abs,
    "stablehlo.real": lambda z: z.real,
    "stablehlo.imag": lambda z: z.imag,
    "stablehlo.sign": lambda z: z / abs(z),
    "stablehlo.cbrt": lambda z: z ** (1 / 3),
    "stablehlo.atan2": lambda y, x: -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y)),
    "chlo.conj": np.conj,
    "chlo.square": np.square,
}


def add_rules(program, rules, x, y, roundings=0):
    for op, rule in rules.items():
        operands = [x, y][: rule.nin if isinstance(rule, np.ufunc) else rule.__code__.co_argcount]
        wide = rule(*(a.astype(complex if x.dtype.kind == "c" else float) for a in operands))
        dtype = {"b": bool, "c": x.dtype, "f": x.real.dtype}[wide.dtype.kind]
        program.add(op, operands, wide.astype(dtype), roundings=roundings)


def add_floats(program, dtype):
    values = [0.0, -0.0, 0.003, 0.3, -0.5, 0.97, 1, -1, 2.5, -3.5, 7, 26, np.inf, -np.inf, np.nan]
    x, y = pairs(values, dtype)
    width = x.itemsize * 8
    add_rules(program, EXACT, x, y)
    add_rules(program, ANALYTIC | REAL, x, y, 1 if width < 32 else 8)
    add_rules(program, SERIES, x, y, 1 if width < 64 else 256)
    add_choices(program, x, y)
    if width > 8:
        stepped = np.where(x == y, y, np.nextafter(x, y))
        program.add("chlo.next_after", [x, y], stepped)
    keys = [a.view(f"int{width}") for a in (x, y)]
    keys = [np.where(key < 0, key ^ np.iinfo(key.dtype).max, key) for key in keys]
    for name in "EQ", "LT":
        program.add(
            "stablehlo.compare", [x, y], DIRECTIONS[name](*keys), direction(name, "TOTALORDER")
        )
    program.add("stablehlo.bitcast_convert", [x], x.view(f"uint{width}"))
    program.add("stablehlo.convert", [x], x != 0)


def add_reduced_precision(program):
    x = np.array([1.00048828125, 1.00146484375, -65519, 65520, 6.2e-5, -3e-5, np.nan], np.float32)
    for dtype, exponent, mantissa in (np.float16, 5, 10), (ml_dtypes.bfloat16, 8, 7):
        rounded = x.astype(dtype).astype(np.float32)
        # Unlike a convert, it has no subnormal results.
        want = np.where(abs(rounded) < ml_dtypes.finfo(dtype).smallest_normal, 0 * x, rounded)
        sizes = f"{{exponent_bits = {exponent} : i32, mantissa_bits = {mantissa} : i32}}"
        program.add("stablehlo.reduce_precision", [x], want, sizes)
    x = np.array([448, -448, 416, -384, 1.75], ml_dtypes.float8_e4m3fn)
    want = np.array([np.nan, np.nan, 384, -384, 2], x.dtype)
    sizes = "{exponent_bits = 8 : i32, mantissa_bits = 1 : i32}"
    program.add("stablehlo.reduce_precision", [x], want, sizes)


def add_complex(program, dtype):
    x, y = pairs([1 + 2j, 1 - 0.5j, -3 + 0.25j, -0.4 - 0.7j, 0.3 + 0.1j], dtype)
    add_rules(program, COMPLEX | ANALYTIC, x, y, 2 if x.itemsize == 8 else 32)
    add_choices(program, x, y)
    program.add("stablehlo.complex", [x.real.copy(), y.imag.copy()], x.real + 1j * y.imag)


program = Program()
add_booleans(program)
add_reduced_precision(program)
for name in "i8", "ui8", "i32", "i64", "ui64":
    add_integers(program, TYPES[name])
for name in "f8E4M3FN", "bf16", "f32", "f64":
    add_floats(program, TYPES[name])
for name in "complex<f32>", "complex<f64>":
    add_complex(program, TYPES[name])
report(program.check())
