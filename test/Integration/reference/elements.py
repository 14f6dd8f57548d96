"""Element types, and pane.convert on arrays. It shares nothing with the interpreter."""

import re
from dataclasses import dataclass

import ml_dtypes
import numpy as np

SIGNED = {f"i{n}": f"int{n}" for n in (8, 16, 32, 64, 2, 4)}
UNSIGNED = {f"ui{n}": f"uint{n}" for n in (8, 16, 32, 64, 2, 4)}
INTEGERS = SIGNED | UNSIGNED
FLOATS = {
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
FLOATS |= {
    name: getattr(ml_dtypes, f"float{name[1]}_{name[2:].lower()}")
    for name in "f8E4M3FN f8E5M2 f8E3M4 f8E4M3 f8E4M3B11FNUZ f8E4M3FNUZ f8E5M2FNUZ f8E8M0FNU "
    "f6E2M3FN f6E3M2FN f4E2M1FN".split()
}
WITHOUT_NAN = ["f6E2M3FN", "f6E3M2FN", "f4E2M1FN"]
COMPLEX = {"complex<f32>": np.complex64, "complex<f64>": np.complex128}
STORED = {
    f"!quant.any<{name.replace('ui', 'u')}>": INTEGERS[name]
    for name in ("i8", "ui8", "i16", "ui16", "i32")
}
PLAIN = {"i1": bool} | INTEGERS | FLOATS | COMPLEX | STORED

# It holds every 64-bit integer and every float exactly.
EXACT = np.longdouble
assert np.finfo(EXACT).nmant >= 63


@dataclass(frozen=True)
class Uniform:
    """!quant.uniform; per axis if it has one."""

    stored: str
    expressed: str
    scales: tuple
    zero_points: tuple
    axis: int | None = None
    limits: tuple | None = None

    def __str__(self):
        stored = self.stored.replace("ui", "u")
        if self.limits:
            stored += f"<{self.limits[0]}:{self.limits[1]}>"
        pairs = ", ".join(
            f"{s:.17e}:{z}" for s, z in zip(self.scales, self.zero_points, strict=True)
        )
        if self.axis is None:
            return f"!quant.uniform<{stored}:{self.expressed}, {pairs}>"
        return f"!quant.uniform<{stored}:{self.expressed}:{self.axis}, {{{pairs}}}>"

    def parameters(self, rank):
        shape = [-1 if d == self.axis else 1 for d in range(rank)]
        scales = round_to_float(np.reshape(self.scales, shape).astype(EXACT), self.expressed)
        return scales, np.reshape(self.zero_points, shape)


def dtype_of(element):
    return np.dtype(PLAIN[element.stored if isinstance(element, Uniform) else element])


def kind_of(element):
    """As `dtype.kind`, which is of no use for the types of ml_dtypes."""
    name = dtype_of(element).name
    return "f" if "float" in name else name[0]


def width_of(element):
    return int(re.search(r"\d+|$", dtype_of(element).name)[0] or 1)


def limits_of(element):
    info = ml_dtypes.iinfo(dtype_of(element))
    return int(info.min), int(info.max)


def from_bits(bits, element):
    """Keeps as many low bits as the type has."""
    dtype, mask = dtype_of(element), np.uint64(2 ** width_of(element) - 1)
    return np.asarray(np.asarray(bits).astype(np.uint64) & mask, f"u{dtype.itemsize}").view(dtype)


def storage_of(element):
    """The type that scalar code and constants use."""
    return f"i{width_of(element)}" if kind_of(element) in "iu" else element


def bits_of(array):
    return array.view(f"u{array.itemsize}")


def widen(array):
    return (array if array.dtype.kind in "biu" else array.astype(np.float64)).astype(EXACT)


def round_to_float(exact, element, saturate=False):
    info = ml_dtypes.finfo(dtype_of(element))
    exponent = np.maximum(np.frexp(exact)[1] - 1, info.minexp)
    spacing = np.ldexp(EXACT(1), exponent - info.nmant)
    rounded = np.rint(exact / spacing) * spacing
    if element == "f8E8M0FNU":
        rounded = np.where((exact <= 0) & (not saturate), np.nan, np.maximum(rounded, 2.0**-127))
    if element in WITHOUT_NAN:
        rounded, saturate = np.where(np.isnan(rounded), 0, rounded), True
    limit = EXACT(float(info.max))
    overflow = limit if saturate else np.nan if "FN" in element else np.inf
    rounded = np.where(abs(rounded) > limit, np.copysign(overflow, rounded), rounded)
    return rounded.astype(np.float64).astype(dtype_of(element))


def clamp_to_integer(exact, element, limits=None):
    low, high = limits or limits_of(element)
    whole = np.clip(np.where(np.isnan(exact), 0, np.trunc(exact)), EXACT(low), EXACT(high))
    return from_bits(whole.astype(np.int64 if low < 0 else np.uint64), element)


def clear_surplus_bits(array, element):
    """By value, since in some types the bits of -0 are a NaN."""
    source = ml_dtypes.finfo(array.dtype)
    kept = min(source.nmant, ml_dtypes.finfo(dtype_of(element)).nmant)
    exact = widen(array)
    spacing = np.ldexp(EXACT(1), np.maximum(np.frexp(exact)[1] - 1, source.minexp) - kept)
    cleared = np.trunc(exact / spacing) * spacing
    return cleared.astype(np.float64).astype(array.dtype)


def convert(array, source, to, truncate=False, saturate=False):
    array = np.asarray(array)
    if source == to and (not saturate or isinstance(to, Uniform)):
        return array
    if isinstance(to, Uniform):
        scales, zero_points = to.parameters(array.ndim)
        real = convert(array, source, to.expressed) / scales
        real = real + convert(zero_points, "i64", to.expressed)
        return clamp_to_integer(np.rint(widen(real)), to, to.limits)
    if isinstance(source, Uniform):
        scales, zero_points = source.parameters(array.ndim)
        real = convert(array.astype(np.int64) - zero_points, "i64", source.expressed) * scales
        return convert(real, source.expressed, to, saturate=saturate)
    if to == "i1":
        return array != 0
    if to in COMPLEX:
        result = np.zeros(array.shape, dtype_of(to))
        result.real = round_to_float(widen(array.real), to[8:-1], saturate)
        if source in COMPLEX:
            result.imag = round_to_float(widen(array.imag), to[8:-1], saturate)
        return result
    if to in FLOATS:
        if truncate and source in FLOATS:
            array = clear_surplus_bits(array, to)
        return round_to_float(widen(array.real), to, saturate)
    if saturate or kind_of(source) in "fc":
        return clamp_to_integer(widen(array.real), to)
    return from_bits(array.astype(np.int64), to)


def every_value(element):
    """All bit patterns of a type of up to 16 bits."""
    return from_bits(np.arange(2 ** width_of(element)), element)


def edge_values(element):
    """The values on and beside each limit, and ties for each precision."""
    dtype = dtype_of(element)
    if element == "i1":
        return np.array([False, True])
    if element in COMPLEX:
        parts = edge_values(element[8:-1])
        return np.stack([parts, np.roll(parts, 7)], axis=1).view(dtype).ravel()
    if dtype.itemsize == 1:
        return every_value(element)
    exponents = [-150, -149, -134, -133, -127, -126, -25, -24, -17, -15, -14, -10, -7, -1, 0, 2, 4]
    exponents += [1, 7, 8, 14, 15, 16, 23, 24, 25, 30, 31, 32, 52, 53, 54, 62, 63, 64, 127, 128]
    halves = [0, 0.5, *(2.0**-bits for bits in (2, 3, 4, 5, 8, 11, 24, 53))]
    fractions = [EXACT(1) + odd * EXACT(half) for half in halves for odd in (1, 3)]
    fractions += [EXACT(2) - EXACT(half) for half in halves] + [EXACT(464 / 256)]
    exact = np.ldexp(np.array(fractions)[:, None], exponents).ravel()
    exact = np.concatenate([exact, -exact, [0, -0.0, np.inf, -np.inf, np.nan]])
    centres = (
        round_to_float(exact, element) if element in FLOATS else clamp_to_integer(exact, element)
    )
    bits = bits_of(centres)
    return np.unique(np.concatenate([bits - 1, bits, bits + 1])).view(dtype)


def small_values(rng, shape, element, limit=8):
    """Whole numbers, whose sums are exact in any order."""
    kind = kind_of(element)
    values = rng.integers(-limit * (kind not in "bu"), 2 if kind == "b" else limit + 1, shape)
    if kind == "c":
        values = values + 1j * rng.integers(-limit, limit + 1, shape)
    return from_bits(values, element) if kind in "iu" else np.asarray(values, dtype_of(element))


def any_values(rng, shape, element):
    """Random bits, so NaN payloads and subnormals too."""
    if element == "i1":
        return small_values(rng, shape, element)
    dtype = dtype_of(element)
    values = np.frombuffer(rng.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    return from_bits(bits_of(values), element) if dtype.itemsize == 1 else values
