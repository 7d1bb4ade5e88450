"""The figures of meshes: the soft rasterizer, a mesh in a volume, and a shape from silhouettes."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from .neural import Table
from .workload import run_diffdvr


def subdivided(vertices: Any, faces: Any, parts: int) -> tuple[Any, Any]:
    """Cuts each triangle into `parts` squared. The reader joins the vertices that they share."""
    cells = [(i, j) for i in range(parts) for j in range(parts - i)]
    corners = [[(i, j), (i + 1, j), (i, j + 1)] for i, j in cells]
    corners += [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i, j in cells if i + j < parts - 1]
    shares = np.array([[(parts - i - j, i, j) for i, j in triangle] for triangle in corners]) / parts
    points = np.einsum("tck,fkx->ftcx", shares, vertices[faces].astype(float)).reshape(-1, 3)
    return points, np.arange(len(points)).reshape(-1, 3)


def write_stl(path: Path, vertices: Any, faces: Any) -> None:
    records = np.zeros(len(faces), "3<f4, (3, 3)<f4, <u2")
    records["f1"] = vertices[faces]
    path.write_bytes(bytes(80) + len(faces).to_bytes(4, "little") + records.tobytes())


class MeshBenchmark:
    """`models` holds spot.obj, and knee/ with femoral.stl and poses.json. Each table's first row is its header."""

    def __init__(self, executable: Path, scenes: Path, models: Path, scratch: Path, device: str) -> None:
        import diffdvr  # only here, as the other benchmarks do without the package

        self.executable, self.scenes, self.models, self.scratch = executable, scenes, models.resolve(), scratch
        self.device, self.spot = device, diffdvr.read_mesh(models / "spot.obj")
        low, high = self.spot.vertices.min(0), self.spot.vertices.max(0)
        self.centered = (self.spot.vertices - (low + high) / 2) * 2 / (high - low).max()

    def run(self, command: str, scene: dict[str, Any], *flags: str) -> dict[str, float]:
        path = self.scratch / f"{command}.json"
        path.write_text(json.dumps(scene))
        return run_diffdvr(
            self.executable, command, path, "--device", self.device, "-o", self.scratch / command, *flags
        )

    def cut_spot(self, parts: int) -> str:
        path = self.scratch / f"spot_{parts}.stl"
        if not path.exists():
            write_stl(path, *subdivided(self.centered, self.spot.faces, parts))
        return str(path)

    def soft_scenes(self) -> dict[str, dict[str, Any]]:
        def spot(views: int, side: int, parts: int = 1) -> dict[str, Any]:
            return {
                "meshes": [{"file": self.cut_spot(parts)}],
                "camera": {"yaw": 60, "pitch": 30, "distance": 5.4, "fov": 30, "up": "+y", "center": [0, 0, 0]},
                "views": {"type": "orbit", "count": views},
                "render": {"width": side, "height": side, "soft": {}},
            }

        frame = json.loads((self.models / "knee/poses.json").read_text())["frames"][0]
        femoral = {
            "meshes": [
                {"file": str(self.models / "knee/femoral.stl"), "matrix": frame["parts"]["femoral"]["mesh_to_camera"]}
            ],
            "camera": {"type": "pinhole", "K": frame["intrinsics"], "R": np.eye(3).tolist(), "t": [0, 0, 0]},
            "render": {"width": 1024, "height": 1024, "soft": {"far": 2000}},
        }
        return {
            "Spot, 64 of 64²": spot(64, 64),
            "Spot, 8 of 256²": spot(8, 256),
            "Spot, 1024²": spot(1, 1024),
            "femoral part, 1024²": femoral,
            "Spot cut into 16 times the triangles, 8 of 256²": spot(8, 256, 4),
        }

    def soft(self) -> Table:
        """The reference is the same scene in another colour, so that every pixel has a derivative."""
        yield "soft, forward and backward", "ms", "MiB"
        for name, scene in self.soft_scenes().items():
            other = self.scratch / "other.json"
            other.write_text(json.dumps(scene | {"meshes": [scene["meshes"][0] | {"color": [0.2, 0.5, 0.7]}]}))
            fit = scene | {"reference": {"scene": str(other)}, "objective": {"l2": 1, "iou": 1}}
            found = self.run("bench", fit, "--wrt", "vertices,colors")
            yield name, f"{found['median_ms']:.3g}", f"{found['gpu_bytes'] / 2**20:.0f}"

    def in_volume(self, changes: list[str]) -> Table:
        yield "`render-ct` with Spot in it", "ms", "MiB"
        scene = json.loads((self.scenes / "render-ct.json").read_text())
        scene["volume"]["file"] = str((self.scenes / scene["volume"]["file"]).resolve())
        scene["volume"]["box"] = {"min": [-0.5] * 3, "size": 1}
        matrix = np.diag([0.4, 0.4, 0.4, 1])
        for parts in (0, 1, 4, 13):
            meshes = [{"file": self.cut_spot(parts), "matrix": matrix.tolist()}] if parts else []
            found = self.run("bench", scene | {"meshes": meshes}, *changes)
            yield (
                f"{len(self.spot.faces) * parts**2:,} triangles",
                f"{found['median_ms']:.3g}",
                f"{found['gpu_bytes'] / 2**20:.0f}",
            )

    def shares(self, file: str | Path) -> Any:
        grid = {"meshes": [{"file": str(file)}], "volume": {"size": 101, "box": {"min": [-1.1] * 3, "size": 2.2}}}
        (self.scratch / "grid.json").write_text(json.dumps(grid))
        run_diffdvr(self.executable, "convert", self.scratch / "grid.json", self.scratch / "grid.npy")
        return np.load(self.scratch / "grid.npy")

    def shape(self) -> Table:
        yield "silhouettes of Spot", "their IoU", "3D IoU", "seconds"
        for views, side in ((120, 64), (24, 256)):
            scene = self.soft_scenes()["Spot, 1024²"] | {
                "views": {"count": views},
                "render": {"width": side, "height": side},
            }
            self.run("render", scene)
            found = self.run("optimize-mesh", {"reference": {"views": "render/views.json"}})
            ours, truth = self.shares(self.scratch / "optimize-mesh/mesh.obj"), self.shares(self.cut_spot(1))
            overlap = np.minimum(ours, truth).sum() / np.maximum(ours, truth).sum()
            yield f"{views} of {side}²", f"{found['iou']:.3f}", f"{overlap:.3f}", f"{found['optimize_seconds']:.1f}"
