"""The paper's experiments, with default settings."""

from pathlib import Path

import numpy as np

from peers.neural import Table
from peers.workload import enlarged, run_diffdvr


def doubled(executable: Path, scene: Path, scratch: Path) -> Path:
    """The scene's volume with twice the voxels along each axis."""
    file = scratch / "doubled.npy"
    run_diffdvr(executable, "convert", scene, file)
    np.save(file, enlarged(np.load(file), 2))
    return file


def experiment_results(executable: Path, scenes: Path, settings: Path, scratch: Path, flags: list[str]) -> Table:
    larger = [f"volume.file={doubled(executable, scenes / 'tomography.json', scratch)}", "views.count=128"]
    jobs = [
        ("entropy-sweep", settings, []),
        ("optimize-camera", settings, []),
        ("optimize-tf", scenes / "tf.json", []),
        ("optimize-tf", scenes / "tf-small.json", []),
        ("optimize-volume", scenes / "tomography.json", []),
        ("optimize-volume", scenes / "tomography-small.json", []),
        ("optimize-volume", scenes / "tomography.json", [*larger, "render.width=1024", "render.height=1024"]),
        ("optimize-volume", scenes / "emission.json", ["optimize.form=color"]),
        ("optimize-volume", scenes / "emission.json", []),
    ]
    yield "command", "scene", "entropy", "image, dB", "volume, dB", "seconds"
    for command, scene, keys in jobs:
        changes = [word for key in keys for word in ("--set", key)]
        found = run_diffdvr(executable, command, scene, *flags, *changes, "-o", scratch / "experiment")
        figures = {"entropy": ".5f", "psnr": ".1f", "volume_psnr": ".1f"}
        results = [format(found[key], form) if key in found else "" for key, form in figures.items()]
        seconds = found.get("optimize_seconds", found.get("sweep_seconds"))
        yield f"`{command}`", " ".join([scene.stem, *keys[-1:]]), *results, f"{seconds:.2f}"
