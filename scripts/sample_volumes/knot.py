"""A trefoil knot whose density falls with the distance from its curve, so that each level is a shell of its own."""

import numpy as np
from numpy.typing import NDArray

from sample_volumes.fields import Field, length, make_grid, smoothstep

SIDE = 64


def make_knot() -> NDArray[np.uint8]:
    spacing = 2 / (SIDE - 1)
    x, y, z = make_grid((SIDE, SIDE, SIDE), (spacing, spacing, spacing), (-1, -1, -1))
    density: Field = np.zeros((SIDE, SIDE, SIDE), np.float32)
    for t in np.linspace(0, 2 * np.pi, 600, endpoint=False):
        radius = 0.52 + 0.25 * np.cos(3 * t)
        distance = length(x - radius * np.cos(2 * t), y - radius * np.sin(2 * t), z - 0.34 * np.sin(3 * t))
        beads = 0.85 + 0.15 * np.cos(15 * t)
        density = np.maximum(density, beads * smoothstep(distance, 0.22, -0.03))
    return np.asarray(np.rint(255 * density / density.max()), np.uint8)
