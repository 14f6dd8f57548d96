"""No ordinary program runs lane by lane, with AVX2, AVX-512 or SVE, whichever this CPU has.

REQUIRES: jax, pytest
RUN: %pytest %s
"""

import re
import subprocess

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax


def pool(x, init, op, size, stride):
    return lax.reduce_window(x, init, op, size, stride, "SAME")


def filtered(mode):
    def dilate(x):
        padded = jnp.pad(x, ((2, 2), (2, 2), (0, 0)), mode)
        return lax.reduce_window(padded, -np.inf, lax.max, (5, 5, 1), (1, 1, 1), "VALID")

    return dilate


def mean_gradient(size, stride):
    return jax.grad(lambda x: jnp.sin(pool(x, 0.0, lax.add, size, stride)).sum())


def spread_over_blocks(gradient):
    x = jnp.zeros((9, 30, 120))
    return jax.vjp(lambda x: pool(x, 0.0, lax.add, (1, 5, 5), (1, 5, 5)), x)[1](gradient)[0]


# Each has its function, its shape, and the most kernels that it may take. The few elements that
# fill no vector may be a kernel of their own.
CASES = {
    "short rows": (lambda x: pool(x, -np.inf, lax.max, (1, 3, 3), (1, 2, 2)), (90, 14, 14), 1),
    "pad": (lambda x: jnp.pad(x, ((0, 0), (2, 3))), (90, 21), 1),
    "holes": (lambda x: lax.pad(x, 0.0, ((0, 0, 0), (1, 1, 2))), (90, 50), 1),
    "holes between pixels": (lambda x: lax.pad(x, 0.0, ((0, 1, 1), (0, 0, 0))), (900, 3), 2),
    "roll": (lambda x: jnp.roll(x, x[0, 0].astype(int), 1), (90, 50), 1),
    "transpose": (lambda x: x.T.astype(jnp.bfloat16), (90, 50), 1),
    "complex": (lambda x: lax.complex(x, -x), (4096,), 1),
    "mean gradient": (mean_gradient((1, 3, 3), (1, 2, 2)), (9, 30, 30), 2),
    "mean gradient by 5": (spread_over_blocks, (9, 6, 24), 1),
    **{mode: (filtered(mode), (60, 100, 3), 1) for mode in ("reflect", "edge", "wrap")},
}


def without_cold_paths(text):
    """Drops the loops that load the lanes at the very ends of a buffer."""
    return re.sub(r"^( *)%\S+ = scf\.for .*?^\1}", "", text, flags=re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("chip", ["x86-64-v3", "x86-64-v4", "neoverse-v1"])
@pytest.mark.parametrize("name", CASES)
def test_vectors_stay_whole(name, chip):
    function, shape, kernels = CASES[name]
    source = jax.jit(function).lower(np.zeros(shape, np.float32)).as_text()
    command = ["pane-compile", "-", f"--chip={chip}", "--emit=vector", "--verify-each"]
    text = subprocess.check_output(command, input=source, text=True)
    assert text.count("kernel.launch") <= kernels
    assert "vector.store" in text or "vector.maskedstore" in text
    assert "vector.from_elements" not in text
    assert "vector.extract " not in without_cold_paths(text)
    for loop in re.findall(r"^( *)%\S+ = scf\.for (.*?)^\1}", text, re.MULTILINE | re.DOTALL):
        # Only a load that tests the buffer's bounds may go by lanes, and it computes nothing.
        assert "vector.insert" not in loop[1] or not re.search(r"arith\.\w+f ", loop[1])
