"""Programs that are compiled once for each signature."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from pane import _arrays, _core
from pane._arrays import Place
from pane._core import View
from pane._errors import BadInputError

CACHE_SIZE = 128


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
        follows_arrays = target == "auto" and not chip
        if not follows_arrays:
            _core.check_target(target, chip)
        unused = [_core.Program.load(text, file, entry)]
        self.arguments = unused[0].arguments
        self.file = file
        self._threads = threads
        self._recipe = (text, file, target, chip, entry, threads)

        @functools.lru_cache(CACHE_SIZE)
        def specialize(place: str, ordinal: int, *types: str) -> _core.Executable:
            try:
                program = unused.pop()
            except IndexError:
                program = _core.Program.load(text, file, entry)
            return program.compile(types, place if follows_arrays else target, ordinal, chip)

        self._specialize = specialize

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._recipe

    def prepare(self) -> None:
        """Compiles now for arrays on the host, unless shapes are yet to be seen."""
        if not any("?" in argument for argument in self.arguments):
            self._specialize("cpu", 0, *self.arguments)

    def run(self, views: Sequence[View], place: Place) -> list[Any]:
        """Calls the program on arguments that have been viewed already."""
        executable = self._specialize(place.target, place.ordinal, *[v.type for v in views])
        results = executable.call(views, self._threads, place.stream)
        return [_arrays.wrap_result(result, place) for result in results]
