"""A network as a scene's volume. A GPU evaluates it in halves, so it gets the tolerance of those."""

import json
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from diffdvr.neural import Model
from networks import GRID, LINEAR, SIZE, SMOOTH, network_content, network_scene, random_weights, write_safetensors
from scenes import KINDS, assert_close, command, content, noise, rendered

NETWORK_KINDS = [kind for kind in KINDS if kind != "preshaded"]


def nodes_of(config, weights, size=SIZE):
    z, y, x = np.meshgrid(*(np.linspace(0, 1, side) for side in size[::-1]), indexing="ij")
    model = Model(3, config.get("n_output_dims", 1), config, "cpu")
    return model.forward(weights, np.stack([x, y, z], -1).reshape(-1, 3)).reshape(*size[::-1], -1).squeeze()


def twins(device, changed, outputs=1):
    """A linear network, and the grid that interpolates to the same values."""
    weights = np.zeros((16, 16), "f4")
    weights[:4, :4] = [[0.5, 0.25, -0.125, 0.25], [0, 0.5, 0.25, 0], [0.25, -0.25, 0, 0.5], [2, 1, 3, 0.5]]
    config = LINEAR | {"n_output_dims": outputs}
    grid = content(nodes_of(config, weights.ravel()))
    if outputs == 4:
        del grid["volume"]["range"]
    return [diffdvr.Scene(each, device, changed) for each in (network_content(config, weights.ravel()), grid)]


def expect_the_same(device, network, grid, names):
    tolerance = 1e-4 if device == "cpu" else 1e-2
    images = grid.render()
    assert_close(network.render(), images, tolerance)
    d_images = 1 + noise(images.shape)
    for name in names:
        assert_close(network.backward(d_images, name)[name], grid.backward(d_images, name)[name], 10 * tolerance)
        tangent = {name: noise(grid.parameters[name].shape)}
        assert_close(network.jvp(tangent), grid.jvp(tangent), 10 * tolerance)


@pytest.mark.parametrize("kind", NETWORK_KINDS)
def test_a_linear_network_is_its_grid(device, kind):
    expect_the_same(device, *twins(device, KINDS[kind]), ["camera", "tf", "rays"])


def test_so_it_is_as_colours_and_under_mip(device):
    expect_the_same(device, *twins(device, {"transfer_function": None}, outputs=4), ["camera"])
    expect_the_same(device, *twins(device, {"render.mode": "mip", "render.shading": True}), [])


@pytest.mark.parametrize("kind", ["texture", "shaded", "cone_beam", "colours"])
def test_derivatives_match_differences(device, kind):
    if kind == "colours":
        scene = network_scene(device, config=SMOOTH | {"n_output_dims": 4}, transfer_function=None)
    else:
        scene = network_scene(device, kind)
    d_images = 1 + noise(scene.render().shape) / 4
    for name, length in (("weights", 0.05), ("camera", 0.004)):
        gradient, start = scene.backward(d_images, name)[name], scene.parameters[name]
        way = length * gradient / np.linalg.norm(gradient)
        change = scene.render(**{name: start + way}).astype(float) - scene.render(**{name: start - way})
        assert_close((change * d_images).sum() / 2, (gradient * way).sum(), 2e-2)
        assert np.array_equal(scene.backward(d_images, name)[name], gradient)


@pytest.mark.parametrize("absorption", [2, 2000])
def test_skipping_and_ending_early_change_no_picture(device, absorption):
    """The images need several tapes, and the faint one more pages than its tape was laid out for."""
    clear, dense = ({"density": density, "color": [1, 0.5, 0.2], "absorption": 0} for density in (0.3, 0.5))
    function = {"type": "linear", "points": [clear, dense | {"absorption": absorption}]}
    side = 160 if device == "cpu" else 1200
    changed = {"transfer_function": function, "render.width": side, "render.height": side, "camera.distance": 1}
    network, grid = twins(device, changed)
    images = network.render()
    assert_close(images, grid.render(), 1e-4 if device == "cpu" else 1e-2)
    assert_close(twins(device, changed | {"volume.skip": False})[0].render(), images, 1e-6)


