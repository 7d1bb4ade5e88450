"""Sample meshes, each the surface where a distance function is zero."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Distance = Callable[[Floats], Floats]


def _rod(points: Floats, start: Sequence[float], end: Sequence[float], radii: tuple[float, float]) -> Floats:
    run = np.subtract(end, start)
    along = np.clip((points - start) @ run / (run @ run), 0, 1)
    distance: Floats = np.linalg.norm(points - start - along[..., None] * run, axis=-1) - np.interp(
        along, (0, 1), radii
    )
    return distance


def _union(parts: Sequence[Floats], fillet: float) -> Floats:
    distance: Floats = -fillet * np.logaddexp.reduce(-np.array(parts) / fillet)
    return distance


def implant(points: Floats) -> Floats:
    """A bent plate with four screws, in mm."""
    path = [(-2, -26, 6), (2, -8, -4), (3, 10, -4), (0, 22, 8), (-3, 25, 26)]
    plate = [_rod(points * [1.7, 1, 1], path[i], path[i + 1], (4.5, 4.5)) / 1.7 for i in range(4)]
    screws = [
        _rod(points, path[i], np.add(path[i], (-15 + 2 * i, i - 2, 3)).tolist(), (2.2, 1.3)) for i in (0, 1, 3, 4)
    ]
    return _union(plate + screws, 0.5)


def duck(points: Floats) -> Floats:
    """It looks along +x, with z up."""
    mirrored = np.stack([points[..., 0], np.abs(points[..., 1]), points[..., 2]], -1)
    body = _rod(points, (-0.25, 0, -0.2), (0.15, 0, -0.2), (0.36, 0.42))
    tail = _rod(points, (-0.4, 0, -0.1), (-0.78, 0, 0.2), (0.2, 0.04))
    head = _rod(points, (0.28, 0, 0.42), (0.33, 0, 0.45), (0.25, 0.25))
    bill = _rod(mirrored, (0.5, 0.04, 0.39), (0.78, 0.05, 0.37), (0.075, 0.04))
    wing = _rod(mirrored, (0.05, 0.33, -0.1), (-0.4, 0.48, 0.08), (0.14, 0.04))
    return _union([body, tail, head, bill, wing], 0.025)


def duck_colors(points: Floats) -> Floats:
    colors = np.tile([1, 0.8, 0.15], (len(points), 1))
    colors[np.abs(points[:, 1]) > 0.41] = 0.2, 0.55, 0.8
    colors[(points[:, 0] > 0.59) & (points[:, 2] > 0.2)] = 0.95, 0.35, 0.1
    colors[np.linalg.norm(np.abs(points) - (0.48, 0.16, 0.56), axis=1) + (points[:, 2] < 0) < 0.055] = 0.05
    return colors


def surface(distance: Distance, reach: float, cell: float) -> tuple[Floats, NDArray[np.int64]]:
    """Gibson's surface nets, 1998: a vertex in each cell that the surface cuts, and two triangles for each cut edge."""
    steps = np.arange(-reach, reach, cell)
    inside = distance(np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), -1)) < 0
    quads = []
    for axis, (along, right, up) in enumerate(np.roll(np.eye(3, dtype=int), -i, 0) for i in range(3)):
        for node in np.argwhere(np.diff(inside, axis=axis)):
            quads.append(
                [node - right - up, node - up, node, node - right][:: -1 if inside[tuple(node + along)] else 1]
            )
    cells, corners = np.unique(np.reshape(quads, (-1, 3)), axis=0, return_inverse=True)
    vertices = (cells + 0.5) * cell - reach
    for _ in range(4):  # Newton's method
        slope = np.stack(
            [distance(vertices + nudge) - distance(vertices - nudge) for nudge in np.eye(3) * cell / 8], -1
        )
        vertices -= slope * (distance(vertices) * cell / 4 / np.square(slope).sum(-1))[:, None]
    return vertices, corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def write_ply(path: Path, vertices: Floats, faces: NDArray[np.int64], colors: Floats) -> None:
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {name}" for name in "xyz"] + [
        f"property uchar {name}" for name in ("red", "green", "blue")
    ]
    header += [f"element face {len(faces)}", "property list uchar ushort vertex_indices", "end_header\n"]
    points = np.array(list(zip(vertices, np.round(255 * colors), strict=True)), "3<f4, 3u1")
    path.write_bytes(
        "\n".join(header).encode() + points.tobytes() + np.array([(3, f) for f in faces], "u1, 3<u2").tobytes()
    )


def write_meshes(folder: Path) -> None:
    vertices, faces = surface(implant, 36, 0.9)
    write_ply(folder / "implant.ply", vertices, faces, np.tile([0.55, 0.7, 0.9], (len(vertices), 1)))
    vertices, faces = surface(duck, 0.9, 0.03)
    write_ply(folder / "duck.ply", vertices, faces, duck_colors(vertices))
