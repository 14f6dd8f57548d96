# REQUIRES: pytest
# RUN: %pytest %s
"""pane.quantize and pane.dequantize, against a reference that uses no narrow type."""

import ml_dtypes
import numpy as np
import pytest

import pane

pytestmark = pytest.mark.skipif(
    not hasattr(ml_dtypes, "float4_e2m1fn"), reason="this ml_dtypes lacks the types of Microscaling"
)

# From Microscaling 1.0: the bits of the mantissa, the least normal exponent, the largest value.
FLOATS = {
    "mxfp4": (1, 0, 6),
    "mxfp6": (3, 0, 7.5),
    "mxfp6_e3m2": (2, -2, 28),
    "mxfp8": (3, -6, 448),
    "mxfp8_e5m2": (2, -14, 57344),
    "fp8": (3, -6, 448),
}
FORMATS = [*FLOATS, "int8", "int4"]


def exponent_of(x):
    return np.frexp(x)[1] - 1


def round_to(x, mantissa, least, largest):
    spacing = np.exp2(np.maximum(exponent_of(x), least) - mantissa)
    return np.clip(np.rint(x / spacing) * spacing, -largest, largest)


def reference(x, name, block):
    """The values and the scales, as f64."""
    real = np.float64 if x.dtype == np.float64 else np.float32
    blocks = x.astype(real).reshape(*x.shape[:-1], -1, block)
    peaks = abs(blocks).max(-1, keepdims=True)
    largest = FLOATS[name][2] if name in FLOATS else 2 ** (int(name[3:]) - 1) - 1
    if name.startswith("mx"):
        exponents = np.where(peaks == 0, -127, exponent_of(peaks) - exponent_of(largest))
        scales = np.exp2(np.clip(exponents, -127, 127).astype(float))
        scaled = blocks / scales
    else:
        scales = (peaks / real(largest)).astype(np.float32)
        scaled = (blocks / np.where(scales == 0, 1, scales).astype(real)).astype(float)
    values = round_to(scaled, *FLOATS[name]) if name in FLOATS else np.rint(scaled)
    return values.reshape(x.shape), scales[..., 0].astype(float)


def weights(shape, dtype=np.float32):
    """Rows of any magnitude, with ties and a row of zeros."""
    rng = np.random.default_rng(shape)
    x = rng.normal(size=shape)
    x[1::2] = np.rint(x[1::2] * 16)
    info = ml_dtypes.finfo(np.float32 if dtype == np.float64 else dtype)
    x *= np.exp2(rng.integers(info.minexp - 3, info.maxexp - 8, (*shape[:-1], 1)))
    x[0] = 0
    return x.astype(dtype)


def check(x, name, block, **options):
    results = pane.quantize(x, name, block, **options)
    values, scales = reference(x, name, block)
    np.testing.assert_array_equal(results[1].astype(float), scales)
    np.testing.assert_array_equal(results[0].astype(float), values)
    products = (values * scales.repeat(block, -1)).astype(np.float32)
    np.testing.assert_array_equal(pane.dequantize(*results, **options), products)


@pytest.mark.parametrize("name", FORMATS)
def test_formats(name):
    check(weights((300, 96)), name, 32)
    check(weights((5, 7, 48), ml_dtypes.bfloat16), name, 16)


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_inputs(dtype):
    check(weights((60, 130), dtype)[::2, 3:129], "mxfp4", 42)
    check(weights((60, 128), dtype), "int8", 128)


@pytest.mark.parametrize("target", ["interpreter", "cuda-sim", "rocm-sim"])
def test_targets(target):
    for name in ("mxfp4", "int8"):
        check(weights((40, 64)), name, 32, target=target)


@pytest.mark.parametrize("name", ["mxfp4", "int4"])
def test_the_first_of_a_pair_is_in_the_low_bits(name):
    x = weights((50, 64))
    values, scales = pane.quantize(x, name)
    packed, same_scales = pane.quantize(x, name, packed=True)
    codes = values.view(np.uint8)
    np.testing.assert_array_equal(packed, codes[:, ::2] | codes[:, 1::2] << 4)
    np.testing.assert_array_equal(
        pane.dequantize(packed, same_scales), pane.dequantize(values, scales)
    )


@pytest.mark.parametrize("name", ["mxfp4", "mxfp8", "int8"])
def test_a_block_that_is_not_finite_comes_back_as_nan(name):
    x = np.float32([[1, np.nan], [np.inf, 1], [0, 0]])
    restored = pane.dequantize(*pane.quantize(x, name, 2))
    np.testing.assert_array_equal(restored, [[np.nan] * 2, [np.nan] * 2, [0, 0]])


def test_from_a_memory_map_to_a_memory_map(tmp_path):
    x = weights((2500, 1024))
    np.save(tmp_path / "x.npy", x)
    values = np.memmap(tmp_path / "values", np.uint8, "w+", shape=(2500, 512))
    scales = np.memmap(tmp_path / "scales", ml_dtypes.float8_e8m0fnu, "w+", shape=(2500, 32))
    source = np.load(tmp_path / "x.npy", mmap_mode="r")
    assert pane.quantize(source, "mxfp4", packed=True, out=(values, scales))[0] is values
    right_values, right_scales = reference(x, "mxfp4", 32)
    restored = pane.dequantize(values, scales, np.float64)
    np.testing.assert_array_equal(restored, right_values * right_scales.repeat(32, -1))


def test_empty_arrays():
    for shape, counts in ((0, 64), (0, 2)), ((3, 0), (3, 0)):
        values, scales = pane.quantize(np.zeros(shape, np.float32), "mxfp8")
        assert (values.shape, scales.shape) == (shape, counts)
        assert pane.dequantize(values, scales).shape == shape


def test_errors_name_the_cause():
    x = weights((4, 64))
    for message, call in {
        "mxfp4": lambda: pane.quantize(x, "mxpf4"),
        "blocks of 48": lambda: pane.quantize(x, "mxfp4", 48),
        "only floats": lambda: pane.quantize(np.ones(32, np.int32), "int8"),
        "4-bit": lambda: pane.quantize(x, "int8", packed=True),
        "do not fit": lambda: pane.dequantize(np.ones((4, 64), np.int8), x[:, :3]),
    }.items():
        with pytest.raises(pane.BadInputError, match=message):
            call()
