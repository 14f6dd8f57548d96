"""Steps that work on each element: converts, and the arithmetic of StableHLO and of upstream."""

import ml_dtypes
from reference.elements import (
    COMPLEX,
    FLOATS,
    INTEGERS,
    SIGNED,
    WITHOUT_NAN,
    dtype_of,
    kind_of,
    width_of,
)

from .builder import is_quantized
from .extents import is_static
from .reducers import Scalars

# For each kind of element, the ops whose results are fixed to the bit: unary, then binary.
STABLEHLO = {
    "b": ("not", "and or xor add multiply maximum minimum"),
    "i": (
        "negate abs sign not popcnt count_leading_zeros chlo.square",
        "add subtract multiply maximum minimum and or xor divide remainder power shift_left "
        "shift_right_arithmetic shift_right_logical chlo.mulhi",
    ),
    "f": (
        "negate abs sign floor ceil round_nearest_afz round_nearest_even sqrt chlo.square",
        "add subtract multiply divide maximum minimum remainder chlo.next_after",
    ),
    "c": ("negate chlo.conj chlo.square", "add subtract multiply divide maximum minimum"),
}
STABLEHLO["u"] = ("negate not popcnt count_leading_zeros", STABLEHLO["i"][1])
UPSTREAM = {
    "b": ("", "arith.andi arith.ori arith.xori arith.addi arith.maxui arith.minsi"),
    "i": (
        "math.absi math.ctlz math.cttz math.ctpop",
        "arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.maxsi arith.minsi "
        "arith.maxui arith.minui arith.divsi arith.divui arith.remsi arith.remui arith.ceildivsi "
        "arith.ceildivui arith.floordivsi",
    ),
    "f": (
        "arith.negf math.absf math.floor math.ceil math.trunc math.round math.roundeven math.sqrt",
        "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.maximumf arith.minimumf "
        "arith.maxnumf arith.minnumf",
    ),
}
UPSTREAM_PREDICATES = {
    "f": "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
    "i": "eq ne slt sle sgt sge ult ule ugt uge",
}
FUNCTIONS = "exponential log sine cosine tanh logistic rsqrt exponential_minus_one log_plus_one"
REAL_FUNCTIONS = "cbrt chlo.erf chlo.atan chlo.sinh chlo.asinh math.exp2 math.log2 math.acos"
TESTING = {"edges": 3, "bits": 2, "small": 1, "special": 1, "fractions": 1}


def convert(b, x):
    x, element = b.suit(x, TESTING), b.element()
    if b.tape.chance(0.25) and not is_quantized(x.element) and not is_quantized(element):
        return b.generic("convert", b.new(element, x.shape), [x])
    flags = [flag for flag in ("truncate", "saturate") if b.tape.chance(0.2)]
    return b.convert(x, element, *flags)


def quantize_by_axis(b, x):
    axes = [d for d, n in enumerate(x.shape) if 0 < n <= 70]
    if not axes:
        return x
    axis = b.tape.pick(axes)
    return b.convert(b.convert(x, b.uniform(x.shape[axis], axis)), b.element())


def cast(b, x):
    """The casts of arith that give no poison."""
    x, element = b.signless(b.suit(x, TESTING)), b.tape.pick([*FLOATS, *SIGNED])
    before, after = (width_of(e) for e in (x.element, element))
    ops = {
        ("f", "f"): ["extf"] if after > before else ["truncf"] * (after < before),
        ("i", "i"): ["extsi", "extui"] if after > before else ["trunci"] * (after < before),
        ("i", "f"): ["sitofp", "uitofp"],
    }.get((kind_of(x.element), kind_of(element)))
    # Upstream's own rewrite of truncf(sitofp(x)) drops a rounding; docs/semantics.md says so.
    b.may_canonicalize &= not (x.element in INTEGERS and element in FLOATS)
    return b.generic(f"arith.{b.tape.pick(ops)}", b.new(element, x.shape), [x]) if ops else x


