"""Keeps the NumPy constants of a trace apart from those of traces in JAX's other x64 mode."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from jax._src import dtypes

from pane._elements import NARROWER

_turn = threading.RLock()


@contextlib.contextmanager
def isolated() -> Iterator[list[Any]]:
    """JAX caches the converted form of an array by its identity, whatever the mode.

    A trace in 64 bits would get the rounded constants of an earlier `jax.jit`, and break a later
    one. So for the time of a trace, JAX is shown views, which have identities of their own.
    This gives a list that collects the 64-bit arrays which the trace meets.
    """
    views: dict[int, Any] = {}
    met: list[Any] = []

    def canonicalize_view(value: Any) -> Any:
        if type(value) is np.ndarray and value.dtype in NARROWER:
            if id(value) not in views:
                views[id(value)] = value.view()
                # This also keeps its id from being used again.
                met.append(value)
            value = views[id(value)]
        return canonicalize(value)

    with _turn:
        canonicalize, dtypes.canonicalize_value = dtypes.canonicalize_value, canonicalize_view
        try:
            yield met
        finally:
            dtypes.canonicalize_value = canonicalize