def test_weights_come_in_any_of_three_formats():
    config = {"encoding": GRID, "network": SMOOTH["network"]}
    weights = random_weights(config).astype("f2")
    Path("a.json").write_text(json.dumps(config))
    write_safetensors("a.safetensors", {"other": np.ones(3, "f4"), "net.params": weights})
    binary = b"\xc5" + weights.nbytes.to_bytes(2, "big") + weights.tobytes()
    Path("a.msgpack").write_bytes(b"\x82\xabparams_type\xa6__half\xadparams_binary" + binary)
    expected = network_scene(config=config, weights=weights).render()
    for name in ("a.safetensors", "a.msgpack"):
        changed = {"volume.network": {"config": "a.json", "weights": name}}
        assert np.array_equal(diffdvr.Scene(network_content(config), "cpu", changed).render(), expected)
    Path("scene.json").write_text(json.dumps(network_content(config, weights)))
    assert command("convert", "scene.json", "nodes.npy").returncode == 0
    assert_close(np.load("nodes.npy"), nodes_of(config, weights))


def test_other_weights_are_saved_with_the_scene():
    scene = network_scene(volume__range=[-1, 2], volume__spacing=[1, 2, 3])
    assert "weights" in scene.parameters and "volume" not in scene.parameters
    weights = 0.9 * scene.parameters["weights"]
    scene.save("saved.json", weights=weights)
    assert_close(rendered("saved.json"), scene.render(weights=weights), 1e-6)


def run_whole_and_in_parts(name, scene, **flags):
    def stop(progress):
        if progress.done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        diffdvr.run(name, scene, output="parts", progress=stop, **flags)
    assert diffdvr.run(name, scene, output="parts", resume=True, **flags)["resumed_from"] == 7
    found = diffdvr.run(name, scene, output="a", **flags)
    assert Path("parts/volume.safetensors").read_bytes() == Path("a/volume.safetensors").read_bytes()
    return found


def test_optimize_refines_the_weights(device):
    scene = network_scene(device)
    start = network_content(weights=0.8 * scene.parameters["weights"]) | {"reference": {"views": scene.render()}}
    changed = {"optimize.iterations": 40, "optimize.learning_rate": 0.1}
    run_whole_and_in_parts("optimize", start, wrt="weights", device=device, set=changed)
    errors = [
        np.linalg.norm(each - scene.render()) for each in (rendered("a/scene.json"), diffdvr.Scene(start).render())
    ]
    assert errors[0] < errors[1] / 4


def test_a_volume_is_reconstructed_into_a_network(device):
    changed = {"optimize.form": "neural", "views.count": 9, "render.mode": "xray"}
    scene = content() | {"transfer_function": {"type": "identity", "color": 0}}
    scene["volume"]["range"] = [-0.1, 2]
    found = run_whole_and_in_parts("optimize-volume", scene, device=device, set=changed)
    assert found["form"] == "neural" and found["volume_psnr"] > 28
    assert_close(diffdvr.read_volume("a/volume.safetensors").values, np.load("a/volume.npy"), 3e-3)
    diffdvr.run("optimize-volume", scene, device=device, output="a", set={"optimize.iterations": 2})
    assert not Path("a/volume.safetensors").exists()


@pytest.mark.parametrize(
    "name", ["entropy-sweep", "optimize-camera", "optimize-tf", "optimize-volume", "bench", "info"]
)
def test_every_command_takes_a_network(name):
    Path("a.json").write_text(json.dumps(network_content() | {"optimize": {"iterations": 3}}))
    done = command(name, "a.json", "--json", "-o", "out")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["command"] == name


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("render --set volume.network.weights=short.npy", "it has 7 weights, and the config needs 512"),
        ("render --set volume.network.weights=nan.npy", "weight 0 is nan"),
        ("render --set volume.network.config.encoding.otype=Hash", 'encoding.otype: found "Hash"'),
        ("render --set volume.network.config.n_output_dims=3", "it has 3 outputs"),
        ("render --set volume.size=null", "it needs volume.size too"),
        ("render --set volume.preshade=true", "volume.preshade: it is for voxels"),
        ("render --set volume.file=foreign.safetensors", "no neural volume of diffdvr"),
        ("gradient --wrt volume", "its own parameter is weights"),
        ("gradient --wrt weights --set volume.synthetic=cube", "its own parameter is volume"),
        ("gradient --wrt camera --check", "double precision"),
        ("gradient --wrt weights --mode forward", "use --mode adjoint"),
        ("optimize-volume --set optimize.form=neural --set optimize.start=scene", "optimize --wrt weights"),
    ],
)
def test_what_cannot_work_is_refused(words, message):
    Path("a.json").write_text(json.dumps(network_content()))
    np.save("short.npy", np.zeros(7))
    np.save("nan.npy", np.full(512, np.nan))
    write_safetensors("foreign.safetensors", {"params": np.zeros(512, "f4")})
    name, *flags = words.split()
    done = command(name, "a.json", *flags)
    assert done.returncode == 2 and message in done.stderr
