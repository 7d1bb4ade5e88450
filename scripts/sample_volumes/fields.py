"""Noise, interpolation and signed-distance shapes on grids indexed [z, y, x]."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating[Any]]
Point = tuple[float, float, float]
Grid = tuple[Field, Field, Field]  # x, y and z, which broadcast against each other


def make_grid(size: tuple[int, int, int], spacing: Point, origin: Point) -> Grid:
    x, y, z = (
        np.float32(o) + np.float32(s) * np.arange(n, dtype=np.float32)
        for n, s, o in zip(size, spacing, origin, strict=True)
    )
    return x[None, None, :], y[None, :, None], z[:, None, None]


def wave_vectors(shape: Sequence[int]) -> Grid:
    """In cycles per voxel, for the layout of `np.fft.rfftn`."""
    x, y, z = np.fft.rfftfreq(shape[2]), np.fft.fftfreq(shape[1]), np.fft.fftfreq(shape[0])
    return x[None, None, :], y[None, :, None], z[:, None, None]


def noise(random: np.random.Generator, shape: Sequence[int], wavelength: float, bandwidth: float = 0.4) -> Field:
    """Noise of unit variance about one wavelength, in voxels. A narrow band gives a labyrinth."""
    frequency = length(*wave_vectors(shape)) * wavelength
    spectrum = np.fft.rfftn(random.standard_normal(shape)) * np.exp(-0.5 * ((frequency - 1) / bandwidth) ** 2)
    field = np.fft.irfftn(spectrum, shape, axes=(0, 1, 2))
    return np.asarray(field / field.std(), np.float32)


def interpolate(fields: Sequence[Field], places: Sequence[Field]) -> list[Field]:
    """Trilinear samples of each field at the indices (x, y, z), clamped to the grid."""
    nz, ny, nx = fields[0].shape
    clamped = [np.clip(place, 0, n - 1.001) for place, n in zip(places, (nx, ny, nz), strict=True)]
    x, y, z = (place.astype(np.intp) for place in clamped)
    corner = x + nx * (y + ny * z)
    weights = [place - np.floor(place) for place in clamped]

    def blend(values: Field, axis: int) -> Field:
        if axis < 0:
            return np.asarray(values.take(corner))
        low = blend(values, axis - 1)
        return low + weights[axis] * (blend(values[(1, nx, nx * ny)[axis] :], axis - 1) - low)

    return [blend(field.ravel(), 2) for field in fields]


def smoothstep(value: Field, low: float, high: float) -> Field:
    t = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def length(x: Field, y: Field, z: Field) -> Field:
    return np.sqrt(x * x + y * y + z * z)


def ellipsoid(grid: Grid, center: Point, radii: Point) -> Field:
    """The distance to first order, which is exact at the surface."""
    scaled = [(p - c) / r for p, c, r in zip(grid, center, radii, strict=True)]
    level = length(*scaled) + 1e-6
    slope = length(*(s / r for s, r in zip(scaled, radii, strict=True))) + 1e-6 / min(radii)
    return np.asarray(level * (level - 1) / slope)


def limb(grid: Grid, start: Point, end: Point, start_radius: float, end_radius: float) -> Field:
    """A tapered rod with round ends."""
    x, y, z = (p - s for p, s in zip(grid, start, strict=True))
    dx, dy, dz = (e - s for e, s in zip(end, start, strict=True))
    t = np.clip((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz), 0, 1)
    return np.asarray(length(x - t * dx, y - t * dy, z - t * dz) - (start_radius + t * (end_radius - start_radius)))


def union(fillet: float, *shapes: Field) -> Field:
    """The shapes joined, with the seams rounded over about `fillet`."""

    def join(a: Field, b: Field) -> Field:
        overlap = np.maximum(fillet - np.abs(a - b), 0)
        return np.asarray(np.minimum(a, b) - overlap * overlap / (4 * fillet))

    return reduce(join, shapes)


def carve(fillet: float, shape: Field, *holes: Field) -> Field:
    return -union(fillet, -shape, *holes)
