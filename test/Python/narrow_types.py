# REQUIRES: pytest
# RUN: %pytest %s
"""The types of a byte or less, in all four ops and from each library."""

import subprocess

import ml_dtypes
import numpy as np
import pytest

import pane

NAMES = {
    "float8_e3m4": "f8E3M4",
    "float8_e4m3": "f8E4M3",
    "float8_e4m3fnuz": "f8E4M3FNUZ",
    "float8_e5m2fnuz": "f8E5M2FNUZ",
    "float8_e4m3b11fnuz": "f8E4M3B11FNUZ",
    "float8_e8m0fnu": "f8E8M0FNU",
    "float6_e2m3fn": "f6E2M3FN",
    "float6_e3m2fn": "f6E3M2FN",
    "float4_e2m1fn": "f4E2M1FN",
    "int4": "i4",
    "uint4": "ui4",
    "int2": "i2",
    "uint2": "ui2",
}


@pytest.fixture(params=NAMES)
def x(request):
    """Finite values, in a shape whose elements do not fill whole bytes."""
    if not (dtype := getattr(ml_dtypes, request.param, None)):
        pytest.skip("this ml_dtypes lacks the type")
    bits = (ml_dtypes.iinfo if "int" in request.param else ml_dtypes.finfo)(dtype).bits
    values = np.arange(2**bits, dtype=np.uint8).view(dtype)
    return np.random.default_rng(0).choice(values[np.isfinite(values.astype(float))], (5, 41))


def assert_same(got, wanted):
    assert got.dtype == wanted.dtype
    np.testing.assert_array_equal(np.asarray(got).astype(float), wanted.astype(float))


def test_the_four_ops(x):
    wide = x.astype(float)
    assert_same(pane.convert(x, float), wide)
    assert_same(pane.convert(wide, x.dtype), x)
    assert_same(pane.dynamic_slice(x, (1, 7), (3, 33)), x[1:4, 7:40])
    assert_same(pane.dynamic_update_slice(x, x[:, :40], (0, 1)), x[:, [0, *range(40)]])
    greatest = np.maximum(wide[:, 1:], wide[:, :-1])
    assert_same(pane.reduce_window(x, "max", (1, 2)), greatest.astype(x.dtype))


def test_npy_files(x, tmp_path):
    tensor = f"tensor<5x41x{NAMES[x.dtype.name]}>"
    program = f"""func.func @main(%x: {tensor}) -> {tensor} {{
      %y = stablehlo.reverse %x, dims = [1] : {tensor}
      return %y : {tensor} }}"""
    np.save(tmp_path / "x.npy", x)
    command = ["pane-runner", "-", "--input=@x.npy", "--output=@y.npy"]
    subprocess.run(command, input=program, text=True, cwd=tmp_path, check=True)
    assert_same(np.load(tmp_path / "y.npy").view(x.dtype), x[:, ::-1])


def test_jax_arrays(x):
    jnp = pytest.importorskip("jax.numpy")
    wide = jnp.asarray(x.astype(np.float32))
    if x.dtype.name.startswith("float6"):
        with pytest.raises(pane.BadInputError, match="JAX has no arrays of float6"):
            pane.convert(wide, x.dtype)
        return
    narrow = pane.convert(wide, x.dtype)
    assert type(narrow) is type(wide)
    assert_same(narrow, x)
    assert_same(pane.dynamic_slice(narrow, (1, 7), (3, 33)), x[1:4, 7:40])


def test_torch_tensors(x):
    torch = pytest.importorskip("torch")
    wide = torch.from_numpy(x.astype(np.float32))
    if not hasattr(torch, x.dtype.name):
        with pytest.raises(pane.BadInputError, match="PyTorch has no dtype"):
            pane.convert(wide, x.dtype)
        return
    narrow = pane.convert(wide, x.dtype)
    assert narrow.dtype == getattr(torch, x.dtype.name)
    assert torch.equal(pane.convert(narrow, torch.float32), wide)
