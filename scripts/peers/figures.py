"""What the keys of docs/figures.md cost, each beside the same scene without it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from peers.neural import Table
from peers.workload import Floats, Keys, flags_of, run_diffdvr

LIT: Keys = {"render.shading": {"light": [1, -1, 2]}}


@dataclass(frozen=True)
class FigureBenchmark:
    executable: Path
    scenes: Path
    scratch: Path
    device: str

    def milliseconds(self, scene: Path, keys: Keys, size: list[str]) -> float:
        flags = ["--device", self.device, *flags_of(keys), *size, "-o", str(self.scratch)]
        return float(run_diffdvr(self.executable, "bench", scene, *flags)["median_ms"])

    def costs(self, size: list[str]) -> Table:
        yield "workload", "with", "ms", "without it, ms", "ratio"
        for name in ("render-ct", "render-dense"):
            path = self.scenes / f"{name}.json"
            scene = json.loads(path.read_text())
            volume = {key: value for key, value in scene["volume"].items() if key != "box"}
            volume["file"] = str((self.scenes / volume["file"]).resolve())
            second = {"volume": volume, "transfer_function": scene["transfer_function"]}
            plain, lit = self.milliseconds(path, {}, size), self.milliseconds(path, LIT, size)
            cases: list[tuple[str, Keys, float]] = [
                ("a second layer", {"layers": [second]}, plain),
                ("a layer on a coarser grid", {"layers": [second | {"volume": volume | {"downsample": 2}}]}, plain),
                ("`cubic`", {"volume.filter": "cubic"}, plain),
                ("`preintegrate`", {"render.preintegrate": True}, plain),
                ("`shadows`", LIT | {"render.shading.shadows": 1}, lit),
                ("`shadows` and `occlusion`", LIT | {"render.shading.shadows": 1, "render.shading.occlusion": 1}, lit),
            ]
            for words, keys, without in cases:
                own = self.milliseconds(path, keys, size)
                yield f"`{name}`", words, f"{own:.3g}", f"{without:.3g}", f"{own / without:.2f}"

    def image(self, scene: Keys, render: Keys) -> Floats:
        path = self.scratch / "peak.json"
        path.write_text(json.dumps(scene | {"render": {"width": 256, "height": 256} | render}))
        run_diffdvr(self.executable, "render", path, "--device", self.device, "-o", self.scratch / "peak.npy")
        pixels: Floats = np.load(self.scratch / "peak.npy")
        return pixels

    def thin_peak(self) -> Table:
        """It is 2% of the range wide, and half opaque where the values change by 1 over the box."""
        yield "volume", "step 2, dB", "with `preintegrate`, dB"
        ends = ((0.29, 0), (0.3, 70), (0.31, 0))
        peak = {"type": "linear", "points": [{"density": d, "color": [1, 0.6, 0.2], "absorption": a} for d, a in ends]}
        for name in ("sphere", "marschner_lobb"):
            scene = {"volume": {"synthetic": name}, "transfer_function": peak, "camera": {"yaw": 25, "pitch": 30}}
            fine = self.image(scene, {"step": 0.1})
            coarse = (self.image(scene, {"step": 2, "preintegrate": each}) for each in (False, True))
            yield f"`{name}`", *(f"{-10 * np.log10(np.square(each - fine).mean()):.1f}" for each in coarse)
