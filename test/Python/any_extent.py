# REQUIRES: pytest, jax
# RUN: env PANE_SOURCE=%source %pytest %s
"""New extents compile nothing, and a new process finds the code on disk."""

import os
import subprocess
import sys
from pathlib import Path

import compilations
import jax
import numpy as np
import pytest
from jax import lax
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

import pane

RANDOM = np.random.default_rng(0)
EXAMPLES = Path(os.environ["PANE_SOURCE"], "examples")
every_target = pytest.mark.parametrize("target", ["cpu", "cuda-sim", "rocm-sim"])


@pytest.fixture
def compiled(monkeypatch):
    return compilations.record(monkeypatch)


def numbers(*shape):
    return RANDOM.integers(-99, 99, shape).astype(np.int16)


@every_target
def test_series_of_any_length(target, compiled):
    for length in (300, 0, 1, 59, 60, 61, 2001):
        x = numbers(length)
        expected = sliding_window_view(x, 60).max(1) if length >= 60 else x[:0]
        assert_array_equal(pane.reduce_window(x, "max", 60, target=target), expected, strict=True)
    assert compiled == [None]


@every_target
def test_photos_of_any_size(target, compiled):
    for shape in [(30, 41, 3), (1, 1, 3), (2, 70, 3), (33, 4, 3)]:
        x = numbers(*shape)
        padded = np.pad(x, [(2, 2), (3, 3), (0, 0)], "edge")
        expected = sliding_window_view(padded, (5, 7), (0, 1)).max((3, 4))
        result = pane.reduce_window(x, "max", (5, 7, 1), padding="same", target=target)
        assert_array_equal(result, expected)
    assert compiled == [None]


def test_same_padding_has_a_variant_for_each_remainder(compiled):
    for length in range(1, 12):
        x = numbers(length)
        expected = lax.reduce_window(x, np.int16(999), lax.min, (3,), (2,), "SAME")
        assert_array_equal(pane.reduce_window(x, "min", 3, 2, "same"), expected)
    assert compiled == [None] * 2


@every_target
def test_whole_axes_and_scans(target, compiled):
    def total(x, window, padding="valid"):
        return pane.reduce_window(x, "add", window, padding=padding, target=target)

    for rows, n in [(3, 65), (1, 1000), (2, 70_000 if target == "cpu" else 130)]:
        x = numbers(rows, n)
        assert_array_equal(total(x, (1, n)), x.sum(1, keepdims=True))
        assert_array_equal(total(x, (1, n), [(0, 0), (n - 1, 0)]), x.cumsum(1))
        assert_array_equal(total(x[0], n, [(0, n - 1)]), x[0, ::-1].cumsum()[::-1])
    assert compiled == [None] * 3


def test_several_whole_axes(compiled):
    for shape in [(70, 80), (99, 65)]:
        x = numbers(*shape)
        assert pane.reduce_window(x, "add", shape).tolist() == [[x.sum()]]
    assert compiled == [None]
    x = numbers(70, 2, 80)
    assert_array_equal(pane.reduce_window(x, "add", (70, 1, 80)), x.sum((0, 2), keepdims=True))


def test_a_very_long_window():
    x = numbers(70_003)
    expected = sliding_window_view(x, 70_000).sum(1)
    assert_array_equal(pane.reduce_window(x, "add", 70_000), expected)


@every_target
def test_a_growing_cache(target, compiled):
    for room, width in [(9, 8), (12, 33)]:
        cache, rows = np.zeros((2, room, width), np.int16), numbers(2, room, width)
        for step in range(room):
            row = rows[:, step : step + 1].copy()
            pane.dynamic_update_slice(cache, row, (0, step, 0), donate=True, target=target)
            filled = pane.dynamic_slice(cache, (0, 0, 0), (2, step + 1, width), target=target)
            assert_array_equal(filled, rows[:, : step + 1])
    assert compiled == [None] * 2


def test_convert_takes_any_rank_and_order(compiled):
    for x in (numbers(5), numbers(), numbers(4, 3), numbers(2, 0, 7), numbers(5, 6, 7).T):
        assert_array_equal(pane.convert(x, np.float64), x.astype(np.float64), strict=True)
    assert compiled == [None]


