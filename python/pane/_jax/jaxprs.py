"""Reads, traces and edits jaxprs, alike in JAX with and without a separate `ClosedJaxpr`."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import jax
import numpy as np
from jax.extend import core
from jax.interpreters import partial_eval

from pane._jax.ops import CUSTOM_DERIVATIVES

Jaxpr = Any
Equation = Any
Flat = Callable[..., Sequence[Any]]

# Newer versions of JAX have only `Jaxpr`.
_ClosedJaxpr: Any = getattr(core, "ClosedJaxpr", core.Jaxpr)
# What a symbolic extent counts as, where sizes are weighed.
_TYPICAL_EXTENT = 256


def negate(mask: Iterable[bool]) -> list[bool]:
    return [not flag for flag in mask]


def merge(mask: Iterable[bool], chosen: Iterable[Any], others: Iterable[Any]) -> list[Any]:
    """The inverse of compressing a list by `mask` and by its negation."""
    chosen, others = iter(chosen), iter(others)
    return [next(chosen if flag else others) for flag in mask]


def variables(atoms: Iterable[Any]) -> list[Any]:
    return [atom for atom in atoms if isinstance(atom, core.Var)]


def count_elements(shape: Sequence[Any]) -> int:
    return math.prod(_TYPICAL_EXTENT if jax.export.is_symbolic_dim(n) else n for n in shape)


def find_symbolic_extents(jaxpr: Jaxpr) -> list[Any]:
    atoms = (*jaxpr.invars, *(result for e in walk(jaxpr.eqns) for result in e.outvars))
    return [n for atom in atoms for n in atom.aval.shape if jax.export.is_symbolic_dim(n)]


def as_function(jaxpr: Jaxpr) -> Flat:
    return lambda *args: jax.core.eval_jaxpr(jaxpr, (), *args)


def trace(function: Flat, avals: Iterable[Any]) -> tuple[Jaxpr, list[Any]]:
    """A jaxpr without constants, and the values that it takes ahead of the arguments instead."""
    closed = jax.make_jaxpr(function)(*avals)
    jaxpr = closed.jaxpr
    return jaxpr.replace(constvars=[], invars=[*jaxpr.constvars, *jaxpr.invars]), closed.consts


def split_arrays(tree: Any, kind: Any) -> tuple[list[Any], Callable[[Iterable[Any]], Any]]:
    """The leaves of that kind, and a function that gives the tree with others in their places."""
    leaves, structure = jax.tree.flatten(tree)
    is_array = [isinstance(leaf, kind) for leaf in leaves]
    others = list(compress(leaves, negate(is_array)))

    def rebuild(arrays: Iterable[Any]) -> Any:
        return jax.tree.unflatten(structure, merge(is_array, arrays, others))

    return list(compress(leaves, is_array)), rebuild


def prune(jaxpr: Jaxpr, kept_results: Sequence[bool]) -> tuple[Jaxpr, list[bool]]:
    """What those results need, and which arguments it still takes."""
    return partial_eval.dce_jaxpr(jaxpr, kept_results)


def find_dependent(jaxpr: Jaxpr, marked: Sequence[bool]) -> list[bool]:
    """Whether each result is computed from a marked argument."""
    results = range(len(jaxpr.outvars))
    reads = (prune(jaxpr, [other == result for other in results])[1] for result in results)
    return [any(map(all, zip(read, marked, strict=True))) for read in reads]


def bodies(equation: Equation) -> list[Jaxpr]:
    return list(core.jaxprs_in_params(equation.params))


def walk(equations: Iterable[Equation]) -> Iterator[Equation]:
    """These equations and all that are nested in them."""
    for equation in equations:
        yield equation
        for body in bodies(equation):
            yield from walk(body.eqns)


def map_bodies(equation: Equation, change: Callable[[Jaxpr], Jaxpr]) -> Equation:
    """The equation with each of its jaxprs changed, or itself if none is."""

    def visit(value: Any) -> Any:
        if isinstance(value, core.Jaxpr):
            return change(value)
        if isinstance(value, _ClosedJaxpr):
            body = change(value.jaxpr)
            return value if body is value.jaxpr else value.replace(jaxpr=body)
        if type(value) is tuple:
            items = tuple(map(visit, value))
            return value if _are_same(items, value) else items
        return value

    params = {name: visit(value) for name, value in equation.params.items()}
    is_same = _are_same(params.values(), equation.params.values())
    return equation if is_same else equation.replace(params=params)


def retype(
    jaxpr: Jaxpr, find_type: Callable[[Any], Any], fit: Callable[[Equation, Equation], Equation]
) -> Jaxpr:
    """A deep copy with new types. `fit` gets each equation and its copy, and mends the copy."""
    made: dict[Any, Any] = {}

    def convert(atom: Any) -> Any:
        if isinstance(atom, core.Literal):
            return core.Literal(atom.val, find_type(atom))
        return made.setdefault(atom, core.Var(find_type(atom)))

    def copy(equation: Equation) -> Equation:
        nested = map_bodies(equation, lambda body: retype(body, find_type, fit))
        operands, results = [*map(convert, equation.invars)], [*map(convert, equation.outvars)]
        return fit(equation, nested.replace(invars=operands, outvars=results))

    return jaxpr.replace(
        constvars=list(map(convert, jaxpr.constvars)),
        invars=list(map(convert, jaxpr.invars)),
        eqns=list(map(copy, jaxpr.eqns)),
        outvars=list(map(convert, jaxpr.outvars)),
        **({"consts": jaxpr.consts} if hasattr(jaxpr, "consts") else {}),
    )


def with_equations(jaxpr: Jaxpr, equations: Sequence[Equation]) -> Jaxpr:
    """JAX caches by the identity of a jaxpr, so one that has not changed stays itself."""
    is_same = len(equations) == len(jaxpr.eqns) and _are_same(equations, jaxpr.eqns)
    return jaxpr if is_same else jaxpr.replace(eqns=list(equations))


def _are_same(these: Iterable[Any], those: Iterable[Any]) -> bool:
    return all(this is that for this, that in zip(these, those, strict=True))


def fingerprint(jaxpr: Jaxpr) -> Hashable:
    """Equal for jaxprs that compute the same values, whatever their rules for derivatives."""
    numbers: dict[Any, int] = {}

    def of_array(value: Any) -> Hashable:
        array = np.asarray(value)
        return array.dtype, array.shape, array.tobytes()

    def of_atom(atom: Any) -> Hashable:
        if isinstance(atom, core.Literal):
            return atom.aval, of_array(atom.val)
        return atom.aval, numbers.setdefault(atom, len(numbers))

    def of_param(value: Any) -> Hashable:
        if isinstance(value, (core.Jaxpr, _ClosedJaxpr)):
            return fingerprint(value)
        if isinstance(value, tuple | list):
            return tuple(map(of_param, value))
        return of_array(value) if isinstance(value, np.ndarray | jax.Array) else value

    def of_equation(equation: Equation) -> Hashable:
        params = equation.params
        if equation.primitive.name in CUSTOM_DERIVATIVES:
            params = {"call_jaxpr": params["call_jaxpr"]}
        atoms = tuple(map(of_atom, (*equation.invars, *equation.outvars)))
        return equation.primitive, equation.ctx, atoms, of_param(sorted(params.items()))

    body: Jaxpr = getattr(jaxpr, "jaxpr", jaxpr)
    return (
        tuple(map(of_array, getattr(jaxpr, "consts", ()))),
        tuple(map(of_atom, (*body.constvars, *body.invars))),
        tuple(map(of_equation, body.eqns)),
        tuple(map(of_atom, body.outvars)),
    )
