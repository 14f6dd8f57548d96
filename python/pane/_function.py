"""`pane.compile`, and the functions that it gives."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pane import _arrays, _elements, _values
from pane._errors import BadInputError
from pane._program import Program

_NUMBERS = frozenset([bool, int, float, complex])
_BYTECODE_MARK = b"ML\xefR"


class Lowered(Protocol):
    """What `jax.jit(f).lower(...)` gives."""

    def as_text(self) -> str: ...


class Exported(Protocol):
    """What `jax.export.export(...)(...)` gives."""

    def mlir_module(self) -> str: ...


class _Selector(NamedTuple):
    """Takes the arguments of JAX's function to those of its program: the leaves that it uses."""

    tree: Any
    kept: list[int]

    def __call__(self, arguments: Sequence[Any], keywords: dict[str, Any]) -> Sequence[Any]:
        import jax

        leaves, tree = jax.tree.flatten((arguments, keywords))
        if tree != self.tree:
            # Keywords have no order, so they cannot be passed as flat leaves.
            is_flat = jax.tree_util.all_leaves(arguments) and not keywords
            if not is_flat or self.tree.children()[1].num_leaves:
                raise BadInputError(f"the arguments are {tree}, but JAX lowered {self.tree}")
        if len(leaves) == self.tree.num_leaves:
            return [leaves[index] for index in self.kept]
        return leaves


class Function:
    """A compiled program, which only `pane.compile` makes. Call it with arrays."""

    def __init__(self, program: Program, select: _Selector | None) -> None:
        #: The type of each argument, such as "8x?xf32".
        self.arguments = program.arguments
        self._program = program
        self._select = select

    def __repr__(self) -> str:
        return f"<pane.Function {self._program.file}({', '.join(self.arguments)})>"

    def _adopt(self, index: int, value: Any) -> Any:
        """Gives a Python number the type of its argument."""
        if type(value) not in _NUMBERS or self.arguments[index] not in _elements.NAMES:
            return value
        dtype = _elements.DTYPES[_elements.NAMES.index(self.arguments[index])]
        return _values.scalar_of(value, dtype, f"argument {index}")

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if keywords and not self._select:
            raise TypeError(f"{self!r} takes no keyword arguments")
        arrays = self._select(arguments, keywords) if self._select else arguments
        if not _NUMBERS.isdisjoint(map(type, arrays)) and len(arrays) == len(self.arguments):
            arrays = [self._adopt(index, value) for index, value in enumerate(arrays)]
        results = self._program.run(*_arrays.view_all(arrays))
        return results[0] if len(results) == 1 else tuple(results)


def _is_path(text: str) -> bool:
    return not re.search(r"[\n{]|^\s*$", text)


def _selector(lowered: Any) -> _Selector | None:
    # JAX says which those are only in private.
    details = getattr(getattr(lowered, "_lowering", None), "compile_args", {})
    if "kept_var_idx" not in details:
        return None
    return _Selector(lowered.in_tree, sorted(details["kept_var_idx"]))


def _read_exported(exported: Any) -> tuple[bytes, _Selector]:
    if len(exported.platforms) > 1:
        raise BadInputError(f"the export is for {', '.join(exported.platforms)}; export for one")
    select = _Selector(exported.in_tree, sorted(exported.module_kept_var_idx))
    return exported.mlir_module().encode(), select


def _deserialize(data: bytes) -> Any:
    import jax

    try:
        return jax.export.deserialize(bytearray(data))
    except ImportError:
        raise
    except Exception as error:  # JAX has no error of its own for a damaged export.
        raise BadInputError(f"JAX cannot read the export: {error}") from error


def _read_bytecode(data: bytes) -> bytes:
    from jax.extend.mlir import deserialize_portable_artifact
    from jax.interpreters.mlir import make_ir_context

    try:
        return str(deserialize_portable_artifact(data, make_ir_context())).encode()
    except Exception as error:
        raise BadInputError(f"JAX cannot read the bytecode: {error}") from error


def compile(
    program: str | bytes | bytearray | os.PathLike[str] | Lowered | Exported,
    target: str = "auto",
    *,
    chip: str = "",
    entry: str = "",
    threads: int = 0,
) -> Function:
    """Compiles Pane, StableHLO or HLO text, a file of it, or JAX's `Lowered` or `Exported`.

    With JAX installed, it also reads a serialized export and StableHLO bytecode.

    A program with `?` is compiled once, for any extent. The target "auto" runs each call where
    its arrays are. `entry` defaults to `main` or the only public function, and `threads` to all
    cores. One result comes back as an array, and several as a tuple.
    """
    file, select = "<program>", None
    if isinstance(program, os.PathLike) or (isinstance(program, str) and _is_path(program)):
        file = os.fsencode(program).decode(errors="replace")
        text = Path(program).read_bytes()
    elif isinstance(program, bytes | bytearray):
        text = bytes(program)
    elif isinstance(program, str):
        text = program.encode()
    elif hasattr(program, "as_text"):
        text, select = program.as_text().encode(), _selector(program)
    elif hasattr(program, "mlir_module"):
        text, select = _read_exported(program)
    else:
        kind = type(program).__name__
        raise TypeError(
            f"expected program text, a path, a Lowered or an Exported, but got a {kind}"
        )
    # What `Exported.serialize` writes has MLIR's bytecode within it.
    if text.find(_BYTECODE_MARK) > 0 and b"\0" in text[:4]:
        text, select = _read_exported(_deserialize(text))
    elif text.startswith(_BYTECODE_MARK) and b"vhlo" in text:
        text = _read_bytecode(text)
    compiled = Program(text, file, target, chip, entry, threads)
    compiled.prepare()
    return Function(compiled, select)
