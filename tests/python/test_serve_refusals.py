"""What `serve` refuses. After each refusal it goes on serving."""

import contextlib
import json
import select
import socket
import struct
import zlib
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import tifffile

from pictures import picture
from scenes import LINEAR, blob, command, write
from servers import SCENE, needs_server, serving, write_scene

pytestmark = needs_server

REQUESTS = ["", "main.js", "about", "scene", "status", "job/picture"]
POSTS = ["describe", "frame", "export", "save", "image", "job", "job/stop", "job/end"]


@pytest.fixture
def server():
    """Its root is inside/."""
    with serving(write_scene(name="inside/scene.json")) as started:
        first = started.frame(SCENE)
        yield started
        assert np.array_equal(started.frame(SCENE), first)


def raw_status(server, head):
    with socket.create_connection((server.host, server.port)) as connection:
        connection.sendall(head.replace("\n", "\r\n").encode() + b"\r\n")
        return int(connection.makefile("rb").readline().split()[1])


def test_every_request_needs_the_token(server):
    token = server.prefix.strip("/")
    assert len(token) == 32
    wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
    for prefix in ("/", f"/{wrong}/", f"/{token[:16]}/", f"/x/{token}/"):
        for name in REQUESTS + POSTS:
            assert "token" in server.refusal(prefix + name, {"scene": SCENE} if name in POSTS else None, 403)


def test_each_server_has_its_own_token_and_port(server):
    with serving("inside/scene.json") as other:
        assert other.prefix != server.prefix
    done = command("serve", "inside/scene.json", "--port", server.port)
    assert (done.returncode, done.stdout) == (3, "")
    assert "--port 0 picks a free one" in done.stderr


def test_the_host_must_be_this_machine(server):
    for host in ("example.test", "localhost.example.test", "127.0.0.1.example.test:80", "192.0.2.1", ""):
        assert "Host" in server.refusal("about", status=403, headers={"Host": host})
    assert raw_status(server, f"GET {server.prefix}about HTTP/1.1\n") == 403
    assert raw_status(server, f"GET {server.prefix}about HTTP/1.1\nHost: localhost:1\nHost: example.test\n") == 403
    for host in ("localhost:9000", "LOCALHOST", "[::1]:9000"):  # a tunnel may have any port
        assert server.send("status", headers={"Host": host, "Origin": f"http://{host}"})[0] == 200


def test_the_origin_must_be_the_page(server):
    for origin in ("http://example.test", "null", f"http://127.0.0.1:{server.port + 1}", "https://127.0.0.1"):
        assert "Origin" in server.refusal("describe", {"scene": SCENE}, 403, headers={"Origin": origin})


def test_it_listens_on_loopback_unless_told_otherwise(server):
    assert server.host == "127.0.0.1"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", server.port))
    with serving("inside/scene.json", "--host", "0.0.0.0") as wide:
        wide.host = "127.0.0.2"
        assert wide.send("status", headers={"Host": "192.0.2.1:8370"})[0] == 200
        assert "Host" in wide.refusal("status", status=403, headers={"Host": "example.test"})
        assert "warning: --host 0.0.0.0: other machines can reach the editor" in wide.end()


def test_bodies_have_a_limit(server):
    start = f"POST {server.prefix}image HTTP/1.1\nHost: localhost\n"
    assert raw_status(server, start + f"Content-Length: {32 * 2**20 + 1}\n") == 413
    assert raw_status(server, start + "Content-Length: -1\n") == 411
    assert raw_status(server, start) == 411
    assert raw_status(server, start + "Transfer-Encoding: chunked\n") == 415
    assert raw_status(server, start + "Content-Length: 9\nContent-Encoding: gzip\n") == 415
    assert "no PNG or JPEG" in server.refusal("image", bytes(32 * 2**20))