def bitcast(b, x):
    x = b.plain(x)
    if x.element == "i1" or x.element in COMPLEX or (x.element in FLOATS and not x.copied):
        return x
    element = b.tape.pick([*INTEGERS, *FLOATS])
    before, after = (width_of(e) for e in (x.element, element))
    if max(before, after) % min(before, after):
        return x
    shape = (*x.shape, before // after) if before > after else x.shape
    if before < after:
        if x.shape[-1:] != (after // before,):
            return x
        shape = shape[:-1]
    return b.generic("bitcast_convert", b.new(element, shape, copied=True), [x])


def apply_any(b, x, unary, binary):
    op = b.tape.pick(dict.fromkeys(binary.split(), 2) | dict.fromkeys(unary.split(), 1))
    operands = [x] if op in unary.split() else [x, b.companion(x, TESTING)]
    # Until Pane has seen these, upstream may fold them to NaN; docs/semantics.md says so.
    rounds = op in ("math.floor", "math.ceil", "math.roundeven")
    b.may_canonicalize &= not (op.endswith("numf") or (rounds and x.element == "f8E3M4"))
    return b.generic(op, b.like(x), operands[::-1] if b.tape.chance(0.3) else operands)


def stablehlo_op(b, x):
    x = b.plain(b.suit(x, TESTING))
    return apply_any(b, x, *STABLEHLO[kind_of(x.element)])


def upstream_op(b, x):
    x = b.signless(b.suit(x, TESTING))
    if x.element in COMPLEX:
        return b.generic(b.tape.pick(["real", "imag"]), b.new(x.element[8:-1], x.shape), [x])
    # Upstream folds x ^ x and x - x to a constant, which can have no ?.
    b.may_canonicalize &= is_static(x.shape)
    # Its folds are not defined where a result may have no value in the type.
    b.may_canonicalize &= x.element not in (*WITHOUT_NAN, "f8E8M0FNU")
    return apply_any(b, x, *UPSTREAM[kind_of(x.element)])


def ternary(b, x):
    x = b.plain(b.suit(x, TESTING))
    op = "math.fma" if x.element in FLOATS and b.tape.chance(0.6) else "clamp"
    return b.generic(op, b.like(x), [b.companion(x, TESTING), x, b.companion(x, TESTING)])


def compare(b, x):
    x = b.plain(b.suit(x, TESTING | {"ties": 2}))
    other, kind = b.companion(x), kind_of(x.element)
    if kind in UPSTREAM_PREDICATES and b.tape.chance(0.4):
        predicate = b.tape.pick(UPSTREAM_PREDICATES[kind].split())
        text = f"arith.cmp{kind} {predicate}, {x}, {other} : {x.type}"
        mask = b.emit(b.new("i1", x.shape), text)
        # Upstream folds some comparisons to a constant, which can have no ?.
        b.may_canonicalize &= is_static(x.shape)
    else:
        mask = Scalars(b).compare(b.tape.pick(["eq", "ne", "lt", "le", "gt", "ge"]), x, other)
    if b.tape.chance(0.25):
        return mask
    return b.generic("select", b.moved(x.shape, x, other), [mask, other, x])


def on_floats(b, x):
    x = b.plain(b.suit(x, TESTING))
    if x.element not in FLOATS:
        x = b.convert(x, "f32")
    op = b.tape.pick(["reduce_precision", "is_finite", "math.isnan", "math.isnormal", "complex"])
    if op == "reduce_precision":
        info = ml_dtypes.finfo(dtype_of(x.element))
        exponent, mantissa = b.tape.between(1, info.nexp), b.tape.between(0, info.nmant)
        bits = {"exponent_bits": f"{exponent} : i32", "mantissa_bits": f"{mantissa} : i32"}
        return b.generic(op, b.like(x), [x], **bits)
    if op != "complex":
        return b.generic(op, b.new("i1", x.shape), [x])
    x = b.convert(x, "f64" if x.element == "f64" else "f32")
    return b.generic(op, b.new(f"complex<{x.element}>", x.shape), [x, b.companion(x)])


def function(b, x):
    """A transcendental function, which makes the program inexact."""
    ops = FUNCTIONS.split() + REAL_FUNCTIONS.split() * (x.element in FLOATS)
    return b.generic(b.tape.pick(ops), b.like(x), [x])


STEPS = {convert: 14, stablehlo_op: 7, upstream_op: 4, compare: 2, ternary: 1, cast: 1.5}
STEPS |= {bitcast: 1, on_floats: 1, quantize_by_axis: 0.5}
