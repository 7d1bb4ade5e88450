"""What `serve` does for its page: frames, saving and jobs."""

import json
import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from pictures import decode_png, picture, read_png
from scenes import GAUSSIAN, PINHOLE, ROOT, blob, command, write
from servers import SCENE, needs_server, serving, write_scene

pytestmark = needs_server

COMMENTED = """\ufeff// A blob.\r
{\r
  "volume": {"file": "blob.npy", "range": [0.0, 1e0]},  // as typed\r
  "transfer_function": {"type": "linear", "points": [\r
    {"density": 0.1, "color": [0, 0, 1], "absorption": 0},  // the haze\r
    /* the core */\r
    {"density": 0.9, "color": [1, 1, 0], "absorption": 8}\r
  ]},\r
  "camera": {"yaw": 25}\r
}\r
"""


def rendered_as_png(scene, *words):
    done = command("render", write("other.json", scene), "-o", "images/", *words)
    assert done.returncode == 0, done.stderr
    return [read_png(path) for path in sorted(Path("images").glob("*.png"))]


def changed(**sections):
    return SCENE | {name: SCENE.get(name, {}) | keys for name, keys in sections.items()}


def job_of(server, scene, name, **more):
    """Its status, once it has ended."""
    status = server.ask("job", {"scene": scene, "command": name, **more})["job"]
    while status["state"] == "running":
        time.sleep(0.02)
        status = server.ask("status")["job"]
    return status


def test_each_edit_gives_the_picture_of_render(device):
    np.save("other.npy", blob()[::-1].copy())
    np.save("labels.npy", (blob() * 3).astype("u1"))
    duck = {"file": str(ROOT / "volumes/duck.ply")}
    edits = [
        SCENE,
        changed(camera={"yaw": 100}),
        SCENE | {"camera": PINHOLE | {"R": np.eye(3).tolist(), "t": [0.03, 0.02, 1.8]}},
        SCENE | {"transfer_function": GAUSSIAN},
        SCENE | {"transfer_function": "viridis"},
        changed(volume={"range": [0.2, 0.7]}),
        changed(volume={"filter": "nearest"}),
        changed(volume={"preshade": True}),
        changed(volume={"clip": [{"point": [0, 0, 0], "normal": [1, 0, 0]}]}),
        changed(volume={"mask": {"file": "labels.npy"}}),
        changed(volume={"mask": {"file": "labels.npy", "invert": True}}),
        SCENE | {"layers": [{"volume": {"file": "other.npy"}}]},
        changed(volume={"spacing": [1, 2, 1]}) | {"layers": [{"volume": {"file": "other.npy"}}]},
        SCENE | {"volume": {"file": "labels.npy"}, "transfer_function": {"type": "labels"}},
        SCENE | {"deformation": {"labels": "labels.npy"}},
        SCENE | {"deformation": {"labels": "labels.npy", "bones": [{"label": 2, "rotation": [0, 0, 30]}]}},
        {"meshes": [duck], "render": SCENE["render"]},
        {"meshes": [duck | {"color": [1, 0, 0]}], "render": SCENE["render"]},
        changed(render={"background": [0, 0.2, 0]}, annotations={"outline": True, "text": "%04d"}),
    ]
    for render in ({"mode": "slice"}, {"shading": {"shadows": 1}}):  # which follow the camera
        edits += [changed(render=render), changed(render=render, camera={"yaw": 140})]
    write_scene()
    done = command("render", *(write(f"{i}.json", each) for i, each in enumerate(edits)), "--device", device)
    assert done.returncode == 0, done.stderr
    with serving("scene.json", "--root", "/", device=device) as server:
        for i, scene in enumerate(edits):
            server.frame(scene, bin=3)
            assert np.array_equal(server.frame(scene), read_png(f"out/{i}/render/view_0000.png")), scene


def test_a_draft_is_a_small_picture_of_the_same():
    scene = changed(render={"background": [0, 0.4, 0]}, annotations={"outline": True})
    with serving(write_scene(scene)) as server:
        draft = server.frame(scene, bin=4)
        means = picture(scene | {"annotations": {}}).reshape(15, 4, 18, 4, 4).mean((1, 3))
        assert np.abs(draft - means).mean() < 2
        assert server.frame(scene, bin=32768).shape == (1, 1, 4)


