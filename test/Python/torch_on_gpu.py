# REQUIRES: pytest, torch
# RUN: env LD_LIBRARY_PATH=%sim PYTHONPATH=$PYTHONPATH:%S/Inputs %pytest %s
"""The ops of `pane.torch` on the simulated driver.

PyTorch itself cannot use that driver. So its tensors check the kernels from the host, and a
stand-in checks the stream and the allocator.
"""

import numpy as np
import pytest
import simulated_cuda as cuda
import torch
from gpu_libraries import Library
from torch.nn import functional
from torch_checks import check_same, make_input, take_any_size  # noqa: F401

import pane.torch
from pane._axes import Axis
from pane._graph import Graph
from pane._torch import calls, pool_programs, scan_programs


@pytest.fixture(autouse=True)
def machine():
    calls._write.cache_clear()
    with cuda.on_device(0):
        yield
    # This reports any race between streams.
    for ordinal in range(2):
        with cuda.on_device(ordinal):
            cuda.call("cuCtxSynchronize")


CALLS = {
    "max_pool2d": (3, 2, 1, 1, True, True),
    "avg_pool2d": (3, 2, 1, True, False),
    "cumsum": (-1,),
    "cummax": (-1,),
    "logcumsumexp": (-1,),
}


@pytest.mark.parametrize("name", CALLS)
def test_kernels_and_gradients(name, monkeypatch):
    give = Graph.give
    monkeypatch.setattr(Graph, "give", lambda graph, results, _: give(graph, results, "cuda"))
    own = getattr(functional if "pool" in name else torch, name)
    x, earlier = make_input((2, 5, 12, 37), specials="max" in name), cuda.Marker(0)
    layouts = [x, x.contiguous(memory_format=torch.channels_last)] if "pool" in name else [x]
    for given in layouts:
        function = getattr(pane.torch, name)
        check_same(lambda x, f=function: f(x, *CALLS[name]), lambda x: own(x, *CALLS[name]), given)
    assert earlier.has_run


@pytest.fixture
def library(monkeypatch):
    library = Library("torch")
    library.get_num_threads, library._C.__file__ = torch.get_num_threads, torch._C.__file__
    library.Array.is_cuda = True
    library.Array.detach = lambda array: array
    library.Array.get_device = lambda array: array.device
    monkeypatch.setattr(calls, "torch", library)
    return library


@pytest.mark.parametrize("ordinal", [0, 1])
def test_a_pool_and_its_gradient_stay_in_the_stream(library, ordinal):
    host = torch.randn(3, 40, requires_grad=True)
    pool = pool_programs.Pool((Axis(3, 2, low=1, high=1),), channels_last=False)
    x = library.put(host.detach().numpy(), ordinal)
    values, gradient = (library.empty((3, n), np.float32, ordinal) for n in (20, 40))
    choices = library.empty((3, 20), np.uint8, ordinal)
    with cuda.on_device(ordinal):
        earlier = cuda.Marker(x.stream)
    calls.fill([values, choices], pool_programs.maxima_and_choices, [x], pool)
    calls.fill([gradient], pool_programs.scatter, [values, choices], pool, sizes=x.shape)
    assert not earlier.has_run and cuda.current_device() == 0
    expected = functional.max_pool1d(host, 3, 2, 1)
    assert values.tolist() == expected.tolist()
    assert gradient.tolist() == torch.autograd.grad(expected, host, expected)[0].tolist()


def test_temporaries_are_the_librarys_memory(library):
    host = np.arange(20_000, dtype=np.float32).reshape(1, -1) % 3
    x, sums = library.put(host), library.empty(host.shape, np.float32)
    blocks = len(library.blocks)
    pane.release_memory()
    calls.fill([sums], scan_programs.sums, [x], False)
    assert sums.tolist() == host.cumsum(1).tolist()
    assert len(library.blocks) > blocks
    before = cuda.free_bytes()
    pane.release_memory()
    assert cuda.free_bytes() == before
