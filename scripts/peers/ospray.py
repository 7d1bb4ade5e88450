"""OSPRay 3's scivis renderer, through its C interface."""

import ctypes
import multiprocessing
import os
import time
from ctypes import c_char_p, c_float, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray

from .workload import Floats, Workload

# From OSPEnums.h.
DATA, INSTANCE, TRANSFER_FUNCTION, VOLUMETRIC_MODEL = (0x8000000 + offset for offset in (100, 108, 113, 115))
UCHAR, FLOAT, VEC3F, BOX1F = 2500, 6000, 6002, 10000
FB_RGBA32F, FB_COLOR, TASK_FINISHED = 3, 1, 100000


class Ospray:
    def __init__(self, prefix: Path) -> None:
        self._library = ctypes.CDLL(str(prefix / "lib/libospray.so"), ctypes.RTLD_GLOBAL)
        self._library.ospInit(None, None)
        self._shared: list[NDArray[Any]] = []  # OSPRay reads these in place

    def _call(self, name: str, *arguments: object) -> c_void_p:
        function = getattr(self._library, "osp" + name)
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def _data(self, array: NDArray[Any], kind: int, *counts: int) -> tuple[int, c_void_p]:
        self._shared.append(np.ascontiguousarray(array))
        layout = [part for count in (*counts, 1, 1)[:3] for part in (c_uint64(count), c_int64(0))]
        return DATA, self._call(
            "NewSharedData", c_void_p(self._shared[-1].ctypes.data), c_uint32(kind), *layout, None, None
        )

    def _list(self, kind: int, handle: c_void_p) -> tuple[int, c_void_p]:
        return self._data(np.array([handle.value], np.uint64), kind, 1)

    def _new(self, name: str, *arguments: object, **parameters: tuple[int, Any]) -> c_void_p:
        handle = self._call("New" + name, *arguments)
        for key, (kind, value) in parameters.items():
            stored = value if isinstance(value, c_void_p) else (c_float * np.size(value))(*np.ravel(value))
            self._call("SetParam", handle, c_char_p(key.encode()), c_uint32(kind), ctypes.byref(stored))
        self._call("Commit", handle)
        return handle

    def _world(self, job: Workload) -> c_void_p:
        size = job.densities.shape[::-1]
        spacing = job.box_size / (np.array(size) - 1)
        top = float(job.densities.max())
        voxels = np.round(job.densities * (255 / top)).astype(np.uint8)
        volume = self._new(
            "Volume",
            b"structuredRegular",
            data=self._data(voxels, UCHAR, *size),
            gridOrigin=(VEC3F, job.box_min),
            gridSpacing=(VEC3F, spacing),
        )
        most = float(job.table[:, 3].max())
        function = self._new(
            "TransferFunction",
            b"piecewiseLinear",
            color=self._data(job.table[:, :3], VEC3F, len(job.table)),
            opacity=self._data(job.table[:, 3] / most, FLOAT, len(job.table)),
            value=(BOX1F, [0, 255 / top]),
        )
        model = self._new(
            "VolumetricModel", volume, transferFunction=(TRANSFER_FUNCTION, function), densityScale=(FLOAT, most)
        )
        group = self._new("Group", volume=self._list(VOLUMETRIC_MODEL, model))
        return self._new("World", instance=self._list(INSTANCE, self._new("Instance", group)))

    def render(self, job: Workload, repeats: int) -> tuple[float, Floats]:
        """The median milliseconds for all views, without the set-up, and the first view's image."""
        world = self._world(job)
        spacing = job.box_size / (np.array(job.densities.shape[::-1]) - 1)
        renderer = self._new("Renderer", b"scivis", volumeSamplingRate=(FLOAT, spacing.min() / job.step))
        frame = self._call("NewFrameBuffer", job.width, job.height, FB_RGBA32F, FB_COLOR)
        cameras = [
            self._new(
                "Camera",
                b"perspective",
                position=(VEC3F, view.eye),
                direction=(VEC3F, view.front),
                up=(VEC3F, view.up),
                fovy=(FLOAT, view.fov),
                aspect=(FLOAT, job.width / job.height),
            )
            for view in job.views
        ]
        times = []
        for _ in range(repeats + 1):
            start = time.perf_counter()
            for camera in reversed(cameras):
                self._call("Wait", self._call("RenderFrame", frame, renderer, camera, world), TASK_FINISHED)
            times.append(1000 * (time.perf_counter() - start))
        pixels = ctypes.cast(self._call("MapFrameBuffer", frame, FB_COLOR), ctypes.POINTER(c_float))
        return float(np.median(times[1:])), np.ctypeslib.as_array(pixels, (job.height, job.width, 4))[::-1].copy()


def _render(prefix: Path, job: Workload, repeats: int) -> tuple[float, Floats]:
    return Ospray(prefix).render(job, repeats)


def time_ospray(prefix: Path, job: Workload, repeats: int) -> tuple[float, Floats]:
    """In a process of its own, because OSPRay may need the C++ library of its prefix, and NumPy loads the system's."""
    with mock.patch.dict(os.environ, LD_LIBRARY_PATH=str(prefix / "lib")):
        pool = multiprocessing.get_context("spawn").Pool(1)
    with pool:
        return pool.apply(_render, (prefix, job, repeats))
