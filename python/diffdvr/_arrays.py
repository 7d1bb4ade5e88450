"""Lends arrays of any framework to the library, and makes its results where they lie. It imports no framework."""

import contextlib
import ctypes
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._errors import InputError

Shape = tuple[int, ...]

_TYPE_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_LEGACY_STREAM = 1  # DLPack's number for CUDA's default stream

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _is_a(value: object, module: str, name: str) -> bool:
    """A module that is absent, or that another thread is still importing, has made no arrays."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_on_gpu(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return False
    if _is_a(value, "torch", "Tensor"):
        return bool(value.is_cuda)
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == _c.CUDA


def host_array(name: str, value: Any) -> NDArray[Any]:
    """As NumPy's, of a type that the library takes. It is copied only where it must be."""
    if _is_a(value, "jax.core", "Tracer"):
        raise InputError(f"{name}: JAX is tracing it, and only the parameters of diffdvr.jax.render may be traced")
    try:
        if _is_a(value, "numpy.ma", "MaskedArray") and value.mask.any():
            value = value.astype(np.promote_types(value.dtype, np.float32)).filled(np.nan)
        if _is_a(value, "torch", "Tensor"):
            value = value.detach().cpu()
            if value.is_floating_point() and value.element_size() < 4:
                value = value.float()
        array = np.asarray(value.get() if _is_a(value, "cupy", "ndarray") else value)
        if array.dtype.kind == "V" and not array.dtype.names:  # bfloat16 and its like
            array = array.astype(np.float32)
    except (TypeError, ValueError, RuntimeError) as error:
        cause = "join its tensors with torch.stack" if "requires grad" in str(error) else error
        raise InputError(f"{name}: expected an array of real numbers; {cause}") from None
    if array.dtype.kind not in _TYPE_CODES:
        found = type(value).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise InputError(f"{name}: found {found}; expected an array of real numbers")
    wanted = np.dtype(np.float64) if array.itemsize > 8 else array.dtype.newbyteorder("=")
    return np.require(array, wanted, "A")


def described(shape: Sequence[int]) -> _c.Array:
    """An array of which only the shape is known."""
    return _c.Array(None, _c.CPU, 0, len(shape), _TYPE_CODES["f"], 32, 1, (ctypes.c_int64 * len(shape))(*shape))


class Loans:
    """The arrays of one call. They stay alive as long as this does."""

    def __init__(self, stream: int | None = None) -> None:
        self._stream = stream
        self._owners: list[object] = []

    def lend(self, name: str, value: Any) -> _c.Array:
        if is_on_gpu(value):
            return self._through_dlpack(name, value)
        array = host_array(name, value)
        self._owners.append(array)
        lent = described(array.shape)
        lent.data, lent.type_code, lent.type_bits = array.ctypes.data, _TYPE_CODES[array.dtype.kind], 8 * array.itemsize
        lent.strides = (ctypes.c_int64 * array.ndim)(*(stride // array.itemsize for stride in array.strides))
        return lent

    def lend_all(self, values: Mapping[str, Any]) -> tuple[Any, int]:
        return named({name: self.lend(name, value) for name, value in values.items()})

    def _through_dlpack(self, name: str, value: Any) -> _c.Array:
        try:
            if _is_a(value, "torch", "Tensor"):  # whose stream is the call's, and whose __dlpack__ is slow to see that
                capsule = sys.modules["torch"].to_dlpack(value.resolve_neg())
            elif self._stream is None:
                capsule = value.__dlpack__()
            else:
                capsule = value.__dlpack__(stream=self._stream or _LEGACY_STREAM)
        except (BufferError, RuntimeError, TypeError) as error:
            raise InputError(f"{name}: expected a dense array of real numbers; {error}") from None
        # The capsule is not consumed, so it frees its tensor itself. That starts with a DLTensor.
        self._owners.append(capsule)
        return _c.Array.from_address(_capsule_pointer(capsule, b"dltensor"))


def named(arrays: Mapping[str, _c.Array]) -> tuple[Any, int]:
    """A list of named arrays and its length, for C."""
    items = [_c.NamedArray(_c.encoded("a parameter's name", name), array) for name, array in arrays.items()]
    return (_c.NamedArray * len(items))(*items), len(items)


class Place:
    """Where a call's results are made, and the stream that it works on. This one is the host."""

    stream = 0
    waits = False
    only_queues = False  # so a call is over at once, and needs no callback

    def empty(self, shape: Shape) -> Any:
        return np.empty(shape, np.float32)

    def entered(self) -> contextlib.AbstractContextManager[object]:
        return contextlib.nullcontext()

    def loans(self) -> Loans:
        return Loans(self.stream)


class TorchPlace(Place):
    def __init__(self, device: Any) -> None:
        self._torch, self._device = sys.modules["torch"], device
        self.only_queues = device.type == "cuda"
        if self.only_queues:
            self.stream = self._torch.cuda.current_stream(device).cuda_stream

    def empty(self, shape: Shape) -> Any:
        return self._torch.empty(shape, dtype=self._torch.float32, device=self._device)

    def entered(self) -> contextlib.AbstractContextManager[object]:
        is_elsewhere = self.only_queues and self._torch.cuda.current_device() != self._device.index
        return self._torch.cuda.device(self._device) if is_elsewhere else super().entered()


class _CupyPlace(Place):
    only_queues = True

    def __init__(self, device: Any) -> None:
        self._cupy, self._device = sys.modules["cupy"], device
        with device:
            self.stream = self._cupy.cuda.get_current_stream().ptr

    def empty(self, shape: Shape) -> Any:
        with self._device:
            return self._cupy.empty(shape, np.float32)

    def entered(self) -> contextlib.AbstractContextManager[object]:
        return self._cupy.cuda.Device(self._device.id)  # type: ignore[no-any-return]


class _StandardPlace(Place):
    """By the array API standard, which has no current stream. So a call waits until its results are there."""

    waits = True

    def __init__(self, array: Any) -> None:
        self._namespace, self._device = array.__array_namespace__(), array.device

    def empty(self, shape: Shape) -> Any:
        return self._namespace.empty(shape, dtype=self._namespace.float32, device=self._device)


def place_of(values: Iterable[Any]) -> Place:
    """That of the first one on a GPU."""
    for value in filter(is_on_gpu, values):
        if _is_a(value, "torch", "Tensor"):
            return TorchPlace(value.device)
        if _is_a(value, "cupy", "ndarray"):
            return _CupyPlace(value.device)
        if hasattr(value, "__array_namespace__"):
            return _StandardPlace(value)
        raise InputError(f"found {type(value).__name__} on a GPU; expected an array of PyTorch, CuPy or the array API")
    return Place()
