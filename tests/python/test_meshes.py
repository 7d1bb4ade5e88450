"""Scenes with meshes: their files, their parameters, and the commands that fit them."""

import json
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from scenes import ROOT, assert_close, blob, command, content, noise, rendered, run_until, write
from skinning_twin import rotation

IMPLANT, DUCK = str(ROOT / "volumes/implant.ply"), str(ROOT / "volumes/duck.ply")
CORNERS = np.array([[x, y, z] for z in (-1, 1) for y in (-1, 1) for x in (-1, 1)])
QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])


def box(name="box.obj", half=0.2, middle=(0, 0, 0), quads=QUADS):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS * half + middle] + [
        f"f {a} {b} {c} {d}" for a, b, c, d in quads + 1
    ]
    Path(name).write_text("\n".join(lines))
    return {"file": name}


def matrix(degrees=(0, 0, 0), shift=(0, 0, 0)):
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = rotation(degrees), shift
    return result


def degrees_of(found):
    return np.degrees(np.arccos(min(1, (np.trace(np.array(found)[:3, :3]) - 1) / 2)))


def plate(mode="composite", pose=None, **more):
    return {
        "meshes": [{"file": IMPLANT, "absorption": 0.2, "matrix": (np.eye(4) if pose is None else pose).tolist()}],
        "camera": {"yaw": 25, "pitch": 15, "distance": 300, "center": [0, 0, 0], "fov": 20},
        "render": {"width": 200, "height": 180, "mode": mode},
    } | more


@pytest.mark.parametrize("placement", ["unit", "centered", "world"])
def test_a_mesh_lies_on_its_scan(device, placement):
    """A box of voxels and its surface, with opposite absorptions, leave nothing."""
    geometry = {"spacing": [2, 1, 3], "origin": [40, -7, 11], "directions": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]]}
    scene = {
        "volume": {"file": np.ones((3, 5, 4), "f4"), "range": [0, 1], "placement": placement} | geometry,
        "transfer_function": {"type": "attenuation", "scale": 0.5},
        "camera": {"yaw": 20, "pitch": 25},
        "render": {"width": 30, "height": 30, "mode": "xray"},
    }
    surface = box(half=np.array([2, 3, 3]), middle=(38, -4, 14)) | {"absorption": -0.5}
    whole, left = (diffdvr.Scene(each, device).render()[..., 0] for each in (scene, scene | {"meshes": [surface]}))
    assert np.abs(left).max() < 1e-4 * whole.max()


@pytest.mark.parametrize("render", [{}, {"mode": "transmission"}, {"soft": {"sigma": 1e-3, "gamma": 1e-2}}])
def test_forward_mode_is_the_adjoints_transpose(device, render):
    keys = {f"render.{key}": value for key, value in render.items()}
    mesh = box() if "soft" in render else box(half=3, middle=(6, 5, 4))
    keys |= {"meshes": [mesh | {"opacity": 1 if "soft" in render else 0.5, "color": [0.9, 0.4, 0.2]}]}
    scene = diffdvr.Scene(
        content() if "soft" not in render else {k: content()[k] for k in ("camera", "views", "render")}, device, keys
    )
    colors = np.abs(noise((8, 3))) / 2
    d_images = noise(scene.render().shape)
    names = (
        ["poses", "vertices", "camera"]
        + ([] if "mode" in render else ["colors"])
        + ([] if "soft" in render else ["rays"])
    )
    for name in names:
        tangent = noise(scene.parameters[name].shape, 1)
        gradient = scene.backward(d_images, [name], colors=colors)[name]
        assert_close((gradient * tangent).sum(), (scene.jvp({name: tangent}, colors=colors) * d_images).sum(), 2e-3)


def test_a_pose_turns_about_the_centroid_and_is_saved_as_a_matrix(device):
    keys = {"meshes": [box(half=2, middle=(7, 6, 4))], "render.mode": "xray", "transfer_function": None}
    scene = diffdvr.Scene(content(), device, keys)
    assert list(scene.parameters["poses"].ravel()) == [0] * 6
    vertices, pose = scene.parameters["vertices"], [[10, -20, 30, 0.05, 0, -0.1]]
    moved = (vertices - vertices.mean(0)) @ matrix(pose[0][:3])[:3, :3].T + vertices.mean(0) + pose[0][3:]
    assert_close(scene.render(poses=pose), scene.render(vertices=moved))
    scene.save("posed.json", poses=pose)
    assert_close(rendered("posed.json", device), scene.render(poses=pose))
    scene.save("bent.json", poses=pose, vertices=vertices * 1.5)
    assert_close(rendered("bent.json", device), scene.render(poses=pose, vertices=vertices * 1.5))


