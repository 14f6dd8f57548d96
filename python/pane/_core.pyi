from collections.abc import Sequence
from typing import Any, final

VERSION: str
ELEMENTS: list[tuple[str, str]]
XLA_HANDLERS: dict[str, Any]

@final
class View:
    @property
    def type(self) -> str: ...
    @property
    def element(self) -> int: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def source(self) -> Any: ...
    @property
    def is_on_host(self) -> bool: ...
    made: Any
    def reinterpret(self, element: int, /) -> View: ...
    def export(self) -> Any: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Executable:
    def call(self, arguments: Sequence[View], threads: int, gpu: object, /) -> list[View]: ...

@final
class Program:
    @staticmethod
    def load(text: bytes, file: str, entry: str, /) -> Program: ...
    @property
    def arguments(self) -> list[str]: ...
    def compile(
        self,
        arguments: Sequence[str],
        on_host: Sequence[bool],
        target: str,
        is_automatic: bool,
        ordinal: int,
        chip: str,
        /,
    ) -> Executable: ...

def view_buffer(array: object, element: int, /) -> View: ...
def view_dlpack(capsule: object, source: object, /) -> View: ...
def prepare_kernel(digest: str, text: str, /) -> dict[int, int]:
    """Compiles a kernel for the CPU, and gives the result that each argument can become in place."""

def find_target(name: str, chip: str, /) -> str: ...
def current_device(target: str, /) -> int: ...
def available_targets() -> list[str]:
    """The targets that can run on this machine."""

def release_memory() -> None:
    """Gives the unused memory of Pane's pools back to the system and to the GPUs."""
