"""What a scene was made from: a file or a dict, the keys that were set, and the arrays that stand for files."""

import json
import os
import uuid
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._arrays import host_array
from ._errors import InputError

PathLike = str | os.PathLike[str]
_POSE_FILES = ("deformation.labels", "deformation.weights")


@dataclass(frozen=True)
class ArrayFile:
    key: str
    array: NDArray[Any]

    def write(self, prefix: str) -> str:
        """Returns its path, which starts with `prefix`. It ends in a checksum, so it replaces no other array's file."""
        array = np.ascontiguousarray(self.array)
        checksum = zlib.crc32(array.data, zlib.crc32(f"{array.shape}{array.dtype}".encode()))
        path = Path(f"{prefix}{self.key.replace('.', '_')}_{checksum:08x}.npy")
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{uuid.uuid4()}.npy")
        np.save(unfinished, array)
        return str(unfinished.replace(path))


Naming = Callable[[ArrayFile], str]


def _plain(key: str, value: Any, files: list[ArrayFile]) -> Any:
    """A copy in JSON's types, but for the arrays that stand for files, which are added to `files`."""

    def inner(name: object, item: Any) -> Any:
        return _plain(f"{key}.{name}".lstrip("."), item, files)

    if isinstance(value, Mapping):
        return {str(name): inner(name, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [inner(place, item) for place, item in enumerate(value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int):
        return value
    array = host_array(key, value)
    if key in ("volume.file", *_POSE_FILES) or (key.startswith("reference.") and array.ndim >= 2):
        files.append(ArrayFile(key, array))
        return files[-1]
    if not np.isfinite(array).all():
        raise InputError(f"{key}: found a number that is not finite")
    return array.tolist()


def _from_folder(key: str, value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return {name: _from_folder(f"{key}.{name}".lstrip("."), item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_from_folder(key, item, folder) for item in value]
    is_path = key.endswith((".file", ".texels", *_POSE_FILES)) or (
        key.startswith("reference.") and not key.endswith(".values")
    )
    return str(folder / value) if is_path and isinstance(value, str) and value != "null" else value


def assignments(keys: Mapping[str, Any], naming: Naming | None = None) -> list[str]:
    """As --set takes them. Text stays as it would be typed there."""
    texts = {key: naming(value) if naming and isinstance(value, ArrayFile) else value for key, value in keys.items()}
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value, default=naming)}"
        for key, value in texts.items()
    ]


def plain_keys(keys: Mapping[str, Any] | None, files: list[ArrayFile]) -> dict[str, Any]:
    if not isinstance(keys, Mapping | None):
        raise InputError(f'set: found {type(keys).__name__}; expected a dict, such as {{"render.width": 256}}')
    return {str(key): _plain(str(key), value, files) for key, value in (keys or {}).items()}


class Source:
    def __init__(self, scene: PathLike | Mapping[str, Any], keys: Mapping[str, Any] | None) -> None:
        if not isinstance(scene, str | os.PathLike | Mapping):
            raise InputError(f"scene: found {type(scene).__name__}; expected the path of a scene file, or a dict")
        self.files: list[ArrayFile] = []
        self._content = _plain("", scene, self.files) if isinstance(scene, Mapping) else None
        self.name = "scene" if isinstance(scene, Mapping) else os.fsdecode(_c.encoded("scene", scene))
        self._folder = Path.cwd()
        if isinstance(keys, Mapping) and {"volume", "volume.file", "volume.synthetic"} & set(keys):
            self.files = [file for file in self.files if file.key != "volume.file"]
        self._keys = plain_keys(keys, self.files)

    def keys(self) -> dict[str, Any]:
        """With their paths from the present working folder."""
        return self._keys if Path.cwd() == self._folder else dict(_from_folder("", self._keys, self._folder))

    def path(self) -> str:
        """From the present working folder."""
        return self.name if Path.cwd() == self._folder else str(self._folder / self.name)

    def volume(self) -> NDArray[Any] | None:
        return next((file.array for file in self.files if file.key == "volume.file"), None)

    def has_pose_array(self) -> bool:
        return any(file.key in _POSE_FILES for file in self.files)

    def text(self, naming: Naming) -> bytes | None:
        return None if self._content is None else json.dumps(self._content, default=naming).encode()

    def reference_assignments(self, naming: Naming) -> list[str]:
        """Those that give a saved scene its reference, if arrays hold that."""
        if not any(file.key.startswith("reference") for file in self.files):
            return []
        given = {**(self._content or {}), **self.keys()}
        return assignments({key: value for key, value in given.items() if key.startswith("reference")}, naming)
