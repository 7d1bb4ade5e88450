"""A `diffdvr serve` of the test's own, on loopback."""

import contextlib
import http.client
import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

import diffdvr
from pictures import decode_png
from scenes import LINEAR, blob

SCENE = {
    "volume": {"file": "blob.npy", "range": [0, 1]},
    "transfer_function": LINEAR,
    "camera": {"yaw": 25, "pitch": 20, "distance": 1.9},
    "render": {"width": 72, "height": 60},
}

needs_server = pytest.mark.skipif(
    not (Path(diffdvr.__file__).parent / "bin/diffdvr").resolve().with_name("libdiffdvr_http.so").exists(),
    reason="built without cpp-httplib",
)


def write_scene(scene=None, name="scene.json"):
    """With its volume beside it. The scene may be text."""
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    np.save(path.with_name("blob.npy"), blob())
    path.write_bytes((scene if isinstance(scene, str) else json.dumps(scene or SCENE)).encode())
    return name


class Server:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line, process.stderr.read()
        self.url = json.loads(line)["url"]
        parts = urlsplit(self.url)
        self.host, self.port, self.prefix = parts.hostname, parts.port, parts.path

    def send(self, name, body=None, headers=None, method=None):
        """The status, the headers and the body. A name that starts with / lacks the token."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with contextlib.closing(http.client.HTTPConnection(self.host, self.port, timeout=120)) as connection:
            path = name if name.startswith("/") else self.prefix + name
            connection.request(method or ("GET" if data is None else "POST"), path, data, headers or {})
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def ask(self, name, body=None):
        status, _, answer = self.send(name, body)
        assert status == 200, answer
        return json.loads(answer)

    def refusal(self, name, body=None, status=400, **more):
        found, _, answer = self.send(name, body, **more)
        assert found == status, answer[:300]
        return json.loads(answer)["error"]

    def picture(self, name, body=None):
        status, headers, answer = self.send(name, body)
        assert status == 200, answer
        ends = np.cumsum([int(length) for length in headers["X-Bands"].split(",")])
        return np.concatenate([decode_png(answer[start:end]) for start, end in zip([0, *ends], ends, strict=False)])

    def frame(self, scene, **shot):
        return self.picture("frame", {"scene": scene, **shot})

    def end(self):
        """Returns what it logged."""
        self.process.terminate()
        log = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 75, log
        return log


@contextlib.contextmanager
def serving(*words, device="cpu"):
    command = [sys.executable, "-m", "diffdvr", "serve", *words, "--port", "0", "--json", "--device", device]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process)
            assert process.poll() in (None, 75), process.stderr.read()
        finally:
            process.kill()