def test_views_and_time_steps_are_those_of_render():
    for number in range(2, 7, 2):
        np.save(f"step_{number:04}.npy", blob() * number)
    scene = {"volume": {"file": "step_%04d.npy"}, "frames": {"first": 2, "last": 6, "step": 2}, "views": {"count": 2}}
    scene |= {"render": SCENE["render"], "annotations": {"text": True}}
    expected = rendered_as_png(scene)
    with serving(write("scene.json", scene)) as server:
        shots = [{"frame": frame, "view": view} for frame in (2, 4, 6) for view in (0, 1)]
        assert np.array_equal([server.frame(scene, **shot) for shot in shots], expected)
        nearest = server.ask("describe", {"scene": scene, "frame": 99, "view": 99})
        assert (nearest["frame"], nearest["view"], nearest["view_count"]) == (6, 1, 2)


def test_a_volume_is_read_again_once_its_file_changes():
    with serving(write_scene()) as server:
        first = server.frame(SCENE)
        np.save("blob.npy", blob()[::-1].copy())
        server.ask("describe", {"scene": SCENE})
        second = server.frame(SCENE)
    assert np.array_equal(second, picture(SCENE))
    assert not np.array_equal(first, second)


def test_the_histogram_is_in_the_files_units():
    np.save("two.npy", np.repeat([100, 100, 100, 350], 16).reshape(4, 4, 4).astype("f4"))
    scene = {"volume": {"file": "two.npy", "range": [0, 400]}}
    with serving(write("scene.json", scene)) as server:
        (volume,) = server.ask("describe", {"scene": scene})["volumes"]
    assert (volume["name"], volume["range"]) == ("two", [0, 400])
    assert np.reshape(volume["histogram"], (2, -1)).sum(1) == pytest.approx([0.75, 0.25], abs=0.07)


def test_the_newest_request_wins():
    endless = changed(render={"width": 4000, "height": 4000, "step": 0.001})
    with serving(write_scene()) as server, ThreadPoolExecutor() as pool:
        older = pool.submit(server.send, "frame", {"scene": endless})
        while not older.done():
            server.send("frame", {"scene": SCENE})
        assert older.result()[0] == 409
        assert np.array_equal(server.frame(SCENE), picture(SCENE))


def test_export_is_the_file_of_render():
    scene = changed(render={"width": 300, "height": 200})
    with serving(write_scene()) as server:
        _, headers, exported = server.send("export", {"scene": scene})
    picture(scene)
    assert (headers["Content-Type"], exported) == ("image/png", Path("picture.png").read_bytes())


def test_saving_changes_only_what_was_edited():
    with serving(write_scene(COMMENTED)) as server:
        opened = server.ask("scene")
        opened["scene"]["camera"]["yaw"] = 30
        opened["scene"]["transfer_function"]["points"][0]["absorption"] = 0.5
        saved = server.ask("save", {"scene": opened["scene"], "revision": opened["revision"]})
        assert saved["revision"] == server.ask("status")["revision"] != opened["revision"]
    expected = COMMENTED.replace('"yaw": 25', '"yaw": 30').replace('"absorption": 0}', '"absorption": 0.5}')
    assert Path("scene.json").read_bytes().decode() == expected
    assert sorted(path.name for path in Path().iterdir()) == ["blob.npy", "scene.json"]


def test_saving_asks_before_it_loses_a_comment():
    with serving(write_scene(COMMENTED)) as server:
        opened = server.ask("scene")
        request = {"scene": opened["scene"] | {"transfer_function": "viridis"}, "revision": opened["revision"]}
        status, _, answer = server.send("save", request)
        assert (status, json.loads(answer)["lost_comments"]) == (409, ["// the haze", "/* the core */"])
        assert Path("scene.json").read_bytes().decode() == COMMENTED
        server.ask("save", request | {"may_lose_comments": True})
    assert '"transfer_function": "viridis",' in Path("scene.json").read_text()
    assert "// as typed" in Path("scene.json").read_text()


