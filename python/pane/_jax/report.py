"""Tells where each window and scan of a jaxpr will run."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from jax.extend import source_info_util

from pane._errors import BadInputError
from pane._jax.choice import is_worth_a_call
from pane._jax.jaxprs import Equation, Jaxpr, bodies
from pane._jax.ops import NESTING
from pane._jax.primitive import Role, kernel_p
from pane._jax.program import compile_program, make_program
from pane._jax.regions import ANCHORS, find_anchors
from pane._jax.rewrite import rewrite


@dataclasses.dataclass(frozen=True)
class Part:
    """Windows and scans that Pane runs as one kernel, or that stay in XLA for one reason."""

    #: Each with its sizes and the type of its result.
    windows: tuple[str, ...]
    #: The other primitives that go with them.
    fused: tuple[str, ...]
    #: The line of the user's code that has the first window.
    source: str
    #: Why it stays in XLA. Empty if Pane takes it.
    reason: str = ""

    def __str__(self) -> str:
        head = f"XLA, {self.reason}" if self.reason else "Pane"
        fused = [f"with {', '.join(self.fused)}"] if self.fused and not self.reason else []
        return "\n  ".join(
            [f"{head}: {self.source}" if self.source else head, *self.windows, *fused]
        )


@dataclasses.dataclass(frozen=True)
class Report:
    """The parts of a function that have windows or scans, in the order in which they run."""

    parts: tuple[Part, ...]

    @property
    def taken(self) -> list[Part]:
        return [part for part in self.parts if not part.reason]

    @property
    def left(self) -> list[Part]:
        return [part for part in self.parts if part.reason]

    def __str__(self) -> str:
        return "\n".join(map(str, self.parts)) or "no windows or scans"


def _describe_anchor(anchor: Equation) -> str:
    params, aval = anchor.params, anchor.outvars[0].aval
    sizes = "x".join(map(str, params.get("window_dimensions", ())))
    extent = f"along axis {params['axis']}" if "axis" in params else sizes
    return f"{anchor.primitive.name} {extent} -> {aval.dtype}[{','.join(map(str, aval.shape))}]"


def _describe(equations: Sequence[Equation], source: str, reason: str) -> Part:
    def flatten(equations: Iterable[Equation]) -> Iterator[str]:
        for equation in equations:
            if equation.primitive.name in NESTING or equation.primitive is kernel_p:
                yield from flatten(inner for body in bodies(equation) for inner in body.eqns)
            elif equation.primitive.name not in ANCHORS:
                yield equation.primitive.name

    anchors = find_anchors(equations)
    fused = tuple(dict.fromkeys(flatten(equations)))
    windows = tuple(map(_describe_anchor, anchors))
    return Part(windows, fused, source, reason)


def _find_obstacle(jaxpr: Jaxpr) -> str:
    if not is_worth_a_call(jaxpr):
        return "as it is too small to gain"
    try:
        compile_program(make_program(jaxpr), jaxpr)
    except BadInputError as error:
        return f"as Pane refuses it ({str(error).splitlines()[0]})"
    return ""


def _describe_kernel(jaxpr: Jaxpr, role: Role, source: str) -> Iterator[Part]:
    if role is Role.CANDIDATE:
        yield from find_parts(rewrite(jaxpr, Role.CHOSEN), source)
    elif role is Role.REQUIRED:
        yield _describe(jaxpr.eqns, source, "")
    elif find_anchors(jaxpr.eqns):
        yield _describe(jaxpr.eqns, source, _find_obstacle(jaxpr))
    else:
        yield Part(("the derivative of a scan",), (), source, _find_obstacle(jaxpr))


def find_parts(jaxpr: Jaxpr, caller: str = "") -> Iterator[Part]:
    for equation in jaxpr.eqns:
        name = equation.primitive.name
        source = source_info_util.summarize(equation.source_info) or caller
        if equation.primitive is kernel_p:
            yield from _describe_kernel(**equation.params, source=source)
        elif name in NESTING:
            for body in bodies(equation):
                yield from find_parts(body, source)
        elif find_anchors([equation]):
            reason = "for its element type" if name in ANCHORS else f"as it is inside {name}"
            yield _describe([equation], source, reason)
