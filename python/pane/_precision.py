"""Traces a function so that 64-bit values keep their bits, while JAX's x64 mode is off.

Outside that mode JAX narrows every 64-bit value. Within it, `jnp.zeros(3)` and its like have 64
bits too, and spread them to float32 data. So a function is traced in both, where they differ.
"""

import functools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax._src.config import explicit_x64_dtypes

from pane import _closure, _values
from pane._dataflow import Dataflow, Origin, find_constants, is_inexact
from pane._elements import NARROWER

Array = np.ndarray[Any, Any]
# An index below this can take an offset and still fit 32 bits.
_SMALL = 2**30
# Below this, float32 holds every integer.
_FLOAT32_INTEGERS = 2**24


class Trace(NamedTuple):
    traced: Any
    tree: Any
    #: Whether `traced` is in the x64 mode. If not, it takes 64-bit arguments narrowed.
    is_wide: bool
    #: Why there is no wide trace to turn to, if there is none.
    obstacle: str = ""


def is_small(array: Array) -> bool:
    """Whether a trace that is narrow by choice can take `array`."""
    if array.dtype.kind not in "iu" or not array.size:
        return True
    return -_SMALL < int(array.min()) and int(array.max()) < _SMALL


def _loses_digits(array: Array) -> bool:
    """Whether 32 bits cannot hold the digits that an element is written with. They hold 0.1."""
    narrowed = _values.narrow(array)
    changed = (narrowed != array) & (array == array)
    pairs = zip(narrowed[changed], array[changed], strict=True)
    return any(array.dtype.type(str(after)) != before for after, before in pairs)


def is_damaged(array: Array) -> bool:
    """Whether narrowing costs an element more than a part of its fraction."""
    return _loses_digits(array[abs(array) >= _FLOAT32_INTEGERS])


def _origin_of(aval: Any) -> Origin:
    if aval.dtype not in NARROWER:
        return Origin.NONE
    if aval.weak_type:
        return Origin.NUMBER
    if is_inexact(aval.dtype):
        return Origin.FLOAT_ARRAY if aval.shape else Origin.FLOAT_SCALAR
    return Origin.INTEGER_ARRAY if aval.shape else Origin.NUMBER


def _stays_wide(origin: Origin, dtype: Any, given: set[Origin], for_jax: bool) -> bool:
    """Whether a 64-bit result is one by right, and not by the defaults of the x64 mode."""
    # A JAX array cannot stay wide. It would be refused, unless it happens to fit.
    has_floats = Origin.FLOAT_ARRAY in given and not for_jax
    if not is_inexact(dtype):
        has_integers = Origin.INTEGER_ARRAY in given and not for_jax
        return bool(origin & Origin.WIDE) or has_floats or has_integers
    is_mixed = bool(origin & Origin.NARROW_FLOAT)
    if origin & Origin.FLOAT_ARRAY or (has_floats and not is_mixed):
        return True
    if origin & (Origin.FLOAT_SCALAR | Origin.INTEGER_ARRAY):
        return not (for_jax and is_mixed)
    return origin == Origin.NUMBER and not for_jax


def _are_same(first: Array, second: Array) -> bool:
    alike = first.dtype == second.dtype and first.size == second.size
    return alike and np.array_equal(first.ravel(), second.ravel(), equal_nan=True)


def _with_results_as(wide: Any, dtypes: Sequence[Any], avals: Sequence[Any]) -> Any:
    def converted(*arguments: Any) -> list[Any]:
        results = jax.core.eval_jaxpr(wide.jaxpr.jaxpr, wide.jaxpr.consts, *arguments)
        return list(map(jax.lax.convert_element_type, results, dtypes))

    donated = [i for i, info in enumerate(jax.tree.leaves(wide.args_info)) if info.donated]
    with jax.enable_x64():
        return jax.jit(converted, donate_argnums=donated, keep_unused=True).trace(*avals)


