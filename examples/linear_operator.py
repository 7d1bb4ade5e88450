"""A cone-beam projector and its exact adjoint as a SciPy `LinearOperator`, and a reconstruction with LSQR."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, lsqr

import diffdvr

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--downsample", type=int, default=2, help="of the head phantom")
parser.add_argument("--steps", type=int, default=30)
parser.add_argument("-o", "--output", type=Path, default=Path("out/examples/linear_operator"))
options = parser.parse_args()

Floats = NDArray[np.floating[Any]]
side, count = 264 // options.downsample, 180 // options.downsample
scene = diffdvr.Scene(
    Path(__file__).parents[1] / "configs/tomography.json",
    set={
        "volume.downsample": options.downsample,
        "views.angles": {"first": 0, "step": 360 / count, "count": count},
        "views.pixel_size": 480 / side,
        "render.width": side,
        "render.height": side,
    },
)
truth = scene.parameters["volume"]

# An X-ray is linear in the densities only where they are positive, and a solver's steps are not. In a volume of colours
# the fourth channel is the absorption itself, of either sign.
colors = np.zeros((*truth.shape, 4), np.float32)
d_images = np.zeros((count, side, side, 4), np.float32)


def project(densities: Floats) -> Floats:
    colors[..., 3] = densities.reshape(truth.shape)
    return np.ravel(scene.render(volume=colors)[..., 0])


def back_project(projections: Floats) -> Floats:
    d_images[..., 0] = projections.reshape(count, side, side)
    return np.ravel(scene.backward(d_images, "volume", volume=colors)["volume"][..., 3])


projector = LinearOperator((count * side * side, truth.size), project, back_project, dtype=np.float32)

random = np.random.default_rng(0)
x, y = random.standard_normal(projector.shape[1]), random.standard_normal(projector.shape[0])
print(f"adjoint to {abs((projector @ x) @ y / (x @ (projector.T @ y)) - 1):.1e}")

xrays = projector @ truth.ravel()
found = lsqr(projector, xrays, iter_lim=options.steps)[0].reshape(truth.shape)
print(f"volume {-10 * np.log10(np.square(found - truth).mean()):.1f} dB after {options.steps} steps")

middle = truth.shape[2] // 2
pictures = {"xray": xrays.reshape(count, side, side)[count // 4] / xrays.max()}
pictures |= {"truth": 1.5 * truth[::-1, :, middle], "found": 1.5 * found[::-1, :, middle]}
for name, grey in pictures.items():
    diffdvr.write_image(options.output / f"{name}.png", np.dstack([grey, grey, grey, np.ones_like(grey)]))
