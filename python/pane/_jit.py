"""Traces a function with JAX and runs it with Pane."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast, overload

import numpy as np

from pane import _arrays
from pane._errors import BadInputError
from pane._ops import convert
from pane._program import CACHE_SIZE, Program

F = TypeVar("F", bound=Callable[..., Any])
_WEAK = (int, float, complex)


def lower(traced: Any) -> Any:
    """Lowers for the CPU, whose form of each op keeps windows whole, whatever JAX runs on."""
    return traced.lower(lowering_platforms=("cpu",))


def _as_tuple(numbers: int | Sequence[int]) -> tuple[int, ...]:
    return (numbers,) if isinstance(numbers, int) else tuple(numbers)


def _keywords(function: Callable[..., Any], positions: tuple[int, ...]) -> list[str]:
    """The names under which the arguments at `positions` may be passed too."""
    with contextlib.suppress(ValueError):  # Some built-in functions have no signature.
        parameters = enumerate(inspect.signature(function).parameters.values())
        return [
            p.name for i, p in parameters if i in positions and p.kind == p.POSITIONAL_OR_KEYWORD
        ]
    return []


def _wrap(
    function: Callable[..., Any], static: tuple[int, ...], donated: tuple[int, ...], **options: Any
) -> Callable[..., Any]:
    import jax

    jitted = jax.jit(function, static_argnums=static, donate_argnums=donated, keep_unused=True)
    static_names = _keywords(function, static)

    def adopt(leaf: Any) -> Any:
        """Narrows 64-bit arrays and Python numbers, where JAX would."""
        if _arrays.is_foreign(leaf):
            if getattr(getattr(leaf, "dtype", None), "itemsize", 0) < 8:
                return leaf
            dtype = _arrays.DTYPES[_arrays.element_of(leaf.dtype)]
            narrow = jax.dtypes.canonicalize_dtype(dtype)
            return leaf if narrow == dtype else convert(leaf, narrow)
        if type(leaf) is int:
            return _arrays.scalar_of(leaf, jax.dtypes.canonicalize_dtype(int), "an argument")
        array = _arrays.as_numpy(leaf)
        return array.astype(jax.dtypes.canonicalize_dtype(array.dtype), copy=False)

    @functools.lru_cache(CACHE_SIZE)
    def specialize(tree: Any, constants: Any, x64: bool, *types: Any) -> tuple[Program, Any]:
        args, kwargs = tree.unflatten(
            jax.ShapeDtypeStruct(shape, _arrays.DTYPES[element], weak_type=weak)
            for shape, element, weak in types
        )
        for key, _, value in constants:
            (kwargs if isinstance(key, str) else args)[key] = value
        lowered = lower(jitted.trace(*args, **kwargs))
        name = f"<{getattr(function, '__name__', 'function').strip('<>')}>"
        program = Program(lowered.as_text().encode(), name, **options)
        if len(program.arguments) != len(types):
            raise BadInputError(f"{name} closes over a value that JAX traces; use pane.jax.kernel")
        return program, lowered.out_tree

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        dynamic = list(args)
        fixed: list[Any] = [(i, args[i]) for i in static if -len(args) <= i < len(args)]
        for index, _ in fixed:
            dynamic[index] = None
        fixed += [(name, kwargs.pop(name)) for name in static_names if name in kwargs]
        # The type tells 1 from 1.0 and True.
        constants: Any = tuple((key, type(value), value) for key, value in fixed)
        leaves, tree = jax.tree.flatten((dynamic, kwargs))
        views, place = _arrays.view_all(list(map(adopt, leaves)))
        types = (
            (tuple(view.shape), view.element, getattr(leaf, "weak_type", type(leaf) in _WEAK))
            for view, leaf in zip(views, leaves, strict=True)
        )
        x64 = jax.dtypes.canonicalize_dtype(float) == np.float64
        compiled, results = specialize(tree, constants, x64, *types)
        return results.unflatten(compiled.run(views, place))

    return call


@overload
def jit(
    function: F,
    *,
    static_argnums: int | Sequence[int] = (),
    donate_argnums: int | Sequence[int] = (),
    target: str = "auto",
    threads: int = 0,
) -> F: ...
@overload
def jit(
    *,
    static_argnums: int | Sequence[int] = (),
    donate_argnums: int | Sequence[int] = (),
    target: str = "auto",
    threads: int = 0,
) -> Callable[[F], F]: ...
def jit(
    function: F | None = None,
    *,
    static_argnums: int | Sequence[int] = (),
    donate_argnums: int | Sequence[int] = (),
    target: str = "auto",
    threads: int = 0,
) -> Any:
    """Like `jax.jit`, but Pane compiles the function, once for each signature.

    Arguments and results are pytrees of NumPy, PyTorch, JAX or CuPy arrays.
    """

    def decorate(function: F) -> F:
        static, donated = _as_tuple(static_argnums), _as_tuple(donate_argnums)
        return cast(F, _wrap(function, static, donated, target=target, threads=threads))

    return decorate(function) if function is not None else decorate
