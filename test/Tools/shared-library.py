# REQUIRES: numpy, pytest
# RUN: env PANE_SOURCE=%source CC=%cc %pytest %s
"""Programs compiled ahead of time describe themselves, and are called without LLVM."""

import ctypes
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(os.environ["PANE_SOURCE"], "examples")
DEVICE_KINDS = {"cuda-sim": 2, "rocm-sim": 3}
TO_DEVICE, TO_HOST = 0, 1


def build(folder, example, *flags):
    path = folder / "libkernel.so"
    command = ["pane-compile", EXAMPLES / example, "--emit=shared", "-o", path, *flags]
    subprocess.run(command, check=True)
    assert "LLVM" not in subprocess.check_output(["ldd", path], text=True)
    library = ctypes.CDLL(path)
    library.paneLastError.restype = ctypes.c_char_p
    library.paneDeviceAllocate.restype = ctypes.c_void_p
    return library


def test_description(tmp_path):
    library = build(tmp_path, "kv_cache.mlir", "--name=append")
    text = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(library, "append_signature")))
    signature = json.loads(text)
    cache = {"dtype": "bfloat16", "shape": [4, 256, 64], "bytes": 131072}
    assert signature["arguments"][::2] == [cache, {"dtype": "int32", "shape": [], "bytes": 4}]
    assert signature["results"] == [{**cache, "may_alias": 0}]
    assert ctypes.c_int32.in_dll(library, "append_abi_version").value == library.paneAbiVersion()
    declaration = "append(const uint16_t *arg0, const float *arg1, const int32_t *arg2, uint16_t *"
    assert declaration in (tmp_path / "libkernel.h").read_text()


@pytest.mark.parametrize("target", DEVICE_KINDS)
def test_device_pointers(tmp_path, target):
    library = build(tmp_path, "rolling_max.mlir", "--input-type=6xf32", f"--target={target}")
    x, y = np.float32([5, 1, 2, 3, 4, 0]), np.zeros(6, np.float32)
    size = ctypes.c_int64(x.nbytes)
    library.paneDeviceSelect(DEVICE_KINDS[target])
    buffers = [ctypes.c_void_p(library.paneDeviceAllocate(size)) for _ in range(2)]
    library.paneDeviceCopy(buffers[0], x.ctypes, size, TO_DEVICE)
    assert library.kernel_packed((ctypes.c_void_p * 2)(*buffers)) == 0
    library.paneDeviceCopy(y.ctypes, buffers[1], size, TO_HOST)
    assert y.tolist() == [5, 5, 5, 5, 4, 4]


@pytest.mark.parametrize(("target", "kind"), [("cuda", 0), ("rocm", 1)])
def test_absent_device_is_a_status(tmp_path, target, kind):
    library = build(tmp_path, "rolling_max.mlir", "--input-type=6xf32", f"--target={target}")
    library.paneDeviceProbe.restype = ctypes.c_char_p
    # HIP 5.7 gives another reason the first time.
    library.paneDeviceProbe(kind)
    reason = library.paneDeviceProbe(kind)
    if reason is None:
        pytest.skip("this machine has the device")
    assert library.kernel(None, None) == 3
    assert reason in library.paneLastError()


def test_libraries_of_one_name_keep_apart(tmp_path):
    libraries = []
    for size in (3, 6):
        (folder := tmp_path / str(size)).mkdir()
        libraries.append(
            build(folder, "rolling_max.mlir", f"--input-type={size}xf32", "--name=twin")
        )
        ctypes.CDLL(folder / "libkernel.so", ctypes.RTLD_GLOBAL)
    x, y = np.float32([5, 1, 2, 3, 4, 0]), np.zeros(6, np.float32)
    assert libraries[1].twin_packed((ctypes.c_void_p * 2)(x.ctypes.data, y.ctypes.data)) == 0
    assert y.tolist() == [5, 5, 5, 5, 4, 4]


def as_extents(*sizes):
    return [ctypes.c_int64(size) for size in sizes]


@pytest.fixture(scope="module")
def any_extent(tmp_path_factory):
    return build(tmp_path_factory.mktemp("any"), Path(__file__).parent / "Inputs/any-extent.mlir")


def test_description_with_extents(any_extent):
    text = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(any_extent, "kernel_signature")))
    assert json.loads(text)["results"] == [
        {"dtype": "int32", "shape": [None, None], "bytes": None},
        {"dtype": "int32", "shape": [], "bytes": 4},
    ]


@pytest.mark.parametrize("shape", [(2, 4), (70, 301), (0, 9), (3, 2)])
def test_any_extent(any_extent, shape):
    x, init, found = (
        np.arange(np.prod(shape), dtype="i4").reshape(shape),
        np.int32([7]),
        np.int64([0, 0]),
    )
    assert any_extent.kernel_shapes(*as_extents(*shape * 2), found.ctypes) == 0
    expected = 7 + 2 * (x[:, :-2] + x[:, 1:-1] + x[:, 2:])
    assert tuple(found) == expected.shape
    direct, packed, spare = np.zeros(found, "i4"), np.zeros(found, "i4"), np.int32([0])
    buffers = [array.ctypes for array in (x, x, init, direct, spare)]
    assert any_extent.kernel(*buffers, *as_extents(*shape * 2)) == 0
    pointers = np.uintp([array.ctypes.data for array in (x, x, init, packed, spare)])
    assert any_extent.kernel_packed(pointers.ctypes, np.int64(shape * 2).ctypes) == 0
    assert direct.tolist() == packed.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("extents", "reason"),
    [
        ((2, 4, 3, 4), "stablehlo.add"),
        ((2, 4, 2, -(2**63)), "a size is negative"),
        ((2**32, 2**32, 2**32, 2**32), "larger than any memory"),
        ((0, 2**46 + 1, 0, 2**46 + 1), "larger than any memory"),
    ],
)
def test_bad_extents_touch_no_memory(any_extent, extents, reason):
    assert any_extent.kernel_shapes(*as_extents(*extents), None) == 2
    assert any_extent.kernel(*[None] * 5, *as_extents(*extents)) == 2
    message = any_extent.paneLastError().decode()
    assert "({}x{}xi32, {}x{}xi32, i32)".format(*extents) in message and reason in message
