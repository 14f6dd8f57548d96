"""Scalar arithmetic, which reducers and imported programs are made of."""

from functools import partial

import numpy as np
from reference.elements import FLOATS, any_values, edge_values, round_to_float, widen
from reference.windows import maximum, minimum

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
    for op, function in EXACT_OPS.items():

        def rounded(*operands, function=function):
            # Twice the precision of an f32 makes the first rounding harmless.
            return round_to_float(widen(function(*(x.astype(float) for x in operands))), element)

        p.check(p.apply(op, rounded, *(a, b)[: function.nin]), label=op)
    larger = p.apply("arith.maximumf", maximum, a, b)
    p.check([larger, p.apply("arith.minimumf", minimum, a, b)], label="min and max")
    product = p.apply("arith.mulf", np.multiply, a, b)
    p.check(p.apply("arith.addf", np.add, product, larger), label="no fused multiply-add")


CASES = {element: partial(floats, element) for element in FLOATS}
