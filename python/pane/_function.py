"""Programs that are compiled once for each signature."""

import functools
import operator
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, cast

from pane import _arrays, _core
from pane._arrays import Place
from pane._core import View
from pane._errors import BadInputError

CACHE_SIZE = 128
Select = Callable[[Sequence[Any]], Sequence[Any]]
_NUMBERS = frozenset([bool, int, float, complex])


class Lowered(Protocol):
    """What `jax.jit(f).lower(...)` gives."""

    def as_text(self) -> str: ...


class Function:
    """A compiled program. Call it with arrays; see `pane.compile`."""

    def __init__(
        self,
        text: bytes,
        file: str = "<program>",
        *,
        target: str = "auto",
        chip: str = "",
        entry: str = "",
        threads: int = 0,
        select: Select | None = None,
    ) -> None:
        if not 0 <= operator.index(threads) <= 1024:
            raise BadInputError(f"threads is {threads}, but must be from 0 (all cores) to 1024")
        if target != "auto":
            _core.check_target(target, chip)
        unused = [_core.Program.load(text, file, entry)]
        #: The type of each argument, such as "8x?xf32".
        self.arguments = unused[0].arguments
        self._file = file
        self._select = select
        self._threads = threads

        @functools.lru_cache(CACHE_SIZE)
        def specialize(place: str, ordinal: int, *types: str) -> _core.Executable:
            try:
                program = unused.pop()
            except IndexError:
                program = _core.Program.load(text, file, entry)
            return program.compile(types, place if target == "auto" else target, ordinal, chip)

        self._specialize = specialize

    def __repr__(self) -> str:
        return f"<pane.Function {self._file}({', '.join(self.arguments)})>"

    def prepare(self) -> None:
        """Compiles now for arrays on the host, unless shapes are yet to be seen."""
        if not any("?" in argument for argument in self.arguments):
            self._specialize("cpu", 0, *self.arguments)

    def run(self, views: Sequence[View], place: Place) -> list[Any]:
        """Calls the program on arguments that have been viewed already."""
        executable = self._specialize(place.target, place.ordinal, *[v.type for v in views])
        return list(map(place.wrap, executable.call(views, self._threads, place.stream)))

    def _adopt(self, index: int, value: Any) -> Any:
        """Gives a Python number the type of its argument."""
        if type(value) not in _NUMBERS or self.arguments[index] not in _arrays.NAMES:
            return value
        dtype = _arrays.DTYPES[_arrays.NAMES.index(self.arguments[index])]
        return _arrays.scalar_of(value, dtype, f"argument {index}")

    def __call__(self, *arguments: Any) -> Any:
        arrays = self._select(arguments) if self._select else arguments
        if not _NUMBERS.isdisjoint(map(type, arrays)) and len(arrays) == len(self.arguments):
            arrays = [self._adopt(index, value) for index, value in enumerate(arrays)]
        results = self.run(*_arrays.view_all(arrays))
        return results[0] if len(results) == 1 else tuple(results)


def _is_path(text: str) -> bool:
    return not re.search(r"[\n{]|^\s*$", text)


def _selector(lowered: Lowered) -> Select | None:
    """Takes the arguments of JAX's function to those of its program: the leaves that it uses."""
    # JAX says which those are only in private.
    details = getattr(getattr(lowered, "_lowering", None), "compile_args", {})
    if "kept_var_idx" not in details:
        return None
    import jax

    kept, count = sorted(details["kept_var_idx"]), cast(Any, lowered).in_tree.num_leaves

    def select(arguments: Sequence[Any]) -> Sequence[Any]:
        leaves = jax.tree.leaves(arguments)
        return [leaves[index] for index in kept] if len(leaves) == count else leaves

    return select


def compile(
    program: str | bytes | os.PathLike[str] | Lowered,
    target: str = "auto",
    *,
    chip: str = "",
    entry: str = "",
    threads: int = 0,
) -> Function:
    """Compiles Pane, StableHLO or HLO text, a file of it, or JAX's `Lowered`.

    The target "auto" runs each call where its arrays are. `entry` defaults to `main` or the only
    public function, and `threads` to all cores. One result comes back as an array, and several
    as a tuple.
    """
    file, select = "<program>", None
    if isinstance(program, os.PathLike) or (isinstance(program, str) and _is_path(program)):
        file = os.fsencode(program).decode(errors="replace")
        text = Path(program).read_bytes()
    elif isinstance(program, bytes):
        text = program
    elif isinstance(program, str):
        text = program.encode()
    elif hasattr(program, "as_text"):
        text, select = program.as_text().encode(), _selector(program)
    else:
        kind = type(program).__name__
        raise TypeError(f"expected program text, a path or JAX's Lowered, but got a {kind}")
    function = Function(
        text, file, target=target, chip=chip, entry=entry, threads=threads, select=select
    )
    function.prepare()
    return function
