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
