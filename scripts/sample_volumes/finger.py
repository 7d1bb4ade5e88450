"""A finger phantom in Hounsfield units, with a label for each of its three bones.

Shapes are in millimetres on LPS axes. The finger points along +z, its nail faces -y, and the scan's edge cuts its base.
"""

import numpy as np
from numpy.typing import NDArray

from sample_volumes.fields import Field, Grid, carve, ellipsoid, limb, make_grid, noise, smoothstep, union

SIZE = (44, 44, 116)
SPACING = (0.75, 0.75, 0.75)
ORIGIN = (-16.125, -16.125, 0.0)

AIR, FAT, MUSCLE, NAIL, MARROW, BONE = -1000, -90, 60, 160, 350, 1300


def phalanx(grid: Grid, base: float, head: float, width: float) -> Field:
    """A waisted shaft, with a broad, cupped base and two condyles of unequal size."""
    shaft = limb((grid[0] / 1.2, grid[1], grid[2]), (0, -0.5, base + 3), (0, -1, head - 4), 0.62 * width, 0.42 * width)
    socket = ellipsoid(grid, (0, 0, base + 2.5), (1.15 * width, 0.85 * width, 3.8))
    condyles = (
        ellipsoid(grid, (side * width, 0, head - 3), (0.5 * width, size * width, 3))
        for side, size in ((-0.4, 0.66), (0.4, 0.56))
    )
    return carve(1, union(3, shaft, socket, *condyles), ellipsoid(grid, (0, 0, base - 3), (1.1 * width, 4, 3.4)))


def make_finger(random: np.random.Generator) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    grid = make_grid(SIZE, SPACING, ORIGIN)
    bones = [phalanx(grid, -6, 35, 6.6), phalanx(grid, 37, 60, 5.6), phalanx(grid, 62, 78, 4.2)]
    skin = union(
        5,
        limb(grid, (0, 1, -10), (0, 1, 35), 10, 8.6),
        limb(grid, (0, 1, 35), (0, 1, 75), 8.6, 6.6),
        ellipsoid(grid, (0, 0, 36), (9.4, 8.6, 6)),  # knuckle
        ellipsoid(grid, (0, 3, 73), (6.8, 6, 9)),  # pad
    )
    bone = union(0.1, *bones)
    layers: list[tuple[Field, Field | int]] = [
        (skin, MUSCLE),
        (skin + 1.5, FAT),
        (limb(grid, (0, 7, -10), (0, 4.5, 66), 2.4, 1.2), MUSCLE),  # tendon
        (ellipsoid(grid, (0, -5.6, 75), (4.6, 1.2, 6.5)), NAIL),
        (bone, BONE),
        (bone + 1.5, MARROW + 150 * noise(random, skin.shape, 4)),
    ]
    values: Field = np.full(skin.shape, AIR, np.float32)
    for distance, value in layers:
        values += smoothstep(distance, 0.8, -0.8) * (value - values)
    labels = np.where(bone < 0.3, np.argmin(bones, axis=0) + 1, 0)
    return (4 * np.rint(values / 4)).astype(np.int16), labels.astype(np.int16)
