#!/usr/bin/env python3
"""Times diffdvr and its peers on the workloads of docs/performance.md, and prints the table in Markdown."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from peers.deformation import PoseBenchmark
from peers.editor import frame_times
from peers.everyday import everyday_times
from peers.experiments import experiment_results
from peers.figures import FigureBenchmark
from peers.inputs import InputBenchmark
from peers.large import among_ranks, in_bricks
from peers.meshes import MeshBenchmark
from peers.neural import NeuralBenchmark, Table
from peers.ospray import time_ospray
from peers.tomography import ScanBenchmark
from peers.workload import Floats, load_workload, run_diffdvr

# Each scene, and what it takes derivatives by.
WORKLOADS = {
    "render-ct": None,
    "render-dense": None,
    "sweep": None,
    "camera-gradient": "camera",
    "tf-gradient": "tf",
    "volume-gradient": "volume",
    "color-gradient": "volume",
}
CPU_SIZE = ["--set", "views.count=2", "--set", "render.width=512", "--set", "render.height=512"]


def agreement(image: Floats, ours: Floats) -> str:
    return f"{-10 * np.log10(np.square(image - ours).mean()):.0f}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_tables(*tables: Table) -> None:
    for table in tables:
        print_header(*next(table))
        for row in table:
            print_row(*row)


class Benchmark:
    def __init__(self, executable: Path, scenes: Path, scratch: Path) -> None:
        self.executable, self.scenes, self.scratch = executable, scenes, scratch

    def ours(self, name: str, device: str, changes: list[str]) -> dict[str, float]:
        wrt = WORKLOADS[name]
        flags = ["--device", device, *changes, *(["--wrt", wrt] if wrt else [])]
        return run_diffdvr(self.executable, "bench", self.scenes / f"{name}.json", *flags, "-o", self.scratch)

    def on_cpu(self, ospray_prefix: Path | None) -> None:
        """OSPRay has no derivatives, so those rows are set against its time for render-dense."""
        print_header("workload", "ms", "OSPRay, ms", "ratio", "images agree, dB")
        for name, wrt in WORKLOADS.items():
            ours = self.ours(name, "cpu", [*CPU_SIZE, "--repeats", "5"])["median_ms"]
            peer = ["", "", ""]
            if ospray_prefix:
                job = load_workload(
                    self.executable, self.scenes / f"{'render-dense' if wrt else name}.json", CPU_SIZE, self.scratch
                )
                milliseconds, image = time_ospray(ospray_prefix, job, repeats=5)
                peer = [
                    f"{milliseconds:.0f}",
                    f"{ours / milliseconds:.2f}",
                    "" if wrt else agreement(image, job.first_image),
                ]
            print_row(f"`{name}`", f"{ours:.0f}", *peer)

    def on_gpu(self, with_pytorch: bool) -> None:
        print_header("workload", "ms", "G samples/s", "MiB", "PyTorch, ms", "PyTorch, MiB", "images agree, dB")
        for name, wrt in WORKLOADS.items():
            ours = self.ours(name, "cuda", [])
            peer = ["", "", ""]
            if with_pytorch:
                from peers.pytorch import Pytorch  # only here, as few machines have it

                job = load_workload(self.executable, self.scenes / f"{name}.json", [], self.scratch)
                milliseconds, peak, image = Pytorch(job, wrt, preshade=name == "color-gradient").measure()
                peer = [f"{milliseconds:.0f}", f"{peak / 2**20:.0f}", agreement(image, job.first_image)]
            rate, memory = ours["samples_per_second"] / 1e9, ours["gpu_bytes"] / 2**20
            print_row(f"`{name}`", f"{ours['median_ms']:.3g}", f"{rate:.0f}", f"{memory:.0f}", *peer)

    def in_pytorch(self, steps: int) -> None:
        from peers.training_step import TrainingStep  # only here, as it needs PyTorch and the installed package

        growth = f"MiB more after {steps} steps"
        print_header("workload", "`bench`, ms", "in a loop, ms", "alone, ms", f"GPU, {growth}", f"host, {growth}")
        for name in ("tf-gradient", "volume-gradient"):
            step = TrainingStep(self.scenes / f"{name}.json", WORKLOADS[name] or "")
            times = self.ours(name, "cuda", [])["median_ms"], step.milliseconds(20), step.milliseconds(1)
            print_row(f"`{name}`", *(f"{each:.3g}" for each in times), *(f"{each:.1f}" for each in step.growth(steps)))

    def of_networks(self, device: str) -> None:
        neural = NeuralBenchmark(self.executable, self.scenes, self.scratch, device)
        print_tables(neural.speed(), neural.compression(CPU_SIZE if device == "cpu" else []))
        if device != "cpu":
            print_tables(neural.few_views())

    def of_meshes(self, device: str, models: Path) -> None:
        meshes = MeshBenchmark(self.executable, self.scenes, models, self.scratch, device)
        print_tables(meshes.soft(), meshes.in_volume(CPU_SIZE if device == "cpu" else []), meshes.shape())

    def of_poses(self, device: str, scan: Path) -> None:
        poses, is_cpu = PoseBenchmark(self.executable, scan, self.scratch, device), device == "cpu"
        print_tables(
            poses.roots(),
            poses.render([*CPU_SIZE, "--repeats", "3"] if is_cpu else []),
            poses.registration(2 if is_cpu else 8),
        )

    def of_figures(self, device: str) -> None:
        figures = FigureBenchmark(self.executable, self.scenes, self.scratch, device)
        print_tables(figures.costs([*CPU_SIZE, "--repeats", "5"] if device == "cpu" else []), figures.thin_peak())

    def of_inputs(self, device: str) -> None:
        inputs = InputBenchmark(self.executable, self.scenes, self.scratch, device)
        print_tables(inputs.changes([*CPU_SIZE, "--repeats", "9"] if device == "cpu" else []), inputs.commands())

    def of_scans(self, device: str, folder: Path) -> None:
        scans = ScanBenchmark(self.executable, folder, self.scratch, device)
        print_tables(*([scans.beside_astra()] if device == "cpu" else []), scans.large_cone())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path, help="a folder with " + ", ".join(f"{name}.json" for name in WORKLOADS))
    parser.add_argument("--diffdvr", type=Path, default=Path(__file__).parents[1] / "build/release/diffdvr")
    parser.add_argument("--devices", nargs="+", choices=["cpu", "cuda"], default=["cpu"])
    parser.add_argument("--ospray", type=Path, metavar="PREFIX", help="also time the OSPRay 3 that is installed there")
    parser.add_argument("--pytorch", action="store_true", help="also time a plain PyTorch renderer on the GPU")
    parser.add_argument("--training", type=int, metavar="STEPS", help="also time a step through diffdvr.torch")
    parser.add_argument("--everyday", type=Path, metavar="LARGE", help="also time the everyday scenes in this folder")
    parser.add_argument("--bricks", type=Path, metavar="LARGE", help="measure bricks instead, with those scenes")
    parser.add_argument("--ranks", action="store_true", help="measure the memory of a split reconstruction instead")
    parser.add_argument(
        "--experiments", type=Path, nargs=2, metavar=("FOLDER", "SETTINGS"), help="run the paper's experiments instead"
    )
    parser.add_argument("--inputs", action="store_true", help="measure other inputs and larger jobs instead")
    parser.add_argument("--neural", action="store_true", help="measure neural volumes instead")
    parser.add_argument("--figures", action="store_true", help="measure layers, splines and shadows instead")
    parser.add_argument("--editor", action="store_true", help="measure the editor's frames instead")
    parser.add_argument("--meshes", type=Path, metavar="MODELS", help="measure meshes instead, with these models")
    parser.add_argument("--posed", type=Path, metavar="SCAN", help="measure posed volumes instead, with this pelvis")
    parser.add_argument(
        "--scans", type=Path, help="measure reconstruction instead, with tooth.h5 and neutron.tif there"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.diffdvr.resolve(), arguments.scenes, Path(scratch))
        for device in arguments.devices:
            if arguments.inputs:
                benchmark.of_inputs(device)
            if arguments.neural:
                benchmark.of_networks(device)
            if arguments.figures:
                benchmark.of_figures(device)
            if arguments.editor:
                print_tables(frame_times(benchmark.executable, arguments.scenes, device))
            if arguments.meshes:
                benchmark.of_meshes(device, arguments.meshes)
            if arguments.posed:
                benchmark.of_poses(device, arguments.posed)
            if arguments.scans:
                benchmark.of_scans(device, arguments.scans)
            if arguments.bricks:
                print_tables(in_bricks(benchmark.executable, arguments.bricks, benchmark.scratch, ["--device", device]))
            if arguments.experiments:
                folder, settings = arguments.experiments
                print_tables(
                    experiment_results(benchmark.executable, folder, settings, benchmark.scratch, ["--device", device])
                )
        if arguments.ranks:
            print_tables(among_ranks(benchmark.executable, arguments.scenes, benchmark.scratch))
        others = ("inputs", "neural", "figures", "editor", "meshes", "posed", "scans", "bricks", "experiments", "ranks")
        if any(getattr(arguments, name) for name in others):
            return
        if "cuda" in arguments.devices:
            benchmark.on_gpu(arguments.pytorch)
        if arguments.everyday and "cuda" in arguments.devices:
            folders = arguments.scenes, arguments.everyday, benchmark.scratch
            print_tables(everyday_times(benchmark.executable, *folders, ["--device", "cuda"]))
        if arguments.training:
            benchmark.in_pytorch(arguments.training)
        if "cpu" in arguments.devices:
            benchmark.on_cpu(arguments.ospray)


if __name__ == "__main__":
    main()