def test_images_have_a_limit(server):
    large = SCENE | {"render": {"width": 8193, "height": 8192}}
    for name, more in (("frame", {}), ("export", {}), ("job", {"command": "optimize-camera"})):
        assert "over the editor's limit" in server.refusal(name, {"scene": large, **more})
    assert server.frame(large, bin=256).shape == (32, 32, 4)
    png = bytearray(server.send("export", {"scene": SCENE})[2])
    png[16:24] = struct.pack(">II", 9000, 9000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    assert "9000 x 9000 is over the editor's limit" in server.refusal("image", bytes(png))
    assert not Path("out").exists()


def test_connections_beyond_the_limit_wait_their_turn(server):
    with contextlib.ExitStack() as stack:

        def connect():
            connection = stack.enter_context(socket.create_connection((server.host, server.port)))
            connection.sendall(f"GET {server.prefix}status HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            return connection

        def has_closed(connection):
            while select.select([connection], [], [], 0)[0]:
                if not connection.recv(4096):
                    return True
            return False

        served = []
        for _ in range(32):
            served.append(connect())
            assert served[-1].recv(12) == b"HTTP/1.1 200"
        assert connect().recv(12) == b"HTTP/1.1 200"
        assert any(has_closed(each) for each in served)  # as one that is idle is


@pytest.mark.parametrize("wish", ["bytes=5000-6000,7000-8000", "bytes=9-1", "bytes=0-1,-99999", "pages=1"])
def test_a_range_does_no_harm(server, wish):
    for name in ("/", "status"):
        assert server.send(name, headers={"Range": wish})[0] in (200, 206, 403, 416)


def test_a_bad_request_gets_a_message(server):
    assert "truncated" in server.refusal("frame", b'{"scene": ')
    assert '"scene"' in server.refusal("frame", [])
    assert "bin" in server.refusal("frame", {"scene": SCENE, "bin": 0})
    assert "revision" in server.refusal("save", {"scene": SCENE})
    assert "optimize-camera" in server.refusal("job", {"scene": SCENE, "command": "convert"})
    assert "at least one unknown" in server.refusal("job", {"scene": SCENE, "command": "optimize"})
    assert "no such request" in server.refusal("../scene.json", status=404)
    assert "no such request" in server.refusal("about", {}, 404)
    assert "only GET and POST" in server.refusal("scene", status=405, method="DELETE")


def test_a_bad_scene_gets_a_message(server):
    for name in ("describe", "frame"):
        assert 'did you mean "yaw"' in server.refusal(name, {"scene": SCENE | {"camera": {"yaws": 1}}})
        assert "camera.fov" in server.refusal(name, {"scene": SCENE | {"camera": {"fov": 200}}})
        assert "not found" in server.refusal(name, {"scene": {"volume": {"file": "gone.npy"}}})


def test_a_bad_start_is_an_error():
    write_scene()
    for words, message in (
        (["gone.json"], "not found"),
        ([write("bad.json", {"volume": {"file": "gone.npy"}})], "not found"),
        (["scene.json", "--root", "nowhere"], "--root: nowhere is no folder"),
        (["scene.json", "--host", "192.0.2.1"], "--host: cannot listen"),
        (["scene.json", "bad.json"], "one scene"),
    ):
        done = command("serve", *words, "--port", 0)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr


def files_that_lead_outside():
    """Sections of a scene in inside/, each of which reads a file in the folder above."""
    inside = Path("inside")
    write_scene()
    picture(SCENE)
    blob().tofile("blob.raw")
    tifffile.imwrite("slice.tif", blob()[0])
    np.save("texels.npy", np.ones((4, 4), "f4"))
    nibabel.save(nibabel.Nifti1Pair(blob(), np.eye(4)), "pair.img")
    write("function.json", LINEAR)
    Path("angles.txt").write_text("0\n90\n")
    Path("red.mtl").write_text("newmtl red\nKd 1 0 0\n")
    Path("inside-too").mkdir()
    np.save("inside-too/blob.npy", blob())

    (inside / "link.npy").symlink_to("../blob.npy")
    (inside / "up").symlink_to("..")
    (inside / "step_0001.npy").symlink_to("../blob.npy")
    np.save(inside / "step_0000.npy", blob())
    (inside / "slices").mkdir()
    tifffile.imwrite(inside / "slices/0.tif", blob()[0])
    (inside / "slices/1.tif").symlink_to("../../slice.tif")
    (inside / "pair.hdr").write_bytes(Path("pair.hdr").read_bytes())
    (inside / "pair.img").symlink_to("../pair.img")
    (inside / "head.dat").write_text("ObjectFileName: ../blob.raw\nResolution: 14 12 10\nFormat: FLOAT\n")
    (inside / "red.obj").write_text("mtllib ../red.mtl\nusemtl red\nv 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n")
    with h5py.File("data.h5", "w") as data, h5py.File(inside / "link.h5", "w") as link:
        data["values"] = blob()
        link["values"] = h5py.ExternalLink("../data.h5", "values")
    layout = h5py.VirtualLayout(blob().shape, "f4")
    layout[:] = h5py.VirtualSource("../data.h5", "values", blob().shape)
    with h5py.File(inside / "virtual.h5", "w") as virtual:
        virtual.create_virtual_dataset("values", layout)
    write(inside / "function.json", {"file": "../function.json"})
    write(inside / "other.json", {"volume": {"file": "../blob.npy"}})
    write(inside / "views.json", {"views": [{"camera": {}, "image": "../picture.png"}]})

    volumes = ["../blob.npy", str(Path("blob.npy").resolve()), "../inside-too/blob.npy", "link.npy", "up/blob.npy"]
    volumes += ["slices", "slices/%d.tif", "pair.hdr", "head.dat", "link.h5", "virtual.h5"]
    return [
        *({"volume": {"file": name}} for name in volumes),
        {"volume": {"file": "../blob.raw", "size": [14, 12, 10], "type": "f32"}},
        {"volume": {"file": "step_%04d.npy"}, "frames": {"last": 1}},
        {"volume": {"file": "blob.npy", "mask": {"file": "../blob.npy"}}},
        {"layers": [{"volume": {"file": "../blob.npy"}}]},
        {"transfer_function": {"file": "../function.json"}},
        {"transfer_function": {"file": "function.json"}},
        {"transfer_function": {"type": "texture", "texels": "../texels.npy"}},
        {"views": {"type": "parallel_beam", "angles": "../angles.txt"}},
        {"meshes": [{"file": "red.obj"}]},
        {"reference": {"image": "../picture.png"}},
        {"reference": {"scene": "other.json"}},
        {"reference": {"views": "views.json"}},
    ]


def test_it_reads_no_file_outside_the_root(server):
    revision = server.ask("scene")["revision"]
    with serving("inside/scene.json", "--root", ".") as wider:
        for sections in files_that_lead_outside():
            shot = {"scene": SCENE | sections}
            wider.ask("describe", shot)
            for name, more in (("frame", {}), ("save", {"revision": revision}), ("job", {"command": "optimize-tf"})):
                assert "start serve with a wider --root" in server.refusal(name, shot | more), sections


def test_it_does_not_tell_whether_a_file_outside_exists(server):
    np.save("there.npy", blob())
    there, gone = (
        server.refusal("describe", {"scene": {"volume": {"file": f"../{n}.npy"}}}) for n in ("there", "their")
    )
    assert there == gone.replace("their", "there")


def test_it_reads_what_the_scene_named_at_the_start():
    for name in ("named", "other"):
        np.save(f"{name}.npy", blob())
    scene = {"volume": {"file": "../named.npy"}}
    with serving(write_scene(scene, "inside/scene.json")) as started:
        started.ask("describe", {"scene": scene | {"layers": [scene]}})
        Path("inside/scene.json").write_text(json.dumps({"volume": {"file": "../other.npy"}}))
        assert "--root" in started.refusal("describe", {"scene": started.ask("scene")["scene"]})


def test_it_writes_only_the_scene_and_its_output_folder(server):
    before = set(Path().rglob("*"))
    image = server.ask("image", server.send("export", {"scene": SCENE})[2])
    scene = SCENE | {"reference": {"image": image["file"]}, "optimize": {"iterations": 3, "snapshot_every": 1}}
    job = server.ask("job", {"scene": scene, "command": "optimize-volume"})["job"]
    while job["state"] == "running":
        job = server.ask("status")["job"]
    server.ask("save", {"scene": scene | job["changes"], "revision": server.ask("scene")["revision"]})
    written = {path for path in set(Path().rglob("*")) - before if path.is_file()}
    assert len(written) > 5
    assert all(path.is_relative_to("out/inside/scene/serve") for path in written)
