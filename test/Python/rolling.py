# REQUIRES: pytest, pandas, polars, xarray
# RUN: %pytest %s
"""`pane.rolling` against pandas, xarray and Polars."""

import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from samples import cases, draw_layout, draw_shapes, draw_values, pick

import pane

NAMES = ("sum", "mean", "var", "std", "min", "max", "count")
# The peers' running sums leave a residue, whose root is this large, where a deviation is 0.
RESIDUE = {"std": 1e-5}


def draw_gappy(random, shape, dtype):
    values = draw_values(random, shape, dtype, gaps=pick(random, 0, 0.05, 0.7))
    # The peers' variances of large integers are too rough to compare.
    return values % 100 if values.dtype.kind in "iu" else values


def draw_least(random, most):
    return pick(random, None, 0, 1, int(random.integers(most + 1)))


@cases(12, 2)
def test_arrays_against_pandas(random, target):
    rank, size = pick(random, 1, 1, 2), pick(random, 1, 2, 3, 4, 7, 60, 101, 5000)
    size = size if target == "cpu" else min(size, 101)
    axis, arguments = (
        int(random.integers(rank)),
        (size, draw_least(random, size), random.random() < 0.4),
    )
    name, dtype = pick(random, *NAMES), pick(random, "f8", "f8", "f8", "f4", "i8", "u1", "?")
    ddof = {"ddof": pick(random, 0, 1, 2)} if name in ("var", "std") else {}
    layout, tolerance = draw_layout(random), 2e-5 if dtype == "f4" else 1e-9
    for shape in draw_shapes(random, rank):
        x = draw_gappy(random, shape, dtype)
        result = getattr(pane.rolling(layout(x), *arguments, axis=axis, target=target), name)(
            **ddof
        )
        frame = pd.DataFrame(x.swapaxes(0, axis), dtype=float)
        expected = getattr(frame.rolling(*arguments), name)(**ddof).to_numpy()
        assert (result.shape, result.dtype) == (
            shape,
            "f4" if dtype == "f4" and name != "count" else "f8",
        )
        result = result.swapaxes(0, axis).reshape(expected.shape)
        assert_allclose(result, expected, tolerance, max(RESIDUE.get(name, 0), 10 * tolerance))


@cases(5)
def test_pandas_objects(random):
    size = pick(random, 2, 5, 30)
    arguments = size, draw_least(random, size), random.random() < 0.4
    columns = {name: draw_gappy(random, 80, name) for name in ("f8", "f4", "i2", "?")}
    frame = pd.DataFrame(columns, pd.date_range("2020-01-01", periods=80, name="day"))
    frame["nullable"] = frame["i2"].astype("Int64").mask(random.random(80) < 0.2)
    frame.columns.name = "kind"
    func = pick(random, pick(random, *NAMES), random.permutation(NAMES)[:2].tolist())
    for x in (frame, frame["nullable"], frame["f4"], frame[:0]):
        result, expected = pane.rolling(x, *arguments).agg(func), x.rolling(*arguments).agg(func)
        check = (
            pd.testing.assert_frame_equal if expected.ndim == 2 else pd.testing.assert_series_equal
        )
        check(result, expected, rtol=1e-9, atol=RESIDUE["std"])


@cases(8, 1)
def test_xarray_objects(random, target):
    dims = ("time", "y", "x")[: pick(random, 1, 2, 2, 3)]
    chosen = random.permutation(dims)[: random.integers(1, 3)].tolist()
    window = {dim: pick(random, 1, 2, 3, 6, 15) for dim in chosen}
    options = {
        "min_periods": draw_least(random, int(np.prod(list(window.values())))) or None,
        "center": pick(random, False, True, {chosen[0]: True}),
    }
    name, layout = pick(random, *NAMES), draw_layout(random)
    ddof = {"ddof": pick(random, 0, 1)} if name in ("var", "std") else {}
    for shape in draw_shapes(random, len(dims))[:-1]:
        coords = {dim: np.arange(length) * 2.5 for dim, length in zip(dims, shape, strict=True)}
        x = xr.DataArray(
            layout(draw_gappy(random, shape, "f8")), coords, dims, "rain", {"unit": "mm"}
        )
        result = getattr(pane.rolling(x, window, **options, target=target), name)(**ddof)
        with xr.set_options(use_bottleneck=False, use_numbagg=False):
            expected = getattr(x.rolling(window, **options), name)(**ddof)
        xr.testing.assert_allclose(result, expected, rtol=1e-9, atol=1e-9)
        assert (result.name, result.attrs) == (expected.name, expected.attrs)


def test_a_dataset():
    values = draw_values(np.random.default_rng(0), (9, 7), "f8", gaps=0.1)
    variables = {"map": (("y", "x"), values), "row": ("x", values[0]), "other": ("z", [1, 2])}
    x = xr.Dataset(variables, {"x": np.arange(7)}, {"title": "rain"})
    x["map"].encoding = {"dtype": "int16"}
    result = pane.rolling(x, y=3, x=2).max()
    xr.testing.assert_identical(result, x.rolling(y=3, x=2).max())
    assert not result["map"].encoding and x["map"].encoding
    both = pane.rolling(x["map"], dim={"y": 3, "x": 2}).agg(["min", "max"])
    xr.testing.assert_equal(both["max"], result["map"])


@cases(5)
def test_polars_objects(random):
    size, name = pick(random, 2, 5, 30), pick(random, *NAMES[:-1])
    least, center = draw_least(random, size) or None, random.random() < 0.4
    columns = {name: draw_gappy(random, 80, name) for name in ("f8", "f4", "i8")}
    frame = pl.DataFrame(columns, nan_to_null=True)
    statistic = getattr(pl.all(), f"rolling_{name}")(size, min_samples=least, center=center)
    expected = frame.cast(pl.Float64).select(statistic).cast({"f4": pl.Float32})
    result = pane.rolling(frame, size, least, center).agg(name)
    polars.testing.assert_frame_equal(result, expected, abs_tol=RESIDUE["std"])
    series = pane.rolling(frame["f8"], size, least, center).agg(name)
    polars.testing.assert_series_equal(series, result["f8"])