def test_meshes_alone_have_no_volume_to_take_derivatives_by():
    scene = diffdvr.Scene({"meshes": [box()]}, "cpu")
    assert set(scene.parameters) == {"camera", "rays", "poses", "vertices", "colors"}
    assert scene.render()[0, 256, 256].tolist() == [1, 1, 1, 1]
    with pytest.raises(diffdvr.InputError, match=r"vertices.*shape"):
        scene.render(vertices=np.zeros((7, 3)))
    with pytest.raises(diffdvr.InputError, match=r"vertices.*not finite"):
        scene.render(vertices=np.full((8, 3), np.nan))


TRANSPOSED = matrix(shift=(1, 2, 3)).T.tolist()


@pytest.mark.parametrize(
    ("words", "changes", "message"),
    [
        (["render"], {"render": {"mode": "mip"}}, "mip"),
        (["render"], {"render": {"soft": {}, "mode": "xray"}}, "render.soft"),
        (["render"], {"render": {"soft": {}, "shading": True}}, "lights nothing"),
        (["render"], {"render": {"soft": {}}, "volume": {"size": 4}}, "meshes alone"),
        (
            ["render"],
            {"meshes": [{"file": "open.obj"}], "render": {"mode": "xray"}},
            "open.obj: the mesh is not closed",
        ),
        (["render"], {"meshes": [{"file": "box.obj", "matrix": TRANSPOSED}]}, "seems transposed"),
        (["render"], {"meshes": [{"file": "gone.stl"}]}, "gone.stl"),
        (["render"], {"meshes": []}, "volume"),
        (["optimize-tf"], {}, "no volume"),
        (["optimize-volume"], {"reference": {"image": "black.npy"}}, "no volume"),
        (["optimize-pose"], {}, "reference"),
        (["optimize-pose"], {"reference": {"image": "black.npy"}}, "no outline"),
        (["optimize-pose"], {"reference": {"image": "black.npy"}, "volume": {"size": 4}}, "draws no volume"),
        (["optimize-mesh"], {"reference": {"image": "dot.npy"}, "meshes": []}, "along one line"),
        (["gradient", "--wrt", "poses"], {"meshes": [], "volume": {"size": 4}}, "no meshes"),
        (["convert", "out.npy"], {}, "box"),
    ],
)
def test_what_cannot_work_is_refused_in_words(words, changes, message):
    box("open.obj", quads=QUADS[1:])
    image = np.zeros((512, 512, 4), "f4")
    np.save("black.npy", image)
    image[200:300, 200:300] = 1
    np.save("dot.npy", image)
    done = command(words[0], write("scene.json", {"meshes": [box()]} | changes), *words[1:])
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize("mode", ["composite", "transmission", "xray"])
def test_a_pose_is_found_from_one_view(device, mode):
    image = diffdvr.Scene(plate(mode), device).render()[0]
    if mode == "composite":  # as a label map: 1 of 255, and opaque
        image = np.dstack([image[..., 3] / 255] * 3 + [np.ones_like(image[..., 3])])
    else:
        image[..., :3] = 0.2 + 0.6 * image[..., :3] + 0.01 * noise(image.shape[:2])[..., None]
    np.save("seen.npy", image)
    start = plate(mode, matrix((6, -5, 4), (8, 3, -4)), reference={"image": "seen.npy"})
    metrics = diffdvr.run("optimize-pose", start, output="out", device=device)
    found = np.array(json.loads(Path("out/scene.json").read_text())["meshes"][0]["matrix"])
    assert np.array_equal(found, metrics["meshes"][0]["matrix"])
    assert degrees_of(found) < 1
    assert np.linalg.norm(found[:3, 3]) < 3  # of 300 from the eye
    assert "matches_badly" not in metrics


def test_two_meshes_in_a_volume_are_found_from_two_views(device):
    np.save("blob.npy", blob())
    poses = [matrix((0, 0, 0), (0.1, 0.2, 0)), matrix((0, 0, 0), (-0.1, -0.2, 0.1))]

    def scene(error):
        meshes = [
            box(half=np.array([0.06, 0.1, 0.15])) | {"absorption": 5, "matrix": (pose @ error).tolist()}
            for pose in poses
        ]
        volume = {"file": "blob.npy", "box": {"min": [-0.5] * 3, "size": 1}}
        views = {"type": "orbit", "count": 3}
        return {
            "volume": volume,
            "meshes": meshes,
            "views": views,
            "render": {"width": 96, "height": 96, "mode": "xray"},
        }

    write("truth.json", scene(np.eye(4)))
    start = scene(matrix((3, 4, -5), (0.02, -0.01, 0.02))) | {"reference": {"scene": "truth.json"}}
    for found, pose in zip(
        diffdvr.run("optimize-pose", start, output="out", device=device)["meshes"], poses, strict=True
    ):
        assert degrees_of(found["matrix"]) < 1
        assert np.abs(np.array(found["matrix"]) - pose)[:, 3].max() < 0.002


