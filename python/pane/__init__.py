"""Fast windows, slices and conversions for NumPy, PyTorch, JAX and CuPy arrays."""

import importlib
from typing import TYPE_CHECKING

# NumPy goes first: under conda it loads a C++ library that is newer than the system's.
import numpy  # noqa: F401

from pane._associative import associative
from pane._convert import convert
from pane._core import VERSION, available_targets, release_memory
from pane._errors import BadInputError, CheckError, Error, UnavailableError
from pane._function import Function, compile
from pane._jit import jit
from pane._quantize import dequantize, quantize
from pane._rolling import Rolling, rolling
from pane._slices import dynamic_slice, dynamic_update_slice
from pane._windows import reduce_window

__version__ = VERSION
__all__ = [
    "BadInputError",
    "CheckError",
    "Error",
    "Function",
    "Rolling",
    "UnavailableError",
    "associative",
    "available_targets",
    "compile",
    "convert",
    "dequantize",
    "dynamic_slice",
    "dynamic_update_slice",
    "jit",
    "quantize",
    "reduce_window",
    "release_memory",
    "rolling",
]

if TYPE_CHECKING:
    from pane import jax as jax
    from pane import ndimage as ndimage
    from pane import torch as torch
else:

    def __getattr__(name):
        """Imports a front end, and with it its library, only when it is used."""
        if name in ("jax", "ndimage", "torch"):
            try:
                return importlib.import_module(f"pane.{name}")
            except ModuleNotFoundError as error:
                if error.name == name:
                    error.add_note(f"pane.{name} needs it: pip install {name}")
                raise
        raise AttributeError(f"module 'pane' has no attribute {name!r}")
