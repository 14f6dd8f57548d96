"""Runs a program on PyTorch's tensors, with its memory, and its threads or its stream."""

import ctypes
import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch

from pane import _core, _graph
from pane._core import View
from pane._elements import NAMES
from pane._gpu import Gpu, find_gpu
from pane._program import CACHE_SIZE, Program
from pane._text import Operand, Pattern, pattern_of

#: Writes a program's ops. It takes a graph, a tensor for each argument, any carrier of sizes,
#: and then the options.
Body = Callable[..., list[_graph.Tensor]]

GPU_TARGET = "rocm" if torch.version.hip else "cuda"


@functools.lru_cache(CACHE_SIZE)
def _write(
    body: Body,
    operands: tuple[Operand, ...],
    sizes: Pattern | None,
    options: tuple[Hashable, ...],
) -> Program:
    graph = _graph.Graph(body.__name__)
    if sizes is not None:
        operands += (Operand(NAMES.index("i8"), (*sizes, 0)),)
    return graph.give(body(graph, *map(graph.take, operands), *options), "auto")


@functools.cache
def _find_team() -> int:
    """The function that starts PyTorch's OpenMP team, or 0.

    That team spins between PyTorch's ops, so other threads would find no free core.
    """
    # In the loader's order, since a preloaded OpenMP replaces PyTorch's own.
    for library in (None, torch._C.__file__):
        if start := getattr(ctypes.CDLL(library), "GOMP_parallel", None):
            return ctypes.cast(start, ctypes.c_void_p).value or 0
    return 0


def _view(tensor: Any, gpu: Gpu | None) -> View:
    if gpu:
        return gpu.view(gpu.make_dense(tensor.detach()), gpu.stream, may_write=True)
    tensor = tensor.contiguous()
    view = _core.view_dlpack(torch._C._to_dlpack(tensor), tensor)
    return view if view.is_dense else view.pack()


def fill(
    results: Sequence[torch.Tensor],
    body: Body,
    arguments: Sequence[torch.Tensor],
    *options: Hashable,
    sizes: Sequence[int] | None = None,
) -> None:
    """Writes to `results`, which are new and dense in the order of the program's axes."""
    first = results[0]
    gpu = find_gpu(torch, GPU_TARGET, first.get_device(), first) if first.is_cuda else None
    views = [_view(argument, gpu) for argument in arguments]
    operands = tuple(Operand(view.element, pattern_of(view.shape)) for view in views)
    program = _write(body, operands, None if sizes is None else pattern_of(sizes), options)
    if sizes is not None:
        views.append(views[0].carry_sizes(sizes))
    homes = [_view(result, gpu) for result in results]
    program.fill(views, homes, gpu, torch.get_num_threads(), _find_team())
