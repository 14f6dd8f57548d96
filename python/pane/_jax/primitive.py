"""The primitive that stands for a Pane kernel in a jaxpr."""

import enum
from collections.abc import Sequence
from typing import Any

from jax.extend import core

from pane._jax.jaxprs import Jaxpr


class Role(enum.Enum):
    """How much of a kernel's jaxpr Pane runs. Its derivatives and batches have the same role."""

    #: All of it, as the user asked. What Pane refuses is an error.
    REQUIRED = "required"
    #: The regions that it has when it is lowered. Only then are its sizes and its ops final.
    CANDIDATE = "candidate"
    #: All of it, unless XLA would be as fast or Pane refuses.
    CHOSEN = "chosen"
    #: Nothing by itself: it has become a part of another kernel's program.
    INLINED = "inlined"

    def __repr__(self) -> str:
        return self.value


def _infer(*avals: Any, jaxpr: Jaxpr, role: Role) -> Sequence[Any]:
    return [result.aval for result in jaxpr.outvars]


#: Its parameters are `jaxpr`, which has no constants and no effects, and `role`.
kernel_p = core.Primitive("pane_kernel")
kernel_p.multiple_results = True
kernel_p.def_abstract_eval(_infer)
