# REQUIRES: jax, pytest, python-package
# RUN: %pytest %s
"""Text that JAX wrote in the wrong way gets an error that names the right one."""

import subprocess

import jax
import numpy as np

import pane


def compile_lowered(function, shape):
    text = jax.jit(function).lower(jax.ShapeDtypeStruct(shape, np.float32)).as_text()
    command = ["pane-compile", "-", "--emit=pane"]
    return subprocess.run(command, input=text, capture_output=True, text=True).stderr


def smooth(x):
    return jax.lax.reduce_window(x, 0.0, jax.lax.add, (5,), (1,), "VALID") / 5


def test_symbolic_shapes_without_an_export():
    shape = jax.export.symbolic_shape("n", constraints=["n >= 5"])
    assert "take the text from jax.export" in compile_lowered(smooth, shape)


def test_a_kernel_that_is_already_for_pane():
    assert "without pane.jax.kernel" in compile_lowered(pane.jax.kernel(smooth), (9,))
