"""Corners, normals and texels of batches of triangles."""

from typing import Any

import torch
from torch import Tensor

from ._arguments import indices, known_keywords, points, require_in_range, require_one_batch


def unit(vectors: Tensor) -> Tensor:
    """A vector of zeros stays so, and has no derivative."""
    lengths = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return vectors / lengths.masked_fill(lengths == 0, torch.inf)


def _corner_numbers(vertices: Tensor, faces: Tensor) -> Tensor:
    """`[batch, 3 * face, 3]`, to gather and scatter by."""
    return faces.long().flatten(1)[..., None].expand(max(len(vertices), len(faces)), -1, 3)


@known_keywords
def face_vertices(vertices: Any, faces: Any) -> Tensor:
    """Gives `[batch, face, 3, 3]`, for `[batch, vertex, 3]` and `[batch, face, 3]`."""
    vertices = points(vertices)
    faces = indices(faces, vertices.device)
    require_one_batch(vertices=vertices, faces=faces)
    require_in_range(faces, vertices.shape[1])  # on a GPU, PyTorch's own check would end the process's work there
    numbers = _corner_numbers(vertices, faces)
    return vertices.expand(len(numbers), -1, -1).gather(1, numbers).unflatten(1, (-1, 3))


def area_normals(corners: Tensor) -> Tensor:
    """Twice as long as each triangle's area."""
    first, second, third = corners.unbind(2)
    return torch.linalg.cross(second - first, third - first)


@known_keywords
def vertex_normals(vertices: Any, faces: Any) -> Tensor:
    """Gives `[batch, vertex, 3]`, of length 1. Each face counts by its area."""
    vertices = points(vertices)
    faces = indices(faces, vertices.device)
    normals = area_normals(face_vertices(vertices, faces)).repeat_interleave(3, dim=1)
    sums = normals.new_zeros(len(normals), vertices.shape[1], 3)
    return unit(sums.scatter_add(1, _corner_numbers(vertices, faces), normals))


def texel_at(weights: Tensor, side: int) -> Tensor:
    """The number of the texel at the barycentric coordinates `[..., 3]`."""
    scaled = weights[..., :2] * side
    cell = scaled.floor().clamp(0, side - 1)
    number = (cell[..., 1] * side + cell[..., 0]).long()
    is_upright = ((scaled - cell).sum(-1) <= 1) | (cell.sum(-1) >= side - 1)
    return torch.where(is_upright, number, side * side - 1 - number)


def texel_centres(side: int) -> Tensor:
    """`[side * side, 3]`: their barycentric coordinates."""
    cell = torch.cartesian_prod(torch.arange(side), torch.arange(side)).flip(1)
    upright = (cell + 1 / 3) / side
    two = torch.where(cell.sum(1, keepdim=True) < side, upright, 1 - upright)
    return torch.cat([two, 1 - two.sum(1, keepdim=True)], 1)
