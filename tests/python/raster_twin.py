"""The soft rasterizer's formulas in plain float64 PyTorch: every pixel against every triangle, for one view."""

import math

import torch

from diffdvr.raster import Settings


def _cross(a, b):
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _texels(texels, weights):
    """Each cell of the R x R grid over the first two weights is two triangles. The second ones count from the end."""
    side = math.isqrt(texels.shape[1])
    column, row = ((weights[..., k] * side).floor().clamp(max=side - 1) for k in (0, 1))
    is_first = (weights[..., 0] + weights[..., 1]) * side - column - row <= 1 + 1e-9
    number = torch.where(is_first, row * side + column, (side - 1 - row) * side + side - 1 - column)
    return texels[torch.arange(len(texels)), number.long()]


def draw(vertices, faces, colors, **keywords):
    """Gives `[row, column, 4]`. Below, the axes are pixel, face, corner and coordinate."""
    s = Settings(**keywords)
    rows, columns = (s.size, s.size) if isinstance(s.size, int) else s.size
    r, c = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).double().T
    pixels = torch.stack([2 * c + 1 - columns, rows - 2 * r - 1], 1)[:, None, None] / rows
    corners, depths = vertices[faces][..., :2] - pixels, vertices[faces][..., 2]

    starts, ends = corners.roll(-1, 2), corners.roll(-2, 2)  # of the side opposite each corner
    sides = ends - starts
    area = _cross(sides[:, :, 0], sides[:, :, 1])
    has_area = area.abs() > 1e-14
    barycentric = _cross(starts, ends) / torch.where(has_area, area, 1)[..., None]
    is_inside = has_area & (barycentric >= 0).all(2)
    if s.distance == "barycentric":
        least = barycentric.amin(2)
        q = torch.where(has_area, least * least.abs(), -1e9)
    else:
        along = (-(starts * sides).sum(3) / sides.square().sum(3).clamp(min=1e-30)).clamp(0, 1)
        square = (starts + along[..., None] * sides).square().sum(3).amin(2)
        q = torch.where(is_inside, square, -square)
    reach = s.sigma * math.log(1 / s.dist_eps - 1)
    is_in_box = ((corners.amin(2) <= reach**0.5) & (corners.amax(2) >= -(reach**0.5))).all(2)
    cover = is_inside.double() if s.distance == "hard" else torch.sigmoid(q / s.sigma) * (is_in_box & (-q < reach))
    alpha = {"prod": 1 - (1 - cover).prod(1), "sum": cover.mean(1), "hard": (cover > 0.5).any(1).double()}[s.alpha]

    weights = torch.where(has_area[..., None], barycentric, 1).clamp(0, 1)
    weights = weights / weights.sum(2, keepdim=True)
    depth = 1 / (weights / depths).sum(2)
    color = (weights[..., None] * colors[faces]).sum(2) if s.texture_type == "vertex" else _texels(colors, weights)
    has_color = (cover > 0) & (depth >= s.near) & (depth <= s.far) & (s.two_sided | (area < 0))
    background = torch.tensor(s.background, dtype=torch.float64)
    if s.rgb == "hard":
        nearest, face = depth.masked_fill(~(has_color & is_inside), math.inf).min(1)
        rgb = torch.where(nearest.isfinite()[:, None], color[torch.arange(len(face)), face], background)
    else:
        logits = torch.where(has_color, cover, 1).log() + (s.far - depth) / (s.far - s.near) / s.gamma
        logits = torch.nn.functional.pad(logits.masked_fill(~has_color, -math.inf), (0, 1), value=2 * s.eps / s.gamma)
        shares = logits.softmax(1)[..., None]
        rgb = (shares[:, :-1] * color).sum(1) + shares[:, -1] * background
    return torch.cat([rgb, alpha[:, None]], 1).view(rows, columns, 4)


def clipped(vertices, faces, colors, depth):
    """What lies beyond `depth`, as separate triangles on the screen. The vertices are `(x * z, y * z, z)`."""
    triangles = []
    for corners in torch.cat([vertices, colors], 1)[faces]:
        polygon = []
        corners = corners.roll(-1 - int(corners[:, 2].argmin()), 0)  # so the fan starts after the nearest corner
        for start, end in zip(corners, corners.roll(-1, 0), strict=True):
            polygon += [start] if start[2] >= depth else []
            if (start[2] >= depth) != (end[2] >= depth):
                polygon.append(start + (depth - start[2]) / (end[2] - start[2]) * (end - start))
        triangles += [torch.stack([polygon[0], polygon[k - 1], polygon[k]]) for k in range(2, len(polygon))]
    xy, z, colors = torch.cat(triangles).split([2, 1, 3], 1)
    return torch.cat([xy / z, z], 1), torch.arange(len(z)).view(-1, 3), colors
