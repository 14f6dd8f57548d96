# REQUIRES: pytest, scipy
# RUN: %pytest %s
"""The four ops against SciPy and NumPy, on every kind of NumPy array."""

import collections
import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy import ndimage

import pane

RANDOM = np.random.default_rng(0)
UFUNCS = {
    "add": np.add,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


@pytest.mark.parametrize("target", ["cpu", "interpreter", "cuda-sim", "rocm-sim"])
def test_dilation_matches_scipy(target):
    image = RANDOM.integers(0, 256, (70, 90), np.uint8)
    result = pane.reduce_window(image, "max", (9, 31), padding="same", target=target)
    expected = ndimage.maximum_filter(image, (9, 31), mode="nearest")
    assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(
    ("dtype", "reducers"),
    [
        (np.bool_, UFUNCS),
        (np.int16, UFUNCS),
        (np.uint64, ["min", "max", "and"]),
        (np.float64, ["add", "mul", "min", "max"]),
        (ml_dtypes.bfloat16, ["add", "max"]),
        (ml_dtypes.float8_e4m3fn, ["min", "max"]),
        (np.complex64, ["add", "mul"]),
    ],
)
def test_each_reducer_starts_from_its_identity(dtype, reducers):
    x = RANDOM.integers(-3, 4, 40).astype(dtype)
    for reducer in reducers:
        expected = UFUNCS[reducer].reduce(sliding_window_view(x, 3)[::2], axis=1, dtype=dtype)
        result = pane.reduce_window(x, reducer, 3, 2, dtype=dtype)
        assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "u8", "f2"])
@pytest.mark.parametrize("reducer", ["add", "mul", "max"])
def test_sums_have_the_type_that_numpy_gives(reducer, dtype):
    x = RANDOM.integers(0, 4 if dtype == "f2" else 2**32, 40).astype(dtype)
    expected = UFUNCS[reducer].reduce(sliding_window_view(x, 5), axis=1)
    assert_array_equal(pane.reduce_window(x, reducer, 5), expected, strict=True)


@pytest.mark.parametrize("target", ["cpu", "interpreter", "cuda-sim"])
def test_dtype_is_that_of_the_fold(target):
    x = np.full(15, 200, np.uint8)
    for dtype, init, total in [(None, 1000, 4000), ("i4", -1, 2999), ("f4", 0.5, 3000.5)]:
        result = pane.reduce_window(x, "add", 15, dtype=dtype, init=init, target=target)
        assert (result.dtype, result.tolist()) == (dtype or "u8", [total])
    assert pane.reduce_window(x, "add", 15, dtype=np.uint8, target=target).tolist() == [3000 % 256]


MASKED = np.ma.masked_array([1, 2], [False, True])


class Variable:
    def __array__(self, dtype=None, copy=None):
        return MASKED


@pytest.mark.parametrize(
    "x",
    [
        [MASKED, MASKED],
        ([[1, 2]], (MASKED,)),
        [1.0, np.ma.masked],
        list(MASKED),
        collections.deque([MASKED]),
        Variable(),
        [Variable()],
    ],
    ids=lambda x: type(x).__name__,
)
def test_no_mask_is_lost(x):
    pytest.raises(pane.BadInputError, pane.convert, x, np.float32).match("has a mask")


def test_no_mask_is_lost_from_an_option():
    x = np.zeros((4, 4), np.float32)
    for call in [
        lambda: pane.reduce_window(x, "add", 2, init=np.ma.masked),
        lambda: pane.reduce_window(x, "add", MASKED),
        lambda: pane.reduce_window(x, "add", 2, padding=[MASKED, MASKED]),
        lambda: pane.dynamic_slice(x, MASKED, 1),
        lambda: pane.dynamic_update_slice(x, [MASKED], (0, 0)),
    ]:
        pytest.raises(pane.BadInputError, call).match("has a mask")
    assert pane.convert([np.arange(2), range(2), [2, 3]], np.int8).sum() == 7


def test_window_options():
    x = np.int32([1, 2, 3, 4])
    assert pane.reduce_window(x, "add", 2, padding=[(1, -1)], init=10).tolist() == [11, 13, 15]
    assert pane.reduce_window(x, "add", [2], window_dilation=2).tolist() == [4, 6]
    assert pane.reduce_window(x, "add", 3, base_dilation=2).tolist() == [3, 2, 5, 3, 7]
    assert pane.reduce_window(x, "add", 2, padding="SAME").tolist() == [3, 5, 7, 4]
    assert pane.reduce_window(x, "add", 2, padding="same_lower").tolist() == [1, 3, 5, 7]
    assert pane.reduce_window(x, "add", 5).shape == (0,)
    assert pane.reduce_window(np.int8(-3), "add", (), init=-4) == -7


def test_any_layout():
    x = RANDOM.standard_normal((6, 8), np.float32)
    frozen = x.copy()
    frozen.flags.writeable = False
    misaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(6, 8)
    broadcast = np.broadcast_to(x[0], (6, 8))
    for view in (x.T, x[::-1, ::2], frozen, misaligned, broadcast, x.astype(">f4"), memoryview(x)):
        assert_array_equal(pane.convert(view, np.float64), np.asarray(view, np.float64))


