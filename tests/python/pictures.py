"""What `render` writes as PNG, as arrays."""

import struct
import zlib
from pathlib import Path

import numpy as np

from scenes import command, write


def read_png(path):
    return decode_png(Path(path).read_bytes())


def decode_png(data):
    """[row, column, RGBA] of one of our own, which has one chunk of pixels and takes each row from the one above."""
    width, height = struct.unpack(">II", data[16:24])
    rows = np.frombuffer(zlib.decompress(data[data.index(b"IDAT") + 4 :]), "u1").reshape(height, -1)
    assert (rows[:, 0] == 2).all()
    return rows[:, 1:].cumsum(0, dtype="u1").reshape(height, width, 4).astype(int)


def render(scene, *words, status=0):
    """Returns what it logged."""
    done = command("render", write("scene.json", scene), "--device", "cpu", *words)
    assert done.returncode == status, done.stderr
    return done.stderr


def picture(scene):
    render(scene, "-o", "picture.png")
    return read_png("picture.png")
