"""Takes arrays from any library, and gives results back in the same kind."""

import reprlib
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import ml_dtypes  # noqa: F401  (registers bfloat16 and the 8-bit floats with NumPy)
import numpy as np

from pane import _core
from pane._core import View
from pane._errors import BadInputError

# An element type is its index in these lists.
NAMES = [name for name, _ in _core.ELEMENTS]
DTYPES = [np.dtype(dtype) for _, dtype in _core.ELEMENTS]
_ELEMENTS = {dtype: index for index, dtype in enumerate(DTYPES)}

# What JAX makes of each 64-bit type outside its x64 mode.
NARROWER: dict[Any, np.dtype[Any]] = {
    np.dtype(f"{kind}{size}"): np.dtype(f"{kind}{size // 2}")
    for kind, size in [("i", 8), ("u", 8), ("f", 8), ("c", 16)]
}
_BYTE = _ELEMENTS[np.dtype(np.uint8)]
# Older versions of PyTorch have these types, but pass them through DLPack only as bytes.
_FLOAT8 = {index for index, dtype in enumerate(DTYPES) if dtype.name.startswith("float8")}
_SCALARS = (int, float, complex, str, bytes, np.generic)
_MAX_RANK = 64

_DEVICE_ALIGNMENT = 16
_DLPACK_TARGETS = {2: "cuda", 13: "cuda", 10: "rocm"}
_DLPACK_DEFAULT_STREAMS = {"cuda": 1, "rocm": 0}


def element_of(dtype: Any) -> int:
    """The element type for a dtype of NumPy, JAX, CuPy or PyTorch, or for its name."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    try:
        # NumPy would take None for float64.
        return _ELEMENTS[np.dtype(object if dtype is None else dtype).newbyteorder("=")]
    except (KeyError, TypeError):
        names = ", ".join(map(str, DTYPES))
        raise BadInputError(f"the dtype {dtype} is not supported; these are: {names}") from None


def to_numpy(view: View) -> Any:
    return np.ndarray(view.shape, DTYPES[view.element], view)  # type: ignore[arg-type, unused-ignore]


def _to_jax(jax: Any, view: View) -> Any:
    array = jax.dlpack.from_dlpack(view.export())
    if array.dtype != DTYPES[view.element]:
        raise BadInputError(
            f"JAX would narrow a result from {DTYPES[view.element]} to {array.dtype}; "
            "turn on its x64 mode, or pass NumPy arrays"
        )
    return array


def _to_torch(torch: Any, view: View) -> Any:
    if view.element not in _FLOAT8:
        return torch.from_dlpack(view.export())
    dtype = getattr(torch, DTYPES[view.element].name)
    return torch.from_dlpack(view.reinterpret(_BYTE).export()).view(dtype)


def _view_dlpack(array: Any, library: str, **options: int) -> View:
    source = array if library in ("torch", "cupy") else None
    if library == "torch" and array.itemsize == 1 and array.is_floating_point():
        capsule = array.view(sys.modules["torch"].uint8).__dlpack__(**options)
        return _core.view_dlpack(capsule, source).reinterpret(element_of(array.dtype))
    return _core.view_dlpack(array.__dlpack__(**options), source)


class Place(NamedTuple):
    """Where a call's arrays are, and how results become arrays of that kind."""

    wrap: Callable[[View], Any] = to_numpy
    target: str = "cpu"
    ordinal: int = 0
    # None makes the call use the default stream, and wait for it.
    stream: int | None = None
    library: str = "numpy"


HOST = Place()


def library_of(array: Any) -> Any:
    for name, kind in (("torch", "Tensor"), ("jax", "Array"), ("cupy", "ndarray")):
        module = sys.modules.get(name)
        if module and isinstance(array, getattr(module, kind)):
            return module
    return None


def _check_untracked(torch: Any, tensor: Any) -> None:
    if tensor.requires_grad or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None:
        raise BadInputError("a tensor carries a gradient, which Pane would lose; detach it")
    if torch.jit.is_tracing():
        raise BadInputError("torch.jit.trace would record Pane's result as a constant")
    if torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None:
        raise BadInputError("make_fx would record Pane's result as a constant")


def _view_foreign(array: Any) -> tuple[View, Place]:
    library = library_of(array)
    name = library.__name__ if library else ""
    if name == "jax" and isinstance(array, library.core.Tracer):
        raise BadInputError("an argument is being traced by JAX; use pane.jax.kernel there")
    if name == "torch":
        check_unmasked(array)
        _check_untracked(library, array)
        array = array.resolve_conj().resolve_neg()
    kind, ordinal = array.__dlpack_device__()
    target = _DLPACK_TARGETS.get(kind, "cpu")

    def wrap(view: View) -> Any:
        if name == "jax":
            return _to_jax(library, view)
        if name == "torch":
            return _to_torch(library, view)
        return library.from_dlpack(view.export()) if library else view.export()

    if target == "cpu":
        if not library:
            return _core.view_dlpack(array, None), HOST
        return _view_dlpack(array, name), Place(wrap, library=name)
    stream = None
    if name == "torch":
        array, stream = array.contiguous(), library.cuda.current_stream(ordinal).cuda_stream
        array = array.clone() if array.data_ptr() % _DEVICE_ALIGNMENT else array
    elif name == "cupy":
        array, stream = library.asarray(array, order="C"), library.cuda.get_current_stream().ptr
        array = array.copy() if array.data.ptr % _DEVICE_ALIGNMENT else array
    view = _view_dlpack(array, name, stream=stream or _DLPACK_DEFAULT_STREAMS[target])
    return view, Place(wrap, target, ordinal, stream, name)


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


def view_all(arrays: Sequence[Any]) -> tuple[list[View], Place]:
    """The place is that of the first array on a GPU, or else the first that is not NumPy's."""
    views = []
    place = HOST
    for array in arrays:
        if type(array) is np.ndarray and (element := _ELEMENTS.get(array.dtype)) is not None:
            views.append(_core.view_buffer(array, element))
        elif not is_foreign(array):
            plain = as_numpy(array)
            views.append(_core.view_buffer(plain, element_of(plain.dtype)))
        else:
            view, own = _view_foreign(array)
            views.append(view)
            if place is HOST or (place.target == "cpu" and own.target != "cpu"):
                place = own
    return views, place


def wrap_result(view: View, place: Place) -> Any:
    """A result as an array of the kind that `place` asks for."""
    result, donor = place.wrap(view), view.source
    if donor is None:
        return result
    if (torch := sys.modules.get("torch")) and isinstance(donor, torch.Tensor):
        # Autograd may have saved the old elements, and must learn that they are gone.
        torch.autograd.graph.increment_version(donor)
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
            must_equal = dtype.kind in "biu" or (np.isnan(scalar).any() and value == value)
            if scalar.ndim == 0 and (not must_equal or scalar.item() == value):
                return scalar
    except (OverflowError, TypeError, ValueError):
        pass
    raise BadInputError(f"{role} is {value!r}, which is not a value of {dtype}")
