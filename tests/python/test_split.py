"""Ranks that each hold a part of the volume."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from large import SMALL, assert_same_images, gradients, images, metrics, save_scene, settings, values
from scans import EXECUTABLE, shell
from scenes import KINDS, assert_close

if not shutil.which("mpirun"):
    pytest.skip("no mpirun", allow_module_level=True)

SPLIT = f"--mpi {SMALL}"
BLACK = {"type": "identity", "color": 0, "absorption": 3}


def ranks(count):
    flags = "--allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --mca mpi_yield_when_idle 1"
    return f"mpirun {flags} --timeout 300 -n {count}"


@pytest.mark.parametrize(
    ("count", "keys"),
    [(2, KINDS["shaded"]), (3, KINDS["linear"]), (4, KINDS["parallel_beam"]), (3, KINDS["inside"])],
)
def test_parts_give_the_images_and_derivatives_of_one_piece(device, count, keys):
    save_scene()
    flags = f"--device {device} {settings(keys)}"
    whole = images("whole", flags)
    assert_same_images(images("parts", f"{flags} {SPLIT}", ranks(count)), whole)
    np.save("d_images.npy", np.broadcast_to(np.float32([1, -0.5, 0.7, 0.3]), whole.shape))
    flags += " --image-gradient d_images.npy"
    found = gradients("parts_d", f"{flags} {SPLIT}", ranks(count))
    for each, expected in zip(found, gradients("whole_d", flags), strict=True):
        assert_close(each, expected, 1e-3)
    assert metrics("parts_d")["bytes_sent"] > 0


@pytest.mark.parametrize("keys", [{"render.mode": "mip"}, {"render.mode": "average"}, {"transfer_function": None}])
def test_projections_and_defaults(device, keys):
    save_scene(volume=(values((120, 80, 90)) * 2500 - 1000).astype("i2"))
    flags = f"--device {device} {settings(keys)}"
    assert_same_images(images("parts", f"{flags} {SPLIT}", ranks(3)), images("whole", flags))
    images("parts", f"{flags} {SPLIT} --resume", ranks(2))
    assert metrics("parts")["skipped"] == 5


def test_a_sweep_and_a_time_series(device):
    save_scene(frames={"last": 1})
    for frame in range(2):
        np.save(f"step_{frame}.npy", values() ** (1 + frame))
    flags = f"entropy-sweep scene.json --device {device} --set volume.file=step_%d.npy"
    shell(f"{flags} -o whole")
    assert "each of 3 ranks takes a part" in shell(f"{flags} -o parts {SPLIT}", ranks(3))
    found, expected = (np.loadtxt(f"{each}/data.csv", delimiter=",", skiprows=1) for each in ("parts", "whole"))
    assert found.shape == (10, 4)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert Path("parts/best.png").exists()


def reconstruction(**optimize):
    save_scene(
        volume=values((60, 40, 44)),
        transfer_function=BLACK,
        views={"count": 8},
        render={"width": 40, "height": 40, "step": 1},
        optimize={"iterations": 30, "batch": 2} | optimize,
    )
    return "optimize-volume scene.json"


@pytest.mark.parametrize(
    ("memory", "keys"),
    [
        ("3M", {}),
        ("3M", {"objective": {"l2": 1, "smoothness": 0.01}, "optimize.start": "scene"}),
        ("7M", {"optimize.form": "color", "transfer_function.color": 1}),
    ],
)
def test_a_split_unknown_is_found_as_a_whole_one(device, memory, keys):
    job = f"{reconstruction()} --device {device} {settings(keys)} --volume-format nrrd,nii"
    shell(f"{job} -o whole")
    shell(f"{job} -o parts --mpi --memory {memory}", ranks(3))
    whole = np.load("whole/volume.npy")
    assert_close(np.load("parts/volume.npy"), whole, 1e-2)
    for name in ("nrrd", "nii"):
        for folder in ("whole", "parts"):
            shell(f"convert {folder}/volume.{name} {folder}/{name}.npy")
        assert_close(np.load(f"parts/{name}.npy"), np.load(f"whole/{name}.npy"), 1e-2)
    assert metrics("parts")["psnr"] == pytest.approx(metrics("whole")["psnr"], abs=0.1)
    assert metrics("parts").get("volume_psnr", 0) == pytest.approx(metrics("whole").get("volume_psnr", 0), abs=0.1)
    assert metrics("parts")["bytes_sent"] > 0


def test_an_unknown_without_a_file_is_split(device):
    job = f"{reconstruction()} --device {device}"
    shutil.copy("scene.json", "truth.json")
    job += " " + settings({"volume": {"size": [44, 40, 60]}, "reference": {"scene": "truth.json"}})
    shell(f"{job} -o whole")
    shell(f"{job} -o parts --mpi --memory 3M", ranks(3))
    assert_close(np.load("parts/volume.npy"), np.load("whole/volume.npy"), 1e-2)


def children_of(process):
    return [int(word) for each in Path(f"/proc/{process}/task").glob("*/children") for word in each.read_text().split()]


@pytest.mark.parametrize(("flags", "count"), [("--mpi --memory 3M", 4), ("", 0)])
def test_a_rank_that_dies_ends_the_job_which_other_ranks_resume(flags, count):
    job = f"{reconstruction(iterations=150, checkpoint_seconds=0.01)} --device cpu"
    shell(f"{job} -o whole")
    words = [*ranks(3).split(), EXECUTABLE, *f"{job} -o parts --mpi --memory 3M".split()]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        checkpoint, of_last_stage = Path("parts/checkpoint"), 12 * 60 * 40 * 44
        while not checkpoint.exists() or checkpoint.stat().st_size < of_last_stage:
            assert process.poll() is None
            time.sleep(0.002)
        os.kill(children_of(process.pid)[-1], signal.SIGKILL)
        assert "signal 9" in process.communicate()[1]
    assert process.returncode != 0
    shell(f"{job} -o parts --resume {flags}", ranks(count) if count else "")
    assert 0 < metrics("parts")["resumed_from"] < 150
    assert_close(np.load("parts/volume.npy"), np.load("whole/volume.npy"), 1e-2)


def test_one_rank_out_of_memory_ends_the_job_with_its_message():
    job = f"render {save_scene()} --device cpu --set render.width=400 --set render.height=400 --mpi"
    log = shell(f"{job} --memory 3M", f"{ranks(1)} {EXECUTABLE} {job} --memory 1G : -n 1", 3)
    assert "--memory: the job has taken" in log


def test_a_part_that_cannot_be_read_is_named_once():
    save_scene()
    shell("convert volume.npy v.nii.gz")
    os.truncate("v.nii.gz", Path("v.nii.gz").stat().st_size - 9000)
    assert shell(f"render scene.json --set volume.file=v.nii.gz {SPLIT}", ranks(3), 2).count("truncated") == 1


def test_refusals():
    save_scene(volume=values((6, 300, 300)))
    assert "too few for 3 ranks; use at most 1" in shell(f"render scene.json {SPLIT}", ranks(3), 2)
    job = f"{reconstruction(form='density')} --mpi --memory 7M"
    assert '"density" cannot start from nothing' in shell(job, ranks(3), 3)
