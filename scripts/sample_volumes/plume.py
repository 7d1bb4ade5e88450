"""A plume of hot smoke, from a small simulation of buoyant, incompressible flow. Units are cells and steps."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from sample_volumes.fields import Field, interpolate, length, make_grid, noise, smoothstep, wave_vectors

CELLS = (48, 48, 72)
AXIS = (CELLS[0] - 1) / 2  # x and y of the source
REFINEMENT = 3  # voxels of smoke to a cell of the flow
STEPS = 82
TRACED_STEPS = 8
THINNEST = 0.02  # smoke below this is dropped, which leaves empty space
BUOYANCY = 0.08
CONFINEMENT = 0.4
GUSTS = 0.06
COOLING = 0.995


def curl(flow: list[Field]) -> list[Field]:
    def slope(component: int, axis: int) -> Field:
        return np.gradient(flow[component % 3], axis=2 - axis % 3)

    return [slope(i + 2, i + 1) - slope(i + 1, i + 2) for i in range(3)]


def confinement(flow: list[Field]) -> list[Field]:
    """The direction N x vorticity, which feeds the eddies that interpolation would smooth away."""
    vorticity = curl(flow)
    toward = np.gradient(length(*vorticity))[::-1]
    norm = length(*toward) + 1e-6
    return [(toward[i - 2] * vorticity[i - 1] - toward[i - 1] * vorticity[i - 2]) / norm for i in range(3)]


def without_divergence(flow: list[Field]) -> list[Field]:
    """The Helmholtz projection in a periodic box, less the mean flow."""
    shape = flow[0].shape
    k = wave_vectors(shape)
    spectra = [np.fft.rfftn(component - component.mean()) for component in flow]
    along = (k[0] * spectra[0] + k[1] * spectra[1] + k[2] * spectra[2]) / (length(*k) ** 2 + 1e-12)
    return [np.fft.irfftn(spectra[i] - k[i] * along, shape, axes=(0, 1, 2)).astype(np.float32) for i in range(3)]


def source(places: Sequence[Field]) -> Field:
    x, y, z = places
    return smoothstep(length(x - AXIS, y - AXIS, 1.8 * (z - 7)), 8, 5)


def upstream(places: Sequence[Field], flow: list[Field]) -> list[Field]:
    return [place - velocity for place, velocity in zip(places, flow, strict=True)]


def narrowed(places: Sequence[Field]) -> list[Field]:
    """Sampling here widens the plume as it rises, in place of the entrainment that so coarse a flow lacks."""
    x, y, z = places
    spread = 0.75 + 0.8 * z / CELLS[2]
    return [AXIS + (x - AXIS) / spread, AXIS + (y - AXIS) / spread, z]


def simulate(random: np.random.Generator) -> Iterator[tuple[Field, list[Field]]]:
    """The heat and the flow after each step."""
    grid = make_grid(CELLS, (1, 1, 1), (0, 0, 0))
    emitter = source(grid)
    heat = np.zeros_like(emitter)
    flow: list[Field] = [heat, heat, heat]
    for _ in range(STEPS):
        heat, *flow = interpolate([heat, *flow], upstream(grid, flow))
        heat = np.maximum(COOLING * heat, emitter)
        eddies = confinement(flow)
        flow = [flow[i] + CONFINEMENT * eddies[i] + GUSTS * heat * noise(random, heat.shape, 8) for i in range(3)]
        flow[2] += BUOYANCY * heat
        flow = without_divergence(flow)
        yield heat, flow


def make_plume(random: np.random.Generator) -> NDArray[np.uint8]:
    """Follows each voxel back through the last steps, and through small eddies, for detail finer than the cells."""
    history = deque(simulate(random), maxlen=TRACED_STEPS)
    nx, ny, nz = (REFINEMENT * n for n in CELLS)
    grid = np.broadcast_arrays(*make_grid((nx, ny, nz), (1 / REFINEMENT,) * 3, (0, 0, 0)))
    near = interpolate([history[-1][0]], narrowed(grid))[0] > 0.002
    places = [axis[near] for axis in grid]
    swirl = curl([noise(random, near.shape, 4.5 * REFINEMENT) for _ in range(3)])
    for _ in range(4):
        places = upstream(places, [0.4 * v for v in interpolate(swirl, [REFINEMENT * p for p in places])])
    places = narrowed(places)
    heat = source(places)
    for _, flow in reversed(history):
        places = upstream(places, interpolate(flow, places))
        heat = np.maximum(heat, source(places))
    values = np.zeros(near.shape, np.float32)
    values[near] = np.maximum(heat, interpolate([history[0][0]], places)[0])
    return np.asarray(np.rint(255 * np.clip((values - THINNEST) / (1 - THINNEST), 0, 1)), np.uint8)
