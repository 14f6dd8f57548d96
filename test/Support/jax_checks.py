"""What the tests of pane.jax share."""

import re

import jax
import numpy as np
from jax import lax

_RANDOM = np.random.default_rng(0)


def normal(*shape):
    return _RANDOM.standard_normal(shape, np.float32)


def distinct(*shape):
    """Values so far apart that a finite difference moves no maximum."""
    size = np.prod(shape)
    return np.float32(_RANDOM.permutation(size).reshape(shape) / size + 0.25)


def max_pool(x, window, strides=None):
    return lax.reduce_window(x, -np.inf, lax.max, window, strides or (1,) * len(window), "SAME")


def count_kernels(lowered):
    return lowered.compile().as_text().count('custom_call_target="pane_kernel"')


def windows_in_xla(lowered):
    """A kernel's own windows are in a string, whose quotes are escaped."""
    return re.findall(r'"stablehlo.(reduce_window|select_and_scatter)"', lowered.as_text())


def assert_close(ours, theirs, tolerance=1e-5):
    """Sums may be bracketed differently, so the error counts against the largest element."""

    def compare(a, b):
        assert (a.shape, a.dtype) == (b.shape, b.dtype)
        a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
        scale = np.abs(b[np.isfinite(b)]).max(initial=0)
        np.testing.assert_allclose(a, b, rtol=0, atol=tolerance * scale)

    jax.tree.map(compare, ours, theirs)
