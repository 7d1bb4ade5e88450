"""Light, camera and rasterizer in one."""

from typing import Any

import torch
from torch import Tensor

from ._arguments import TEXTURE_TYPES, choice, known_keywords
from ._cameras import Transform
from ._lights import Lighting
from ._mesh import Mesh, require_mesh
from ._rasterizer import SoftRasterizer


class SoftRenderer(torch.nn.Module):
    """Its `lighting`, `transform` and `rasterizer` in turn, with the arguments of those three classes.

    `set_sigma`, `set_gamma` and `set_texture_mode` change them later.
    """

    @known_keywords
    def __init__(
        self,
        image_size: Any = 256,
        background_color: Any = (0, 0, 0),
        near: float = 1,
        far: float = 100,
        anti_aliasing: bool = False,
        fill_back: bool = True,
        eps: float = 1e-3,
        sigma_val: float = 1e-5,
        dist_func: str = "euclidean",
        dist_eps: float = 1e-4,
        gamma_val: float = 1e-4,
        aggr_func_rgb: str = "softmax",
        aggr_func_alpha: str = "prod",
        texture_type: str = "surface",
        camera_mode: str | None = None,
        P: Any = None,
        dist_coeffs: Any = None,
        orig_size: float = 512,
        perspective: bool = True,
        viewing_angle: Any = 30,
        viewing_scale: Any = 1.0,
        eye: Any = None,
        camera_direction: Any = (0, 0, 1),
        light_mode: str = "surface",
        light_intensity_ambient: Any = 0.5,
        light_color_ambient: Any = (1, 1, 1),
        light_intensity_directionals: Any = 0.5,
        light_color_directionals: Any = (1, 1, 1),
        light_directions: Any = (0, 1, 0),
    ) -> None:
        super().__init__()
        directional = light_intensity_directionals, light_color_directionals, light_directions
        self.lighting = Lighting(light_mode, light_intensity_ambient, light_color_ambient, *directional)
        lens = perspective, viewing_angle, viewing_scale, eye
        self.transform = Transform(camera_mode, P, dist_coeffs, orig_size, *lens, camera_direction)
        blend = eps, sigma_val, dist_func, dist_eps, gamma_val, aggr_func_rgb, aggr_func_alpha, texture_type
        self.rasterizer = SoftRasterizer(image_size, background_color, near, far, anti_aliasing, fill_back, *blend)

    def set_sigma(self, sigma: float) -> None:
        self.rasterizer.sigma_val = sigma

    def set_gamma(self, gamma: float) -> None:
        self.rasterizer.gamma_val = gamma

    def set_texture_mode(self, mode: str) -> None:
        self.lighting.light_mode = self.rasterizer.texture_type = choice("mode", mode, TEXTURE_TYPES)

    @known_keywords
    def render_mesh(self, mesh: Mesh, mode: object = None) -> Tensor:
        """Gives `[batch, 4, row, column]`. The mesh is left lit and on the screen, until its `reset_`."""
        require_mesh(mesh)
        self.set_texture_mode(mesh.texture_type)
        return self.rasterizer(self.transform(self.lighting(mesh)), mode)

    @known_keywords
    def forward(
        self, vertices: Any, faces: Any, textures: Any = None, mode: object = None, texture_type: str = "surface"
    ) -> Tensor:
        """As `render_mesh`, for a new `Mesh` of these."""
        return self.render_mesh(Mesh(vertices, faces, textures, texture_type=texture_type), mode)
