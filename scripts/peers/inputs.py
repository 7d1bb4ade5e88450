"""How the time changes with the input, and what whole commands take."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from peers.neural import Table
from peers.workload import Keys, enlarged, flags_of, quickest, run_diffdvr

KNOT = Path(__file__).resolve().parents[2] / "configs/knot.json"
PEAKS = [
    {"density": 0.15, "width": 0.2, "color": [0.2, 0.5, 1], "absorption": 1},
    {"density": 0.4, "width": 0.1, "color": [1, 0.6, 0.2], "absorption": 4},
]
TURNED = (np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3).tolist()  # by 60 degrees about the diagonal
HUGE_SIDE = 1640  # whose cube is more than 2^32


def square(side: int) -> Keys:
    return {"render.width": side, "render.height": side}


@dataclass(frozen=True)
class InputBenchmark:
    executable: Path
    scenes: Path
    scratch: Path
    device: str

    def changes(self, size: list[str]) -> Table:
        """A CPU keeps the pixels and views of `size`, so it leaves out the rows that change those."""
        path = self.scenes / "render-dense.json"
        scene = run_diffdvr(self.executable, "info", path)["scene"]
        volume, file = scene["volume"], self.scratch / "voxels.npy"
        run_diffdvr(self.executable, "convert", volume["file"], file)
        values = np.load(file)
        low, high = values.min(), values.max()
        levels = (values.astype(np.float32) - low) / (high - low)

        def stored(voxels: np.ndarray, kind: str, top: int) -> Keys:
            path = self.scratch / f"{kind}_{voxels.size}.npy"
            np.save(path, np.round(voxels * top).astype(kind))
            span = [float(top * (end - low) / (high - low)) for end in volume["range"]]
            return {"volume.file": str(path), "volume.range": span}

        spacing = np.divide(volume["box"]["size"], np.array(values.shape[::-1]) - 1).tolist()
        cases: dict[str, Keys] = {
            "none": {},
            "16-bit voxels": stored(levels, "u2", 65535),
            "float voxels": stored(levels, "f4", 65535),
            "two Gaussians": {"transfer_function": {"type": "gaussian", "peaks": PEAKS}},
            "an oblique grid": {"volume.box": None, "volume.spacing": spacing, "volume.directions": TURNED},
            "ten times the voxels": stored(enlarged(levels, 10 ** (1 / 3)), "u1", 255),
        }
        if not size:
            cases["ten times the pixels"] = square(round(10**0.5 * scene["render"]["width"]))
            cases |= {f"{n} times the views": {"views.count": n * scene["views"]["count"]} for n in (10, 100)}
        yield "change", "ms", "time ÷ unchanged", "samples ÷ unchanged", "GPU, MiB"
        bench = partial(run_diffdvr, self.executable, "bench", path, "--device", self.device, "-o", self.scratch, *size)
        for words, keys in cases.items():
            plain, own = bench(), bench(*flags_of(keys))
            time, rate = (own[key] / plain[key] for key in ("median_ms", "samples_per_second"))
            memory = f"{own['gpu_bytes'] / 2**20:.0f}" if self.device != "cpu" else ""
            yield words, f"{own['median_ms']:.3g}", f"{time:.2f}", f"{time * rate:.2f}", memory

    def seconds(self, *arguments: str | Path) -> str:
        return f"{quickest(partial(run_diffdvr, self.executable, *arguments), 3)[0]:.3g}"

    def commands(self) -> Table:
        """The quickest of three runs, from start to exit."""
        yield "whole command", "s"
        out, on_device = self.scratch / "out", ["--device", self.device]
        small = flags_of(square(64) | {"render.step": 0.5})
        yield "the knot at 64²", self.seconds("render", KNOT, *small, *on_device, "-o", out / "knot")

        huge = self.scratch / "huge.npy"
        voxels = np.lib.format.open_memmap(huge, "w+", np.uint8, (HUGE_SIDE,) * 3)
        voxels[:] = np.arange(HUGE_SIDE) % 256
        keys = square(256) | {"volume": {"file": str(huge)}}
        yield f"{HUGE_SIDE}³ bytes", self.seconds("render", KNOT, *flags_of(keys), *on_device, "-o", out / "huge")
        huge.unlink()
        if self.device == "cpu":
            return

        ct = self.scenes / "render-ct.json"
        yield "256 views as PNG", self.seconds("render", ct, "--set", "views.count=256", *on_device, "-o", out / "ct")
        knot = run_diffdvr(self.executable, "info", KNOT, *flags_of(square(256)))["scene"]
        knot["volume"]["file"] = str(Path(knot["volume"]["file"]).resolve())
        files = [self.scratch / f"scene_{index}.json" for index in range(200)]
        for yaw, file in enumerate(files):
            file.write_text(json.dumps(knot | {"camera": knot["camera"] | {"yaw": yaw}}))
        yield "200 scenes at 256²", self.seconds("render", *files, *on_device, "-o", out / "scenes")
        yield "one `compare` of them", self.seconds("compare", out / "scenes", out / "scenes")
