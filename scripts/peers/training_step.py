"""Times a whole PyTorch step through diffdvr's own package: render, a squared error in torch, and backward."""

import statistics
import time
from pathlib import Path

import torch

import diffdvr
import diffdvr.torch


class TrainingStep:
    def __init__(self, scene: Path, wrt: str) -> None:
        self.scene = diffdvr.Scene(scene, "cuda")
        self.name, self.value = wrt, torch.tensor(self.scene.parameters[wrt], device="cuda", requires_grad=True)
        self.target = diffdvr.torch.render(self.scene) / 2

    def step(self) -> None:
        self.value.grad = None
        (diffdvr.torch.render(self.scene, **{self.name: self.value}) - self.target).square().mean().backward()

    def milliseconds(self, steps: int) -> float:
        """By the host's clock, from an idle GPU to an idle one: the median over runs of this many steps."""
        times = []
        for _ in range(10 + 100 // steps):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(steps):
                self.step()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 1000 / steps)
        return statistics.median(times)

    def growth(self, steps: int) -> tuple[float, float]:
        """Of the GPU's used memory and of the process's resident memory, in MiB."""

        def used() -> tuple[int, int]:
            torch.cuda.synchronize()
            return -torch.cuda.mem_get_info()[0], 4096 * int(Path("/proc/self/statm").read_text().split()[1])

        before = used()
        for _ in range(steps):
            self.step()
        after = used()
        return (after[0] - before[0]) / 2**20, (after[1] - before[1]) / 2**20
