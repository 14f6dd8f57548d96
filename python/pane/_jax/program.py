"""Makes the Pane program of a kernel's jaxpr."""

import hashlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend import core
from jax.extend.mlir import ir

from pane import _core, _elements
from pane._errors import BadInputError
from pane._jax.jaxprs import Equation, Jaxpr, as_function, retype
from pane._jax.ops import PLACEMENTS
from pane._jax.primitive import Role, kernel_p
from pane._jit import lower


class Source(NamedTuple):
    """A program that is not compiled yet."""

    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()

    def check(self) -> "Source":
        """Refuses unsupported ops now, for a program that is compiled later."""
        _core.Program.load(self.text.encode(), "<kernel>", "")
        return self


def _outside_mesh() -> Any:
    return jax.sharding.use_abstract_mesh(jax.sharding.AbstractMesh((), ()))


def isolate(jaxpr: Jaxpr) -> Jaxpr:
    """The jaxpr as one program on one device: it knows no mesh, and has no kernels of its own."""

    def find_type(atom: Any) -> Any:
        return jax.core.ShapedArray(atom.aval.shape, atom.aval.dtype, atom.aval.weak_type)

    def fit(_: Equation, equation: Equation) -> Equation:
        primitive, params = equation.primitive, dict(equation.params)
        if primitive.name in PLACEMENTS:
            primitive, params = core.primitives.copy_p, {}
        if primitive is kernel_p:
            params["role"] = Role.INLINED
        params |= {k: None for k, value in params.items() if isinstance(value, jax.NamedSharding)}
        with equation.ctx.manager, _outside_mesh():
            return core.new_jaxpr_eqn(
                equation.invars, equation.outvars, primitive, params, equation.effects
            )

    with _outside_mesh():
        return retype(jaxpr, find_type, fit)


def _count_in_byte(aval: Any) -> int:
    """XLA packs elements of 2 and 4 bits, the first in the low bits. A program takes the bytes."""
    element = _elements.ELEMENTS.get(aval.dtype)
    return 1 if element is None else max(8 // _elements.bits_of(element), 1)


def _as_stored(aval: Any) -> Any:
    if (count := _count_in_byte(aval)) == 1:
        return aval
    return jax.core.ShapedArray((math.ceil(aval.size / count),), jnp.uint8)


def _unpack(stored: Any, aval: Any) -> Any:
    if _count_in_byte(aval) == 1:
        return stored
    return lax.bitcast_convert_type(stored, aval.dtype).ravel()[: aval.size].reshape(aval.shape)


def _pack(array: Any) -> Any:
    if (count := _count_in_byte(array)) == 1:
        return array
    filled = jnp.concatenate([array.ravel(), jnp.zeros(-array.size % count, array.dtype)])
    return lax.bitcast_convert_type(filled.reshape(-1, count), jnp.uint8)


def _donate_all(lowered: Any) -> str:
    """The program's text, in which any argument may be updated in place."""
    module = lowered.compiler_ir()
    main: Any = ir.SymbolTable(module.operation)["main"]
    with module.context:
        donor = ir.DictAttr.get({"jax.buffer_donor": ir.BoolAttr.get(True)})
        main.attributes["arg_attrs"] = ir.ArrayAttr.get([donor] * len(main.arguments))
    return str(lowered.as_text())


def make_program(jaxpr: Jaxpr) -> Source:
    jaxpr = isolate(jaxpr)
    avals = [argument.aval for argument in jaxpr.invars]

    def kernel(*stored: Any) -> Sequence[Any]:
        results = as_function(jaxpr)(*map(_unpack, stored, avals))
        return list(map(_pack, map(jnp.asarray, results)))

    with _outside_mesh():
        traced = jax.jit(kernel, keep_unused=True).trace(*map(_as_stored, avals))
        return Source(_donate_all(lower(traced)))


def make_symbolic_program(jaxpr: Jaxpr, carriers: Sequence[Any]) -> Source:
    """A program with `?`, which is compiled for the shapes that it meets.

    Its own arguments may not tell what each symbol is, so it takes the `carriers` after them.
    """
    jaxpr = isolate(jaxpr)
    avals = [argument.aval for argument in jaxpr.invars]
    if any(_count_in_byte(atom.aval) > 1 for atom in (*jaxpr.invars, *jaxpr.outvars)):
        raise BadInputError("elements of less than a byte need static shapes")
    kernel = jax.jit(lambda *args: as_function(jaxpr)(*args[: len(avals)]), keep_unused=True)
    with _outside_mesh():
        text = jax.export.export(kernel, platforms=["cpu"])(*avals, *carriers).mlir_module()
    return Source(text).check()


def compile_program(program: Source, jaxpr: Jaxpr) -> dict[int, int]:
    """Compiles for the CPU, and gives the result that each argument can become in place."""

    def have_one_type(argument: int, result: int) -> bool:
        """Packed arrays of different types are alike to the program, but not to XLA."""
        before, after = jaxpr.invars[argument].aval, jaxpr.outvars[result].aval
        return bool((before.shape, before.dtype) == (after.shape, after.dtype))

    aliases = _core.prepare_kernel(program.digest, program.text)
    return dict(pair for pair in aliases.items() if have_one_type(*pair))
