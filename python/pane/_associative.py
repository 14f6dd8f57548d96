"""`pane.associative`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def associative(reducer: Callable[[T, T], T]) -> Callable[[T, T], T]:
    """Promises that a reducer for `jax.lax.reduce_window` or `reduce` may be bracketed freely.

    Its cost then no longer grows with the window. Elements keep their order. XLA computes the same
    as without the promise.
    """
    from jax import lax
    from jax.experimental.xla_metadata import set_xla_metadata

    # The importer looks for these two marks, with nothing outside them.
    def mark(values: Any) -> Any:
        with set_xla_metadata(pane_associative=True):
            return lax.optimization_barrier(values)

    @functools.wraps(reducer)
    def marked(so_far: T, following: T) -> T:
        result: T = mark(reducer(*mark((so_far, following))))
        return result

    return marked
