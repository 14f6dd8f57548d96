# REQUIRES: numpy, pytest
# RUN: %pytest %s
"""pane-runner reads what NumPy saves, and NumPy reads what it writes."""

import io
import pickle
import subprocess

import ml_dtypes
import numpy as np
import pytest

TYPES = {
    "i1": np.bool_,
    "i8": np.int8,
    "ui16": np.uint16,
    "i32": np.int32,
    "ui64": np.uint64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
    "bf16": ml_dtypes.bfloat16,
    "f8E4M3FN": ml_dtypes.float8_e4m3fn,
    "f8E5M2": ml_dtypes.float8_e5m2,
    "!quant.uniform<u8:f32, 0.5>": np.uint8,
}


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def copy(folder, files):
    """Passes files, given by their tensor types, through a program that returns its arguments."""
    types = ", ".join(f"tensor<{kind}>" for kind, _ in files)
    arguments = ", ".join(f"%x{i}: tensor<{kind}>" for i, (kind, _) in enumerate(files))
    values = ", ".join(f"%x{i}" for i in range(len(files)))
    program = f"func.func @main({arguments}) -> ({types}) {{ return {values} : {types} }}"
    command = ["pane-runner", "-", "--target=interpreter"]
    for i, (_, contents) in enumerate(files):
        (folder / f"in{i}.npy").write_bytes(contents)
        command += [f"--input=@in{i}.npy", f"--output=@out{i}.npy"]
    return subprocess.run(command, input=program, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("name", TYPES)
def test_every_form_of_file(tmp_path, name):
    values = np.arange(24).reshape(2, 3, 4) % 7 * (1 + 2j if "complex" in name else 1)
    x = values.astype(TYPES[name])
    forms = [saved(x, (major, 0)) for major in (1, 2, 3)] + [saved(np.asfortranarray(x))]
    if x.dtype.isbuiltin == 1:
        swapped = x.astype(x.dtype.newbyteorder(">"))
        forms += [saved(swapped), saved(np.asfortranarray(swapped))]
    files = [(f"2x?x4x{name}", form) for form in forms]
    files += [(name, saved(x[1, 0, 1, ...])), (f"0x3x4x{name}", saved(x[:0]))]
    done = copy(tmp_path, files)
    assert done.returncode == 0, done.stderr
    for i, expected in enumerate([x] * len(forms) + [x[1, 0, 1, ...], x[:0]]):
        result = np.load(tmp_path / f"out{i}.npy")
        assert result.dtype == (x.dtype if x.dtype.isbuiltin == 1 else f"V{x.itemsize}")
        assert (result.shape, result.tobytes()) == (expected.shape, expected.tobytes())


@pytest.mark.parametrize("written, read", [("f8E5M2", "f8E4M3FN"), ("f8E4M3FN", "f8E5M2")])
def test_float8_is_not_read_as_the_other(tmp_path, written, read):
    from_numpy = saved(np.array([1, 3, 2], TYPES[written]))
    assert copy(tmp_path, [(f"3x{written}", from_numpy)]).returncode == 0
    assert np.load(tmp_path / "out0.npy").view(TYPES[written]).tolist() == [1, 3, 2]
    from_pane = (tmp_path / "out0.npy").read_bytes()
    assert copy(tmp_path, [(f"3x{written}", from_pane)]).returncode == 0
    for file in (from_numpy, from_pane):
        done = copy(tmp_path, [(f"3x{read}", file)])
        assert done.returncode == 2
        assert f"is 3x{written}, but @main takes 3x{read}" in done.stderr


def with_header(header):
    return b"\x93NUMPY\x02\x00" + len(header).to_bytes(4, "little") + header


def test_header_of_another_writer(tmp_path):
    header = b'{"shape":(2L,),"fortran_order":False,"descr":"|b1"}\n'
    file = with_header(header) + b"\x00\xff"
    assert copy(tmp_path, [("2xi1", file)]).returncode == 0
    assert np.load(tmp_path / "out0.npy").tobytes() == b"\x00\x01"


def archive():
    file = io.BytesIO()
    np.savez(file, np.zeros(6, np.float32))
    return file.getvalue()


GOOD = saved(np.zeros((2, 3), np.float32))
BAD_FILES = {
    "is empty": b"",
    "is cut short in its header": GOOD[:30],
    "is cut short: 2x3xf32 takes 24 bytes, but the file holds 23": GOOD[:-1],
    "is larger than any memory: the limit is 2^48 bytes": GOOD.replace(
        b"(2, 3), }" + b" " * 18, b"(9999999999, 9999999999), }"
    ),
    "needs 3725.3 GiB of memory": GOOD.replace(b"(2, 3), }" + b" " * 12, b"(1000000, 1000000), }"),
    "is too deep: rank 65 passes the limit of 64": with_header(
        b"{'descr': '<f4', 'fortran_order': False, 'shape': (%s)}" % (b"1," * 65)
    ),
    "has a header of 65536 bytes, which passes the limit of 65535": with_header(b" " * 65536),
    "has the invalid shape (2,-3)": GOOD.replace(b"(2, 3)", b"(2,-3)"),
    "has no valid 'fortran_order'": GOOD.replace(b"False", b"Maybe"),
    "has .npy version 9": GOOD[:6] + b"\x09" + GOOD[7:],
    "is not a .npy file": b"1,2,3\n4,5,6\n",
    "is a pickle": pickle.dumps(np.zeros(6)),
    "is an .npz or zip archive": archive(),
    "holds pickled Python objects": saved(np.array([{}, None])),
    "holds records": saved(np.zeros(2, "i4,f4")),
    "has the unsupported dtype 'U2'": saved(np.array(["ab"])),
    "has the unsupported dtype 'float8_e5m3fnu'": with_header(
        b"{'descr': '|V1', 'fortran_order': False, 'shape': ()} # dtype: float8_e5m3fnu\n"
    ),
    "records the dtype 'bfloat16', but its descr is 'f4'": with_header(
        b"{'descr': '<f4', 'fortran_order': False, 'shape': ()} # dtype: bfloat16\n"
    ),
    "is 2x3xf64, but @main takes 2x3xf32": saved(np.zeros((2, 3))),
    "is 3x2xf32, but @main takes 2x3xf32": saved(np.zeros((3, 2), np.float32)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_file(tmp_path, cause):
    done = copy(tmp_path, [("2x3xf32", GOOD), ("2x3xf32", BAD_FILES[cause])])
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: input 1 (in1.npy) {cause}")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in0.npy", "in1.npy"]
