"""The renderer that one would write in PyTorch: grid_sample for the volume, and autograd for the derivatives."""

import math
import time

import numpy as np
import torch

from .workload import Floats, View, Workload

SAMPLES_AT_ONCE = 1 << 27  # with autograd's tape, about a quarter of an 80 GB card


class Pytorch:
    """With `wrt`, a pass also takes the squared error from a grey image, and its derivative."""

    def __init__(self, job: Workload, wrt: str | None, preshade: bool) -> None:
        self._job = job
        self._table = self._tensor(job.table)
        volume = self._tensor(job.densities)
        self._volume = (self._shade(volume).permute(3, 0, 1, 2) if preshade else volume[None])[None].contiguous()
        self._shift = torch.zeros(3, device="cuda")
        self._unknown = {"camera": self._shift, "tf": self._table, "volume": self._volume}.get(wrt or "")
        if self._unknown is not None:
            self._unknown.requires_grad_()

    @staticmethod
    def _tensor(values: Floats) -> torch.Tensor:
        return torch.tensor(values, device="cuda")

    def _shade(self, densities: torch.Tensor) -> torch.Tensor:
        places = torch.stack([2 * densities - 1, torch.zeros_like(densities)], -1).reshape(
            1, -1, densities.shape[-1], 2
        )
        colors = torch.nn.functional.grid_sample(
            self._table.T[None, :, None], places, padding_mode="border", align_corners=True
        )
        return colors.reshape(4, *densities.shape).movedim(0, -1)

    def _directions(self, view: View) -> torch.Tensor:
        job, front = self._job, self._tensor(view.front)
        right = torch.nn.functional.normalize(torch.linalg.cross(front, self._tensor(view.up)), dim=0)
        x, y = (torch.arange(count, device="cuda") - (count - 1) / 2 for count in (job.width, job.height))
        offsets = x[None, :, None] * right - y[:, None, None] * torch.linalg.cross(right, front)
        pixel = 2 * math.tan(math.radians(view.fov) / 2) / job.height
        return torch.nn.functional.normalize(front + pixel * offsets, dim=-1).reshape(-1, 3)

    def _march(self, view: View, directions: torch.Tensor) -> torch.Tensor:
        job = self._job
        start = (self._tensor(view.eye) + self._shift - self._tensor(job.box_min)) / self._tensor(job.box_size)
        along = torch.where(directions == 0, 1e-9, directions) / self._tensor(job.box_size)
        faces = torch.stack([-start / along, (1 - start) / along])
        enter, leave = faces.amin(0).amax(-1).clamp(min=0), faces.amax(0).amin(-1)
        count = max(math.ceil(float((leave - enter).detach().max()) / job.step), 1)
        t = enter[:, None] + job.step * torch.arange(count, device="cuda")
        places = 2 * (start + t[..., None] * along[:, None]) - 1
        values = torch.nn.functional.grid_sample(
            self._volume, places[None, None], padding_mode="border", align_corners=True
        )[0, :, 0]
        samples = self._shade(values[0]) if len(values) == 1 else values.movedim(0, -1)
        depths = samples[..., 3] * (leave[:, None] - t).clamp(0, job.step)
        weights = torch.exp(depths - depths.cumsum(-1)) * -torch.expm1(-depths)
        return torch.cat([(weights[..., None] * samples[..., :3]).sum(1), weights.sum(1, keepdim=True)], -1)

    def _image(self, view: View) -> torch.Tensor:
        rays_at_once = int(SAMPLES_AT_ONCE * self._job.step / np.linalg.norm(self._job.box_size))
        parts = []
        for directions in self._directions(view).split(rays_at_once):
            pixels = self._march(view, directions)
            if self._unknown is not None:
                (pixels - 0.5).square().sum().backward()
            parts.append(pixels.detach())
        return torch.cat(parts)

    def measure(self) -> tuple[float, int, Floats]:
        """The milliseconds for all views after one to warm up, the most bytes in use, and the first view's image."""
        image = self._image(self._job.views[0]).reshape(self._job.height, self._job.width, 4).cpu().numpy()
        torch.cuda.reset_peak_memory_stats()
        start = time.perf_counter()
        for view in self._job.views:
            self._image(view)
        torch.cuda.synchronize()
        milliseconds, peak = 1000 * (time.perf_counter() - start), torch.cuda.max_memory_allocated()
        torch.cuda.empty_cache()
        return milliseconds, peak, image