def test_a_pose_that_fails_says_so():
    np.save("seen.npy", diffdvr.Scene(plate() | {"meshes": [box(half=25)]}, "cpu").render()[0])
    with pytest.warns(diffdvr.InputWarning, match="matches the reference badly"):
        metrics = diffdvr.run(
            "optimize-pose", plate(reference={"image": "seen.npy"}), output="out", set={"optimize.iterations": 40}
        )
    assert metrics["matches_badly"]


def duck_pictures(count=12):
    keys = {"views.count": count, "render.width": 64, "render.height": 64}
    diffdvr.run("render", ROOT / "configs/duck.json", output="pictures", set=keys)
    return {"reference": {"views": "pictures/views.json"}}


def shares(file):
    write("grid.json", {"meshes": [{"file": file}], "volume": {"size": 41, "box": {"min": [-1] * 3, "size": 2}}})
    diffdvr.run("convert", "grid.json", "shares.nrrd")
    volume = diffdvr.read_volume("shares.nrrd")
    assert volume.origin.tolist() == [-1] * 3
    return volume.values


def test_a_sphere_becomes_the_duck(device):
    metrics = diffdvr.run("optimize-mesh", duck_pictures(), output="out", device=device)
    found, truth = shares("out/mesh.obj"), shares(DUCK)
    assert metrics["iou"] > 0.97
    assert np.minimum(found, truth).sum() / np.maximum(found, truth).sum() > 0.88
    assert np.median(diffdvr.read_mesh("out/mesh.obj").colors, axis=0) == pytest.approx([1, 0.8, 0.15], abs=0.03)


@pytest.mark.parametrize(
    ("name", "stop_at"), [("optimize-pose", 23), ("optimize-pose", 61), ("optimize-mesh", 37), ("optimize-mesh", 75)]
)
def test_a_resumed_fit_gives_the_same_bits(device, name, stop_at):
    scene = duck_pictures(2 if name == "optimize-pose" else 5) | {"optimize": {"iterations": 80}}
    if name == "optimize-pose":
        scene["meshes"] = [{"file": DUCK, "matrix": matrix((3, 2, 1), (0.02, 0, 0.03)).tolist()}]
    write("scene.json", scene)

    diffdvr.run(name, "scene.json", output="whole", device=device)
    run_until(stop_at, name, output="parts", device=device)
    assert diffdvr.run(name, "scene.json", output="parts", device=device, resume=True)["resumed_from"] >= stop_at
    for file in Path("whole").glob("*"):
        if file.name in ("scene.json", "history.csv", "mesh.obj"):
            assert file.read_bytes() == Path("parts", file.name).read_bytes()


def test_a_changed_mesh_is_another_job():
    np.save("seen.npy", diffdvr.Scene({"meshes": [box()]}, "cpu").render()[0])
    write("scene.json", {"meshes": [box()], "reference": {"image": "seen.npy"}})
    diffdvr.run("render", "scene.json", output="render")
    run_until(3, "optimize-pose", output="optimize-pose")
    box(quads=QUADS[1:])
    assert diffdvr.run("render", "scene.json", output="render", resume=True)["skipped"] == 0
    with pytest.raises(diffdvr.InputError, match="`meshes`"):
        diffdvr.run("optimize-pose", "scene.json", output="optimize-pose", resume=True)


def test_optimize_refines_colours_and_keeps_the_mesh_on_its_scan(device):
    np.save("blob.npy", blob())
    scene = content("blob.npy") | {"meshes": [box(half=2, middle=(7, 6, 4)) | {"color": [0.2, 0.6, 0.9]}]}
    write("truth.json", scene)
    scene["meshes"][0]["color"] = [0.5, 0.5, 0.5]
    diffdvr.run(
        "optimize",
        scene | {"reference": {"scene": "truth.json"}},
        wrt=["colors", "volume"],
        output="out",
        device=device,
    )
    assert_close(rendered("out/scene.json", device), rendered("truth.json", device), 0.02)


def test_init_and_info_take_a_mesh():
    box("a box.OBJ")
    assert command("init", "a box.OBJ").returncode == 0
    assert rendered("a box.json")[..., 3].mean() > 0.2
    metrics = diffdvr.run("info", "a box.OBJ")
    assert (metrics["vertices"], metrics["triangles"], metrics["closed"]) == (8, 12, True)
    assert metrics["high"] == pytest.approx([0.2] * 3)
