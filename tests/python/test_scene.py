"""Loading, rendering and saving."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from scenes import KINDS, ROOT, assert_close, blob, command, content, noise, rendered, small


def test_a_file_renders_as_on_the_command_line(device):
    keys = {"render.width": 40, "render.height": 30, "render.step": 1}
    flags = [f"--set={key}={value}" for key, value in keys.items()]
    assert command("render", ROOT / "configs/head.json", *flags, "-o", "a.npy", "--device", device).returncode == 0
    images = diffdvr.Scene(ROOT / "configs/head.json", device, keys).render()
    assert images.dtype == np.float32
    assert np.array_equal(images, np.load("a.npy")[None])


def test_parameters_are_copies_in_their_shapes(device):
    scene = small(device, "linear")
    shapes = {"camera": (3, 7), "step": (1,), "tf": (3, 5), "volume": (10, 12, 14), "rays": (3, 20, 24, 6)}
    assert {name: values.shape for name, values in scene.parameters.items()} == shapes
    scene.parameters["volume"][:] = 0
    assert np.array_equal(scene.parameters["volume"], blob())
    assert np.array_equal(small(device, "cone_beam").parameters["camera"], np.zeros((2, 6)))
    assert "tf" not in small(device, "preshaded").parameters
    assert scene.parameters.get("bones") is None


@pytest.mark.parametrize("number", ["f2", "f8", ">f4", "g", "u1", "i2", "u4", "i8", "?"])
def test_any_real_type_and_strides(device, number):
    scene = small(device)
    volume = (blob() > 0.4).astype(number)
    expected = scene.render(volume=volume.astype("f4"))
    for array in (volume, np.asfortranarray(volume), volume[::-1].copy()[::-1], np.repeat(volume, 2, 2)[..., ::2]):
        assert np.array_equal(scene.render(volume=array), expected)
        assert_close(diffdvr.Scene(content(array), device).render(), expected)


def test_halves_lists_and_odd_addresses(device):
    scene = small(device)
    table = np.float16([[0.1, 6e-8, 0.7, 3], [-0.0, 0.3, 1e-5, 900]])
    expected = scene.render(tf=table.astype("f4"))
    assert np.array_equal(scene.render(tf=table), expected)
    assert np.array_equal(scene.render(tf=table.tolist()), expected)
    weights = noise(expected.shape)
    for offset in (1, 4):
        odd = np.frombuffer(bytes(offset) + weights.tobytes(), "f4", offset=offset).reshape(weights.shape)
        assert np.array_equal(scene.backward(odd, "tf")["tf"], scene.backward(weights, "tf")["tf"])


def test_another_shape_fills_the_same_box(device):
    scene = small(device)
    finer = blob()
    for axis in range(3):  # with a node half way between each two, it is the same field
        twice = np.repeat(finer, 2, axis)
        finer = (np.delete(twice, 0, axis) + np.delete(twice, -1, axis)) / 2
    assert_close(scene.render(volume=finer, step=0.6), scene.render())
    colors = np.broadcast_to(np.float32([0.2, 0.4, 0.6, 2]), (2, 3, 2, 4))
    assert_close(scene.render(volume=colors), scene.render(tf=[[0.2, 0.4, 0.6, 2]]))


def test_a_call_leaves_the_scene_as_it_was(device):
    scene = small(device, transfer_function={"type": "texture", "texels": [[0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 9]]})
    before = scene.render()
    values = {"tf": [[1, 0, 0, 2]], "volume": 1 - blob(), "step": 3, "camera": scene.parameters["camera"] + 0.2}
    for name, value in (values | {"rays": scene.parameters["rays"][::-1]}).items():
        assert not np.array_equal(scene.render(**{name: value}), before)
        assert np.array_equal(scene.render(), before)


@pytest.mark.parametrize("name", ["camera", "step", "rays"])
def test_views_take_rows_of_all_or_only_their_own(device, name):
    scene, views = small(device, views__count=4), [3, 1, 3]
    values = 1 + 0.1 * noise((4, 20, 24)) if name == "step" else scene.parameters[name] * 1.01
    images = scene.render(**{name: values})
    assert np.array_equal(scene.render(views=views, **{name: values}), images[views])
    assert np.array_equal(scene.render(views=np.array([-1]), **{name: values}), images[-1:])
    weights, spread = noise(images[views].shape), np.zeros_like(images)
    np.add.at(spread, views, weights)
    whole = scene.backward(weights, name, views=views, **{name: values})[name]
    assert_close(whole, scene.backward(spread, name, **{name: values})[name])
    if name != "rays":
        assert np.array_equal(scene.render(views=views, **{name: values[views]}), images[views])
        assert_close(scene.backward(weights, name, views=views, **{name: values[views]})[name][1], whole[1])


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_scene_renders_the_same(device, kind):
    scene = small(device, kind)
    values = {name: scene.parameters[name] * 0.9 for name in scene.parameters if name != "rays"}
    values["camera"] += 0.2
    values["volume"] = values["volume"][::2]
    for name, given in (("own", {}), ("all", values), ("one", {"views": [0], "step": 1})):
        scene.save(f"deep/{name}.json", **given)
        assert_close(rendered(f"deep/{name}.json", device), scene.render(**given), 2e-4)


def test_saving_names_the_files_from_its_own_folder_and_keeps_them(monkeypatch):
    np.save("found_volume.npy", blob())
    Path("a.json").write_text(json.dumps(content("found_volume.npy")))
    scene = diffdvr.Scene("a.json", "cpu")
    scene.save("found.json")
    for opened in (scene, diffdvr.Scene("found.json")):
        with pytest.raises(diffdvr.InputError, match="is an input"):
            opened.save("found.json", volume=blob() / 2)
    other = diffdvr.Scene(content(), "cpu", {"volume.file": "found_volume.npy"})
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert np.array_equal(copy.deepcopy(other).render(), scene.render())
    scene.save("b.json", step=0.1)
    assert json.loads(Path("b.json").read_text())["render"]["step"] == 0.1
    assert np.array_equal(rendered("b.json"), scene.render(step=0.1))
    assert list(Path().glob("*.npy")) == []


def test_what_no_file_can_hold_leaves_no_file():
    scene = small()
    for values, word in [({"rays": scene.parameters["rays"]}, "rays"), ({"tf": [[1, 1, 1, -1]]}, "texels")]:
        with pytest.raises(diffdvr.InputError, match=word):
            scene.save("a.json", **values)
    assert list(Path().iterdir()) == []


def test_masked_voxels_are_missing():
    masked = np.ma.masked_greater(np.where(blob() > 0.8, 1e20, blob()), 1)
    with pytest.warns(diffdvr.InputWarning):
        volume = diffdvr.Scene(content(masked)).parameters["volume"]
    assert np.array_equal(volume, masked.filled(0).astype("f4"))


def test_rows_that_could_be_either_order_get_a_warning():
    scene = small()
    with pytest.warns(diffdvr.InputWarning, match="camera: its rows count as the scene's views"):
        assert_close(scene.render(camera=scene.parameters["camera"], views=[2, 0, 1]), scene.render()[[2, 0, 1]])


def test_a_scene_is_copied_and_shows_itself():
    scene = small(kind="linear")
    for twin in (pickle.loads(pickle.dumps(scene)), copy.deepcopy(scene)):
        assert np.array_equal(twin.render(), scene.render())
    scene.save("a.json", views=[0])
    assert command("render", "a.json", "-o", "a.png", "--device", "cpu").returncode == 0
    Path("b.png").write_bytes(scene._repr_png_())
    assert diffdvr.run("compare", "a.png", "b.png")["failed"] == 0
    assert "3 x 24 x 20" in repr(scene)


@pytest.mark.parametrize("ending", [".nii.gz", ".vti"])
def test_write_volume_is_the_inverse_of_read_volume(ending):
    directions = [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]
    values = np.arange(24, dtype="i2").reshape(2, 3, 4) - 1000
    diffdvr.write_volume("a" + ending, values, spacing=[0.5, 1, 2], origin=[1, 2, 3], directions=directions)
    diffdvr.write_volume("b" + ending, diffdvr.read_volume("a" + ending))
    volume = diffdvr.read_volume("b" + ending)
    assert np.array_equal(volume.values, values)
    assert (volume.spacing.tolist(), volume.origin.tolist()) == ([0.5, 1, 2], [1, 2, 3])
    assert volume.directions.tolist() == directions


def test_reading_keeps_wide_numbers_units_and_choices():
    series = 1e9 + np.arange(48.0).reshape(2, 2, 3, 4)
    np.save("a.npy", series)
    assert np.array_equal(diffdvr.read_volume("a.npy", frame=1).values, series[1])
    head = diffdvr.read_volume(ROOT / "volumes/head.nii.gz")
    assert (head.unit, head.is_anatomical, head.values.dtype) == ("mm", True, np.float32)
    with pytest.warns(diffdvr.InputWarning, match="cannot hold the spacing") as warned:
        diffdvr.write_volume("b.npy", head)
    assert warned[0].filename == __file__
