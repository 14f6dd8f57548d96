"""Takes arrays from any library, and gives results back in the same kind."""

import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pane import _core, _dlpack
from pane._core import View
from pane._dlpack import is_foreign, library_of, name_of
from pane._dlpack import to_numpy as to_numpy
from pane._elements import ELEMENTS, element_of
from pane._errors import BadInputError
from pane._gpu import Gpu, find_gpu
from pane._values import as_numpy, check_unmasked

# By DLPack's device type: kDLCUDA, kDLCUDAManaged and kDLROCM.
_DLPACK_TARGETS = {2: "cuda", 13: "cuda", 10: "rocm"}


class Place(NamedTuple):
    """Where a call's arrays are, and how results become arrays of that kind."""

    wrap: Callable[[View], Any] = to_numpy
    library: str = "numpy"
    gpu: Gpu | None = None


HOST = Place()


def _refuse_compiling() -> None:
    raise BadInputError(
        "torch.compile cannot trace this function of Pane; "
        "use pane.torch, or wrap the call in torch.compiler.disable"
    )


def _check_untracked(torch: Any, tensor: Any) -> None:
    if "torch._dynamo" in sys.modules and torch.compiler.is_compiling():
        # The tracer would swallow an exception, and go on to fail without a reason.
        torch.compiler.disable(_refuse_compiling)()
    is_recorded = tensor.requires_grad and torch.is_grad_enabled()
    if is_recorded or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise BadInputError(
            "a tensor carries a gradient, which Pane would lose; detach it, or use pane.torch"
        )
    if torch.jit.is_tracing():
        raise BadInputError("torch.jit.trace would record Pane's result as a constant")
    if torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None:
        raise BadInputError("make_fx would record Pane's result as a constant")


def _resolve(array: Any) -> Any:
    """A foreign array whose memory holds all that it means."""
    library = library_of(array)
    name = name_of(library)
    if name == "jax" and isinstance(array, library.core.Tracer):
        raise BadInputError("an argument is being traced by JAX; use pane.jax.kernel there")
    if name != "torch":
        return array
    check_unmasked(array)
    _check_untracked(library, array)
    # DLPack refuses such a tensor even while no gradient is recorded.
    array = array.detach() if array.requires_grad else array
    return array.resolve_conj().resolve_neg()


def _view_foreign(array: Any, place: Place, keeps_layout: bool) -> tuple[View, Place]:
    """Also gives the call's place, given the one that earlier arguments have."""
    array = _resolve(array)
    library = library_of(array)
    name = name_of(library)
    may_write = name in ("torch", "cupy")
    if _dlpack.is_packed_jax_array(array):
        own_place = Place(functools.partial(_dlpack.export_to, library), name)
        return view_one(np.asarray(array))[0], own_place if place is HOST else place
    kind, ordinal = array.__dlpack_device__()
    if kind not in _DLPACK_TARGETS:
        if not library:
            return _core.view_dlpack(array, None), place
        if place is HOST:
            place = Place(functools.partial(_dlpack.export_to, library), name)
        return _dlpack.view_array(array, may_write), place

    own = find_gpu(library, _DLPACK_TARGETS[kind], ordinal, array)
    gpu = place.gpu or own
    if (own.target, own.ordinal) != (gpu.target, gpu.ordinal):
        raise BadInputError("the arguments are on different GPUs")
    is_guest = own.library is not gpu.library
    # Another library would reuse the array's memory with no regard for the call's stream.
    gpu.must_wait |= is_guest
    if not keeps_layout:
        array = own.make_dense(array)
    view = own.view(array, gpu.stream, may_write and not is_guest)
    return view, place if place.gpu else Place(gpu.wrap, name, gpu)


def view_one(array: Any, place: Place = HOST, keeps_layout: bool = True) -> tuple[View, Place]:
    """Also gives the call's place, given the one that earlier arguments have.

    That is the place of the first array on a GPU, or else of the first that is not NumPy's.
    """
    if type(array) is np.ndarray and (element := ELEMENTS.get(array.dtype)) is not None:
        view = _core.view_buffer(array, element)
    elif not is_foreign(array):
        plain = as_numpy(array)
        view = _core.view_buffer(plain, element_of(plain.dtype))
    else:
        view, place = _view_foreign(array, place, keeps_layout)
    return view if keeps_layout or view.is_dense else view.pack(), place


def view_all(arrays: Sequence[Any], place: Place = HOST) -> tuple[list[View], Place]:
    """Dense views, for which some arrays may have to be copied."""
    views = []
    for array in arrays:
        view, place = view_one(array, place, False)
        views.append(view)
    return views, place


def note_write(array: Any) -> None:
    """Autograd may have saved the old elements, and must learn that they are gone."""
    if (torch := sys.modules.get("torch")) and isinstance(array, torch.Tensor):
        torch.autograd.graph.increment_version(array)


def wrap_result(view: View, place: Place) -> Any:
    """A result as an array of the kind that `place` asks for."""
    result, donor = place.wrap(view), view.source
    if donor is None:
        return result
    note_write(donor)
    # A new array would keep its donor alive, and so every earlier step of a loop.
    if type(donor) is not type(result):
        return result
    return _dlpack.recast(donor, result.shape, result.dtype)
