"""A scene as plain arrays, which diffdvr itself resolves, so that every peer renders the same thing."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Keys = dict[str, Any]
Value = TypeVar("Value")


def run_diffdvr(executable: Path, *arguments: str | Path) -> dict[str, Any]:
    """Returns the command's metrics. What it logs shows only if it fails, which keeps warnings out of the tables."""
    done = subprocess.run([executable, *arguments, "--json", "-q"], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    metrics: dict[str, Any] = json.loads(done.stdout)
    return metrics


def flags_of(keys: Keys) -> list[str]:
    return [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def quickest(work: Callable[[], Value], repeats: int) -> tuple[float, Value]:
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        value = work()
        runs.append((time.perf_counter() - start, value))
    return min(runs, key=lambda run: run[0])


def enlarged(values: Floats, factor: float) -> Floats:
    """With so many times the voxels along each axis, by linear interpolation."""

    def stretched(line: Floats) -> Floats:
        places = np.linspace(0, len(line) - 1, round(factor * len(line)))
        return np.interp(places, np.arange(len(line)), line).astype(np.float32)

    for axis in range(values.ndim):
        values = np.apply_along_axis(stretched, axis, values)
    return values


@dataclass(frozen=True)
class View:
    eye: Floats
    front: Floats
    up: Floats
    fov: float


@dataclass(frozen=True)
class Workload:
    densities: Floats  # [z, y, x]
    table: Floats  # [entry, 4]: colour and absorption, evenly from density 0 to 1
    box_min: Floats
    box_size: Floats
    step: float  # in the world
    views: list[View]
    width: int
    height: int
    first_image: Floats  # diffdvr's own, with the top row first


def _table(function: dict[str, Any]) -> Floats:
    densities = np.linspace(0, 1, 256)
    if function["type"] == "identity":
        places, rows = [0.0, 1.0], [[0] * 4, [function["color"]] * 3 + [function["absorption"]]]
    elif function["type"] == "texture":
        rows = function["texels"]
        places = [(i + 0.5) / len(rows) for i in range(len(rows))]
    else:
        places = [point["density"] for point in function["points"]]
        rows = [[*point["color"], point["absorption"]] for point in function["points"]]
    return np.stack([np.interp(densities, places, column) for column in np.transpose(rows)], axis=1).astype(np.float32)


def _view(camera: dict[str, Any]) -> View:
    axis, down = "xyz".index(camera["up"][1]), int(camera["up"][0] == "-")
    axes = np.eye(3)
    a, b, up = axes[(axis + 1 + down) % 3], axes[(axis + 2 - down) % 3], axes[axis] * (1 - 2 * down)
    yaw, pitch = np.radians([camera["yaw"], camera["pitch"]])
    back = np.cos(pitch) * (np.cos(yaw) * a + np.sin(yaw) * b) + np.sin(pitch) * up
    eye = camera["center"] + camera["distance"] * back
    return View(eye.astype(np.float32), (-back).astype(np.float32), up.astype(np.float32), camera["fov"])


def load_workload(executable: Path, scene_file: Path, changes: list[str], scratch: Path) -> Workload:
    """The scene needs a volume in a `box`, a piecewise-linear function of densities, and perspective orbits."""
    changes = [*changes, "--set", "camera.flip_vertical=false"]
    scene = run_diffdvr(executable, "info", scene_file, *changes)["scene"]
    run_diffdvr(executable, "render", scene_file, *changes, "--format", "npy", "-o", scratch / "views")
    run_diffdvr(executable, "convert", scene["volume"]["file"], scratch / "volume.npy")
    low, high = scene["volume"]["range"]
    densities = ((np.load(scratch / "volume.npy") - low) / (high - low)).astype(np.float32)
    box_min, box_size = (np.array(scene["volume"]["box"][key], np.float32) for key in ("min", "size"))
    spacing = box_size / (np.array(densities.shape[::-1]) - 1)
    return Workload(
        densities=densities,
        table=_table(scene["transfer_function"]),
        box_min=box_min,
        box_size=box_size,
        step=float(scene["render"]["step"] * spacing.min()),
        views=[_view(view["camera"]) for view in json.loads((scratch / "views/views.json").read_text())["views"]],
        width=scene["render"]["width"],
        height=scene["render"]["height"],
        first_image=np.load(scratch / "views/view_0000.npy"),
    )
