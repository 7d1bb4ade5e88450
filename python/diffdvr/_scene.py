"""A scene that stays loaded on its device."""

import ctypes
import itertools
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._arrays import Loans, place_of
from ._calls import Call, Handle, planned_shape, view_numbers
from ._errors import InputError
from ._files import write_image
from ._source import ArrayFile, PathLike, Source, assignments
from ._watching import Watch


class Scene:
    """A scene, loaded once, that renders with any values in place of its own, and gives their gradients.

    The parameters are `tf`, `volume`, `camera`, `step` and `rays`; a neural volume has `weights` for `volume`.
    Meshes have `poses`, `vertices` and `colors`, and a `deformation` has `bones` and `skinning`.
    Their arrays may have any real type and strides.
    Results are float32: NumPy's, or if the call is given an array on a GPU, of that array's kind and on that GPU.

    Args:
        scene: The path of a scene file; or its content as a dict, whose paths start from the working folder. There,
            `volume.file` and the files of `deformation` and `reference` may be arrays. Leave those unchanged while the
            scene is in use.
        device: "auto", "cpu", "cuda" or "cuda:N", or a `torch.device`.
        set: Keys to change, as with `--set`: `{"render.width": 256}`.
        threads: How many to use on the CPU. By default, all that the process may use.
    """

    __module__ = "diffdvr"

    def __init__(
        self,
        scene: PathLike | Mapping[str, Any],
        device: object = "auto",
        set: Mapping[str, Any] | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 4096):
            raise InputError(f"threads: found {threads!r}; expected a whole number from 1 to 4096")
        self._open(Source(scene, set), "auto" if device is None else str(device), threads)

    def _open(self, source: Source, device: str, threads: int | None) -> None:
        self._source, self._asked_device, self._threads = source, device, threads
        handle, watch, loans = Handle(_c.scene_close), Watch(), Loans()
        with tempfile.TemporaryDirectory() as folder:

            def naming(file: ArrayFile) -> str:
                # Of the arrays, loading reads only a scanner's from files: they tell its geometry.
                is_read = file.key not in ("volume.file", "reference.image", "reference.views")
                return file.write(folder + os.sep) if is_read else "array.npy"

            options = _c.SceneOptions(
                ctypes.sizeof(_c.SceneOptions),
                _c.encoded("scene", source.path()),
                source.text(naming),
                *_c.texts("set", assignments(source.keys(), naming)),
                None if source.volume() is None else ctypes.pointer(loans.lend("volume.file", source.volume())),
                _c.encoded("device", device),
                threads or 0,
                watch.callback,
            )
            watch.check(_c.scene_open(options, handle.pointer))
        kind, index = ctypes.c_int32(), ctypes.c_int32()
        _c.check(_c.scene_device(handle.pointer, kind, index))
        self._device = _c.device_name(kind.value, index.value)
        self._open_handle: Handle | None = handle

    @property
    def _handle(self) -> Handle:
        if (handle := self._open_handle) is None:
            raise InputError("scene: it is closed; open it again with diffdvr.Scene")
        return handle

    @property
    def device(self) -> str:
        """Where it runs: "cpu" or "cuda:N", as PyTorch spells it."""
        return self._device

    @property
    def parameters(self) -> Mapping[str, NDArray[np.float32]]:
        """The scene's own values, by name. Each look-up makes a copy."""
        return _Parameters(self)

    def render(self, *, views: Iterable[int] | None = None, **values: Any) -> Any:
        """Renders `[view, row, column, 4]`: premultiplied red, green, blue and alpha, with the top row first.

        The result belongs to no framework's graph. For that, use `diffdvr.torch.render` or `diffdvr.jax.render`.

        Args:
            views: Only these views, in this order.
            **values: Parameters that take the place of the scene's own, for this call only.
        """
        place = place_of(values.values())
        call = Call(self._handle, values, view_numbers(views), place)
        return call.render(place.empty(call.shape("images")))

    def backward(
        self, d_images: Any, wrt: str | Iterable[str], *, views: Iterable[int] | None = None, **values: Any
    ) -> dict[str, Any]:
        """Gives the gradients of `sum(d_images * images)`, by name. They are NaN if `d_images` is not finite.

        Args:
            d_images: Your loss's derivative by the images, in their shape.
            wrt: The parameters to differentiate by. Each gradient has the shape of the values given; or if none are, of
                the scene's own for the chosen views.
            views: As for `render`.
            **values: As for `render`.
        """
        if not isinstance(wrt, Iterable):
            raise InputError(f'wrt: found {wrt!r}; expected a list of names, such as ["tf", "camera"]')
        place = place_of([d_images, *values.values()])
        call = Call(self._handle, values, view_numbers(views), place)
        names = [wrt] if isinstance(wrt, str) else wrt
        return call.backward(d_images, None, {name: place.empty(call.shape(name)) for name in names})

    def jvp(self, tangents: Mapping[str, Any], *, views: Iterable[int] | None = None, **values: Any) -> Any:
        """Forward mode: gives the images' derivative along `tangents`, in the images' shape.

        Args:
            tangents: By name, a change of each parameter, in its shape.
            views: As for `render`.
            **values: As for `render`.
        """
        if not isinstance(tangents, Mapping):
            raise InputError(f'tangents: found {type(tangents).__name__}; expected a dict, such as {{"tf": change}}')
        place = place_of([*tangents.values(), *values.values()])
        call = Call(self._handle, values, view_numbers(views), place)
        return call.jvp(tangents, place.empty(call.shape("images")))

    def save(self, path: PathLike, *, views: Iterable[int] | None = None, **values: Any) -> None:
        """Writes a scene file from which `diffdvr render` gives what `render` does with these arguments.

        Arrays that no file holds go beside it, as `NAME_volume.npy`, say. It refuses to replace a file that the scene
        has read, other than its own; `rays` and a step for each ray; and what is outside a key's limits, such as a
        function's negative absorption.
        """
        name = _c.encoded("path", path)
        if self._source.has_pose_array():
            values.setdefault("skinning", self.parameters["skinning"])
        call = Call(self._handle, values, view_numbers(views), place_of(values.values()))
        prefix = os.fsdecode(name).removesuffix(".json") + "_"
        call.save(name, self._source.reference_assignments(lambda file: file.write(prefix)))

    def close(self) -> None:
        """Frees the scene's memory now. Leaving a `with` block does the same, as does dropping the scene."""
        self._open_handle = None

    def __enter__(self) -> "Scene":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Source, str, int | None]:
        """A copy, as for a worker process, loads the scene again."""
        return self._source, self._asked_device, self._threads

    def __setstate__(self, state: tuple[Source, str, int | None]) -> None:
        self._open(*state)

    def __repr__(self) -> str:
        if self._open_handle is None:
            return f"<diffdvr.Scene {self._source.name!r}, closed>"
        views, rows, columns, _ = planned_shape(self._handle, "images", {})
        return f"<diffdvr.Scene {self._source.name!r}: {views} x {columns} x {rows} pixels on {self.device}>"

    def _repr_png_(self) -> bytes | None:
        """Its first view, for Jupyter."""
        if self._open_handle is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            write_image(path := Path(folder, "view.png"), self.render(views=[0])[0])
            return path.read_bytes()


class _Parameters(Mapping[str, NDArray[np.float32]]):
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        handle = scene._handle
        names = (_c.parameter_name(handle.pointer, index) for index in itertools.count())
        self._names = [name.decode() for name in itertools.takewhile(bool, names)]

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        handle = self._scene._handle
        if name not in self._names:
            raise _UnknownNameError(f"{name!r} is no parameter of this scene; expected one of {', '.join(self._names)}")
        values = np.empty(planned_shape(handle, name, {}), np.float32)
        _c.check(_c.parameter(handle.pointer, name.encode(), Loans().lend(name, values)))
        return values

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<parameters { ({name: planned_shape(self._scene._handle, name, {}) for name in self}) }>"


class _UnknownNameError(InputError, KeyError):
    __str__ = InputError.__str__  # a KeyError would quote its message
