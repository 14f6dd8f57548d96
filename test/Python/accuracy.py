"""Long sums do not drift, and math functions hold over their whole range.

REQUIRES: pytest, scipy
RUN: %pytest %s
"""

import numpy as np
import pytest
from scipy import special

import pane

LENGTH = 1 << 21


def window_sum(shape, size, low, **options):
    result = [n + before - k + 1 for n, before, k in zip(shape, low, size, strict=True)]
    source, target = ("x".join([*map(str, sizes), "f32"]) for sizes in (shape, result))
    return pane.compile(
        f"""func.func @main(%x: tensor<{source}>) -> tensor<{target}> {{
          %zero = arith.constant 0.0 : f32
          %y = pane.reduce_window %x init %zero window {size} padding {[[n, 0] for n in low]}
              : tensor<{source}> -> tensor<{target}> {{
          ^bb0(%a: f32, %b: f32):
            %c = arith.addf %a, %b : f32
            pane.yield %c : f32
          }}
          return %y : tensor<{target}>
        }}""",
        **options,
    )


@pytest.mark.parametrize("target", ["cpu", "cuda-sim"])
@pytest.mark.parametrize("kind", ["scan", "rolling", "total"])
@pytest.mark.parametrize(("lines", "axis"), [(1, 1), (8, 1), (3, 0), (32, 0)])
def test_sums_of_tenths(kind, lines, axis, target):
    length = LENGTH // lines // (1 if target == "cpu" else 8)
    size = length // 2 if kind == "rolling" else length
    low = size - 1 if kind == "scan" else 0
    order = slice(None, None, 1 if axis else -1)
    shape = [lines, length][order]
    function = window_sum(shape, [1, size][order], [0, low][order], target=target)
    got = np.moveaxis(np.asarray(function(np.full(shape, 0.1, np.float32))), axis, 1)
    terms = np.arange(1, length + 1) if kind == "scan" else size
    assert np.abs(got / (terms * np.float64(np.float32(0.1))) - 1).max() < 5e-6


UNARY = {
    "acos": np.arccos,
    "asin": np.arcsin,
    "atan": np.arctan,
    "cbrt": np.cbrt,
    "cos": np.cos,
    "erf": lambda x: special.erf(x.astype(np.float64)),
    "exp": np.exp,
    "exp2": np.exp2,
    "expm1": np.expm1,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "sin": np.sin,
    "tan": np.tan,
    "tanh": np.tanh,
}
BINARY = {"atan2": np.arctan2, "powf": np.power}


def cover(dtype, seed):
    """Every exponent of both signs, many ordinary numbers, and the special values."""
    random, limits = np.random.default_rng(seed), np.finfo(dtype)
    bits = np.frombuffer(random.bytes(100_000 * limits.bits // 8), dtype)
    edges = [0, 1, 2, 3, 0.5, np.inf, np.nan, limits.max, limits.tiny, limits.smallest_subnormal]
    edges = random.choice(np.array(edges, dtype), 2000) * random.choice([-1, 1], 2000)
    ordinary = random.standard_normal(100_003) * random.choice([1, 30, 300], 100_003)
    return np.concatenate([bits, edges.astype(dtype), ordinary.astype(dtype)])


@pytest.mark.parametrize(("element", "dtype"), [("f32", np.float32), ("f64", np.float64)])
@pytest.mark.parametrize("name", UNARY | BINARY)
def test_whole_range(name, element, dtype):
    inputs = [cover(dtype, seed) for seed in range(1 + (name in BINARY))]
    kind, operands = f"tensor<?x{element}>", ["%x", "%y"][: len(inputs)]
    function = pane.compile(
        f"""func.func @main({", ".join(f"{x}: {kind}" for x in operands)}) -> {kind} {{
          %z = math.{name} {", ".join(operands)} : {kind}
          return %z : {kind}
        }}"""
    )
    got = function(*inputs)
    with np.errstate(all="ignore"):
        exact = (UNARY | BINARY)[name](*(x.astype(np.longdouble) for x in inputs))
        rounded = exact.astype(dtype)
        limit = np.finfo(dtype).max
        spacing = np.spacing(np.minimum(abs(rounded), np.nextafter(limit, dtype(0))))
        is_near = abs(got - exact) <= 4 * spacing
    is_same = (got == rounded) | (np.isnan(got) & np.isnan(rounded))
    wrong = ~(is_near | is_same) | ((exact == 0) & (np.signbit(got) != np.signbit(exact)))
    assert not wrong.any(), ([x[wrong][:5] for x in inputs], got[wrong][:5], rounded[wrong][:5])

    # A short tensor is computed by scalar code.
    for start in range(0, len(got), 4001):
        alone = function(*(x[start : start + 3] for x in inputs))
        np.testing.assert_array_equal(alone, got[start : start + 3])
