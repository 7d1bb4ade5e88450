"""A batch of meshes, which lights and cameras change in place."""

import math
from typing import Any

import torch
from torch import Tensor

from .._errors import InputError
from .._source import PathLike
from ._arguments import count, indices, known_keywords, points, require_one_batch
from ._files import checked_textures, load_obj, save_obj, voxelization
from ._geometry import area_normals, face_vertices, texel_at, texel_centres, unit, vertex_normals


def _edits(tensor: Tensor) -> int:
    """How often it was changed in place, where PyTorch counts that."""
    return 0 if tensor.is_inference() else int(tensor._version)


class Mesh:
    """Triangles with colours. `vertices`, `faces` and `textures` may be assigned to; each has a leading axis.

    Tensors of vertices stay where they are. Arrays and lists go to the GPU, if there is one. The rest follow them.
    It also has a `device`, `batch_size`, `num_vertices`, `num_faces`, `texture_res` and `texture_type`.

    Args:
        vertices: `[vertex, 3]`, or a batch of them.
        faces: `[face, 3]`, from 0, or a batch of them.
        textures: `[face, R * R, 3]` or `[vertex, 3]`, or a batch of them. By default, white.
        texture_res: R, if there are no `textures`.
        texture_type: "surface" or "vertex".
    """

    @known_keywords
    def __init__(
        self, vertices: Any, faces: Any, textures: Any = None, texture_res: int = 1, texture_type: str = "surface"
    ) -> None:
        self.vertices, self.texture_type = vertices, texture_type
        self.faces = faces
        if textures is None:
            texels = count("texture_res", texture_res) ** 2
            shape = (self.num_vertices,) if texture_type == "vertex" else (self.num_faces, texels)
            textures = self.vertices.new_ones(len(self.vertices), *shape, 3)
        self.textures = textures
        require_one_batch(vertices=self.vertices, faces=self.faces, textures=self.textures)
        self._origin, self._has_backs = (self.vertices, self.faces, self.textures), False

    @classmethod
    @known_keywords
    def from_obj(
        cls,
        filename_obj: PathLike,
        normalization: bool = False,
        load_texture: bool = False,
        texture_res: int = 1,
        texture_type: str = "surface",
    ) -> "Mesh":
        """As `functional.load_obj` reads it."""
        vertices, faces, *textures = load_obj(filename_obj, normalization, load_texture, texture_res, texture_type)
        return cls(vertices, faces, textures[0] if textures else None, texture_res, texture_type)

    @property
    def vertices(self) -> Tensor:
        return self._vertices

    @vertices.setter
    def vertices(self, vertices: Any) -> None:
        self._vertices = points(vertices)
        self._before_division: tuple[Tensor, int] | None = None

    @property
    def faces(self) -> Tensor:
        return self._faces

    @faces.setter
    def faces(self, faces: Any) -> None:
        self._faces = indices(faces, self.device)

    @property
    def textures(self) -> Tensor:
        return self._textures

    @textures.setter
    def textures(self, textures: Any) -> None:
        self._textures = checked_textures(textures, self.texture_type, self.vertices, self.faces)

    @property
    def device(self) -> torch.device:
        return self.vertices.device

    @property
    def batch_size(self) -> int:
        return max(len(self.vertices), len(self.faces), len(self.textures))

    @property
    def num_vertices(self) -> int:
        return int(self.vertices.shape[1])

    @property
    def num_faces(self) -> int:
        return int(self.faces.shape[1])

    @property
    def texture_res(self) -> int:
        return math.isqrt(self.textures.shape[2]) if self.texture_type == "surface" else 1

    @property
    def face_vertices(self) -> Tensor:
        """`[batch, face, 3, 3]`."""
        return face_vertices(self.vertices, self.faces)

    @property
    def face_textures(self) -> Tensor:
        """The texels, or the colours at each face's corners."""
        return self.textures if self.texture_type == "surface" else face_vertices(self.textures, self.faces)

    @property
    def surface_normals(self) -> Tensor:
        """`[batch, face, 3]`, of length 1."""
        return unit(area_normals(self.face_vertices))

    @property
    def vertex_normals(self) -> Tensor:
        """`[batch, vertex, 3]`, of length 1."""
        return vertex_normals(self.vertices, self.faces)

    def fill_back_(self) -> None:
        """Adds each face again, wound the other way, unless that has been done."""
        if self._has_backs:
            return
        self.faces, self._has_backs = torch.cat([self.faces, self.faces.flip(2)], 1), True
        if self.texture_type == "surface":
            mirrored = texel_at(texel_centres(self.texture_res).flip(1), self.texture_res)
            self.textures = torch.cat([self.textures, self.textures[:, :, mirrored]], 1)

    def reset_(self) -> None:
        """Goes back to the constructor's tensors, from before any light and camera."""
        self.vertices, self.faces, self.textures = self._origin
        self._has_backs = False

    @known_keywords
    def save_obj(self, filename_obj: PathLike, save_texture: bool = False, texture_res_out: int = 16) -> None:
        """As `functional.save_obj` writes it. The batch must be of one."""
        textures = self.textures if save_texture else None
        save_obj(filename_obj, self.vertices, self.faces, textures, texture_res_out, self.texture_type)

    @known_keywords
    def voxelize(self, voxel_size: int = 32) -> Tensor:
        """As `functional.voxelization`, for a cube about the origin whose side is `1 - 1 / voxel_size`."""
        size = count("voxel_size", voxel_size, 2)
        fronts = self.face_vertices[:, : self.num_faces // 2 if self._has_backs else None]
        return voxelization(fronts * (size / (size - 1)) + 0.5, size)

    def _divide(self, undivided: Tensor) -> None:
        """Takes a perspective camera's `(x * z, y * z, z)`, and keeps it: only before the division can one clip."""
        self.vertices = divided(undivided)
        self._before_division = undivided, _edits(self.vertices)

    def _undivided(self) -> Tensor | None:
        """None if the vertices are not, or are no longer, those that a perspective camera gave."""
        if self._before_division is None or self._before_division[1] != _edits(self.vertices):
            return None
        return self._before_division[0]


def divided(vertices: Tensor) -> Tensor:
    return torch.cat([vertices[..., :2] / vertices[..., 2:], vertices[..., 2:]], -1)


def require_mesh(mesh: object) -> None:
    if not isinstance(mesh, Mesh):
        raise InputError(f"mesh: found {type(mesh).__name__}; expected a diffdvr.soft_renderer.Mesh")
