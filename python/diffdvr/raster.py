"""SoftRas's rasterizer, as functions of arrays. `diffdvr.soft_renderer` has it as PyTorch modules."""

import ctypes
import functools
import numbers
import operator
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import _c
from ._arrays import host_array, is_on_gpu, place_of
from ._calls import Call, Handle
from ._errors import InputError

__all__ = ["Settings", "backward", "forward"]

_CHOICES = {
    "distance": ("euclidean", "barycentric", "hard"),
    "rgb": ("softmax", "hard"),
    "alpha": ("prod", "sum", "hard"),
    "texture_type": ("vertex", "surface"),
}


@dataclass(frozen=True)
class Settings:
    """The keywords of `forward` and `backward`. The manual's page on the rasterizer has the formulas.

    Args:
        size: Pixels a side, or `(rows, columns)`. The image's height runs from -1 to 1.
        sigma: The square of the blur's width.
        gamma: The softness in depth, as a share of `far - near`.
        dist_eps: A triangle is dropped where it covers no more than this.
        eps: The background has the weight `exp(2 * eps / gamma)`.
        near: A fragment nearer than this has no colour.
        far: Nor has one further than this.
        background: Red, green and blue.
        two_sided: If false, only triangles that run clockwise give colour.
        distance: "euclidean", "barycentric" or "hard".
        rgb: "softmax" or "hard".
        alpha: "prod", "sum" or "hard".
        texture_type: With "vertex", the colours are `[vertex, 3]`. With "surface", they are `[face, R * R, 3]`.
        clip_depth: If above 0, x and y are yet to be divided by the depth, and triangles are clipped at this depth.
        device: "cpu", "cuda" or "cuda:N". "auto" is the GPU of the arrays, or else any GPU, or else the CPU.
    """

    size: int | Sequence[int] = 256
    sigma: float = 1e-5
    gamma: float = 1e-4
    dist_eps: float = 1e-4
    eps: float = 1e-3
    near: float = 1.0
    far: float = 100.0
    background: Sequence[float] = (0.0, 0.0, 0.0)
    two_sided: bool = True
    distance: str = "euclidean"
    rgb: str = "softmax"
    alpha: str = "prod"
    texture_type: str = "vertex"
    clip_depth: float = 0.0
    device: object = "auto"

    def _sides(self) -> tuple[int, int]:
        try:
            rows, columns = (self.size,) * 2 if hasattr(self.size, "__index__") else self.size
            if max(abs(operator.index(rows)), abs(operator.index(columns))) < 2**31:
                return operator.index(rows), operator.index(columns)
        except (TypeError, ValueError):
            pass
        raise InputError(f"size: found {self.size!r}; expected a whole number of pixels, or (rows, columns)")

    def _struct(self) -> _c.RasterSettings:
        reals = [getattr(self, name) for name in ("sigma", "gamma", "dist_eps", "eps", "near", "far", "clip_depth")]
        if not all(isinstance(number, numbers.Real) for number in reals):
            raise InputError(f"sigma, gamma, dist_eps, eps, near, far and clip_depth: found {reals}; expected numbers")
        background = host_array("background", self.background)
        if background.shape != (3,):
            raise InputError(f"background: found {self.background!r}; expected red, green and blue")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name}: found {getattr(self, name)!r}; expected one of {', '.join(choices)}")
        return _c.RasterSettings(
            ctypes.sizeof(_c.RasterSettings),
            *self._sides(),
            *reals,
            tuple(background.astype(np.float64)),
            not self.two_sided,
            *(choices.index(getattr(self, name)) for name, choices in _CHOICES.items()),
        )


@functools.cache
def _rasterizer(device: str, _process: int) -> Handle:
    """It keeps its memory from call to call. A forked process needs its own."""
    handle = Handle(_c.rasterizer_close)
    _c.check(_c.rasterizer_open(_c.encoded("device", device), 0, handle.pointer))
    return handle


def _run(wanted: list[str], keywords: dict[str, Any], **given: Any) -> list[Any]:
    if unknown := keywords.keys() - {field.name for field in fields(Settings)}:
        raise InputError(f"{min(unknown)}: no such setting; expected {', '.join(f.name for f in fields(Settings))}")
    settings = Settings(**keywords)
    arrays = {name: array if is_on_gpu(array) else host_array(name, array) for name, array in given.items()}
    place, device = place_of(arrays.values()), str(settings.device)
    gpus = [array.__dlpack_device__()[1] for array in arrays.values() if is_on_gpu(array)]
    if gpus and device in ("auto", "cuda"):
        device = f"cuda:{gpus[0]}"
    axes = {"vertices": 2, "faces": 2, "colors": 3 if settings.texture_type == "surface" else 2}
    views = max((tuple(arrays[name].shape[:1]) for name in axes if arrays[name].ndim > axes[name]), default=())
    struct = settings._struct()
    shapes = {
        "images": (*views, *(min(max(side, 0), 2**15) for side in settings._sides()), 4),
        "d_vertices": tuple(arrays["vertices"].shape),
        "d_colors": tuple(arrays["colors"].shape),
    }
    results = {name: place.empty(shapes[name]) for name in wanted}
    Call(_rasterizer(device, os.getpid()), {}, None, place).rasterize(struct, arrays | results)
    return list(results.values())


def forward(vertices: Any, faces: Any, colors: Any, **settings: Any) -> Any:
    """Gives `[row, column, 4]`, as SoftRas does: the colour is neither premultiplied nor composited by alpha.

    Any of the three arrays may have a leading axis of views, and the images then have it too. Arrays are taken and
    given as by a `Scene`.

    Args:
        vertices: `[vertex, 3]`: x to the right, y up, and the depth.
        faces: `[face, 3]`, from 0.
        colors: `[vertex, 3]`, or texels.
        **settings: See `Settings`.
    """
    return _run(["images"], settings, vertices=vertices, faces=faces, colors=colors)[0]


def backward(vertices: Any, faces: Any, colors: Any, d_image: Any, **settings: Any) -> tuple[Any, Any]:
    """Gives `(d_vertices, d_colors)`: the gradients of `sum(d_image * image)`, with the same bits on every run."""
    given = {"vertices": vertices, "faces": faces, "colors": colors, "d_images": d_image}
    d_vertices, d_colors = _run(["d_vertices", "d_colors"], settings, **given)
    return d_vertices, d_colors
