"""Trains a network to tell the camera of a picture. It is shown no camera: its guess is rendered, and the loss compares
the two pictures. It needs PyTorch."""

import argparse
from pathlib import Path

import torch
from torch import Tensor, nn

import diffdvr
import diffdvr.torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=600)
parser.add_argument("-o", "--output", type=Path, default=Path("out/examples/predict_camera"))
options = parser.parse_args()

torch.manual_seed(0)
head = Path(__file__).parents[1] / "configs/head.json"
batch = {"views": {"type": "orbit", "count": 16}}
# Pictures that are soft and translucent change smoothly with the camera.
texels = [[0, 0, 0, 0]] * 2 + [[0.2, 0.5, 1, 1.5], [1, 0.7, 0.4, 12], [1, 1, 0.8, 25]] + [[1, 1, 1, 40]] * 3
soft = {"volume.downsample": 4, "transfer_function": {"type": "texture", "texels": texels}, "render.step": 0.5}
scene = diffdvr.Scene(head, set={**batch, **soft, "render.width": 32, "render.height": 32})

# A camera is yaw, pitch, distance, center and roll. These vary about the face: by 50 degrees of yaw, and 25 of pitch.
front = torch.tensor([-90, 0, 2.15, 0, 0, 0, 0], device=scene.device)
spread = torch.tensor([[50.0, 0, 0, 0, 0, 0, 0], [0, 25, 0, 0, 0, 0, 0]], device=scene.device)
network = nn.Sequential(
    *(nn.Conv2d(4, 16, 4, stride=2), nn.ReLU(), nn.Conv2d(16, 32, 4, stride=2), nn.ReLU(), nn.Flatten()),
    *(nn.Linear(32 * 6 * 6, 64), nn.ReLU(), nn.Linear(64, 2)),
).to(scene.device)


def random_cameras() -> Tensor:
    return front + (2 * torch.rand(16, 2, device=scene.device) - 1) @ spread


def predicted_cameras(pictures: Tensor) -> Tensor:
    return front + network(pictures.permute(0, 3, 1, 2) - 0.5) @ spread


held_out = random_cameras()


def report(steps: int) -> Tensor:
    guesses = predicted_cameras(diffdvr.torch.render(scene, camera=held_out))
    print(f"error {(guesses - held_out)[:, :2].norm(dim=1).mean().item():.1f} degrees after {steps} steps")
    return guesses


report(0)
optimizer = torch.optim.Adam(network.parameters(), lr=1e-3)
schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, options.steps)
for _ in range(options.steps):
    pictures = diffdvr.torch.render(scene, camera=random_cameras())
    loss = (diffdvr.torch.render(scene, camera=predicted_cameras(pictures)) - pictures).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()

large = diffdvr.Scene(head, set={**batch, "render.width": 256, "render.height": 256})
for name, cameras in {"true": held_out, "predicted": report(options.steps)}.items():
    for view, image in enumerate(large.render(camera=cameras, views=range(3))):
        diffdvr.write_image(options.output / f"{name}_{view}.png", image)
