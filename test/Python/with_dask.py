# REQUIRES: pytest, dask, xarray
# RUN: %pytest %s
"""A Dask array gives a lazy result, which equals the one in memory."""

import functools
import os

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from samples import cases, draw_values, pick

import pane


def draw_chunked(random, rank, dtype):
    shape = tuple(random.integers(5, 400 if rank == 1 else 50, rank).tolist())
    x = draw_values(random, shape, dtype, gaps=0.1)
    cuts = [
        np.unique([0, length, *random.integers(0, length, random.integers(5))]) for length in shape
    ]
    return x, da.from_array(x, [tuple(np.diff(each).tolist()) for each in cuts])


def compare(function, x, chunked):
    lazy, expected = function(chunked), function(x)
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    # This also checks that each block has the shape that the array promises.
    da.assert_eq(lazy, expected, rtol=1e-12, atol=1e-12)


@cases(8)
def test_reduce_window(random):
    rank = pick(random, 1, 2)
    sizes = [pick(random, 1, 2, 3, 8) for _ in range(rank)]
    pairs = [tuple(random.integers(-1, size + 1, 2).tolist()) for size in sizes]
    function = functools.partial(
        pane.reduce_window,
        reducer=pick(random, "add", "max", "mean", "std", "count", "argmin"),
        window=sizes,
        strides=[pick(random, 1, 1, 2, 3, 8) for _ in sizes],
        padding=pick(random, "same", "same", "valid", pairs),
        border=pick(random, None, "edge", "reflect", "symmetric", "wrap"),
        window_dilation=pick(random, 1, 1, 2),
        skip_nan=True,
    )
    compare(function, *draw_chunked(random, rank, "f8"))


@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant"])
@cases(1)
def test_filters(random, mode):
    name = pick(random, "grey_opening", "black_tophat", "uniform_filter", "morphological_gradient")
    options = {"size": (pick(random, 3, 4, 9), 5), "mode": mode, "origin": pick(random, 0, 1, -1)}
    function = functools.partial(getattr(pane.ndimage, name), cval=9, **options)
    compare(function, *draw_chunked(random, 2, "u1"))


@cases(4)
def test_rolling(random):
    rank, name = pick(random, 1, 2), pick(random, "mean", "std", "count", "argmax")
    arguments = pick(random, 2, 7, 30), 2, pick(random, False, True)
    compare(lambda x: pane.rolling(x, *arguments).agg(name), *draw_chunked(random, rank, "f8"))


def test_nothing_is_read_until_it_is_wanted():
    read = []

    def load(block, block_id):
        read.append(block_id)
        return block

    values = np.arange(1000.0)
    chunked = da.from_array(values, 100).map_blocks(load, meta=values[:0])
    x = xr.DataArray(chunked, {"time": values}, name="rain")
    results = pane.rolling(x, time=5).agg(["min", "max"])
    filtered = pane.ndimage.maximum_filter(x, 3)
    assert not read and results["min"].chunks == filtered.chunks == x.chunks
    part = results.isel(time=slice(540, 542)).compute(scheduler="sync")
    assert (part["min"].values.tolist(), part["max"].values.tolist()) == ([536, 537], [540, 541])
    assert {(5,)} <= set(read) <= {(4,), (5,), (6,)}


def test_a_dask_frame():
    dd, pd = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    frame = pd.DataFrame(
        draw_values(np.random.default_rng(0), (90, 2), "f8", 0.1), columns=["a", "b"]
    )
    chunked = dd.from_pandas(frame, npartitions=3)
    for center in (False, True):
        lazy = pane.rolling(chunked, 6, 2, center).mean()
        pd.testing.assert_frame_equal(lazy.compute(), frame.rolling(6, 2, center).mean())
    lazy = pane.rolling(chunked["a"], 6).agg(["min", "max"])
    pd.testing.assert_frame_equal(lazy.compute(), frame["a"].rolling(6).agg(["min", "max"]))
    pytest.raises(pane.BadInputError, pane.rolling(chunked, 6).argmax).match("argmax")


def test_bad_input():
    x = da.arange(10, chunks=5)
    for call, message in [
        (lambda: pane.rolling(x[x > 2], 2).max(), "compute_chunk_sizes"),
        (lambda: pane.reduce_window(x, "max", 2, out=np.empty(9)), "takes no out"),
        (lambda: pane.reduce_window(x, "maxx", 2), "did you mean 'max'"),
        (lambda: pane.reduce_window(x / 2, "xor", 2), "does not apply to float64"),
    ]:
        pytest.raises(pane.BadInputError, call).match(message)


def test_a_file_larger_than_the_memory_of_a_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    shape, rows, limit = (12_800, 8192), 200, 384 << 20
    source, result = tmp_path / "source", tmp_path / "result"
    random = np.random.default_rng(0)
    with source.open("wb") as file:
        for _ in range(shape[0] // rows):
            # Sums of whole numbers are exact, however they are bracketed.
            values = random.integers(0, 100, (rows, shape[1]), np.uint8)
            np.where(values, values, np.nan).tofile(file)
    result.touch()
    assert source.stat().st_size > 2 * limit
    block_bytes = rows * shape[1] * 8

    def read(block_id):
        flat = np.fromfile(source, count=rows * shape[1], offset=block_id[0] * block_bytes)
        return flat.reshape(rows, -1)

    def write(block, block_id):
        with result.open("r+b") as file:
            file.seek(block_id[0] * block_bytes)
            block.tofile(file)
        return np.ones((1, 1))

    def smooth(x):
        return pane.reduce_window(x, "mean", 15, padding="same", border="reflect", skip_nan=True)

    chunks = da.core.normalize_chunks((rows, -1), shape)
    lazy = smooth(da.map_blocks(read, chunks=chunks, meta=np.empty((0, 0))))
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            dashboard_address=None,
            # Even without a dashboard, the scheduler would take port 8787.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            n_workers=2,
            threads_per_worker=1,
            memory_limit=limit,
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        processes = client.run(os.getpid)
        written = lazy.map_blocks(write, chunks=(1, 1), meta=np.empty((0, 0))).sum().compute()
        assert written == shape[0] // rows
        # A worker that passes its limit is replaced.
        assert client.run(os.getpid) == processes and len(set(processes.values())) == 2
    expected = smooth(np.memmap(source, np.float64, "r", shape=shape))
    saved = np.memmap(result, np.float64, "r", shape=shape)
    for first in range(0, shape[0], rows):
        assert np.array_equal(saved[first : first + rows], expected[first : first + rows])
    source.unlink()
    result.unlink()
