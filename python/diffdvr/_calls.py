"""One call on an open scene or model."""

import ctypes
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from . import _c
from ._arrays import Place, Shape, described, host_array, named
from ._errors import InputError
from ._watching import Watch, warn


class Handle:
    """An open scene or model. Each call keeps it alive, so another thread that closes it frees nothing in use."""

    def __init__(self, close: Callable[[ctypes.c_void_p], None]) -> None:
        self.pointer, self._close = ctypes.c_void_p(), close

    def __del__(self) -> None:
        self._close(self.pointer)


def view_numbers(views: Iterable[int] | None) -> tuple[int, ...] | None:
    if views is None:
        return None
    try:
        listed = host_array("views", views).tolist() if hasattr(views, "shape") else list(views)
        numbers = tuple(map(operator.index, listed))
        if any(isinstance(view, bool) for view in listed) or any(abs(number) >= 2**63 for number in numbers):
            raise TypeError
        return numbers
    except TypeError:
        raise InputError(f"views: found {views!r}; expected a list of the views' numbers, such as [0, 2]") from None


def _struct(parameters: tuple[Any, int], views: Sequence[int] | None) -> _c.Call:
    call = _c.Call(ctypes.sizeof(_c.Call), *parameters)
    if views is not None:  # one more, so that an empty list has an address
        call.views, call.view_count = (ctypes.c_int64 * (len(views) + 1))(*views), len(views)
    return call


def _shape(handle: Handle, call: _c.Call, name: str) -> Shape:
    lengths, count = (ctypes.c_int64 * 4)(), ctypes.c_int32()
    _c.check(_c.shape(handle.pointer, call, _c.encoded("a parameter's name", name), lengths, count))
    return tuple(lengths[: count.value])


def planned_shape(handle: Handle, name: str, shapes: Mapping[str, Shape], views: Sequence[int] | None = None) -> Shape:
    """Of "images" or a parameter, in a call with values of these shapes."""
    return _shape(handle, _struct(named({key: described(shape) for key, shape in shapes.items()}), views), name)


def _warn_of_unclear_rows(handle: Handle, call: _c.Call, views: Sequence[int]) -> None:
    for each in call.parameters[: call.parameter_count]:
        has_rows = (each.name, each.array.ndim) in ((b"camera", 2), (b"step", 3))
        if has_rows and each.array.shape[0] == len(views) == planned_shape(handle, "images", {})[0]:
            warn(
                f"{each.name.decode()}: its rows count as the scene's views in their own order, and not in that of "
                "`views`, which is as long; to be plain, leave `views` out and reorder the images"
            )


class Call:
    """Its results are arrays of the caller's."""

    def __init__(self, handle: Handle, values: Mapping[str, Any], views: Sequence[int] | None, place: Place) -> None:
        self._handle, self._place, self._loans = handle, place, place.loans()
        with place.entered():
            self._struct = _struct(self._loans.lend_all(values), views)
        self._struct.stream, self._struct.waits = place.stream, place.waits
        if views and list(views) != list(range(len(views))):
            _warn_of_unclear_rows(handle, self._struct, views)

    def shape(self, name: str) -> Shape:
        return _shape(self._handle, self._struct, name)

    def render(self, images: Any) -> Any:
        with self._place.entered():
            self._run(_c.render, self._loans.lend("images", images))
        return images

    def backward(self, d_images: Any, images: Any, gradients: dict[str, Any]) -> dict[str, Any]:
        with self._place.entered():
            known = None if images is None else self._loans.lend("images", images)
            self._run(_c.backward, self._loans.lend("d_images", d_images), known, *self._loans.lend_all(gradients))
        return gradients

    def jvp(self, tangents: Mapping[str, Any], result: Any) -> Any:
        with self._place.entered():
            self._run(_c.jvp, *self._loans.lend_all(tangents), self._loans.lend("result", result))
        return result

    def save(self, path: bytes, overrides: Sequence[str]) -> None:
        with self._place.entered():
            self._run(_c.scene_save, path, *_c.texts("set", overrides))

    def unpose(self, arrays: Mapping[str, Any]) -> None:
        with self._place.entered():
            self._run(_c.unpose, _c.UnposeArrays(ctypes.sizeof(_c.UnposeArrays), **self._pointers(arrays)))

    def evaluate(self, arrays: Mapping[str, Any]) -> None:
        """Of a model."""
        with self._place.entered():
            self._run(_c.model_evaluate, _c.ModelArrays(ctypes.sizeof(_c.ModelArrays), **self._pointers(arrays)))

    def rasterize(self, settings: _c.RasterSettings, arrays: Mapping[str, Any]) -> None:
        with self._place.entered():
            self._run(_c.rasterize, settings, _c.RasterArrays(ctypes.sizeof(_c.RasterArrays), **self._pointers(arrays)))

    def _pointers(self, arrays: Mapping[str, Any]) -> dict[str, Any]:
        return {name: ctypes.pointer(self._loans.lend(name, array)) for name, array in arrays.items()}

    def _run(self, function: Any, *arguments: Any) -> None:
        if self._place.only_queues:
            _c.check(function(self._handle.pointer, self._struct, *arguments))
            return
        watch = Watch()
        self._struct.callback = watch.callback
        watch.check(function(self._handle.pointer, self._struct, *arguments))
