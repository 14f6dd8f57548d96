# REQUIRES: pytest
# RUN: %pytest %s
"""The statistics, borders and footprints of `pane.reduce_window`, against NumPy on each window."""

import warnings

import compilations
import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from samples import cases, draw_layout, draw_shapes, draw_values, pick

import pane

NAMES = ("add", "min", "max", "mean", "var", "std", "count", "argmin", "argmax")


def find_windows(shape, axes, mask, strides, padding, window_dilation, border):
    """For each result, the flat positions that its window holds, or -1 for padding."""
    positions = np.arange(np.prod(shape)).reshape(shape)
    for axis, size, stride, (low, high), dilation in zip(
        axes, mask.shape, strides, padding, window_dilation, strict=True
    ):
        widths = [(0, 0)] * positions.ndim
        widths[axis] = max(low, 0), max(high, 0)
        mode = {"mode": border} if border and positions.size else {"constant_values": -1}
        padded = np.pad(positions, widths, **mode)
        starts = np.arange(max(-low, 0), padded.shape[axis] + min(high, 0) - (size - 1) * dilation)
        taps = starts[::stride, None] + np.arange(size) * dilation
        positions = np.moveaxis(padded.take(taps, axis), axis + 1, -1)
    return positions[..., mask]


def compute(name, x, windows, axes, skip_nan, min_count, ddof):
    values = np.append(x.astype(np.float64), np.nan)[windows]
    present = (windows >= 0) & ~(np.isnan(values) & skip_nan)
    count = present.sum(-1)
    limits = np.iinfo(x.dtype) if x.dtype.kind in "iu" else None
    least, most = (limits.min, limits.max) if limits else (-np.inf, np.inf)
    least, most = (0, 1) if x.dtype == bool else (least, most)
    if name == "count":
        return count
    if name.startswith("arg"):
        extreme = compute(name[3:], x, windows, axes, skip_nan, 0, ddof)[..., None]
        wins = present & ((values == extreme) | np.isnan(values))
        axes, grid = sorted(axes), np.indices(x.shape)
        numbers = np.zeros(x.shape, int)
        for axis in axes:
            numbers = numbers * x.shape[axis] + grid[axis]
        first = np.append(numbers, 0)[windows].min(-1, where=wins, initial=x.size)
        return np.where(count >= max(min_count, 1), first, -1)
    with warnings.catch_warnings(action="ignore"):
        result = {
            "add": lambda: values.sum(-1, where=present),
            "min": lambda: values.min(-1, where=present, initial=most),
            "max": lambda: values.max(-1, where=present, initial=least),
            "mean": lambda: values.mean(-1, where=present),
            "var": lambda: np.where(count > ddof, values.var(-1, where=present, ddof=ddof), np.nan),
            "std": lambda: np.where(count > ddof, values.std(-1, where=present, ddof=ddof), np.nan),
        }[name]()
    needs_one = name in ("min", "max") and skip_nan and x.dtype.kind == "f"
    return np.where(count >= max(min_count, needs_one), result, np.nan)


@cases(30, 3)
def test_any_window(random, target):
    rank = pick(random, 1, 1, 2, 2, 3)
    axes = random.permutation(rank)[: random.integers(1, min(rank, 2) + 1)].tolist()
    sizes = [pick(random, 1, 2, 3, 5, 6, 40 if len(axes) == 1 else 9) for _ in axes]
    mask = np.ones(sizes, bool)
    if random.random() < 0.25:
        mask = random.random(sizes) < 0.85
        mask.flat[0] = True
    geometry = {
        "strides": [pick(random, 1, 1, 1, 2, 3) for _ in axes],
        "padding": [tuple(random.integers(-1, size + 2, 2).tolist()) for size in sizes],
        "window_dilation": [pick(random, 1, 1, 1, 2) for _ in axes],
        "border": pick(random, None, None, None, "edge", "reflect", "symmetric", "wrap"),
    }
    options = {
        "axes": axes,
        "skip_nan": pick(random, False, True),
        "min_count": pick(random, 0, 0, 1, 3),
        "ddof": pick(random, 0, 1),
    }
    names = tuple(random.permutation(NAMES)[: pick(random, 1, 1, 2, 3)].tolist())
    dtype = pick(random, "f8", "f8", "f4", "f4", "u1", "i2", "i4", "i8", "?")
    layout, tolerance = draw_layout(random), 2e-5 if dtype == "f4" else 1e-11
    for shape in draw_shapes(random, rank):
        x = draw_values(random, shape, dtype, gaps=pick(random, 0, 0.05, 0.6))
        results = pane.reduce_window(
            layout(x), names, footprint=mask, **geometry, **options, target=target
        )
        windows = find_windows(shape, axes, mask, **geometry)
        for name, result in zip(names, results, strict=True):
            expected = compute(name, x, windows, **options)
            assert result.shape == expected.shape
            assert_allclose(result.astype(float), expected, tolerance, tolerance, err_msg=name)


