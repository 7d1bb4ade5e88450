"""The scenes that people make every day, at 512 voxels a side."""

from pathlib import Path

from peers.neural import Table
from peers.workload import run_diffdvr

# Each scene, and what it takes derivatives by.
EVERYDAY = [
    ("shaded-ct", ""),
    ("mip-ct", ""),
    ("float-field", ""),
    ("far-rays", "volume"),
    ("cone-beam", ""),
    ("cone-beam", "camera"),
    ("cone-beam", "volume"),
]


def everyday_times(executable: Path, scenes: Path, large: Path, scratch: Path, flags: list[str]) -> Table:
    def milliseconds(scene: Path, *more: str) -> str:
        return f"{run_diffdvr(executable, 'bench', scene, *flags, *more, '-o', scratch)['median_ms']:.3g}"

    yield "workload", "by", "ms"
    for name, wrt in EVERYDAY:
        yield f"`{name}`", wrt, milliseconds(large / f"{name}.json", *(["--wrt", wrt] if wrt else []))
    yield "`render-dense`, shaded", "", milliseconds(scenes / "render-dense.json", "--set", "render.shading=true")
