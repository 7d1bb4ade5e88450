"""Writers of the two formats that NumPy lacks."""

import gzip
import struct
from pathlib import Path

import lz4.block
import numpy as np
from numpy.typing import NDArray

from sample_volumes.fields import Point


def write_nifti(path: Path, values: NDArray[np.int16], spacing: Point, origin: Point) -> None:
    """Gzipped NIfTI-1 of a grid on LPS axes. NIfTI's world is RAS, so x and y change sign."""
    (dx, dy, dz), (x, y, z) = spacing, origin
    header = bytearray(352)
    struct.pack_into("<i", header, 0, 348)
    struct.pack_into("<8h", header, 40, 3, *values.shape[::-1], 1, 1, 1, 1)
    struct.pack_into("<2h", header, 70, 4, 16)  # int16
    struct.pack_into("<4f", header, 76, 1, dx, dy, dz)
    struct.pack_into("<3f", header, 108, len(header), 1, 0)  # offset of the voxels, slope, intercept
    struct.pack_into("<B", header, 123, 2)  # millimetres
    struct.pack_into(
        "<2h6f", header, 252, 1, 1, 0, 0, 1, -x, -y, z
    )  # both forms; the quaternion is a half turn about z
    struct.pack_into("<12f", header, 280, -dx, 0, 0, -x, 0, -dy, 0, -y, 0, 0, dz, z)
    struct.pack_into("4s", header, 344, b"n+1")
    path.write_bytes(gzip.compress(header + values.astype("<i2").tobytes(), mtime=0))


def write_cvol(path: Path, values: NDArray[np.uint8]) -> None:
    """The original DiffDVR's format, with LZ4, and cubic voxels that make the longest edge 1."""
    voxel = 1 / max(values.shape)
    parts = [struct.pack("<4s3Q3diB7x", b"cvol", *values.shape[::-1], voxel, voxel, voxel, 0, 1)]
    data, block_size = values.tobytes(), 65536
    for start in range(0, len(data), block_size):
        block = lz4.block.compress(
            data[start : start + block_size], "high_compression", compression=12, store_size=False
        )
        parts += [struct.pack("<i", len(block)), block]
    path.write_bytes(b"".join(parts))
