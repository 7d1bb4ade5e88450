"""The figures of posed volumes: the roots of points, a posed render, and the registration of bones."""

import itertools
import json
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np

from .neural import Table
from .workload import run_diffdvr

ATTENUATION = {"type": "attenuation", "scale": 2e-5, "zero": -1000}


def rotation(degrees: Any) -> Any:
    angle = np.radians(np.linalg.norm(degrees))
    k = np.cross(np.eye(3), np.radians(degrees) / (angle or 1))
    return np.eye(3) + np.sin(angle) * k + (1 - np.cos(angle)) * k @ k


class Chain:
    """What Fast-SNARF's own figures were measured with: 24 bones along x, with three right angles."""

    def __init__(self) -> None:
        self.nodes, self.joints = np.linspace(-1.2, 1.2, 64), np.linspace(-1, 1, 25)
        distances = self.nodes[:, None] - np.clip(self.nodes[:, None], self.joints[:-1], self.joints[1:])
        self.weights = np.exp(-(distances**2) / (2 * 0.05**2))
        self.weights /= self.weights.sum(1, keepdims=True)
        self.turns = np.tile([0.0, 4, 0], (24, 1))
        self.turns[::6] = [[0, 0, degrees] for degrees in (0, 90, -90, 90)]

    def scene(self) -> dict[str, Any]:
        bones = [
            {"name": str(i), "center": [self.joints[i], 0, 0], "rotation": turn} | ({"parent": str(i - 1)} if i else {})
            for i, turn in enumerate(self.turns)
        ]
        return {
            "volume": {"size": [64, 64, 16], "box": {"min": [-1.2, -1.2, -0.3], "size": [2.4, 2.4, 0.6]}},
            "deformation": {"weights": np.broadcast_to(self.weights, (16, 64, 64, 24)), "bones": bones},
        }

    def posed(self, points: Any) -> Any:
        matrix, shift, total = np.eye(3), np.zeros(3), np.zeros_like(points)
        for joint, turn, weights in zip(self.joints, self.turns, self.weights.T, strict=False):
            shift = shift + matrix @ (np.eye(3) - rotation(turn)) @ [joint, 0, 0]
            matrix = matrix @ rotation(turn)
            total += np.interp(points[:, 0], self.nodes, weights)[:, None] * (points @ matrix.T + shift)
        return total


def pelvis_bones(seed: int, scale: float = 1) -> list[dict[str, Any]]:
    """The spine and the hip bones turn by up to 2 degrees about each axis, the femurs by 8, and all shift by 3 mm."""
    random = np.random.default_rng(seed)
    return [
        {
            "label": label,
            "rotation": (scale * random.uniform(-turn, turn, 3)).tolist(),
            "translation": (scale * random.uniform(-3, 3, 3)).tolist(),
        }
        for label, turn in enumerate((2, 2, 2, 8, 8), 1)
    ]


