"""Finds a transfer function under which a volume takes on the style of a picture.

The loss compares the Gram matrices of a pretrained network's features: Gatys, Ecker and Bethge, "Image Style Transfer
Using Convolutional Neural Networks", 2016. It needs PyTorch and timm, which fetches the network from its model hub.
"""

import argparse
import sys
from pathlib import Path

import timm
import torch
from torch import Tensor

import diffdvr
import diffdvr.torch

CONFIGS = Path(__file__).parents[1] / "configs"
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--size", type=int, default=224, help="of the images")
parser.add_argument("--steps", type=int, default=150)
parser.add_argument("-o", "--output", type=Path, default=Path("out/examples/style_loss"))
options = parser.parse_args()

size = {"render.width": options.size, "render.height": options.size, "render.step": 1}
texture = {"type": "texture", "texels": [[0.5, 0.5, 0.5, 1]]}  # a call may give any number of texels
scene = diffdvr.Scene(CONFIGS / "head.json", set={**size, "transfer_function": texture})
style = diffdvr.torch.render(diffdvr.Scene(CONFIGS / "plume.json", set={**size, "camera.distance": 1.1}))

try:
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True, out_indices=(0, 1, 2))
except (OSError, RuntimeError) as error:
    print(f"The network timm/resnet18.a1_in1k cannot be had: {error}", file=sys.stderr)
    sys.exit(77)
network.to(scene.device).eval().requires_grad_(False)
mean, deviation = (torch.tensor(network.pretrained_cfg[key], device=scene.device) for key in ("mean", "std"))


def gram_matrices(images: Tensor) -> list[Tensor]:
    layers = [layer.flatten(2) for layer in network(((images[..., :3] - mean) / deviation).permute(0, 3, 1, 2))]
    return [layer @ layer.mT / layer.shape[2] for layer in layers]


def texels(free: Tensor) -> Tensor:
    """Colours stay within 0 to 1, absorption stays positive, and air stays clear."""
    is_matter = torch.arange(len(free), device=free.device) >= 3
    return torch.cat([free[:, :3].sigmoid(), free[:, 3:].exp() * is_matter[:, None]], dim=1)


free = torch.zeros(32, 4, device=scene.device)
free[:, 3] = torch.linspace(-1, 6, 32)
start = diffdvr.torch.render(scene, tf=texels(free))
wanted = gram_matrices(style)
optimizer = torch.optim.Adam([free.requires_grad_()], lr=0.1)
for step in range(options.steps):
    found = gram_matrices(diffdvr.torch.render(scene, tf=texels(free)))
    loss = torch.stack([(a - b).square().sum() / b.square().sum() for a, b in zip(found, wanted, strict=True)]).mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step in (0, options.steps - 1):
        print(f"loss {loss.item():.4f} after {step} steps")

scene.save(options.output / "scene.json", tf=texels(free))
for name, images in {"start": start, "style": style, "found": scene.render(tf=texels(free))}.items():
    diffdvr.write_image(options.output / f"{name}.png", images[0])
