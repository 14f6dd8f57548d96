"""Programs that are compiled once for any extent where they can be, and else for each shape."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from pane import _arrays, _core
from pane._arrays import Place
from pane._core import View
from pane._errors import BadInputError
from pane._gpu import Gpu

#: How many of its latest signatures each function keeps the code for. That is more than a program
#: alternates between, and one that is dropped comes back from the disk cache.
CACHE_SIZE = 128
# As for pane-runner's --threads.
_MOST_THREADS = 1024
_GPU_TARGETS = ("cuda", "rocm")
# A target, the ordinal of its GPU, and whether each argument is on the host.
_Device = tuple[str, int, tuple[bool, ...]]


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
        if not 0 <= operator.index(threads) <= _MOST_THREADS:
            raise BadInputError(
                f"threads is {threads}, but must be from 0 (all cores) to {_MOST_THREADS}"
            )
        # Without a name, each call runs where its arrays are.
        self._target = "" if target == "auto" and not chip else _core.find_target(target, chip)
        self._load = load = functools.partial(_core.Program.load, text, file, entry)
        # Compiling uses a program up, so only the first compilation gets this one.
        unused = [load()]
        self.arguments = unused[0].arguments
        self.file = file
        self._threads = threads
        self._pickled_as = (text, file, target, chip, entry, threads)
        self._has_unknowns = any("?" in argument for argument in self.arguments)
        self._fixes_shapes = self._has_unknowns and self._target == "interpreter"
        # The code for host arrays, if that is the same for every call.
        self._host_code: _core.Executable | None = None
        is_automatic = not self._target

        @functools.lru_cache(CACHE_SIZE)
        def specialize(
            target: str, ordinal: int, on_host: tuple[bool, ...], types: tuple[str, ...] | None
        ) -> _core.Executable:
            try:
                program = unused.pop()
            except IndexError:
                program = load()
            return program.compile(types, on_host, target, is_automatic, ordinal, chip)

        self._specialize = specialize

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._pickled_as

    def prepare(self) -> _core.Executable | None:
        """Compiles now for arrays on the host, unless shapes are yet to be seen."""
        return self._find_general_code(self._find_device(None, ()))

    def _find_device(self, gpu: Gpu | None, views: Sequence[View]) -> _Device:
        if gpu:
            return self._target or gpu.target, gpu.ordinal, tuple(view.is_on_host for view in views)
        ordinal = _core.current_device(self._target) if self._target in _GPU_TARGETS else -1
        return self._target or "cpu", ordinal, ()

    def _find_general_code(self, device: _Device) -> _core.Executable | None:
        if self._fixes_shapes:
            return None
        try:
            return self._specialize(*device, None)
        except BadInputError:
            if not self._has_unknowns:
                raise
        # Some ops need static shapes. A program that is wrong says so again at its first call.
        self._fixes_shapes = True
        return None

    def _find_code(self, gpu: Gpu | None, views: Sequence[View]) -> _core.Executable:
        if self._host_code and not gpu:
            return self._host_code
        device = self._find_device(gpu, views)
        code = self._find_general_code(device)
        if not gpu and self._target not in _GPU_TARGETS:
            self._host_code = code
        return code or self._specialize(*device, tuple(view.type for view in views))

    def _find_other_code(self, gpu: Gpu | None, views: Sequence[View]) -> _core.Executable | None:
        """For arguments that the usual code refuses. Raises if one has the wrong type."""
        types = tuple(view.type for view in views)
        self._load().check_arguments(types)
        # Fixed shapes allow a little more, such as the broadcast of a `?` that is 1.
        try:
            return self._specialize(*self._find_device(gpu, views), types)
        except BadInputError:
            return None

    def run(self, views: Sequence[View], place: Place) -> list[Any]:
        """Calls the program on arguments that have been viewed already."""
        code = self._find_code(place.gpu, views)
        try:
            results = code.call(views, self._threads, place.gpu)
        except BadInputError:
            if code.accepts(views) or not (other := self._find_other_code(place.gpu, views)):
                raise
            results = other.call(views, self._threads, place.gpu)
        return [_arrays.wrap_result(result, place) for result in results]

    def run_into(
        self, views: Sequence[View], place: Place, shape: Sequence[int], out: View | None
    ) -> View:
        """The only result, with `shape`. It is `out` if the kernel can write there."""
        return self._find_code(place.gpu, views).call_into(views, place.gpu, shape, out)

    def fill(
        self,
        views: Sequence[View],
        results: Sequence[View],
        gpu: Gpu | None,
        threads: int = 0,
        team: int = 0,
    ) -> None:
        """Writes to `results`. `team` is the address of a `GOMP_parallel` to take threads from."""
        self._find_code(gpu, views).fill(views, results, threads, gpu, team)
