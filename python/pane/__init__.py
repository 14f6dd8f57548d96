"""Fast windows, slices and conversions for NumPy, PyTorch, JAX and CuPy arrays."""

import importlib
from typing import TYPE_CHECKING

# NumPy goes first: under conda it loads a C++ library that is newer than the system's.
import numpy  # noqa: F401

from pane._convert import convert
from pane._core import VERSION, available_targets, release_memory
from pane._errors import BadInputError, CheckError, Error, UnavailableError
from pane._function import Function, compile
from pane._jit import jit
from pane._slices import dynamic_slice, dynamic_update_slice
from pane._windows import reduce_window

__version__ = VERSION
__all__ = [
    "BadInputError",
    "CheckError",
    "Error",
    "Function",
    "UnavailableError",
    "available_targets",
    "compile",
    "convert",
    "dynamic_slice",
    "dynamic_update_slice",
    "jit",
    "reduce_window",
    "release_memory",
]

if TYPE_CHECKING:
    from pane import jax as jax
else:

    def __getattr__(name):
        """Imports `pane.jax`, and with it JAX, only when it is used."""
        if name == "jax":
            return importlib.import_module("pane.jax")
        raise AttributeError(f"module 'pane' has no attribute {name!r}")
