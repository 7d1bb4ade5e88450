"""OBJ files, and the voxels that the library makes of one."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._errors import InputError
from .._files import read_mesh, read_volume, write_image
from .._run import run
from .._source import PathLike
from ._arguments import TEXTURE_TYPES, batch, choice, count, indices, known_keywords, points, require_in_range, tensor
from ._geometry import texel_at


def checked_textures(textures: Any, texture_type: str, vertices: Tensor, faces: Tensor) -> Tensor:
    """`[batch, vertex, 3]` or `[batch, face, R * R, 3]`, where the vertices are."""
    found = tensor("textures", textures, vertices)
    if choice("texture_type", texture_type, TEXTURE_TYPES) == "vertex":
        return batch("textures", found, vertices.shape[1], 3)
    found = batch("textures", found, faces.shape[1], "R * R", 3)
    if max(math.isqrt(found.shape[2]), 1) ** 2 != found.shape[2]:
        raise InputError(f"textures: found {found.shape[2]} texels a face; expected a square number")
    return found


@known_keywords
def load_obj(
    filename_obj: PathLike,
    normalization: bool = False,
    load_texture: bool = False,
    texture_res: int = 4,
    texture_type: str = "surface",
) -> tuple[Tensor, ...]:
    """Gives `(vertices, faces)`, and `textures` too with `load_texture`. It reads what `diffdvr.read_mesh` does.

    `normalization` centres the mesh's bounds, and scales their longest side to 2.
    """
    has_texels = choice("texture_type", texture_type, TEXTURE_TYPES) == "surface"
    mesh = read_mesh(filename_obj, texture_res=texture_res if load_texture and has_texels else 1)
    vertices = tensor("vertices", mesh.vertices)
    if normalization:
        low, high = vertices.aminmax(dim=0)
        vertices = (2 * vertices - low - high) / (high - low).max()
    textures = [tensor("textures", mesh.texels if has_texels else mesh.colors)] if load_texture else []
    return vertices, indices(mesh.faces, vertices.device)[0], *textures


def _lines(form: str, numbers: Tensor) -> str:
    return "".join(form.format(*row) + "\n" for row in numbers.tolist())


def _atlas(texels: Tensor, tile: int) -> tuple[Tensor, Tensor]:
    """An opaque image with a square tile for each face, and the texture coordinates `[3 * face, 2]` of the corners."""
    across = math.isqrt(len(texels) - 1) + 1
    down = -(-len(texels) // across)
    # The corners lie at the centres of three of the tile's corner pixels. Its other half repeats the long edge.
    two = torch.cartesian_prod(torch.arange(tile), torch.arange(tile)).flip(1) / (tile - 1)
    two = two / two.sum(1, keepdim=True).clamp(min=1)
    tiles = torch.ones(down * across, tile * tile, 4)
    tiles[: len(texels), :, :3] = texels[:, texel_at(two, math.isqrt(texels.shape[1]))].clamp(0, 1)
    image = tiles.view(down, across, tile, tile, 4).transpose(1, 2).reshape(down * tile, across * tile, 4)
    origins = tile * torch.cartesian_prod(torch.arange(down), torch.arange(across)).flip(1)[: len(texels), None]
    pixels = (origins + torch.tensor([[tile - 1, 0], [0, tile - 1], [0, 0]])).flatten(0, 1).double() + 0.5
    return image, torch.stack([pixels[:, 0] / image.shape[1], 1 - pixels[:, 1] / image.shape[0]], 1)


@known_keywords
def save_obj(
    filename: PathLike,
    vertices: Any,
    faces: Any,
    textures: Any = None,
    texture_res: int = 16,
    texture_type: str = "surface",
) -> None:
    """Writes one mesh. Texels go to a `.png` and a `.mtl` beside it, in tiles of `texture_res` pixels a side."""
    path, vertices, faces = Path(filename), points(vertices).detach().cpu(), indices(faces, "cpu")
    require_in_range(faces, vertices.shape[1])
    given = [vertices, faces + 1]
    given += [] if textures is None else [checked_textures(textures, texture_type, vertices, faces).detach()]
    if (most := max(map(len, given))) > 1:
        raise InputError(f"{path}: found a batch of {most} meshes; expected one")
    vertices, faces, *colors = (each[0] for each in given)
    if colors and texture_type == "vertex":
        vertices, colors = torch.cat([vertices, *colors], 1), []
    text = _lines("v" + " {:.9g}" * vertices.shape[1], vertices)
    if not colors:
        path.write_text(text + _lines("f {} {} {}", faces), "utf-8")
        return
    image, places = _atlas(colors[0].float(), count("texture_res", texture_res, 2))
    png, mtl = path.with_suffix(".png"), path.with_suffix(".mtl")
    corners = torch.stack([faces.long(), torch.arange(1, len(places) + 1).view(-1, 3)], 2).flatten(1)
    text += _lines("vt {:.9g} {:.9g}", places) + "usemtl texels\n" + _lines("f {}/{} {}/{} {}/{}", corners)
    path.write_text(f"mtllib {mtl.name}\n{text}", "utf-8")
    mtl.write_text(f"newmtl texels\nKd 1 1 1\nmap_Kd {png.name}\n", "utf-8")
    write_image(png, image)


@known_keywords
def save_voxel(filename: PathLike, voxel: Any) -> None:
    """Writes an OBJ file of points, from 0 to 1: one for each voxel of `[x, y, z]` that is 1."""
    voxel = tensor("voxel", voxel).cpu()
    if voxel.ndim != 3:
        raise InputError(f"voxel: found the shape {list(voxel.shape)}; expected [x, y, z]")
    places = (voxel == 1).nonzero() / torch.tensor(voxel.shape)
    Path(filename).write_text(_lines("v {:.9g} {:.9g} {:.9g}", places), "utf-8")


@known_keywords
def voxelization(faces: Any, size: int, normalize: bool = False) -> Tensor:
    """Gives `[batch, x, y, z]` of int32: 1 for each voxel that a closed mesh fills, wholly or in part.

    Args:
        faces: `[batch, face, 3, 3]`: their corners.
        size: Voxels a side.
        normalize: If true, the grid runs from 0 to `size`, and not from 0 to 1.
    """
    corners, size = batch("faces", tensor("faces", faces), "face", 3, 3), count("size", size, 2)
    numbers, grids = torch.arange(3 * corners.shape[1]).view(-1, 3), []
    with tempfile.TemporaryDirectory() as folder:
        mesh, shares = Path(folder, "faces.obj"), Path(folder, "shares.nrrd")
        scene = {
            "meshes": [{"file": mesh}],
            "volume": {"size": [size] * 3, "box": {"min": [0.5] * 3, "size": size - 1}},
        }
        for each in corners.detach().cpu():
            save_obj(mesh, each.flatten(0, 1) * (1 if normalize else size), numbers)
            run("convert", scene, shares)
            grids.append(read_volume(shares).values.T > 1e-6)
    return torch.from_numpy(np.stack(grids).astype("i4", order="C")).to(corners.device)
