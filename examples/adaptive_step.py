"""Optimizes the step of each ray: as long as can be, while the picture stays that of a fine step.

The derivative by the step is that of Weiss and Westermann, "Differentiable Direct Volume Rendering", 2022. It needs
PyTorch.
"""

import argparse
from pathlib import Path

import torch
from torch import Tensor

import diffdvr
import diffdvr.torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--size", type=int, default=256, help="of the images")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--price", type=float, default=3e-4, help="of one sample for each node spacing, in squared error")
parser.add_argument("-o", "--output", type=Path, default=Path("out/examples/adaptive_step"))
options = parser.parse_args()

knot = Path(__file__).parents[1] / "configs/knot.json"
scene = diffdvr.Scene(knot, set={"render.width": options.size, "render.height": options.size})
reference = diffdvr.torch.render(scene, step=0.05)
SHORTEST, LONGEST = 0.1, 8


def steps(free: Tensor) -> Tensor:
    return SHORTEST * (LONGEST / SHORTEST) ** free.sigmoid()


free = torch.full((1, options.size, options.size), -0.5, device=scene.device, requires_grad=True)
optimizer = torch.optim.Adam([free], lr=0.1, eps=1e-12)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)
for _ in range(options.steps):
    error = (diffdvr.torch.render(scene, step=steps(free)) - reference).square().sum()
    loss = error + options.price * (1 / steps(free)).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()

found = steps(free).detach()
even = 1 / (1 / found).mean()  # the one step that takes as many samples over the same length
for name, step in {"even": even, "adaptive": found}.items():
    images = diffdvr.torch.render(scene, step=step)
    print(f"{name} {-10 * (images - reference).square().mean().log10().item():.1f} dB at a mean step of {even:.2f}")
    diffdvr.write_image(options.output / f"{name}.png", images[0])
grey = free.detach()[0].sigmoid()
diffdvr.write_image(options.output / "steps.png", torch.stack([grey, grey, grey, torch.ones_like(grey)], dim=2))
