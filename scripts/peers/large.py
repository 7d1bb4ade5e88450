"""What bricks cost, and what ranks save."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from peers.neural import Table
from peers.workload import run_diffdvr

# Runs its arguments, and prints their peak memory in KiB.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
sys.stdout.write(f"{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}\\n")"""


def in_bricks(executable: Path, large: Path, scratch: Path, flags: list[str]) -> Table:
    yield "workload", "by", "one piece, ms", "`--memory 400M`, ms", "images differ by"
    for name, wrt in (("shaded-ct", ""), ("float-field", ""), ("far-rays", "camera"), ("far-rays", "tf")):
        times, images = [], []
        for memory in ([], ["--memory", "400M"]):
            job: list[str | Path] = [large / f"{name}.json", *flags, *memory, "--set", "views.count=1", "-o", scratch]
            times.append(run_diffdvr(executable, "bench", *job, *(["--wrt", wrt] if wrt else []))["median_ms"])
            run_diffdvr(executable, "render", *job, "--format", "npy")
            images.append(np.load(scratch / "view_0000.npy"))
        yield f"`{name}`", wrt, *(f"{each:.3g}" for each in times), f"{np.abs(images[0] - images[1]).max():.1e}"


def among_ranks(executable: Path, scenes: Path, scratch: Path) -> Table:
    """`volume-gradient`'s volume, from 16 small views, on the CPU."""
    keys = ["reference=null", "views.count=16", "render.width=128", "render.height=128", "optimize.iterations=60"]
    job: list[str | Path] = [executable, "optimize-volume", scenes / "volume-gradient.json", "--device", "cpu", "-q"]
    job += [word for key in keys for word in ("--set", key)]
    yield "ranks", "greatest peak, MiB", "PSNR of the volume, dB", "greatest difference"
    for ranks in (1, 4):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
        flags = ["-o", str(scratch / str(ranks)), "--mpi", *(["--memory", "200M"] if ranks > 1 else [])]
        peaks = subprocess.check_output([*launcher, sys.executable, "-c", PEAK, *job, *flags], text=True).split()
        psnr = json.loads((scratch / f"{ranks}/metrics.json").read_text())["volume_psnr"]
        difference = np.abs(np.load(scratch / f"{ranks}/volume.npy") - np.load(scratch / "1/volume.npy")).max()
        yield str(ranks), f"{max(map(int, peaks)) / 1024:.0f}", f"{psnr:.3f}", f"{difference:.1e}"
