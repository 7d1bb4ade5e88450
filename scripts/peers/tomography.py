"""The figures of scans: two measured ones beside ASTRA, and FDK of a large one."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .neural import Table
from .workload import Floats, quickest, run_diffdvr

EVERY = 10  # of these many views, the first is held out
OPEN_BEAM = 46904  # the mean of the neutron scan's columns of air
# Our command and the time of its solver, ASTRA's method and its iterations, and how often each is timed.
PAIRS = ("reconstruct", "device_seconds", "FBP", 1, 5), ("optimize-volume", "optimize_seconds", "CGLS", 20, 1)


class Astra:
    """One parallel scan in ASTRA, row by row. Its projector also judges diffdvr's volumes."""

    def __init__(self, images: Floats, angles: Floats, axis_column: float) -> None:
        import astra  # only here, as few machines have it

        self.astra, self.images, self.is_held = astra, images, np.arange(len(images)) % EVERY == 0
        width = images.shape[-1]
        self.grid = astra.create_vol_geom(width, width)

        self.shift = axis_column - (width - 1) / 2

        def projector(views: Any, shift: float) -> int:
            beam = astra.create_proj_geom("parallel", 1, width, np.radians(angles[views] + 90))
            return int(
                astra.create_projector("linear", astra.geom_postalignment(beam, -shift) if shift else beam, self.grid)
            )

        # Its FBP takes no axis that is off the middle, so the sinograms are shifted for it.
        self.centred, self.fitted = projector(~self.is_held, 0), projector(~self.is_held, self.shift)
        self.held = projector(self.is_held, self.shift)

    def reconstruct(self, method: str, iterations: int) -> Floats:
        """FBP has Shepp and Logan's filter and keeps the circle that all views see, as ours does."""
        is_direct = method == "FBP"
        projector, columns = self.centred if is_direct else self.fitted, np.arange(self.images.shape[-1])
        places, middle = columns + (self.shift if is_direct else 0), columns.mean()
        is_kept = np.hypot(columns - middle, columns[:, None] - middle) <= middle - abs(self.shift)
        slices = []
        for sinogram in self.images[~self.is_held].swapaxes(0, 1):
            filled = [np.interp(places, columns[np.isfinite(line)], line[np.isfinite(line)]) for line in sinogram]
            data = self.astra.data2d.create(
                "-sino", self.astra.projector.projection_geometry(projector), np.array(filled)
            )
            found = self.astra.data2d.create("-vol", self.grid, 0)
            settings = {"ProjectorId": projector, "ProjectionDataId": data, "ReconstructionDataId": found}
            settings |= {"option": {"FilterType": "shepp-logan"}} if is_direct else {}
            self.astra.algorithm.run(self.astra.algorithm.create(self.astra.astra_dict(method) | settings), iterations)
            slices.append(self.astra.data2d.get(found) * (is_kept if is_direct else 1))
        return np.array(slices, np.float32)

    def rmse(self, slices: Floats) -> float:
        """The slices and their rows run from the top, as ASTRA has them in 2D."""
        projected = np.stack([self.astra.create_sino(each, self.held)[1] for each in slices], axis=1)
        misses = (projected - self.images[self.is_held]).ravel()
        return float(np.sqrt(np.mean(misses[np.isfinite(misses)] ** 2)))


class ScanBenchmark:
    def __init__(self, executable: Path, scans: Path, scratch: Path, device: str) -> None:
        self.run = partial(run_diffdvr, executable)
        self.scans, self.scratch, self.device = scans.resolve(), scratch, device

    def array(self, name: str, *flags: str) -> Floats:
        self.run("convert", self.scans / name, self.scratch / "array.npy", *flags)
        values: Floats = np.load(self.scratch / "array.npy")
        return values

    def tooth(self) -> tuple[dict[str, Any], Floats, Floats]:
        counts, flats, darks = (
            self.array("tooth.h5", "--array", f"/exchange/{name}") for name in ("data", "data_white", "data_dark")
        )
        images = -np.log((counts - darks.mean(0)) / (flats.mean(0) - darks.mean(0)))
        return (
            {"views": {}, "reference": {}},
            images,
            np.linspace(0, 180, len(images), endpoint=False, dtype=np.float32),
        )

    def neutron(self) -> tuple[dict[str, Any], Floats, Floats]:
        import tifffile  # only here, as few machines have it

        counts = tifffile.imread(self.scans / "neutron.tif")[:, None].astype(np.float32)
        keys = {"views": {"angles": {"first": 0, "last": 360}}, "reference": {"order": "sinograms", "flat": OPEN_BEAM}}
        images = -np.log(np.where(counts > 0, counts / OPEN_BEAM, np.nan))
        return keys, images, np.linspace(0, 360, len(images), dtype=np.float32)

    def beside_astra(self) -> Table:
        """A whole command also starts, reads, finds the axis, judges the result and writes it with its page."""
        yield "scan", "method", "held-out RMSE", "solver, s", "whole command, s"
        scene, out = self.scratch / "scan.json", self.scratch / "found"
        for name, (keys, images, angles) in (("tooth.h5", self.tooth()), ("neutron.tif", self.neutron())):
            keys["views"] |= {"type": "parallel_beam", "axis_offset": "auto"}
            keys["reference"] |= {"projections": str(self.scans / name), "hold_out": EVERY}
            scene.write_text(json.dumps(keys))
            for command, timer, method, iterations, repeats in PAIRS:
                flags = "--device", "cpu", "--threads", "1", "-o", out
                seconds, metrics = quickest(partial(self.run, command, scene, *flags), repeats)
                peer = Astra(images, angles, metrics["axis_column"])
                rmse = peer.rmse(np.load(out / "volume.npy")[::-1, ::-1].copy())
                yield name, f"`{command}`", f"{rmse:.4f}", f"{metrics[timer]:.2f}", f"{seconds:.2f}"
                seconds, slices = quickest(partial(peer.reconstruct, method, iterations), repeats)
                yield name, f"ASTRA's {method}", f"{peer.rmse(slices):.4f}", f"{seconds:.2f}", ""

    def large_cone(self) -> Table:
        """Of a ball, which looks the same from every side."""
        side, views = (256, 360) if self.device == "cpu" else (512, 720)
        yield f"{side}³ from {views} views of {side}²", "kernels, s", "whole command, s", "copying its files, s"
        across = np.linspace(-1.25, 1.25, side, dtype=np.float32)
        image = np.sqrt(np.maximum(1 - across**2 - across[:, None] ** 2, 0))
        np.save(self.scratch / "cone.npy", np.broadcast_to(image, (views, side, side)))
        beam = {"type": "cone_beam", "source_distance": 3 * side, "detector_distance": 3 * side, "pixel_size": 2}
        keys = {
            "views": beam | {"angles": {"first": 0, "step": 360 / views}},
            "reference": {"projections": "cone.npy", "values": "line_integrals"},
        }
        scene, out = self.scratch / "cone.json", self.scratch / "cone"
        scene.write_text(json.dumps(keys))
        seconds, metrics = quickest(partial(self.run, "reconstruct", scene, "--device", self.device, "-o", out), 3)

        def copy() -> None:
            np.load(self.scratch / "cone.npy")
            np.save(self.scratch / "copy.npy", volume)

        volume = np.load(out / "volume.npy")
        yield "`reconstruct`", f"{metrics['device_seconds']:.3f}", f"{seconds:.2f}", f"{quickest(copy, 3)[0]:.2f}"
