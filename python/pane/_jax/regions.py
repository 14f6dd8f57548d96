"""Finds the parts of a jaxpr that make good kernels, and outlines them.

A region grows from an anchor, which is a window or a scan, over the cheap ops around it:

    a = conv x w                a = conv x w
    b = max a 0                 d = pane_kernel[max, reduce_window_max, convert_element_type] a
    c = reduce_window_max b     e = dot_general d v
    d = convert_element_type c
    e = dot_general d v
"""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import jax
from jax.extend import core

from pane import _elements
from pane._jax.jaxprs import (
    Equation,
    Jaxpr,
    bodies,
    count_elements,
    map_bodies,
    variables,
    walk,
    with_equations,
)
from pane._jax.ops import CALLS, CHEAP_ELEMENTWISE, REDUCTIONS, SCANS, WINDOWS
from pane._jax.primitive import Role, kernel_p

ANCHORS = WINDOWS | SCANS
#: What may join a region whose arrays are sharded. The others would tie up an axis that no window
#: crosses, and XLA has better ways to shard them than a gather.
FUSED_IF_SHARDED = CHEAP_ELEMENTWISE | {"broadcast_in_dim", "iota", "pad", "reshape", "squeeze"}
FUSED = FUSED_IF_SHARDED | {"concatenate", "rev", "slice", "split"}


@dataclasses.dataclass(eq=False)
class Region:
    """Equations by their positions. Nothing else reads a member's result before the last one."""

    members: list[int]
    #: Cheap producers of operands, which other regions and XLA may compute as well.
    copies: list[int] = dataclasses.field(default_factory=list)
    #: Whether a consumer may still join it.
    is_open: bool = True


def find_anchors(equations: Iterable[Equation]) -> list[Equation]:
    return [equation for equation in walk(equations) if equation.primitive.name in ANCHORS]


def _has_plain_type(atom: Any) -> bool:
    """Elements under a byte are left out, as unpacking them costs what a kernel gains."""
    if not isinstance(atom.aval, jax.core.ShapedArray):
        return False
    element = _elements.ELEMENTS.get(atom.aval.dtype)
    return element is not None and _elements.bits_of(element) >= 8


def _is_fusible(equation: Equation, fused: frozenset[str]) -> bool:
    name, params = equation.primitive.name, equation.params
    if equation.effects or not all(map(_has_plain_type, (*equation.invars, *equation.outvars))):
        return False
    # `jnp.cumsum`, `jnp.where` and `jax.nn.relu` come as calls.
    if name in ("jit", "custom_jvp_call"):
        shardings = (*params.get("in_shardings", ()), *params.get("out_shardings", ()))
        if any(isinstance(sharding, jax.sharding.Sharding) for sharding in shardings):
            return False
        return all(_is_fusible(inner, fused) for body in bodies(equation) for inner in body.eqns)
    # Any other reshape is free in XLA, and would hide a sharded axis in a kernel.
    if name == "reshape":
        old, new = ([n for n in v.aval.shape if n != 1] for v in equation.invars + equation.outvars)
        return old == new and params["dimensions"] is None
    return name in fused or name in ANCHORS


def _count_bytes(atoms: Iterable[Any]) -> int:
    arrays = (atom.aval for atom in atoms if atom.aval.shape)
    return sum(count_elements(aval.shape) * aval.dtype.itemsize for aval in arrays)


def _repeats(equation: Equation, operands: Sequence[Any]) -> bool:
    """Whether the equation broadcasts these operands, which XLA does without storing anything."""
    if equation.primitive.name in ("concatenate", "pad"):
        return False
    largest = max(count_elements(operand.aval.shape) for operand in operands)
    return any(count_elements(result.aval.shape) > largest for result in equation.outvars)


def _find_users(jaxpr: Jaxpr) -> dict[Any, set[int]]:
    """The jaxpr's results are used at the position after the last equation."""
    users = collections.defaultdict(set)
    for position, atoms in enumerate([*(e.invars for e in jaxpr.eqns), jaxpr.outvars]):
        for variable in variables(atoms):
            users[variable].add(position)
    return users


def _grow_forward(jaxpr: Jaxpr, fusible: set[int], users: dict[Any, set[int]]) -> list[Region]:
    """Starts a region at each anchor. A consumer joins it, and merges the regions that it reads."""
    regions: list[Region] = []
    maker: dict[Any, Region] = {}
    for position, equation in enumerate(jaxpr.eqns):
        read = [v for v in variables(equation.invars) if v in maker and maker[v].is_open]
        # A value that XLA reads is stored anyway, and XLA fuses its consumers with theirs.
        for variable in read:
            maker[variable].is_open &= users[variable] <= fusible
        read = [variable for variable in read if maker[variable].is_open]
        is_anchor = position in fusible and bool(find_anchors([equation]))
        sources = {maker[variable] for variable in read}
        if not is_anchor and (not read or _repeats(equation, read)):
            for source in sources:
                source.is_open = False
            continue
        merged = Region(sorted([position, *(m for source in sources for m in source.members)]))
        regions = [*(region for region in regions if region not in sources), merged]
        maker.update((v, merged) for m in merged.members for v in jaxpr.eqns[m].outvars)
    return regions


