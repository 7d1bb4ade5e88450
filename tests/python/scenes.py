"""Small, smooth scenes, and ways to compare what they give."""

import functools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import diffdvr

ROOT = Path(__file__).parents[2]

TEXTURE = {
    "type": "texture",
    "texels": [[0.2, 0.5, 0.9, 0.3], [0.9, 0.4, 0.1, 3], [0.3, 0.8, 0.4, 1], [1, 0.9, 0.7, 6]],
}
POINTS = [(0.02, [0.1, 0.3, 0.9], 0.2), (0.45, [0.9, 0.5, 0.1], 4), (0.97, [0.4, 0.9, 0.6], 2)]
LINEAR = {"type": "linear", "points": [{"density": d, "color": c, "absorption": a} for d, c, a in POINTS]}
GAUSSIAN = {"type": "gaussian", "peaks": [point | {"width": 0.2} for point in LINEAR["points"]]}
PINHOLE = {"type": "pinhole", "K": [[30, 0, 11], [0, 30, 9], [0, 0, 1]], "R": np.eye(3)}
BEAM = {"angles": [10, 75], "pixel_size": 0.9}
XRAY = {"render.mode": "xray", "transfer_function": {"type": "attenuation", "scale": 0.2, "zero": 0.01}}

# The keys that each kind of scene changes.
KINDS = {
    "texture": {},
    "linear": {"transfer_function": LINEAR, "render.background": [0.2, 0.7, 0.4]},
    "gaussian": {"transfer_function": GAUSSIAN, "render.blending": "alpha"},
    "identity": {"transfer_function": {"type": "identity", "color": 0.8, "absorption": 5}},
    "shaded": {"render.shading": {"shininess": 4}},
    "preshaded": {"volume.preshade": True},
    "clipped": {"volume.clip": [{"point": [0.1, 0, 0], "normal": [1, 0.3, 0.2]}]},
    "orthographic": {"camera.orthographic_height": 1.3},
    "inside": {"camera.distance": 0.3, "camera.fov": 70},
    "look_at": {"views": None, "camera": {"type": "look_at", "position": [1.2, -1.1, 0.7], "roll": 15}},
    "pinhole": {"views": None, "camera": PINHOLE | {"t": [0.03, 0.02, 1.8]}},
    "cone_beam": XRAY | {"views": BEAM | {"type": "cone_beam", "source_distance": 40, "detector_distance": 10}},
    "parallel_beam": XRAY | {"views": BEAM | {"type": "parallel_beam"}, "render.mode": "transmission"},
}


def blob(shape=(10, 12, 14)):
    """Densities from 0.05 to 0.95, without symmetry."""
    z, y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in shape), indexing="ij")
    return (0.05 + 0.9 * np.exp(-3 * ((x - 0.15) ** 2 + 1.5 * (y + 0.1) ** 2 + 2 * (z - 0.2 * x) ** 2))).astype("f4")


def content(volume=None):
    return {
        "volume": {"file": blob() if volume is None else volume, "range": [0, 1]},
        "transfer_function": TEXTURE,
        "camera": {"yaw": 25, "pitch": 20, "distance": 1.9},
        "views": {"type": "orbit", "count": 3},
        "render": {"width": 24, "height": 20, "step": 0.3},
    }


def small(device="cpu", kind="texture", **keys):
    changed = KINDS[kind] | {key.replace("__", "."): value for key, value in keys.items()}
    return diffdvr.Scene(content(), device, changed)


@functools.cache
def has_gpu():
    return small("auto").device != "cpu"


def noise(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype("f4")


def assert_close(found, expected, tolerance=1e-4):
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    assert found.shape == expected.shape
    assert np.linalg.norm(expected) > 0
    assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected)


def command(*words):
    return subprocess.run([sys.executable, "-m", "diffdvr", *map(str, words)], capture_output=True, text=True)


def rendered(path, device="cpu"):
    """By the command line."""
    folder = Path(path).with_suffix(".images")
    done = command("render", path, "-o", f"{folder}/", "--format", "npy", "--device", device)
    assert done.returncode == 0, done.stderr
    return np.stack([np.load(image) for image in sorted(folder.glob("*.npy"))])


def write(name, scene):
    Path(name).write_text(json.dumps(scene))
    return name


def run_until(updates, name, **flags):
    def stop(progress):
        if progress.done == updates:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        diffdvr.run(name, "scene.json", progress=stop, **flags)


def in_new_python(code, timeout=120):
    """With `small`, `diffdvr` and `np` at hand. It returns what that printed, which must be all that it said."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nfrom scenes import *\n"
    done = subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True, timeout=timeout)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()