def test_several_statistics():
    x = [1.0, 3.0, 2.0]
    results = pane.rolling(np.array(x), 2, 1).agg(["min", "max"])
    assert {name: each.tolist() for name, each in results.items()} == (
        expected := {"min": [1, 1, 2], "max": [1, 3, 3]}
    )
    assert pane.rolling(pl.Series(x), 2, 1).agg(["min", "max"]).to_dict(as_series=False) == expected
    frame = pane.rolling(pl.DataFrame({"a": x}), 2, 1).agg(["min", "max"])
    assert frame.columns == ["a_min", "a_max"]


@cases(3)
def test_positions(random):
    name, size = pick(random, "argmin", "argmax"), pick(random, 2, 9, 60)
    x = pd.Series(draw_gappy(random, 300, "f8"))
    arguments = size, draw_least(random, size) or 1, random.random() < 0.4
    expected = x.rolling(*arguments).apply(getattr(pd.Series, name.replace("arg", "idx")))
    pd.testing.assert_series_equal(pane.rolling(x, *arguments).agg(name), expected)


@pytest.mark.parametrize("size", [200, 201, 70_000, 10**12])
def test_a_window_as_long_as_the_data(size):
    x = pd.Series(draw_values(np.random.default_rng(0), 200, "f8", gaps=0.1))
    result = pane.rolling(x, size, 2).agg(["mean", "std"])
    pd.testing.assert_frame_equal(result, x.expanding(2).agg(["mean", "std"]), rtol=1e-10)


def test_deliberate_differences():
    nan, inf = np.nan, np.inf
    assert_array_equal(pane.rolling(pd.Series([1, inf, 2, 4]), 2).mean(), [nan, inf, inf, 3])
    assert pane.rolling(np.float64([1e17, 1, 2, 2]), 2).var()[2:].tolist() == [0.5, 0]
    assert pane.rolling(pl.Series([1.0, nan, 2.0]), 2, 1).sum().to_list() == [1, 1, 2]
    assert pane.rolling(xr.DataArray([0.0, 2.0], dims="x"), x=2).var()[1] == 2


X = np.zeros((4, 4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pane.rolling(X, "3D"), "window is '3D'.*a time span is not supported"),
        (lambda: pane.rolling(X, datetime.timedelta(3)), "a time span is not supported"),
        (lambda: pane.rolling(X, np.timedelta64(3, "D")), "a time span is not supported"),
        (lambda: pane.rolling(X, 2.5), "window is 2.5, but must be a number of elements"),
        (lambda: pane.rolling(X, 0), "window is 0, but must be at least 1"),
        (lambda: pane.rolling(X), "window is None"),
        (lambda: pane.rolling(X, 2, 3), "min_periods is 3, but must be from 0 to the window's 2"),
        (lambda: pane.rolling(X, 2, win_type="triang"), "win_type='triang' is not supported"),
        (lambda: pane.rolling(X, 2, closed="left"), "closed='left' is not supported"),
        (lambda: pane.rolling(X, 2, step=2), "step=2 is not supported"),
        (lambda: pane.rolling(X, 2, weights=np.ones(2)), "weights=.* is not supported"),
        (lambda: pane.rolling(X, 2, on=np.arange(4)), "on=.* is not supported"),
        (lambda: pane.rolling(X, 2).mean(engine="numba"), "engine='numba' is not supported"),
        (lambda: pane.rolling(X, 2).agg("meen"), "unknown statistic 'meen'; did you mean 'mean'"),
        (lambda: pane.rolling(X, 2).agg(np.mean), "must name some of sum, mean"),
        (lambda: pane.rolling(X, 2).std(-1), "ddof is -1"),
        (lambda: pane.rolling(X, 2, axis=2).max(), "there is no axis 2"),
        (lambda: pane.rolling(X, (2, 2), axis=(0,)), "an entry for each rolling axis"),
        (lambda: pane.rolling(X + 0j, 2).max(), "do not apply to complex"),
        (lambda: pane.rolling(xr.DataArray(X), {"t": 2}).max(), "no axis 't', only .'dim_0'"),
        (
            lambda: pane.rolling(xr.DataArray(X), {"dim_0": 2}, center={"t": True}),
            "center names 't'",
        ),
        (lambda: pane.rolling(pd.DataFrame({"a": ["b"]}), 2).max(), "the column 'a' holds"),
        (lambda: pane.rolling(pd.DataFrame(X).groupby(0), 2).max(), "DataFrameGroupBy is not"),
        (lambda: pane.rolling(pl.DataFrame({"a": ["b"]}), 2).max(), "the column 'a' holds String"),
        (lambda: pane.rolling(pl.LazyFrame({"a": [1]}), 2).max(), "collect it first"),
    ],
)
def test_bad_input(call, message):
    pytest.raises(pane.BadInputError, call).match(message)


def test_other_statistics_are_refused_by_name():
    with pytest.raises(AttributeError, match="has no 'median'.*sum, mean"):
        pane.rolling(X, 2).median()


def test_no_other_library_is_imported():
    code = """import pane, sys
pane.rolling([1.0, 2.0], 2).max(), pane.ndimage.maximum_filter([1, 2], 2)
sys.exit(sorted({'jax', 'scipy', 'pandas', 'polars', 'xarray', 'dask'} & set(sys.modules)) or 0)"""
    subprocess.run([sys.executable, "-c", code], check=True)
