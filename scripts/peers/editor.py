"""The editor's frames: from a request to the last byte of the encoded picture, over loopback."""

import contextlib
import copy
import http.client
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from peers.neural import Table

Scene = dict[str, Any]
Ask = Callable[[str, Scene | None], bytes]
DRAFT_MILLISECONDS = 45  # what the page aims at while it is dragged


@contextlib.contextmanager
def serving(executable: Path, scene: Path, device: str) -> Iterator[Ask]:
    command: list[str | Path] = [executable, "serve", scene, "--device", device, "--port", "0", "--json", "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        try:
            link = urlsplit(json.loads(process.stdout.readline())["url"])
            connection = http.client.HTTPConnection(link.netloc)

            def ask(name: str, body: Scene | None) -> bytes:
                connection.request(
                    "POST" if body else "GET", link.path + name, json.dumps(body).encode() if body else None
                )
                response = connection.getresponse()
                answer = response.read()
                if response.status != 200:
                    raise SystemExit(answer.decode())
                return answer

            yield ask
        finally:
            process.kill()


def turned(scene: Scene, step: int) -> None:
    scene["camera"] |= {"yaw": 9 * step, "pitch": 20}


def faded(scene: Scene, step: int) -> None:
    scene["transfer_function"]["points"][-1]["absorption"] *= 1 - step / 100


def measure(ask: Ask, scene: Scene, change: Callable[[Scene, int], None], block: int) -> tuple[float, float]:
    """The median milliseconds and KiB of 40 frames, after a first."""
    times, sizes = [], []
    for step in range(41):
        change(changed := copy.deepcopy(scene), step)
        start = time.perf_counter()
        sizes.append(len(ask("frame", {"scene": changed, "bin": block})) / 1024)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:]), statistics.median(sizes[1:])


def frame_times(executable: Path, scenes: Path, device: str) -> Table:
    yield "`render-ct`, while changing", "pixels", "ms", "frames a second", "KiB"
    with serving(executable, scenes / "render-ct.json", device) as ask:
        scene = json.loads(ask("scene", None))["scene"]
        for name, change in (("the camera", turned), ("the function", faded)):
            for block in range(1, 11):
                milliseconds, size = measure(ask, scene, change, block)
                is_quick = milliseconds <= DRAFT_MILLISECONDS
                if block == 1 or is_quick:
                    side = scene["render"]["width"] // block
                    yield name, f"{side}²", f"{milliseconds:.3g}", f"{1000 / milliseconds:.0f}", f"{size:.0f}"
                if is_quick:
                    break
