"""Traces a function with JAX and runs it with Pane."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, cast, overload

import numpy as np

from pane import _arrays, _values
from pane._arrays import Place
from pane._convert import convert
from pane._core import View
from pane._elements import DTYPES, NARROWER
from pane._errors import BadInputError
from pane._program import CACHE_SIZE, Program

F = TypeVar("F", bound=Callable[..., Any])
# The types that JAX types weakly.
_WEAK = (int, float, complex)


class _Compiled(NamedTuple):
    program: Program
    tree: Any
    #: Whether the program takes 64-bit arguments in 32 bits.
    narrows: bool = False
    #: Why it must, if it must.
    obstacle: str = ""


def lower(traced: Any) -> Any:
    """Lowers for the CPU, whose form of each op keeps windows whole, whatever JAX runs on."""
    return traced.lower(lowering_platforms=("cpu",))


def _tell_apart(value: Any) -> Any:
    """What differs between equal constants, such as 1, 1.0 and True, or 0.0 and -0.0."""
    if isinstance(value, tuple):
        return type(value), *map(_tell_apart, value)
    return type(value), repr(value) if isinstance(value, float | complex | np.generic) else None


def _make_twin(function: Callable[..., Any]) -> Callable[..., Any]:
    return functools.wraps(function, updated=())(lambda *args, **kwargs: function(*args, **kwargs))


def _is_in_x64_mode() -> bool:
    import jax

    return bool(jax.dtypes.canonicalize_dtype(float) == np.float64)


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


def _adopt(leaf: Any) -> Any:
    return _values.scalar_of(leaf, np.dtype(np.int64), "an argument") if type(leaf) is int else leaf


def _is_weak(leaf: Any) -> bool:
    """Whether `leaf` takes the type of what it meets. A large integer would wrap there."""
    if type(leaf) is int:
        return -(2**31) <= leaf < 2**31
    return bool(getattr(leaf, "weak_type", type(leaf) in _WEAK))


def _narrow_argument(leaf: Any, view: View, obstacle: str) -> View | None:
    """The argument in 32 bits. Without an `obstacle` to 64 bits, None says that it needs them."""
    from pane import _precision

    if DTYPES[view.element] not in NARROWER:
        return view
    is_elsewhere = not view.is_on_host
    array = (
        np.array(leaf.tolist(), DTYPES[view.element]) if is_elsewhere else _arrays.to_numpy(view)
    )
    if not obstacle and not _precision.is_small(array):
        return None
    if obstacle and (type(leaf) not in (float, complex) or _precision.is_damaged(array)):
        _values.narrow_exactly(array, "an argument", obstacle)
    narrowed = convert(leaf, NARROWER[array.dtype]) if is_elsewhere else _values.narrow(array)
    return _arrays.view_all([narrowed])[0][0]


def _run_for_jax(program: Program, views: Sequence[View], place: Place) -> list[Any]:
    """Gives JAX arrays outside the x64 mode, in which none has 64 bits."""
    import jax

    def wrap(view: View) -> Any:
        if DTYPES[view.element] not in NARROWER:
            return place.wrap(view)
        with jax.enable_x64():
            wide = place.wrap(view)
        why = "JAX arrays have 32 bits; turn on its x64 mode, or pass NumPy arrays"
        return jax.device_put(
            _values.narrow_exactly(np.asarray(wide), "a result", why), wide.device
        )

    return program.run(views, place._replace(wrap=wrap))


def _wrap(
    function: Callable[..., Any], static: tuple[int, ...], donated: tuple[int, ...], **options: Any
) -> Callable[..., Any]:
    import jax

    from pane import _precision, _x64_constants

    jit = functools.partial(
        jax.jit, static_argnums=static, donate_argnums=donated, keep_unused=True
    )
    shared = jit(function)
    static_names = _keywords(function, static)
    # Constants that narrow traces have spoilt. JAX does not meet them again in a cached trace.
    damaged: list[Any] = []
    name = f"<{getattr(function, '__name__', 'function').strip('<>')}>"

    @functools.lru_cache(CACHE_SIZE)
    def specialize(
        tree: Any, constants: Any, types: Any, x64: bool, for_jax: bool, may_narrow: bool
    ) -> _Compiled:
        # For the same function, JAX would reuse the trace of an equal constant.
        jitted = jit(_make_twin(function)) if constants else shared

        def trace(avals: Sequence[Any]) -> Any:
            args, kwargs = tree.unflatten(avals)
            for key, _, value in constants:
                (kwargs if isinstance(key, str) else args)[key] = value
            with _x64_constants.isolated() as met:
                traced = jitted.trace(*args, **kwargs)
            if not _is_in_x64_mode():
                damaged.extend(filter(_precision.is_damaged, met))
            if len(traced.jaxpr.in_avals) != len(avals):
                raise BadInputError(
                    f"{name} closes over a value that JAX traces; use pane.jax.kernel"
                )
            return traced

        with jax.enable_x64():
            avals = [
                jax.ShapeDtypeStruct(shape, DTYPES[element], weak_type=weak)
                for shape, element, weak in types
            ]
        if x64:
            traced = trace(avals)
            chosen = _precision.Trace(traced, traced.out_tree, is_wide=True)
        else:
            tracer = _precision.Tracer(trace, avals, (function, constants, damaged))
            chosen = tracer.choose(for_jax, may_narrow)
        with jax.enable_x64(chosen.is_wide):
            program = Program(lower(chosen.traced).as_text().encode(), name, **options)
        narrows = not chosen.is_wide and any(aval.dtype in NARROWER for aval in avals)
        return _Compiled(program, chosen.tree, narrows, chosen.obstacle)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        dynamic = list(args)
        fixed: list[Any] = [(i, args[i]) for i in static if -len(args) <= i < len(args)]
        for index, _ in fixed:
            dynamic[index] = None
        fixed += [(key, kwargs.pop(key)) for key in static_names if key in kwargs]
        constants: Any = tuple((key, _tell_apart(value), value) for key, value in fixed)
        leaves, tree = jax.tree.flatten((dynamic, kwargs))
        views, place = _arrays.view_all(list(map(_adopt, leaves)))
        types = tuple(
            (view.shape, view.element, _is_weak(leaf))
            for view, leaf in zip(views, leaves, strict=True)
        )
        x64 = _is_in_x64_mode()
        for_jax = place.library == "jax" and not x64
        compiled = specialize(tree, constants, types, x64, for_jax, True)
        if compiled.narrows:
            narrowed = [
                _narrow_argument(leaf, view, compiled.obstacle)
                for leaf, view in zip(leaves, views, strict=True)
            ]
            if None in narrowed:
                compiled = specialize(tree, constants, types, x64, for_jax, False)
            else:
                views = cast(list[View], narrowed)
        run = _run_for_jax if for_jax else Program.run
        return compiled.tree.unflatten(run(compiled.program, views, place))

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

    Arguments and results are pytrees of NumPy, PyTorch, JAX or CuPy arrays. 64-bit arrays are
    computed in 64 bits, whether or not JAX's x64 mode is on.
    """

    def decorate(function: F) -> F:
        static, donated = _as_tuple(static_argnums), _as_tuple(donate_argnums)
        return cast(F, _wrap(function, static, donated, target=target, threads=threads))

    return decorate(function) if function is not None else decorate