class PoseBenchmark:
    """`scan` holds a pelvis as ct.nii.gz, and its five bones as bones.nii.gz. Each table's first row is its header."""

    def __init__(self, executable: Path, scan: Path, scratch: Path, device: str) -> None:
        self.executable, self.scratch, self.device = executable, scratch, device
        self.volume = {"volume": {"file": str(scan.resolve() / "ct.nii.gz"), "placement": "centered"}}
        self.labels = {"labels": str(scan.resolve() / "bones.nii.gz")}

    def run(self, command: str, scene: dict[str, Any], *flags: str) -> dict[str, Any]:
        path = self.scratch / f"{command}.json"
        path.write_text(json.dumps(self.volume | scene))
        return run_diffdvr(
            self.executable, command, path, "--device", self.device, "-o", self.scratch / command, *flags
        )

    def roots(self) -> Table:
        """By the host's clock, through PyTorch. Each call has a new pose, so its time includes posing."""
        import torch  # only here, as the other benchmarks do without these

        import diffdvr

        yield "points", "ms", "sources found", "roots a point", "points with two roots within 1e-3"
        chain = Chain()
        scene = diffdvr.Scene(chain.scene(), self.device)
        poses = itertools.cycle([scene.parameters["bones"] * (1 + change) for change in (0, 1e-6)])
        for count in (200_000, 2_000_000):
            sources = np.random.default_rng(0).uniform([-1, -0.15, -0.15], [1, 0.15, 0.15], (count, 3))
            points, times = torch.tensor(chain.posed(sources), dtype=torch.float32, device=self.device), []
            for _ in range(5 if self.device == "cpu" else 51):
                start = time.perf_counter()
                roots, found = diffdvr.unpose(scene, points, bones=next(poses))
                if points.is_cuda:
                    torch.cuda.synchronize()
                times.append(1000 * (time.perf_counter() - start))
            near = (roots - torch.tensor(sources, device=self.device)[:, None]).norm(dim=2) < 1e-3
            twins = ((roots[:, :, None] - roots[:, None]).norm(dim=3) < 1e-3) & found[:, :, None] & found[:, None]
            shares = ((near & found).any(1), twins.triu(1).flatten(1).any(1))
            recall, doubled = (f"{each.float().mean().item():.2%}" for each in shares)
            yield f"{count:,}", f"{statistics.median(times):.3g}", recall, f"{found.sum().item() / count:.2f}", doubled

    def render(self, changes: list[str]) -> Table:
        yield "the pelvis", "at rest, ms", "posed, ms", "ratio", "posed three times as far, ms", "ratio"
        for name, function, render in (
            ("`ct_bone`, shaded", "ct_bone", {"shading": True}),
            ("`ct_bone`", "ct_bone", {}),
            ("`ct_soft_tissue`, shaded", "ct_soft_tissue", {"shading": True}),
            ("X-ray", ATTENUATION, {"mode": "xray"}),
        ):
            scene = {
                "transfer_function": function,
                "views": {"count": 8},
                "render": render | {"width": 1024, "height": 1024},
            }
            poses = [{"deformation": self.labels | {"bones": pelvis_bones(1, scale)}} for scale in (1, 3)]
            rest, *posed = (self.run("bench", scene | pose, *changes)["median_ms"] for pose in ({}, *poses))
            yield name, f"{rest:.3g}", *(cell for each in posed for cell in (f"{each:.3g}", f"{each / rest:.1f}"))

    def registration(self, seeds: int) -> Table:
        yield "objective", "poses", "worst turn, degrees", "worst shift, mm", "median seconds"
        beam = {
            "type": "cone_beam",
            "angles": [60, 120],
            "source_distance": 800,
            "detector_distance": 300,
            "pixel_size": 4,
        }
        scene = {
            "transfer_function": ATTENUATION,
            "views": beam,
            "render": {"width": 128, "height": 128, "mode": "xray", "step": 1},
        }
        for objective, scale in itertools.product(({}, {"objective": {"ncc": 1}}), (1, 2)):
            errors, seconds = [], []
            for seed in range(seeds):
                truth = pelvis_bones(seed, scale)
                self.run(
                    "render",
                    scene | {"deformation": self.labels | {"bones": truth}},
                    "--format",
                    "npy",
                    "--set",
                    "render.step=0.6",
                )
                rays = np.stack([np.load(self.scratch / f"render/view_000{view}.npy")[..., 0] for view in (0, 1)])
                np.save(self.scratch / "rays.npy", np.random.default_rng(seed).normal(rays, 0.002 * rays.max()))
                reference = {"projections": "rays.npy", "values": "line_integrals"}
                found = self.run(
                    "optimize-pose", scene | objective | {"deformation": self.labels, "reference": reference}
                )
                pairs = list(zip(found["bones"], truth, strict=True))
                errors.append(
                    [
                        max(np.linalg.norm(np.subtract(a[key], b[key])) for a, b in pairs)
                        for key in ("rotation", "translation")
                    ]
                )
                seconds.append(found["seconds"])
            name = f"{seeds}" if scale == 1 else f"{seeds}, twice as far"
            worst = [f"{each:.2f}" for each in np.max(errors, 0)]
            yield "`ncc`" if objective else "the default", name, *worst, f"{statistics.median(seconds):.1f}"
