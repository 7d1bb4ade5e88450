"""Ambient and diffuse light, in the world's frame."""

from typing import Any

import torch
from torch import Tensor

from ._arguments import TEXTURE_TYPES, choice, known_keywords, rows, tensor
from ._mesh import Mesh, require_mesh


@known_keywords
def ambient_lighting(light: Any, light_intensity: Any = 0.5, light_color: Any = (1, 1, 1)) -> Tensor:
    """Gives `light + light_intensity * light_color`, for `[batch, count, 3]`."""
    light = tensor("light", light)
    return light + light_intensity * rows("light_color", light_color, light, 3)[:, None]


@known_keywords
def directional_lighting(
    light: Any, normals: Any, light_intensity: Any = 0.5, light_color: Any = (1, 1, 1), light_direction: Any = (0, 1, 0)
) -> Tensor:
    """Gives `light + light_intensity * light_color * max(0, normals . light_direction)`, for `[batch, count, 3]`."""
    light = tensor("light", light)
    normals = tensor("normals", normals, light)
    cosines = (normals * rows("light_direction", light_direction, normals, 3)[:, None]).sum(-1, keepdim=True)
    return light + light_intensity * rows("light_color", light_color, normals, 3)[:, None] * cosines.relu()


class AmbientLighting(torch.nn.Module):
    """`functional.ambient_lighting`, as a module that is called with `light`."""

    @known_keywords
    def __init__(self, light_intensity: Any = 0.5, light_color: Any = (1, 1, 1)) -> None:
        super().__init__()
        self.light_intensity, self.light_color = light_intensity, light_color

    def forward(self, light: Any) -> Tensor:
        return ambient_lighting(light, self.light_intensity, self.light_color)


class DirectionalLighting(torch.nn.Module):
    """`functional.directional_lighting`, as a module that is called with `light` and `normals`."""

    @known_keywords
    def __init__(
        self, light_intensity: Any = 0.5, light_color: Any = (1, 1, 1), light_direction: Any = (0, 1, 0)
    ) -> None:
        super().__init__()
        self.light_intensity, self.light_color, self.light_direction = light_intensity, light_color, light_direction

    def forward(self, light: Any, normals: Any) -> Tensor:
        return directional_lighting(light, normals, self.light_intensity, self.light_color, self.light_direction)


class Lighting(torch.nn.Module):
    """Its `ambient` light and its list of `directionals`. A call multiplies a `Mesh`'s textures by them, in place.

    Texels are lit by face and the vertices' colours by vertex, whichever `light_mode` says.
    """

    @known_keywords
    def __init__(
        self,
        light_mode: str = "surface",
        intensity_ambient: Any = 0.5,
        color_ambient: Any = (1, 1, 1),
        intensity_directionals: Any = 0.5,
        color_directionals: Any = (1, 1, 1),
        directions: Any = (0, 1, 0),
    ) -> None:
        super().__init__()
        self.light_mode = choice("light_mode", light_mode, TEXTURE_TYPES)
        self.ambient = AmbientLighting(intensity_ambient, color_ambient)
        first = DirectionalLighting(intensity_directionals, color_directionals, directions)
        self.directionals = torch.nn.ModuleList([first])

    def forward(self, mesh: Mesh) -> Mesh:
        require_mesh(mesh)
        has_texels = mesh.texture_type == "surface"
        normals = mesh.surface_normals if has_texels else mesh.vertex_normals
        light = self.ambient(torch.zeros_like(normals))
        for directional in self.directionals:
            light = directional(light, normals)
        mesh.textures = mesh.textures * (light[:, :, None] if has_texels else light)
        return mesh
