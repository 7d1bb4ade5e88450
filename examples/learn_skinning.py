"""Learns the skinning weights of a finger from X-rays of it in several known poses.

Chen and others, "Fast-SNARF", 2023, learn them so from shapes. It needs PyTorch.
"""

import argparse
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import interpolate

import diffdvr
import diffdvr.torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--size", type=int, default=64, help="of the images")
parser.add_argument("--steps", type=int, default=300)
parser.add_argument("-o", "--output", type=Path, default=Path("out/examples/learn_skinning"))
options = parser.parse_args()

finger = Path(__file__).parents[1] / "configs/finger.json"
xrays = {
    "transfer_function": {"type": "attenuation", "zero": -1000, "scale": 2e-5},
    "views": {"type": "orbit", "count": 3},
    "render": {"width": options.size, "height": options.size, "mode": "xray", "step": 1},
}
scene = diffdvr.Scene(finger, set=xrays)
truth = torch.tensor(scene.parameters["skinning"], device=scene.device)  # those that its labels give
is_tissue = torch.tensor(scene.parameters["volume"], device=scene.device) > 0.2

torch.manual_seed(0)
poses = torch.randn(12, 3, 6) * torch.tensor([10, 8, 8, 0, 0, 0])
poses[:, 0] /= 4
images = [diffdvr.torch.render(scene, bones=pose) for pose in poses]


def resized(grid: Tensor, shape: torch.Size) -> Tensor:
    return interpolate(grid.movedim(3, 0)[None], shape[:3], mode="trilinear", align_corners=True)[0].movedim(0, 3)


# Logits on coarse and fine grids add up, so that what one place learns spreads. At first every bone has a third.
levels = [
    torch.zeros(*shape, 3, device=scene.device, requires_grad=True) for shape in ((4, 1, 1), (15, 2, 2), (58, 8, 8))
]


def weights() -> Tensor:
    return torch.stack([resized(level, levels[-1].shape) for level in levels]).sum(0).softmax(3)


def show(name: str, skinning: Tensor) -> None:
    """In the scene's own pose, which is none of the twelve."""
    wrong = (resized(skinning, truth.shape) - truth).abs().sum(3)[is_tissue].mean() / 2
    print(f"{name}: {wrong:.1%} of the tissue's weight is on the wrong bone")
    diffdvr.write_image(options.output / f"{name}.png", diffdvr.Scene(finger).render(skinning=skinning)[0])


show("start", weights().detach())
optimizer = torch.optim.Adam(levels, lr=0.1, betas=(0.8, 0.9), eps=1e-12)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)
for step in range(options.steps):
    turn = step % len(poses)
    loss = (diffdvr.torch.render(scene, bones=poses[turn], skinning=weights()) - images[turn]).square().mean()
    loss = loss + 1e-4 * torch.stack([levels[-1].diff(dim=axis).square().mean() for axis in range(3)]).sum()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
show("found", weights().detach())
diffdvr.write_image(options.output / "truth.png", diffdvr.Scene(finger).render()[0])
