"""`diffdvr compress`, and its file."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import safetensors
from safetensors.numpy import load_file, save_file

import diffdvr
import diffdvr.neural
from networks import GRID
from scenes import assert_close, blob, command, content

GEOMETRY = {"spacing": np.array([0.5, 0.7, 2]), "origin": np.array([3, -4, 5]), "unit": "mm"}


def scan(shape=(40, 48, 56)):
    return (3000 * blob(shape) - 1000).astype("i2")


def compress(*words, source="scan.nrrd", output="a.safetensors"):
    if not Path("scan.nrrd").exists():
        diffdvr.write_volume("scan.nrrd", diffdvr.Volume(scan(), **GEOMETRY))
    done = command("compress", source, "-o", output, "--json", *words)
    return json.loads(done.stdout) if done.returncode == 0 else (done.returncode, done.stderr)


def psnr(found, source):
    return 20 * np.log10(np.ptp(source.astype(float)) / np.sqrt(np.square(found - source).mean()))


def test_the_file_is_small_and_stands_for_the_volume(device):
    found = compress("--iterations", 400, "--device", device)
    assert found["bytes"] == Path("a.safetensors").stat().st_size
    assert 30 <= scan().nbytes / found["bytes"] < 36
    back = diffdvr.read_volume("a.safetensors")
    assert found["psnr"] > 40 and abs(psnr(back.values, scan()) - found["psnr"]) < 0.1
    assert np.allclose([back.spacing, back.origin], [GEOMETRY["spacing"], GEOMETRY["origin"]]) and back.unit == "mm"
    scenes = [diffdvr.Scene(content() | {"volume": {"file": name}}, device) for name in ("a.safetensors", "scan.nrrd")]
    assert_close(*(scene.render() for scene in scenes), 0.02)
    assert json.loads(command("info", "a.safetensors", "--json").stdout)["size"] == [56, 48, 40]
    assert (
        command("init", "a.safetensors").returncode
        == command("render", "a.json", "--set", "render.width=32").returncode
        == 0
    )


def test_thick_slices_are_fitted_between_them_too(device):
    diffdvr.write_volume("scan.nrrd", scan((6, 96, 96)), spacing=(1, 1, 16))
    compress("--iterations", 400, "--ratio", 8, "--device", device)
    scenes = [diffdvr.Scene(content() | {"volume": {"file": name}}, device) for name in ("a.safetensors", "scan.nrrd")]
    assert_close(*(scene.render() for scene in scenes), 0.02)


def test_a_constant_stays_one():
    np.save("seven.npy", np.full((20, 20, 20), 7, "f4"))
    compress("--ratio", 5, "--iterations", 20, source="seven.npy")
    values = diffdvr.read_volume("a.safetensors").values
    assert values.dtype == np.float32 and (values == 7).all()


def test_the_same_bits_on_any_number_of_threads(device):
    for threads in (1, 3):
        compress("--iterations", 30, "--threads", threads, "--device", device, output=f"{threads}.safetensors")
    assert Path("1.safetensors").read_bytes() == Path("3.safetensors").read_bytes()


def test_a_config_gives_the_network_and_the_ratio_its_bits():
    adam = {"otype": "Adam", "learning_rate": 0.01}
    optimizer = {
        "otype": "ExponentialDecay",
        "decay_start": 200,
        "decay_interval": 50,
        "decay_base": 0.3,
        "nested": adam,
    }
    network = {"n_neurons": 16, "n_hidden_layers": 1}
    config = {"encoding": GRID, "network": network, "loss": {"otype": "L1"}, "optimizer": optimizer}
    Path("config.json").write_text(json.dumps(config))
    fine, coarse = (compress("--config", "config.json", "--iterations", 400, "--ratio", ratio) for ratio in (10, 70))
    assert fine["bits"] == 16 > coarse["bits"] and fine["weights"] == coarse["weights"]
    assert min(fine["psnr"], coarse["psnr"]) > 40
    assert "this config needs" in compress("--config", "config.json", "--ratio", 200)[1]


def test_the_format_is_as_the_manual_says():
    compress("--iterations", 50)
    with safetensors.safe_open("a.safetensors", "np") as file:
        said, tensors = file.metadata(), load_file("a.safetensors")
    assert (said["version"], said["size"]) == ("1", "56 48 40")
    config, bits, step = json.loads(said["config"]), int(said["bits"]), float(said["step"])
    count = diffdvr.neural.Model(3, 1, config, "cpu").n_params - tensors["matrices"].size
    numbers = np.unpackbits(tensors["tables"], count=count * bits, bitorder="little").reshape(
        -1, bits
    ) @ 2 ** np.arange(bits)
    params = np.concatenate([tensors["matrices"], (numbers - (2**bits - 1) / 2) * step]).astype("f4")
    plain = {key: text for key, text in said.items() if key not in ("bits", "step", "checksum")}
    save_file({"params": params}, "b.safetensors", plain)
    assert_close(*(diffdvr.read_volume(f"{name}.safetensors").values for name in "ab"), 1e-5)

    save_file({"params": params}, "b.safetensors", plain | {"version": "2"})
    whole = Path("a.safetensors").read_bytes()
    damaged = {"truncated": whole[:-1], "checksum": whole[:-1] + bytes([whole[-1] ^ 1]), "no safetensors": whole[8:]}
    for words, data in (damaged | {'version "2"': Path("b.safetensors").read_bytes()}).items():
        Path("c.safetensors").write_bytes(data)
        done = command("info", "c.safetensors")
        assert done.returncode == 2 and words in done.stderr


def test_bad_requests_are_refused_and_write_nothing():
    np.save("colours.npy", np.zeros((4, 4, 4, 4)))
    np.save("nothing.npy", np.full((4, 4, 4), np.nan))
    for result, words in [
        (compress("--ratio", 1000), "use a ratio of"),
        (compress(output="a.nrrd"), "ends in .safetensors"),
        (compress(source="colours.npy"), "it holds colours"),
        (compress(source="nothing.npy"), "none of its voxels is finite"),
        (compress("--config", "absent.json"), "not found"),
    ]:
        assert result[0] == 2 and words in result[1]
    assert not list(Path().glob("a.*"))


def test_a_volume_of_four_times_the_memory_is_compressed_and_rendered():
    """The memory is what the process may add to its own code, which `doctor` tells."""
    program = Path(diffdvr.__file__).parent / "bin/diffdvr"

    def run(limit, *words):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

        flags = ["--threads", "1", "--json"]
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run([program, *words, *flags], capture_output=True, text=True, preexec_fn=cap, env=hidden)

    memory, side = 64 << 20, 336
    free = json.loads(run(1 << 29, "doctor").stdout)["devices"][0]["free_memory"]
    limit = (1 << 29) - int(float(free.removesuffix(" MiB")) * 2**20) + memory
    source = np.lib.format.open_memmap("large.npy", "w+", "f8", (side,) * 3)
    line = np.sin(np.linspace(0, 3, side))
    for z in range(side):
        source[z] = line[z] * np.outer(line, line)
    source.flush()
    assert source.nbytes > 4 * memory and run(limit, "info", "large.npy").returncode == 3
    flags = "--ratio", "20000", "--iterations", "200", "--device", "cpu"
    done = run(limit, "compress", "large.npy", "-o", "a.safetensors", *flags)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["streamed"] and json.loads(done.stdout)["psnr"] > 32
    Path("a.json").write_text(json.dumps(content() | {"volume": {"file": "a.safetensors", "skip": False}}))
    done = run(limit, "render", "a.json", "--format", "npy", "-o", "images", "--device", "cpu")
    assert done.returncode == 0, done.stderr
    assert_close(
        np.load("images/view_0000.npy"), diffdvr.Scene(content(source[::5, ::5, ::5]), "cpu").render()[0], 0.03
    )
