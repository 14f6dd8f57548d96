"""Takes arrays from any library, and gives results back in the same kind."""

import functools
import reprlib
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pane import _core, _dlpack
from pane._core import View
from pane._dlpack import library_of
from pane._dlpack import to_numpy as to_numpy
from pane._elements import DTYPES, ELEMENTS, NARROWER, element_of, kind_of
from pane._errors import BadInputError
from pane._gpu import Gpu, find_gpu

_SCALARS = (int, float, complex, str, bytes, np.generic)
_MAX_RANK = 64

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
    name = library.__name__ if library else ""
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
    name = library.__name__ if library else ""
    may_write = name in ("torch", "cupy")
    if _dlpack.is_small_jax_array(array):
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


def check_unmasked(value: Any, depth: int = 0) -> None:
    """Refuses an array with a mask, also within the sequences that NumPy would look into."""
    kind = type(value)
    if kind is np.ndarray or issubclass(kind, _SCALARS) or depth > _MAX_RANK:
        return
    # pandas has a method of that name.
    has_mask = hasattr(kind, "mask") and not callable(kind.mask) and value.mask is not None
    if has_mask or hasattr(kind, "get_mask"):
        raise BadInputError("an array has a mask, which Pane would lose; fill it")
    if hasattr(kind, "__array__"):
        # A variable of a netCDF file, for one, turns into a masked array.
        if depth and not isinstance(value, np.ndarray) and not is_foreign(value):
            check_unmasked(np.asanyarray(value))
    elif hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not memoryview:
        if not all(issubclass(each, _SCALARS) for each in set(map(type, value))):
            for item in value:
                check_unmasked(item, depth + 1)


def _check_integers_kept(items: Any, array: np.ndarray[Any, Any]) -> None:
    """NumPy makes floats of a list that mixes kinds of numbers, which rounds large integers."""
    large = abs(array) >= 2**53
    if not large.any():
        return
    for item, kept in zip(np.array(items, object)[large], array[large].tolist(), strict=True):
        if isinstance(item, int | np.integer) and int(item) != kept:
            raise BadInputError(f"a list holds {item}, which is not a value of {array.dtype}")


def as_numpy(value: Any) -> np.ndarray[Any, Any]:
    """`value` as a plain array, whose dtype is one of DTYPES."""
    check_unmasked(value)
    array = np.asanyarray(value)
    check_unmasked(array)
    array = np.asarray(array)
    if array.dtype == object and array is not value:
        raise BadInputError(f"expected an array, but got {reprlib.repr(value)}")
    if isinstance(value, Sequence) and array.dtype in (np.float64, np.complex128):
        _check_integers_kept(value, array)
    return array.astype(DTYPES[element_of(array.dtype)], copy=False)


def is_foreign(value: Any) -> bool:
    """Whether `value` is an array of a library other than NumPy."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray)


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
    if donor.shape == result.shape and donor.dtype == result.dtype:
        return donor
    return donor.reshape(-1).view(result.dtype).reshape(result.shape)


def narrow_exactly(array: np.ndarray[Any, Any], role: str, why: str) -> np.ndarray[Any, Any]:
    """A 64-bit `array` in 32 bits. No element may change."""
    with np.errstate(all="ignore"):
        narrowed = array.astype(NARROWER[array.dtype])
    changed = array[(narrowed != array) & (array == array)]
    if changed.size:
        raise BadInputError(
            f"{role} holds {changed[0]}, which is not a value of {narrowed.dtype}, and {why}"
        )
    return narrowed


def scalar_of(value: Any, dtype: np.dtype[Any], role: str) -> np.ndarray[Any, Any]:
    """`value` as a rank-0 array. It may be rounded to a float, but no integer may change."""
    check_unmasked(value)
    try:
        kind = np.asarray(value).dtype.kind
        if kind not in "SU" and (kind != "c" or dtype.kind == "c"):
            with np.errstate(all="ignore"):
                scalar = np.asarray(value, dtype)
            # A float without infinities overflows to NaN.
            must_equal = kind_of(ELEMENTS[dtype]) in "biu" or (
                np.isnan(scalar).any() and value == value
            )
            if scalar.ndim == 0 and (not must_equal or scalar.item() == value):
                return scalar
    except (OverflowError, TypeError, ValueError):
        pass
    raise BadInputError(f"{role} is {value!r}, which is not a value of {dtype}")