def test_convert():
    x = np.float32([1.9, -200, np.nan, 1e9])
    assert pane.convert(x, np.int8).tolist() == [1, -128, 0, 127]
    assert pane.convert(np.int32([300, -1]), "uint8", saturate=True).tolist() == [255, 0]
    assert pane.convert(np.float32(1.999), ml_dtypes.bfloat16) == 2
    assert pane.convert(np.float32(1.999), ml_dtypes.bfloat16, truncate=True) == 1.9921875


def test_slices_clamp_their_starts():
    x = np.arange(20).reshape(4, 5)
    assert_array_equal(pane.dynamic_slice(x, (1, 10**30), (2, 3)), x[1:3, 2:])
    assert_array_equal(pane.dynamic_slice(x, np.int8([-1, 1]), (2, 3)), x[:2, 1:4])
    assert pane.dynamic_slice(np.int32(7), (), ()) == 7


def test_update_is_in_place_only_when_donated():
    x, update = np.zeros(5, np.int32), np.int32([7, 8])
    assert pane.dynamic_update_slice(x, update, [9]).tolist() == [0, 0, 0, 7, 8]
    assert not x.any()
    result = pane.dynamic_update_slice(x, update, [1], donate=True)
    assert np.shares_memory(result, x)
    assert result.tolist() == [0, 7, 8, 0, 0]


def test_a_donated_array_keeps_no_earlier_step_alive():
    first = cache = np.zeros(4, np.int32)
    for step in range(3):
        cache = pane.dynamic_update_slice(cache, np.int32([step]), [step], donate=True)
    assert cache is first
    assert cache.tolist() == [0, 1, 2, 0]


def test_nothing_is_guessed():
    x = np.zeros(4, ml_dtypes.float8_e4m3fn)
    for call, message in [
        (lambda: pane.reduce_window(x, "max", 2, init=-np.inf), "not a value of float8_e4m3fn"),
        (lambda: pane.reduce_window(x, "max", 2, padding=1), "padding is 1"),
        (lambda: pane.dynamic_slice(x, 1, 2), "starts is 1"),
        (lambda: pane.convert(x, None), "the dtype None"),
    ]:
        pytest.raises(pane.BadInputError, call).match(message)
    assert np.isnan(pane.reduce_window(x, "max", 2, init=np.nan)).all()


def test_donation_spares_what_must_not_change():
    x = np.arange(64)
    shifted = pane.dynamic_update_slice(x, x[:60], [4], donate=True)
    assert shifted.tolist() == [0, 1, 2, 3, *range(60)]
    x.flags.writeable = False
    assert pane.dynamic_update_slice(x, np.array([9]), [0], donate=True)[0] == 9
    assert x.tolist() == list(range(64))


X = np.zeros((4, 4), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pane.reduce_window(X, "median", 2), "unknown reducer 'median'.* add, mul,"),
        (lambda: pane.reduce_window(X, "xor", 2), "'xor' does not apply to float32"),
        (lambda: pane.reduce_window(X, "max", (2,)), "but the array has 2 dimensions"),
        (lambda: pane.reduce_window(X, "max", 2, 0), "strides is 0"),
        (lambda: pane.reduce_window(X, "max", 2, padding="full"), "padding is 'full'"),
        (lambda: pane.reduce_window(X, "max", 2, padding=(1, 1)), "must be 2 .low, high. pairs"),
        (lambda: pane.reduce_window(np.uint8([1]), "max", 1, init=-1), "not a value of uint8"),
        (lambda: pane.reduce_window(X, "max", 1, padding=[(0, 10**6)] * 2), "GiB of memory"),
        (lambda: pane.dynamic_slice(X, (0, 0), (2, 9)), "slice size 9 in dimension 1 exceeds"),
        (lambda: pane.dynamic_slice(X, (0,), (2, 2)), "start"),
        (lambda: pane.convert({}, np.int8), "expected an array, but got {}"),
        (lambda: pane.convert(np.ma.masked_less(X, 1), np.int8), "an array has a mask"),
        (lambda: pane.reduce_window(X, "add", 1, init=np.complex64(1j)), "not a value of float32"),
        (lambda: pane.reduce_window(X, "add", 1, init="3"), "not a value of float32"),
        (lambda: pane.convert([2**63 + 1, -1], np.uint64), "holds 9223372036854775809, which is"),
        (lambda: pane.convert(X, str), "is not supported"),
        (lambda: pane.convert(np.array(["a"]), np.int8), "is not supported"),
        (lambda: pane.convert(X, np.int8, target="tpu"), "unknown target 'tpu'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pane.BadInputError, match=message):
        call()


def test_the_environment_is_left_alone():
    code = "import numpy, os; old = dict(os.environ); import pane; assert os.environ == old"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("KMP_")}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)


def test_needs_no_jax():
    code = "import pane, sys; pane.reduce_window([1, 2], 'add', 2); sys.exit('jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