@pytest.mark.parametrize("theirs", [json.dumps(changed(camera={"yaw": 5})), '{"volume": ', ""])
def test_saving_never_replaces_changes_on_disk(theirs):
    with serving(write_scene()) as server:
        revision = server.ask("scene")["revision"]
        Path("scene.json").write_text(theirs)
        assert server.ask("status")["revision"] != revision
        request = {"scene": SCENE, "revision": revision, "may_lose_comments": True}
        assert "changed on disk" in server.refusal("save", request, 409)
    assert Path("scene.json").read_text() == theirs


def test_a_bad_scene_is_not_saved():
    with serving(write_scene()) as server:
        request = {"scene": changed(volume={"file": "gone.npy"}), "revision": server.ask("scene")["revision"]}
        assert "not found" in server.refusal("save", request)
    assert json.loads(Path("scene.json").read_text()) == SCENE


def test_saving_keeps_a_link_and_its_files_permissions():
    Path(write_scene(name="real.json")).chmod(0o640)
    Path("scene.json").symlink_to("real.json")
    with serving("scene.json") as server:
        edited = changed(camera={"yaw": 5})
        revision = server.ask("save", {"scene": edited, "revision": server.ask("scene")["revision"]})["revision"]
        assert Path("scene.json").is_symlink()
        assert stat.S_IMODE(Path("real.json").stat().st_mode) == 0o640
        Path("real.json").chmod(0o440)
        assert "read-only" in server.refusal("save", {"scene": SCENE, "revision": revision})
    assert json.loads(Path("real.json").read_text()) == edited


def test_a_volume_gets_the_scene_of_init_under_a_free_name():
    np.save("blob.npy", blob())
    assert command("init", "blob.npy").returncode == 0
    with serving("blob.npy", "--set", "render.width=300") as server:
        opened = server.ask("scene")
        assert opened["changes"] == {"render": opened["scene"]["render"] | {"width": 300}}
        assert (server.ask("about")["name"], opened["revision"]) == ("blob-2.json", "")
        assert not Path("blob-2.json").exists()
        server.ask("save", {"scene": opened["scene"], "revision": ""})
    assert Path("blob-2.json").read_text() == Path("blob.json").read_text()


def test_set_is_an_edit_that_is_not_saved_yet():
    write_scene(name="below/scene.json")
    np.save("other.npy", blob())
    with serving("below/scene.json", "--set", "camera.yaw=5", "--set", "volume.file=other.npy") as server:
        opened = server.ask("scene")
        assert opened["scene"] == SCENE
        assert opened["changes"]["camera"] == SCENE["camera"] | {"yaw": 5}
        assert opened["changes"]["volume"]["file"] == "../other.npy"
        server.ask("describe", {"scene": SCENE | opened["changes"]})


def test_the_best_view_is_that_of_the_command(device):
    with serving(write_scene(), device=device) as server:
        job = job_of(server, SCENE, "optimize-camera")
        assert "a job already" in server.refusal("job", {"scene": SCENE, "command": "optimize-camera"})
        assert server.picture("job/picture").shape == (60, 72, 4)
        assert server.ask("job/end", {"keep": True})["job"] is None
    expected = diffdvr.run("optimize-camera", "scene.json", device=device)
    assert job["changes"] == {"camera": SCENE["camera"] | {key: expected["camera"][key] for key in ("yaw", "pitch")}}
    assert len(job["losses"]) == expected["iterations"]
    assert Path(job["folder"], "report.html").is_file()


def test_a_function_is_fitted_to_an_image():
    write_scene()
    wanted = picture(SCENE)
    start = SCENE | {"transfer_function": "viridis"}
    with serving(write_scene(start)) as server:
        image = server.ask("image", Path("picture.png").read_bytes())
        assert (image["width"], image["height"]) == (72, 60)
        job = job_of(server, start | {"reference": {"image": image["file"]}}, "optimize-tf")
        assert list(job["changes"]) == ["transfer_function"]
        errors = [np.abs(server.frame(scene) - wanted)[..., 3].mean() for scene in (start, start | job["changes"])]
        server.ask("job/end", {"keep": False})
    assert errors[1] < 1 < errors[0] / 10
    assert not Path(job["folder"]).exists()


