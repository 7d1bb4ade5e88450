"""`diffdvr.raster` under PyTorch's autograd, with SoftRas's names for its settings."""

from typing import Any

import torch
from torch import Tensor

from .. import raster
from ._arguments import TEXTURE_TYPES, batch, choice, count, known_keywords, tensor
from ._mesh import Mesh, require_mesh


class _Rasterize(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, settings: dict[str, Any], vertices: Tensor, faces: Tensor, colors: Tensor) -> Tensor:
        ctx.settings = settings | {"device": vertices.device}
        ctx.save_for_backward(vertices, faces, colors)
        images = raster.forward(vertices.detach(), faces, colors.detach(), **ctx.settings)
        return torch.as_tensor(images, device=vertices.device)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_images: Tensor) -> tuple[Tensor | None, ...]:
        found = raster.backward(*(each.detach() for each in (*ctx.saved_tensors, d_images)), **ctx.settings)
        d_vertices, d_colors = (torch.as_tensor(each, device=d_images.device) for each in found)
        return None, d_vertices, None, d_colors


class SoftRasterizer(torch.nn.Module):
    """A call draws a `Mesh` that is on the screen, and gives `[batch, 4, row, column]`.

    Its arguments are attributes, which may be changed between calls.

    Args:
        image_size: Pixels a side, or `(rows, columns)`.
        background_color: `background` of `diffdvr.raster.Settings`.
        near: As there. A perspective camera clips triangles at a hundredth of it.
        far: As there.
        anti_aliasing: Draws twice as many rows and columns, and averages them.
        fill_back: `two_sided`.
        eps: As there.
        sigma_val: `sigma`.
        dist_func: `distance`.
        dist_eps: As there.
        gamma_val: `gamma`.
        aggr_func_rgb: `rgb`.
        aggr_func_alpha: `alpha`.
        texture_type: "surface" or "vertex". A mesh's own is what counts.
    """

    @known_keywords
    def __init__(
        self,
        image_size: Any = 256,
        background_color: Any = (0, 0, 0),
        near: float = 1,
        far: float = 100,
        anti_aliasing: bool = False,
        fill_back: bool = False,
        eps: float = 1e-3,
        sigma_val: float = 1e-5,
        dist_func: str = "euclidean",
        dist_eps: float = 1e-4,
        gamma_val: float = 1e-4,
        aggr_func_rgb: str = "softmax",
        aggr_func_alpha: str = "prod",
        texture_type: str = "surface",
    ) -> None:
        super().__init__()
        self.image_size, self.background_color, self.near, self.far = image_size, background_color, near, far
        self.anti_aliasing, self.fill_back, self.eps, self.sigma_val = anti_aliasing, fill_back, eps, sigma_val
        self.dist_func, self.dist_eps, self.gamma_val = dist_func, dist_eps, gamma_val
        self.aggr_func_rgb, self.aggr_func_alpha = aggr_func_rgb, aggr_func_alpha
        self.texture_type = choice("texture_type", texture_type, TEXTURE_TYPES)
        self._settings()

    def _settings(self) -> dict[str, Any]:
        sides = self.image_size if isinstance(self.image_size, list | tuple) else [self.image_size] * 2
        reals = {"sigma": self.sigma_val, "gamma": self.gamma_val, "dist_eps": self.dist_eps, "eps": self.eps}
        reals |= {"near": self.near, "far": self.far}
        return {
            "size": [count("image_size", side) * (2 if self.anti_aliasing else 1) for side in sides],
            "background": self.background_color,
            "two_sided": self.fill_back,
            "distance": choice("dist_func", self.dist_func, raster._CHOICES["distance"]),
            "rgb": choice("aggr_func_rgb", self.aggr_func_rgb, raster._CHOICES["rgb"]),
            "alpha": choice("aggr_func_alpha", self.aggr_func_alpha, raster._CHOICES["alpha"]),
        } | {name: value.item() if isinstance(value, Tensor) else value for name, value in reals.items()}

    def forward(self, mesh: Mesh, mode: object = None) -> Tensor:
        """As in SoftRas, `mode` has no effect."""
        require_mesh(mesh)
        settings, vertices = self._settings(), mesh._undivided()
        settings["texture_type"] = mesh.texture_type
        if vertices is None:
            vertices = mesh.vertices
        else:  # not at `near` itself, since what is nearer still adds to alpha
            settings["clip_depth"] = settings["near"] / 100 if settings["near"] > 0 else 1e-3
        images = _Rasterize.apply(settings, vertices.float(), mesh.faces, mesh.textures.float())
        images = images.permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format)
        return torch.nn.functional.avg_pool2d(images, 2) if self.anti_aliasing else images


@known_keywords
def soft_rasterize(
    face_vertices: Any,
    textures: Any,
    image_size: Any = 256,
    background_color: Any = (0, 0, 0),
    near: float = 1,
    far: float = 100,
    fill_back: bool = True,
    eps: float = 1e-3,
    sigma_val: float = 1e-5,
    dist_func: str = "euclidean",
    dist_eps: float = 1e-4,
    gamma_val: float = 1e-4,
    aggr_func_rgb: str = "softmax",
    aggr_func_alpha: str = "prod",
    texture_type: str = "surface",
) -> Tensor:
    """As `SoftRasterizer`, for corners `[batch, face, 3, 3]` on the screen. Nothing is clipped.

    `textures` is `[batch, face, R * R, 3]`, or with "vertex" the corners' colours, `[batch, face, 3, 3]`.
    """
    blend = eps, sigma_val, dist_func, dist_eps, gamma_val, aggr_func_rgb, aggr_func_alpha, texture_type
    rasterizer = SoftRasterizer(image_size, background_color, near, far, False, fill_back, *blend)
    corners = batch("face_vertices", tensor("face_vertices", face_vertices), "face", 3, 3)
    if texture_type == "vertex":
        textures = batch("textures", tensor("textures", textures, corners), corners.shape[1], 3, 3).flatten(1, 2)
    faces = torch.arange(3 * corners.shape[1], dtype=torch.int32, device=corners.device).view(-1, 3)
    return rasterizer(Mesh(corners.flatten(1, 2), faces, textures, texture_type=texture_type))
