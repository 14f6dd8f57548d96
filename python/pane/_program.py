"""Programs that are compiled once for each signature."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from pane import _arrays, _core
from pane._arrays import Place
from pane._core import View
from pane._errors import BadInputError
from pane._gpu import Gpu

CACHE_SIZE = 128
_GPU_TARGETS = ("cuda", "rocm")


class Program:
    def __init__(
        self,
        text: bytes,
        file: str,
        target: str,
        chip: str = "",
        entry: str = "",
        threads: int = 0,
    ) -> None:
        if not 0 <= operator.index(threads) <= 1024:
            raise BadInputError(f"threads is {threads}, but must be from 0 (all cores) to 1024")
        # Without a name, each call runs where its arrays are.
        self._target = "" if target == "auto" and not chip else _core.find_target(target, chip)
        unused = [_core.Program.load(text, file, entry)]
        self.arguments = unused[0].arguments
        self.file = file
        self._threads = threads
        self._recipe = (text, file, target, chip, entry, threads)
        is_automatic = not self._target

        @functools.lru_cache(CACHE_SIZE)
        def specialize(
            target: str, ordinal: int, on_host: tuple[bool, ...], *types: str
        ) -> _core.Executable:
            try:
                program = unused.pop()
            except IndexError:
                program = _core.Program.load(text, file, entry)
            return program.compile(types, on_host, target, is_automatic, ordinal, chip)

        self._specialize = specialize

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._recipe

    def prepare(self) -> None:
        """Compiles now for arrays on the host, unless shapes are yet to be seen."""
        if not any("?" in argument for argument in self.arguments):
            self._find_code(None, (), self.arguments)

    def _find_code(
        self, gpu: Gpu | None, views: Sequence[View], types: Sequence[str]
    ) -> _core.Executable:
        if gpu:
            on_host = tuple(view.is_on_host for view in views)
            return self._specialize(self._target or gpu.target, gpu.ordinal, on_host, *types)
        ordinal = _core.current_device(self._target) if self._target in _GPU_TARGETS else -1
        return self._specialize(self._target or "cpu", ordinal, (), *types)

    def run(self, views: Sequence[View], place: Place) -> list[Any]:
        """Calls the program on arguments that have been viewed already."""
        executable = self._find_code(place.gpu, views, [view.type for view in views])
        results = executable.call(views, self._threads, place.gpu)
        return [_arrays.wrap_result(result, place) for result in results]