OPTIMIZERS = {
    "optimize-camera": ({}, {}, "camera"),
    "optimize-tf": ({}, {}, "transfer_function"),
    "optimize-volume": ({"views": {"count": 6}}, {}, "volume"),
    "optimize": ({"reference": {"image": "picture.png"}}, {"wrt": ["camera", "volume"]}, "volume"),
    "optimize-mesh": ({"volume": None, "reference": {"image": "picture.png"}}, {}, "meshes"),
    "optimize-pose": ({"volume": None, "reference": {"image": "picture.png"}}, {}, "meshes"),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_stopped_optimizer_has_a_result_that_can_be_kept(name):
    sections, flags, found = OPTIMIZERS[name]
    scene = SCENE | sections | {"optimize": {"iterations": 1_000_000}}
    if scene["volume"] is None:
        scene = {key: scene[key] for key in ("render", "reference", "optimize")}
        scene["meshes"] = [{"file": str(ROOT / "volumes/duck.ply")}]
    write_scene()
    picture({key: scene[key] for key in ("volume", "meshes", "render") if key in scene} | {"camera": {"yaw": 9}})
    with serving(write_scene(scene)) as server:
        job = server.ask("job", {"scene": scene, "command": name, **flags})["job"]
        while job["state"] == "running":
            job = (server.ask("job/stop", b"") if len(job["losses"]) > 20 else server.ask("status"))["job"]
        assert job["state"] == "done", job
        assert found in job["changes"]
        kept = {key: section for key, section in (scene | job["changes"]).items() if section is not None}
        shown = server.frame(kept, view=0)
        server.ask("job/end", {"keep": True})
        server.ask("save", {"scene": kept, "revision": server.ask("scene")["revision"]})
    assert np.array_equal(shown, rendered_as_png(kept, "--device", "cpu")[0])
    result = json.loads(Path(job["folder"], "scene.json").read_text())
    result.pop("views", None)
    own = write(Path(job["folder"], "alone.json"), result)
    assert command("render", own, "-o", "own.png", "--device", "cpu").returncode == 0
    kept.pop("views", None)
    assert np.array_equal(rendered_as_png(kept, "--device", "cpu")[0], read_png("own.png"))


def test_a_job_in_a_series_takes_the_frame_that_is_shown():
    np.save("steps.npy", np.stack([blob(), blob()[::-1, ::-1] * 0.5]))
    scene = changed(volume={"file": "steps.npy"}, views={"count": 5})
    with serving(write("scene.json", scene | {"frames": {"last": 1}})) as server:
        job = job_of(server, scene | {"frames": {"last": 1}}, "entropy-sweep", frame=1)
    diffdvr.run("entropy-sweep", write("one.json", scene), set={"volume.frame": 1}, device="cpu", output="sweep")
    assert job["table"] == Path("sweep/data.csv").read_text()


def test_a_job_that_fails_says_why():
    with serving(write_scene()) as server:
        job = job_of(server, SCENE, "optimize-pose")
        assert job["state"] == "failed"
        assert 'it has no "meshes" or "deformation" to move' in job["error"]


def test_the_page_needs_no_other_server():
    with serving(write_scene()) as server:
        status, headers, page = server.send("")
        assert (status, b"<canvas" in page) == (200, True)
        assert "default-src 'self'" in headers["Content-Security-Policy"]
        for path in (ROOT / "src/serve/page").rglob("*.*"):
            assert server.send(path.relative_to(ROOT / "src/serve/page").as_posix())[2] == path.read_bytes()
        assert decode_png(server.send("export", {"scene": SCENE})[2]).shape == (60, 72, 4)
        assert "ssh -L" in server.end()


def test_a_name_that_is_not_utf8_is_served():
    folder = os.fsdecode(b"M\xfcller")
    with serving(write_scene(name=f"{folder}/scene.json"), "-q") as server:
        job = job_of(server, SCENE | {"views": {"count": 2}, "optimize": {"iterations": 4}}, "optimize-volume")
        assert server.frame(SCENE | job["changes"]).any()
