"""The figures of neural volumes: the network alone, compression, rendering, and reconstruction from few views."""

import json
from collections.abc import Iterator
from pathlib import Path

from .workload import run_diffdvr

# What tiny-cuda-nn's own figures were measured with.
PEER_CONFIG = {
    "encoding": {
        "otype": "HashGrid",
        "n_levels": 16,
        "n_features_per_level": 2,
        "log2_hashmap_size": 19,
        "base_resolution": 16,
        "per_level_scale": 1.3819,
    },
    "network": {"otype": "FullyFusedMLP", "n_neurons": 64, "n_hidden_layers": 2},
}

Table = Iterator[tuple[str, ...]]


class NeuralBenchmark:
    """Each table's first row is its header."""

    def __init__(self, executable: Path, scenes: Path, scratch: Path, device: str) -> None:
        self.executable, self.scenes, self.scratch, self.device = executable, scenes, scratch, device
        self.network = scratch / "network.safetensors"

    def volume_of(self, workload: str) -> Path:
        name: str = json.loads((self.scenes / f"{workload}.json").read_text())["volume"]["file"]
        return (self.scenes / name).resolve()

    def compress(self, *flags: str | Path) -> dict[str, float]:
        source = self.volume_of("render-ct")
        return run_diffdvr(self.executable, "compress", source, "-o", self.network, "--device", self.device, *flags)

    def on_network(self, command: str, *flags: str) -> dict[str, float]:
        scene, change = self.scenes / "render-ct.json", f"volume.file={self.network}"
        return run_diffdvr(
            self.executable,
            command,
            scene,
            "--set",
            change,
            "--device",
            self.device,
            "-o",
            self.scratch / command,
            *flags,
        )

    def speed(self) -> Table:
        yield "points", "inference, ms", "a step of training, ms"
        config = self.scratch / "config.json"
        config.write_text(json.dumps(PEER_CONFIG))
        self.compress("--config", config, "--ratio", "0.5", "--iterations", "10")
        for power in (18, 20):
            times = self.on_network("bench", "--points", str(2**power), "--repeats", "49")
            yield f"2^{power}", f"{times['inference_ms']:.3g}", f"{times['training_ms']:.3g}"

    def compression(self, changes: list[str]) -> Table:
        yield "ratio", "PSNR, dB", "seconds", "`render-ct`, ms"
        for ratio in ("10", "30", "100"):
            found = self.compress("--ratio", ratio)
            milliseconds = self.on_network("bench", "--repeats", "3", *changes)["median_ms"]
            yield ratio, f"{found['psnr']:.1f}", f"{found['seconds']:.1f}", f"{milliseconds:.3g}"

    def few_views(self) -> Table:
        yield "volume", "form", "PSNR of the volume, dB", "seconds"
        scene = self.scratch / "few_views.json"
        for volume in map(self.volume_of, ("render-ct", "render-dense")):
            views = {"views": {"type": "fibonacci", "count": 16}, "render": {"mode": "xray"}}
            scene.write_text(json.dumps({"volume": {"file": str(volume)}} | views))
            for form in ("absorption", "neural"):
                flags = "--set", f"optimize.form={form}", "--device", self.device, "-o", self.scratch / form
                found = run_diffdvr(self.executable, "optimize-volume", scene, *flags)
                yield volume.name, form, f"{found['volume_psnr']:.1f}", f"{found['optimize_seconds']:.1f}"
