"""Decides whether a region goes to Pane."""

from pane._jax.jaxprs import Equation, Jaxpr, count_elements
from pane._jax.ops import SCANS
from pane._jax.regions import find_anchors

# XLA takes tens of microseconds for this many. Less is not worth compiling a kernel for.
_MIN_STEPS = 1 << 14
# XLA makes a scan of windows that have up to this many elements.
_SCAN_WINDOW = 16
# In these it is not the result that has an element for each window, but this operand.
_SOURCES = {"select_and_scatter_add": 0, "select_and_scatter": 1}


def _count_steps(anchor: Equation) -> int:
    """How often XLA runs the anchor's reducer."""
    name = anchor.primitive.name
    if name in SCANS:
        shape = anchor.outvars[0].aval.shape
        length = count_elements([shape[anchor.params["axis"]]])
        return count_elements(shape) * min(length, _SCAN_WINDOW)
    per_window = anchor.invars[_SOURCES[name]] if name in _SOURCES else anchor.outvars[0]
    return count_elements(per_window.aval.shape) * count_elements(
        anchor.params["window_dimensions"]
    )


def is_worth_a_call(jaxpr: Jaxpr) -> bool:
    if anchors := find_anchors(jaxpr.eqns):
        return sum(map(_count_steps, anchors)) >= _MIN_STEPS
    # Only the derivative of a scan is chosen without having one.
    return sum(count_elements(result.aval.shape) for result in jaxpr.outvars) >= _MIN_STEPS
