# REQUIRES: pytest, jax
# RUN: %cxx -std=c++20 -shared -fPIC %S/Inputs/XlaRuntime.cpp -o %t.so \
# RUN:   -isystem $(%python -c 'import jax.ffi; print(jax.ffi.include_dir())')
# RUN: env LD_LIBRARY_PATH=%sim PANE_SIM_TRACE=1 XLA_RUNTIME=%t.so %pytest %s
"""XLA's handler for a GPU, called by a stand-in for XLA on the simulated driver."""

import ctypes
import os
import re
from ctypes import c_int32, c_int64, c_size_t, c_void_p

import jax
import numpy as np
import pytest
import simulated_cuda as cuda
from jax_checks import max_pool, normal

from pane import _core
from pane.jax import accelerate

INITIALIZE, EXECUTE = 2, 3
SCRATCH_BYTES = 1 << 16
# It has a constant and temporaries.
PROGRAM = b"""
func.func @main(%first: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %table = arith.constant dense<[2, 3, 5, 7]> : tensor<4xi32>
  %last = scf.for %step = %c0 to %c3 step %c1 iter_args(%row = %first) -> tensor<4xi32> {
    %reversed = stablehlo.reverse %row, dims = [0] : tensor<4xi32>
    %next = arith.muli %reversed, %table : tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  return %last : tensor<4xi32>
}"""

runtime = ctypes.CDLL(os.environ["XLA_RUNTIME"])
runtime.runStage.restype = ctypes.c_bool
get_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
Allocate, Release = ctypes.CFUNCTYPE(c_void_p, c_size_t), ctypes.CFUNCTYPE(None, c_void_p)


class Context(ctypes.Structure):
    _fields_ = [("stream", c_void_p), ("ordinal", c_int32), ("take", Allocate), ("give", Release)]


def run_on_device(program, row, ordinal, in_place, capfd):
    """Gives the result and the scratch memory that was used, after checking the driver's calls."""
    with cuda.on_device(ordinal):
        stream, source = cuda.create_stream(), cuda.upload(row)
        result = source if in_place else cuda.upload(row)
        scratch = [cuda.get("cuMemAlloc_v2", SCRATCH_BYTES) for _ in range(2)]
    taken, given = [], []

    def take(size):
        taken.append(scratch.pop() if size <= SCRATCH_BYTES else None)
        return taken[-1]

    context = Context(stream, ordinal, Allocate(take), Release(given.append))

    def run(name, stage):
        handler = c_void_p(get_pointer(_core.XLA_HANDLERS["CUDA"][name], None))
        buffers = c_void_p(source), c_void_p(result), c_int64(row.size)
        capfd.readouterr()
        assert runtime.runStage(handler, stage, ctypes.byref(context), program, *buffers)
        return set(re.findall(r"called (\w+)", capfd.readouterr().err))

    assert "cuModuleLoadData" in run("initialize", INITIALIZE)
    calls = run("execute", EXECUTE)
    assert "cuLaunchKernel" in calls
    assert not [name for name in calls if re.search("Module|Alloc|Free|Synchronize|HtoD", name)]
    assert taken == given
    with cuda.on_device(ordinal):
        return cuda.download(result, row.size, row.dtype, stream), taken


@pytest.mark.parametrize("ordinal, in_place", [(0, False), (1, True)])
def test_executing_only_queues_work(ordinal, in_place, capfd):
    row, table = np.int32([1, 2, 3, 4]), np.int32([2, 3, 5, 7])
    result, scratch = run_on_device(PROGRAM, row, ordinal, in_place, capfd)
    assert scratch
    for _ in range(3):
        row = row[::-1] * table
    assert result.tolist() == row.tolist()


def pool(x):
    return max_pool(jax.nn.relu(x), (9,))


def pull_back(layer):
    return lambda x: jax.vjp(layer, x)[1](x)[0]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (accelerate(pool), pool),
        (accelerate(pull_back(pool)), pull_back(pool)),
        (pull_back(accelerate(jax.lax.cumsum)), pull_back(jax.lax.cumsum)),
    ],
)
def test_what_accelerate_lowers_for_a_gpu(ours, theirs, capfd):
    row = np.round(9 * normal(2048))
    module = jax.jit(ours).trace(row).lower(lowering_platforms=("cuda",)).compiler_ir()
    ops = list(module.body.operations[0].entry_block)
    assert [op.operation.name for op in ops] == ["stablehlo.custom_call", "func.return"]
    program = ops[0].attributes["mhlo.backend_config"]["program"].value.encode()
    assert run_on_device(program, row, 0, False, capfd)[0].tolist() == theirs(row).tolist()