@pytest.mark.parametrize(
    ("dtype", "total", "real"),
    [("u1", "u8", "f8"), ("f2", "f2", "f2"), (ml_dtypes.bfloat16,) * 3, ("f4", "f4", "f4")],
)
def test_types_of_results(dtype, total, real):
    names = ("add", "max", "mean", "std", "count", "argmax")
    results = pane.reduce_window(np.array([1, 3, 3], dtype), names, 2)
    assert [each.dtype for each in results] == [total, dtype, real, real, "i8", "i8"]
    assert [each.tolist() for each in results] == [[4, 6], [3, 3], [2, 3], [1, 0], [2, 2], [1, 1]]


@pytest.mark.parametrize("target", ["cpu", "interpreter", "cuda-sim", "rocm-sim"])
def test_deviations_lose_no_digits(target):
    steps = np.random.default_rng(0).integers(0, 2, 300).astype(float)
    result = pane.reduce_window(1e9 + steps, "std", 20, target=target)
    assert_allclose(result, sliding_window_view(steps, 20).std(1), 1e-14)
    assert not pane.reduce_window(np.full(300, 1e9 + 0.1), "std", 20, target=target).any()


def test_a_result_depends_only_on_its_window():
    x = np.random.default_rng(0).normal(size=500)
    clean = pane.reduce_window(x, ("mean", "var"), 20)
    for outlier in (np.inf, np.nan, 1e300):
        x[100] = outlier
        for result, expected in zip(pane.reduce_window(x, ("mean", "var"), 20), clean, strict=True):
            assert_array_equal(
                np.delete(result, range(81, 101)), np.delete(expected, range(81, 101))
            )
            assert not (abs(result[81:101]) < 1e200).any()
    assert_array_equal(pane.reduce_window([1, np.nan, np.inf], "var", 1), [0, np.nan, np.nan])


def test_integer_means_do_not_overflow():
    for dtype in (np.uint8, np.int32, np.int64, np.uint64):
        most = np.iinfo(dtype).max
        assert pane.reduce_window(np.full(9, most, dtype), "mean", 8).tolist() == [float(most)] * 2


def test_statistics_of_whole_axes_and_prefixes():
    x = draw_values(np.random.default_rng(0), (3, 200), "f8", gaps=0.1)
    names, options = ("mean", "var", "argmax"), {"axes": 1, "skip_nan": True}
    whole = [f(x, 1, keepdims=True) for f in (np.nanmean, np.nanvar, np.nanargmax)]
    assert_allclose(pane.reduce_window(x, names, 200, **options), whole)
    prefixes = pane.reduce_window(x, names, 200, padding=[(199, 0)], **options)
    assert_allclose([each[:, -1:] for each in prefixes], whole)
    assert_allclose(prefixes[1][:, 99], np.nanvar(x[:, :100], 1))


@pytest.mark.parametrize(
    ("shape", "layout", "target"),
    [
        ((65, 130), np.asarray, "cpu"),
        ((128, 65), np.asarray, "cpu"),
        ((70, 70, 0), np.asarray, "cpu"),
        ((1500, 1501), np.asarray, "cpu"),
        ((1500, 1501), np.asfortranarray, "cpu"),
        ((700, 600, 2, 2), np.asarray, "cpu"),
        ((70, 130), np.flipud, "cpu"),
        ((70, 130), np.asarray, "cuda-sim"),
    ],
)
def test_an_integral_image(shape, layout, target):
    x = layout(draw_values(np.random.default_rng(0), shape, "u1"))
    options = {"axes": (0, 1), "padding": [(n - 1, 0) for n in shape[:2]], "target": target}
    result = pane.reduce_window(x, "add", shape[:2], dtype="i4", **options)
    assert_array_equal(result, x.cumsum(0).cumsum(1))


