"""Calls programs that were compiled with --emit=shared. It needs only the standard library."""

import ctypes
import json
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from ctypes import c_bool, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any


class DeviceInfo(ctypes.Structure):
    _fields_ = [
        ("chip", c_char_p),
        ("ordinal", c_int32),
        ("driver_version", c_int32),
        ("is_simulated", c_bool),
    ]


KINDS = {"cuda": 0, "rocm": 1, "cuda-sim": 2, "rocm-sim": 3}
TO_DEVICE, TO_HOST, ON_DEVICE = range(3)
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "paneAllocate": (c_void_p, c_int64),
    "paneFree": (None, c_void_p),
    "paneLastError": (c_char_p,),
    "paneDeviceSelect": (c_bool, c_int32),
    "paneDeviceInfo": (DeviceInfo,),
    "paneDeviceAllocate": (c_void_p, c_int64),
    "paneDeviceFree": (None, c_void_p),
    "paneDeviceCopy": (c_bool, c_void_p, c_void_p, c_int64, c_int32),
    "paneDeviceStartTimer": (c_bool,),
    "paneDeviceStopTimer": (c_double,),
}


class Failure(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Device:
    """A GPU, a simulator or the CPU, through the runtime in `folder`."""

    def __init__(self, folder: Path, target: str) -> None:
        (library,) = folder.glob("libpane_runtime.so.*")
        for needed in folder.glob("libsleef.so.*"):
            ctypes.CDLL(str(needed))
        self.runtime = ctypes.CDLL(str(library))
        self.begin_call = getattr(self.runtime, f"paneBeginCallAbi{self.runtime.paneAbiVersion()}")
        for name, (result, *parameters) in FUNCTIONS.items():
            function = getattr(self.runtime, name)
            function.restype, function.argtypes = result, parameters
        self.is_host = target not in KINDS
        #: That of a real GPU, or else nothing.
        self.chip = ""
        if not self.is_host:
            self.call("paneDeviceSelect", KINDS[target])
            info = self.call("paneDeviceInfo")
            self.chip = "" if info.is_simulated else info.chip.decode()

    def check(self, status: int) -> None:
        if status:
            raise Failure(status, self.runtime.paneLastError().decode())

    def call(self, name: str, *arguments: object) -> Any:
        self.begin_call()
        result = getattr(self.runtime, name)(*arguments)
        self.check(self.runtime.paneEndCall())
        return result

    def allocate(self, size: int) -> int:
        return int(self.call("paneAllocate" if self.is_host else "paneDeviceAllocate", size or 1))

    def free(self, pointer: int) -> None:
        self.call("paneFree" if self.is_host else "paneDeviceFree", pointer)

    def copy(self, to: Any, source: Any, size: int, kind: int) -> None:
        if self.is_host:
            ctypes.memmove(to, source, size)
        else:
            self.call("paneDeviceCopy", to, source, size, kind)

    def time_ms(self, work: Callable[[], object]) -> float:
        if self.is_host:
            start = time.perf_counter()
            work()
            return (time.perf_counter() - start) * 1e3
        self.call("paneDeviceStartTimer")
        work()
        return float(self.call("paneDeviceStopTimer"))


class Program(AbstractContextManager["Program"]):
    """A compiled program with its buffers. Results start as rubbish, unless they are donated."""

    def __init__(self, device: Device, path: Path) -> None:
        library = ctypes.CDLL(str(path))
        self.device = device
        self.entry = library.run_packed
        signature = json.loads(ctypes.string_at(library.run_signature))
        self.arguments: list[dict[str, Any]] = signature["arguments"]
        self.results: list[dict[str, Any]] = signature["results"]
        self.pointers: list[int] = []

    def upload(self, data: bytes) -> int:
        pointer = self.device.allocate(len(data))
        self.device.copy(pointer, data, len(data), TO_DEVICE)
        return pointer

    def prepare(self, inputs: Sequence[bytes]) -> None:
        self.pointers = [self.upload(data) for data in inputs]
        for result in self.results:
            donor = result.get("may_alias")
            self.pointers.append(
                self.upload(b"\xa5" * result["bytes"]) if donor is None else self.pointers[donor]
            )
        self.packed = (c_void_p * len(self.pointers))(*self.pointers)

    def __call__(self) -> None:
        self.device.check(self.entry(self.packed))

    def download(self) -> list[bytes]:
        outputs = []
        for result, pointer in zip(self.results, self.pointers[len(self.arguments) :], strict=True):
            host = ctypes.create_string_buffer(result["bytes"])
            self.device.copy(host, pointer, result["bytes"], TO_HOST)
            outputs.append(host.raw)
        return outputs

    def __exit__(self, *error: object) -> None:
        for pointer in set(self.pointers):
            self.device.free(pointer)