def _grow_backward(
    jaxpr: Jaxpr, fusible: set[int], users: dict[Any, set[int]], regions: Sequence[Region]
) -> None:
    """Copies a producer into the regions that read it, where fewer bytes then move."""
    # Where each equation runs. None stands for XLA.
    in_xla: set[Region | None] = {None}
    places: dict[int, set[Region | None]] = {m: {r} for r in regions for m in r.members}
    for position in sorted(fusible - places.keys(), reverse=True):
        equation = jaxpr.eqns[position]
        readers = {p for v in equation.outvars for u in users[v] for p in places.get(u, in_xla)}
        growth = _count_bytes(equation.outvars) - _count_bytes(equation.invars)
        if growth > 0 or (None not in readers and (len(readers) == 1 or growth == 0)):
            places[position] = readers
            for region in filter(None, readers):
                region.copies.append(position)


def find_regions(jaxpr: Jaxpr, fused: frozenset[str]) -> list[Region]:
    if not find_anchors(jaxpr.eqns):
        return []
    fusible = {position for position, e in enumerate(jaxpr.eqns) if _is_fusible(e, fused)}
    users = _find_users(jaxpr)
    regions = _grow_forward(jaxpr, fusible, users)
    _grow_backward(jaxpr, fusible, users, regions)
    return regions


def outline(jaxpr: Jaxpr, regions: Sequence[Region], role: Role) -> Jaxpr:
    """Puts a kernel in the place of each region's last equation."""
    ends = {region.members[-1]: region for region in regions}
    moved = {position for region in regions for position in region.members}
    copied = {position for region in regions for position in region.copies}
    needed = set(variables(jaxpr.outvars))

    def make_kernel(region: Region) -> Equation:
        equations = [jaxpr.eqns[position] for position in sorted(region.copies + region.members)]
        made = {variable for equation in equations for variable in equation.outvars}
        read = dict.fromkeys(v for equation in equations for v in variables(equation.invars))
        arguments = [variable for variable in read if variable not in made]
        results = [v for m in region.members for v in jaxpr.eqns[m].outvars if v in needed]
        names = jaxpr.debug_info._replace(arg_names=None, result_paths=None)
        body = core.Jaxpr([], arguments, results, equations, debug_info=names)
        first = jaxpr.eqns[region.members[0]]
        params = {"jaxpr": body, "role": role}
        return core.new_jaxpr_eqn(
            arguments, results, kernel_p, params, core.no_effects, first.source_info, first.ctx
        )

    equations = []
    for position, equation in reversed(list(enumerate(jaxpr.eqns))):
        if position in ends:
            equation = make_kernel(ends[position])
        elif position in moved or (position in copied and needed.isdisjoint(equation.outvars)):
            continue
        needed.update(variables(equation.invars))
        equations.append(equation)
    return with_equations(jaxpr, equations[::-1])


def outline_nonlinear_scans(jaxpr: Jaxpr) -> Jaxpr:
    """JAX derives these as levels of slices and pads, which no search would take for a scan."""
    nested = [
        map_bodies(e, outline_nonlinear_scans) if e.primitive.name in CALLS else e
        for e in jaxpr.eqns
    ]
    scans = [Region([i]) for i, e in enumerate(nested) if e.primitive.name in SCANS - {"cumsum"}]
    return outline(with_equations(jaxpr, nested), scans, Role.CHOSEN)


def leave_last_reductions(jaxpr: Jaxpr, role: Role) -> Jaxpr:
    """Outlines all but the reductions that follow every window, or gives `jaxpr` if it has none.

    The gradient of a weight is a sum over the batch. XLA can shard that, and a kernel cannot.
    """
    before_anchor: set[Any] = set()
    for equation in reversed(jaxpr.eqns):
        if find_anchors([equation]) or not before_anchor.isdisjoint(equation.outvars):
            before_anchor.update(variables(equation.invars), equation.outvars)
    kept: list[Equation] = []
    left: list[Equation] = []
    reduced: set[Any] = set()
    for equation in jaxpr.eqns:
        reduces = equation.primitive.name in REDUCTIONS and equation.outvars[0] not in before_anchor
        is_left = reduces or not reduced.isdisjoint(variables(equation.invars))
        (left if is_left else kept).append(equation)
        reduced.update(equation.outvars if is_left else ())
    if not left or not find_anchors(kept):
        return jaxpr
    return outline(jaxpr.replace(eqns=kept + left), [Region(list(range(len(kept))))], role)