def test_other_scans_along_two_axes():
    x = np.random.default_rng(0).integers(1, 2**32, (1100, 1000), np.uint32)
    result = pane.reduce_window(x, "min", x.shape, padding=[(1099, 0), (0, 999)])
    assert_array_equal(result, np.minimum.accumulate(np.minimum.accumulate(x)[:, ::-1], 1)[:, ::-1])
    ones, before = np.ones((70, 80), np.float16), [(69, 0), (79, 0)]
    result = pane.reduce_window(ones, "add", ones.shape, padding=before, init=3)
    assert_array_equal(result, np.float16(3 + np.outer(range(1, 71), range(1, 81))))


def test_new_shapes_compile_nothing(monkeypatch):
    compiled = compilations.record(monkeypatch)
    for shape in [(70, 130), (300, 66), (99, 99)]:
        x = np.ones(shape, np.uint32)
        before = [(n - 1, 0) for n in shape]
        assert pane.reduce_window(x, "add", shape, padding=before)[-1, -1] == x.size
        assert pane.rolling(x, (3, 11)).sum()[-1, -1] == 33
        assert pane.ndimage.grey_opening(x, footprint=np.eye(3)).all()
    assert compiled == [None] * 3


def test_same_padding_with_a_stride_and_a_border():
    for length in (1, 8, 9):
        x, after = np.arange(length), 1 + length % 2
        expected = sliding_window_view(np.pad(x, (1, after), "reflect"), 4)[::2].sum(1)
        assert_array_equal(pane.reduce_window(x, "add", 4, 2, "same", border="reflect"), expected)


def test_init_counts_once_in_a_footprint():
    result = pane.reduce_window(np.uint8([1, 2, 3, 4]), "add", footprint=[1, 0, 1], init=1000)
    assert result.tolist() == [1004, 1006]


def test_several_results_go_to_several_arrays():
    x, homes = np.float32([1, 3, 7]), (np.empty(4, np.float32)[::2], np.empty(2, np.int64))
    results = pane.reduce_window(x, ("mean", "argmax"), 2, out=homes)
    assert all(result is home for result, home in zip(results, homes, strict=True))
    assert [home.tolist() for home in homes] == [[2, 5], [1, 2]]


X = np.zeros((4, 4), np.float32)


@pytest.mark.parametrize(
    ("reducer", "options", "message"),
    [
        ("sum", {}, "unknown reducer 'sum'; did you mean 'add'"),
        ("maen", {}, "did you mean 'mean'"),
        (np.max, {}, "unknown reducer"),
        ((), {}, "the tuple of reducers is empty"),
        ("max", {"border": "mirror"}, "unknown border 'mirror'; did you mean 'reflect'"),
        ("max", {"border": "edge", "base_dilation": 2}, "cannot be combined with base_dilation"),
        ("max", {"footprint": np.ones((2, 2))}, "either a window or a footprint"),
        ("max", {"window": None}, "either a window or a footprint"),
        ("max", {"window": "3D"}, "a time span is not supported"),
        ("max", {"window": (2, 2), "axes": 0}, r"window is \(2, 2\), but axes has 1"),
        ("max", {"axes": 2}, "there is no axis 2"),
        ("mean", {"init": 0}, "init needs a single reducer"),
        ("mean", {"min_count": -1}, "must not be negative"),
        ("mean", {"ddof": -1}, "must not be negative"),
        ("std", {"dtype": np.complex64}, "does not apply to complex64"),
        (("min", "max"), {"out": X[:3, :3]}, "out must be a tuple with 2 arrays"),
    ],
)
def test_bad_input(reducer, options, message):
    with pytest.raises(pane.BadInputError, match=message):
        pane.reduce_window(X, reducer, **{"window": 2} | options)