class Tracer:
    """`trace` traces for a list of types, and `roots` lead to what the function closes over."""

    def __init__(self, trace: Callable[[Sequence[Any]], Any], avals: Sequence[Any], roots: Any):
        self._trace = trace
        self._avals = avals
        self._roots = roots
        self._has_large_constant = False

    @functools.cached_property
    def _closed_over(self) -> list[Array]:
        return [array for array in _closure.find_arrays(*self._roots) if array.dtype in NARROWER]

    def _classify(self, constant: Array, aval: Any) -> Origin:
        self._has_large_constant |= not is_small(constant)
        # jnp.zeros and jnp.ones start from these.
        is_common = constant.ndim == 0 and constant.item() in (0, 1)
        if not is_common and any(_are_same(constant, array) for array in self._closed_over):
            return _origin_of(aval)
        if aval.weak_type and is_inexact(aval.dtype) and not is_damaged(constant):
            return Origin.NONE
        return Origin.NUMBER if _loses_digits(constant) else Origin.NONE

    def _trace_wide(self) -> Any:
        with jax.enable_x64(), warnings.catch_warnings():
            # JAX would blame the function for the defaults of a mode that it did not ask for.
            warnings.filterwarnings("ignore", "scatter inputs have incompatible types")
            return self._trace(self._avals)

    def _trace_narrow(self) -> Any:
        return self._trace(
            [
                jax.ShapeDtypeStruct(a.shape, NARROWER.get(a.dtype, a.dtype), weak_type=a.weak_type)
                for a in self._avals
            ]
        )

    def _settle_for_narrow(self, obstacle: str) -> Trace:
        narrow = self._trace_narrow()
        constants = [
            np.asarray(constant)
            for constant in find_constants(narrow.jaxpr)
            if isinstance(constant, np.ndarray | np.generic | int | float | complex)
        ]
        for array in self._closed_over:
            narrowed = _values.narrow(array)
            if any(_are_same(narrowed, constant) for constant in constants):
                _values.narrow_exactly(array, "a constant", obstacle)
        return Trace(narrow, narrow.out_tree, False, obstacle)

    def choose(self, for_jax: bool, may_narrow: bool) -> Trace:
        """`for_jax` says that results become JAX arrays, and `may_narrow` that integers may fit."""
        try:
            wide = self._trace_wide()
        except Exception as failure:
            wide, cause = None, str(failure).partition("\n")[0]
        if wide is None:
            # Outside the handler, so that a fault of the function itself is shown once.
            return self._settle_for_narrow(f"the function cannot be traced in 64 bits ({cause})")

        given = list(map(_origin_of, self._avals))
        flow = Dataflow(wide.jaxpr, given, self._classify)
        results = wide.jaxpr.out_avals
        keeps = [
            result.dtype in NARROWER and _stays_wide(origin, result.dtype, set(given), for_jax)
            for result, origin in zip(results, flow.results, strict=True)
        ]
        dtypes = [
            result.dtype if keep else NARROWER.get(result.dtype, result.dtype)
            for result, keep in zip(results, keeps, strict=True)
        ]
        converts = dtypes != [result.dtype for result in results]
        if flow.draws_64_bits and Origin.FLOAT_ARRAY not in given:
            # A key should give the numbers that it gives in jax.jit.
            may_narrow &= not any(origin & Origin.WIDE & ~Origin.NUMBER for origin in flow.results)
        else:
            may_narrow &= flow.works_in_32_bits and not self._has_large_constant and not any(keeps)
        if not converts and not (may_narrow and flow.has_default_types):
            return Trace(wide, wide.out_tree, True)
        try:
            with explicit_x64_dtypes("error"):
                narrow = self._trace_narrow()
        except Exception:
            # The function asks for 64 bits, with a dtype or with a large integer.
            return Trace(wide, wide.out_tree, True)
        if may_narrow:
            return Trace(narrow, narrow.out_tree, False)
        return Trace(_with_results_as(wide, dtypes, self._avals), wide.out_tree, True)
