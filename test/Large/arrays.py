# RUN: %pytest %s
# REQUIRES: large-memory, python-package, pytest
"""Arrays of more than 2^32 elements, through .npy files and the Python API."""

import subprocess

import numpy as np

import pane

SIZE = 2**32 + 1000
MARKS = {2**31: 1, 2**32 - 1: 2, 2**32: 3, SIZE - 1: 4}
UPDATE = f"""
func.func @main(%x: tensor<{SIZE}xi8> {{tf.aliasing_output = 0 : i32}}, %u: tensor<2xi8>, %i: i64)
    -> tensor<{SIZE}xi8> {{
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<2xi8> into tensor<{SIZE}xi8>[i64]
  return %y : tensor<{SIZE}xi8>
}}"""


def mark(zeros):
    """Pages that stay zero take neither memory nor disk."""
    zeros[list(MARKS)] = list(MARKS.values())
    return zeros


def nonzeros(array):
    return {int(i): int(array[i]) for i in np.flatnonzero(array.view(np.bool_))}


def test_npy(tmp_path):
    source, result = tmp_path / "x.npy", tmp_path / "y.npy"
    mark(np.lib.format.open_memmap(source, "w+", np.int8, (SIZE,))).flush()
    inputs = [f"--input=@{source}", "--input=2xi8=8,9", f"--input=i64={2**32 + 7}"]
    command = ["pane-runner", "-", "--target=cpu", *inputs, f"--output=@{result}"]
    try:
        subprocess.run(command, input=UPDATE, text=True, check=True)
        y = np.load(result, mmap_mode="r")
        assert y.shape == (SIZE,)
        assert nonzeros(y) == MARKS | {2**32 + 7: 8, 2**32 + 8: 9}
    finally:
        source.unlink()
        result.unlink(missing_ok=True)


def test_four_ops():
    x = mark(np.zeros(SIZE, np.int8))
    assert pane.dynamic_slice(x, [2**32 - 2], [4]).tolist() == [0, 2, 3, 0]
    assert pane.dynamic_slice(x, [2**40], [2]).tolist() == [0, 4]
    assert pane.reduce_window(x, "add", 2**31, 2**31, [(0, 2**31 - 1000)]).tolist() == [0, 3, 7]
    assert nonzeros(pane.convert(x, np.bool_)) == dict.fromkeys(MARKS, 1)
    y = pane.dynamic_update_slice(x, np.int8([8, 9]), [2**32 + 7], donate=True)
    assert np.shares_memory(x[:1], y[:1])
    assert nonzeros(y) == MARKS | {2**32 + 7: 8, 2**32 + 8: 9}
