"""The two regularizers. Each keeps a list of edges, so its cost grows as the mesh does."""

from typing import Any

import torch
from torch import Tensor

from .._errors import InputError
from ._arguments import indices, known_keywords, points, require_in_range


def _sides(faces: Any, vertex_count: int = 2**31 - 1) -> Tensor:
    """`[side, 3]`: the lower and the higher end of each face's sides, and the corner opposite. Twins lie together."""
    found = indices(faces, "cpu").long()
    if len(found) != 1:
        raise InputError(f"faces: found a batch of {len(found)}; expected [face, 3], which all meshes share")
    require_in_range(found, vertex_count)
    sides = torch.cat([found[0].roll(turn, 1) for turn in range(3)])
    sides = torch.cat([sides[:, :2].sort(1).values, sides[:, 2:]], 1)
    sides = sides[sides[:, 0] != sides[:, 1]]
    return sides[(sides[:, 0] * vertex_count + sides[:, 1]).sort(stable=True).indices]


class LaplacianLoss(torch.nn.Module):
    """The sum over vertices of the squared distance to the mean of their neighbours.

    A call takes `[batch, vertex, 3]` and gives `[batch]`, or with `average` its mean.
    """

    @known_keywords
    def __init__(self, vertex: Any, faces: Any, average: bool = False) -> None:
        super().__init__()
        self.nv, self.nf, self.average = points(vertex).shape[1], indices(faces, "cpu").shape[1], average
        edges = _sides(faces, self.nv)[:, :2].unique_consecutive(dim=0)
        ends = torch.cat([edges, edges.flip(1)]).T.contiguous()
        self.register_buffer("ends", ends, persistent=False)
        self.register_buffer("degrees", ends[0].bincount(minlength=self.nv).clamp(min=1)[:, None], persistent=False)

    def forward(self, x: Any) -> Tensor:
        x = points(x)
        if x.shape[1] != self.nv:
            raise InputError(f"vertices: found {x.shape[1]}; expected {self.nv}, as the constructor was given")
        own, other = self.ends.to(x.device)
        offsets = torch.zeros_like(x).index_add(1, own, x.index_select(1, own) - x.index_select(1, other))
        losses = (offsets / self.degrees.to(x.device)).square().sum((1, 2))
        return losses.mean() if self.average else losses


def _dot(first: Tensor, second: Tensor) -> Tensor:
    return (first * second).sum(-1, keepdim=True)


class FlattenLoss(torch.nn.Module):
    """The sum over edges of `(1 + cos t) ** 2`, where t is the angle between the edge's faces: 180 degrees if flat.

    A call takes `[batch, vertex, 3]` and gives `[batch]`, or with `average` its mean. An open border adds nothing.
    """

    @known_keywords
    def __init__(self, faces: Any, average: bool = False) -> None:
        super().__init__()
        sides = _sides(faces)
        self.nf, self.average = indices(faces, "cpu").shape[1], average
        self._vertex_count = int(sides.max()) + 1 if len(sides) else 0
        are_twins = (sides[1:, :2] == sides[:-1, :2]).all(1)
        self.register_buffer("hinges", torch.cat([sides[:-1], sides[1:, 2:]], 1)[are_twins], persistent=False)

    def forward(self, vertices: Any, eps: float = 1e-6) -> Tensor:
        vertices = points(vertices)
        if vertices.shape[1] < self._vertex_count:
            raise InputError(f"vertices: found {vertices.shape[1]}; expected the {self._vertex_count} of the faces")
        hinges = vertices.index_select(1, self.hinges.to(vertices.device).flatten()).unflatten(1, self.hinges.shape)
        edge, wings = (hinges[:, :, 1:] - hinges[:, :, :1]).split([1, 2], 2)
        wings = wings - edge * _dot(wings, edge) / (_dot(edge, edge) + eps)
        first, second = (_dot(wings, wings) + eps).sqrt().unbind(2)
        losses = (1 + _dot(*wings.unbind(2)) / (first * second + eps)).square().sum((1, 2))
        return losses.mean() if self.average else losses
