"""A volume that a small --memory makes too large, and the commands that take it."""

import json
from pathlib import Path

import numpy as np

from scans import shell
from scenes import LINEAR, blob, write

SHAPE = (90, 64, 72)  # 1.6 MiB of floats
SMALL = "--memory 1500K"


def values(shape=SHAPE):
    return np.clip(blob(shape) - 0.1, 0, 1)


def save_scene(name="scene.json", volume=None, **sections):
    np.save("volume.npy", values() if volume is None else volume)
    scene = {
        "volume": {"file": "volume.npy"},
        "transfer_function": LINEAR,
        "camera": {"yaw": 25, "pitch": 20, "distance": 1.9},
        "views": {"count": 5},
        "render": {"width": 24, "height": 20},
    }
    return write(name, {key: value for key, value in (scene | sections).items() if value is not None})


def settings(keys):
    return " ".join(f"--set '{key}={json.dumps(value, default=np.ndarray.tolist)}'" for key, value in keys.items())


def images(folder, flags, before=""):
    shell(f"render scene.json -o {folder} --format npy {flags}", before)
    return np.stack([np.load(image) for image in sorted(Path(folder).glob("*.npy"))])


def gradients(folder, flags, before=""):
    shell(f"gradient scene.json -o {folder} --wrt camera,tf,step {flags}", before)
    camera, step, tf = (np.load(f"{folder}/gradient_{name}.npy") for name in ("camera", "step", "tf"))
    return np.append(camera, step), tf  # the step's terms nearly cancel, so it is judged with the camera's


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def assert_same_images(found, expected):
    assert found.shape == expected.shape
    assert np.ptp(expected[..., 0]) > 0.01
    assert np.abs(found - expected).max() <= 1e-5 * max(1, expected.max())
