"""Checks arguments, and makes tensors of them."""

import functools
import inspect
import numbers
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor

from .._arrays import host_array
from .._errors import InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

TEXTURE_TYPES = ("surface", "vertex")


def known_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Any other keyword is an InputError that lists the function's own."""
    names = [name for name in inspect.signature(function).parameters if name not in ("self", "cls")]

    @functools.wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if unknown := keywords.keys() - names:
            raise InputError(f"{min(unknown)}: no such keyword; expected one of {', '.join(names)}")
        return function(*arguments, **keywords)

    return checked


def choice(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InputError(f"{name}: found {value!r}; expected one of {', '.join(choices)}")
    return value


def count(name: str, value: Any, least: int = 1) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name}: found {value!r}; expected a whole number from {least}")
    return int(value)


def tensor(name: str, value: Any, like: Tensor | None = None) -> Tensor:
    """Of the type and on the device of `like`. Without that a tensor stays, and all else goes to the GPU, if any."""
    if not isinstance(value, Tensor):
        device = like.device if like is not None else "cuda" if torch.cuda.is_available() else "cpu"
        dtype = torch.float32 if like is None else like.dtype
        return torch.from_numpy(host_array(name, value).astype("f8", order="C")).to(device, dtype)
    if like is not None:
        return value.to(like)
    return value if value.is_floating_point() else value.float()


def batch(name: str, value: Tensor, *axes: str | int) -> Tensor:
    """With a leading axis, which it may have already. Of its own axes, those that are numbers must be that long."""
    own = value.shape[-len(axes) :]
    if value.ndim - len(axes) not in (0, 1) or any(
        isinstance(axis, int) and axis != length for axis, length in zip(axes, own, strict=True)
    ):
        expected = ", ".join(map(str, axes))
        raise InputError(f"{name}: found the shape {list(value.shape)}; expected [{expected}] or [batch, {expected}]")
    return value if value.ndim > len(axes) else value[None]


def require_one_batch(**batches: Tensor) -> None:
    if len({len(each) for each in batches.values()} - {1}) > 1:
        found = ", ".join(f"{len(each)} of {name}" for name, each in batches.items())
        raise InputError(f"found batches of {found}; expected one size, or 1")


def points(vertices: Any) -> Tensor:
    """`[batch, vertex, 3]`."""
    return batch("vertices", tensor("vertices", vertices), "vertex", 3)


def rows(name: str, value: Any, like: Tensor, *axes: int) -> Tensor:
    """One for each of the batch `like`, or one for all."""
    found = batch(name, tensor(name, value, like), *axes)
    require_one_batch(**{name: found, "the mesh": like})
    return found


def indices(faces: Any, device: Any) -> Tensor:
    """`[batch, face, 3]`."""
    if not isinstance(faces, Tensor):
        array = host_array("faces", faces)
        faces = torch.from_numpy(array.astype("f4" if array.dtype.kind == "f" else "i4", order="C"))
    if faces.is_floating_point():
        if not torch.equal(faces, faces.round()):
            raise InputError("faces: found a number that is not whole; expected the vertices' numbers, from 0")
        faces = faces.int()
    return batch("faces", faces.to(device), "face", 3)


def require_in_range(faces: Tensor, vertex_count: int) -> None:
    if faces.numel() and (faces.min() < 0 or faces.max() >= vertex_count):
        raise InputError(f"faces: an index is out of range; expected whole numbers from 0 to {vertex_count - 1}")