def test_crops_of_any_base(compiled):
    for height, width in [(9, 20), (30, 77), (5, 12)]:
        crop = numbers(height, width, 3)[1:-1, 2:-3]
        assert_array_equal(pane.reduce_window(crop, "min", (2, 1, 1)), np.fmin(crop[1:], crop[:-1]))
        pane.dynamic_update_slice(crop, np.zeros((2, 5, 3), np.int16), (1, 1, 0), donate=True)
        assert not crop[1:3, 1:6].any()
    assert compiled == [None] * 2


@every_target
def test_a_program_with_unknown_sizes(target, compiled):
    rolling = pane.compile(EXAMPLES / "rolling_max.mlir", target)
    for size in (0, 1, 5, 300):
        assert rolling(np.arange(size, dtype=np.float32)).tolist() == list(range(size))
    assert compiled == [None]


def export(function, *shapes):
    scope = jax.export.SymbolicScope()
    shapes = [jax.export.symbolic_shape(shape, scope=scope) for shape in shapes]
    specs = [jax.ShapeDtypeStruct(shape, np.int16) for shape in shapes]
    return jax.export.export(jax.jit(function))(*specs)


def test_an_export_with_symbolic_shapes(compiled):
    def function(unused, x, y):
        return lax.cummax(x, 1) + y

    program = pane.compile(export(function, "1", "a, b", "a, b"))
    for shape in [(1, 1), (3, 50), (20, 7)]:
        x, y = numbers(*shape), numbers(*shape)
        assert_array_equal(program(numbers(1), x, y), np.maximum.accumulate(x, 1) + y)
    assert compiled == [None]
    with pytest.raises(pane.BadInputError, match="(?s)2x3xi16.*2x4xi16"):
        program(numbers(1), numbers(2, 3), numbers(2, 4))


def test_a_file_of_an_export(tmp_path):
    pytest.importorskip("flatbuffers")
    data = export(lambda x: x[1:] - x[:-1], "n").serialize()
    (tmp_path / "steps").write_bytes(data)
    assert pane.compile(tmp_path / "steps")(np.int16([1, 4, 9])).tolist() == [3, 5]
    pytest.raises(pane.BadInputError, pane.compile, data[:-50]).match("cannot read the export")


def test_a_program_that_needs_its_shapes_is_compiled_for_each(compiled):
    head = pane.compile("""
      func.func @main(%x: tensor<?xi32>) -> tensor<2xi32> {
        %zero = arith.constant 0 : index
        %two = arith.constant 2 : index
        %length = tensor.dim %x, %zero : tensor<?xi32>
        %stride = arith.divui %length, %two : index
        %y = tensor.extract_slice %x[0] [2] [%stride] : tensor<?xi32> to tensor<2xi32>
        return %y : tensor<2xi32>
      }""")
    for size in (4, 6, 4):
        assert head(np.arange(size, dtype=np.int32)).tolist() == [0, size // 2]
    assert compiled == [None, ("4xi32",), ("6xi32",)]


def test_shapes_that_only_fixed_code_takes():
    spread = pane.compile("""
      func.func @main(%x: tensor<?xi16>) -> tensor<3xi16> {
        %y = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<?xi16>) -> tensor<3xi16>
        return %y : tensor<3xi16>
      }""")
    assert spread(np.int16([1, 2, 3])).tolist() == [1, 2, 3]
    assert spread(np.int16([7])).tolist() == [7, 7, 7]
    pytest.raises(pane.BadInputError, spread, np.int16([1, 2])).match("2xi16")


def test_a_new_process_finds_the_code_on_disk(tmp_path):
    def run(length):
        code = f"import pane; print(pane.reduce_window(range({length}), 'max', 3).tolist())"
        environment = os.environ | {"PANE_CACHE": str(tmp_path / "cache")}
        printed = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
        assert printed.strip() == str(list(range(2, length)))
        return {path: path.stat().st_ino for path in tmp_path.rglob("*") if path.is_file()}

    entries = run(5)
    assert entries and run(9) == entries
