"""diffdvr.h, for ctypes. A call releases the GIL."""

import ctypes
import os
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_uint8, c_void_p
from pathlib import Path
from typing import Any

from ._errors import InputError, MachineError

OK, DIFFERS, INPUT_ERROR = 0, 1, 2
CPU, CUDA = 1, 2
TICK, PROGRESS, DETAIL, NOTE, WARNING, ERROR = range(6)


class Array(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("type_code", c_uint8),
        ("type_bits", c_uint8),
        ("type_lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class NamedArray(Structure):
    _fields_ = (("name", c_char_p), ("array", Array))


class Event(Structure):
    _fields_ = (
        ("kind", c_int32),
        ("text", c_char_p),
        ("units", c_char_p),
        ("done", c_int64),
        ("total", c_int64),
        ("seconds", c_double),
    )


# It leaves out the last argument, `user`, which C's calling conventions allow.
Callback = ctypes.CFUNCTYPE(c_int, POINTER(Event))


class SceneOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("path", c_char_p),
        ("json", c_char_p),
        ("set", POINTER(c_char_p)),
        ("set_count", c_size_t),
        ("volume", POINTER(Array)),
        ("device", c_char_p),
        ("threads", c_int32),
        ("callback", Callback),
        ("user", c_void_p),
    )


class Call(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("parameters", POINTER(NamedArray)),
        ("parameter_count", c_size_t),
        ("views", POINTER(c_int64)),
        ("view_count", c_size_t),
        ("stream", c_void_p),
        ("waits", c_int32),
        ("callback", Callback),
        ("user", c_void_p),
    )


class Volume(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("values", Array),
        ("spacing", c_double * 3),
        ("origin", c_double * 3),
        ("directions", c_double * 3 * 3),
        ("unit", c_char_p),
        ("is_anatomical", c_int32),
    )


class UnposeArrays(Structure):
    _fields_ = (
        ("size", c_size_t),
        *(
            (name, POINTER(Array))
            for name in ("points", "roots", "found", "d_roots", "d_points", "d_bones", "d_skinning")
        ),
    )


class ModelOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("config", c_char_p),
        ("inputs", c_int32),
        ("outputs", c_int32),
        ("device", c_char_p),
        ("is_float32", c_int32),
        ("is_encoding", c_int32),
        ("threads", c_int32),
        ("callback", Callback),
        ("user", c_void_p),
    )


class ModelInfo(Structure):
    _fields_ = (
        ("inputs", c_int32),
        ("outputs", c_int32),
        ("params", c_int64),
        ("device_type", c_int32),
        ("device_id", c_int32),
    )


class ModelArrays(Structure):
    _fields_ = (
        ("size", c_size_t),
        *(
            (name, POINTER(Array))
            for name in ("params", "points", "outputs", "d_outputs", "d_params", "d_points", "tangents")
        ),
    )


class RasterSettings(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("rows", c_int32),
        ("columns", c_int32),
        *((name, c_double) for name in ("sigma", "gamma", "dist_eps", "eps", "near_depth", "far_depth", "clip_depth")),
        ("background", c_double * 3),
        *((name, c_int32) for name in ("is_one_sided", "distance", "rgb", "alpha", "has_texels")),
    )


class RasterArrays(Structure):
    _fields_ = (
        ("size", c_size_t),
        *(
            (name, POINTER(Array))
            for name in ("vertices", "faces", "colors", "images", "d_images", "d_vertices", "d_colors")
        ),
    )


class Mesh(Structure):
    _fields_ = (("size", c_size_t), *((name, Array) for name in ("vertices", "faces", "colors", "texels")))


_library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libdiffdvr.so.1"))


def _function(name: str, *arguments: Any, result: Any = c_int) -> Any:
    function = getattr(_library, "diffdvr_" + name)
    function.argtypes, function.restype = arguments, result
    return function


_scene_and_call = (c_void_p, POINTER(Call))
_texts = (POINTER(c_char_p), c_size_t)
_arrays = (POINTER(NamedArray), c_size_t)
_callback = (Callback, c_void_p)

message = _function("message", result=c_char_p)
version = _function("version", result=c_char_p)
scene_open = _function("scene_open", POINTER(SceneOptions), POINTER(c_void_p))
scene_close = _function("scene_close", c_void_p, result=None)
scene_device = _function("scene_device", c_void_p, POINTER(c_int32), POINTER(c_int32))
scene_save = _function("scene_save", *_scene_and_call, c_char_p, *_texts)
parameter_name = _function("parameter_name", c_void_p, c_size_t, result=c_char_p)
parameter = _function("parameter", c_void_p, c_char_p, POINTER(Array))
shape = _function("shape", *_scene_and_call, c_char_p, POINTER(c_int64), POINTER(c_int32))
render = _function("render", *_scene_and_call, POINTER(Array))
backward = _function("backward", *_scene_and_call, POINTER(Array), POINTER(Array), *_arrays)
jvp = _function("jvp", *_scene_and_call, *_arrays, POINTER(Array))
unpose = _function("unpose", *_scene_and_call, POINTER(UnposeArrays))
model_open = _function("model_open", POINTER(ModelOptions), POINTER(c_void_p))
model_close = _function("model_close", c_void_p, result=None)
model_describe = _function("model_describe", c_void_p, result=POINTER(ModelInfo))
model_initial_params = _function("model_initial_params", c_void_p, ctypes.c_uint64, POINTER(Array))
model_evaluate = _function("model_evaluate", c_void_p, POINTER(Call), POINTER(ModelArrays))
rasterizer_open = _function("rasterizer_open", c_char_p, c_int32, POINTER(c_void_p))
rasterizer_close = _function("rasterizer_close", c_void_p, result=None)
rasterize = _function("rasterize", c_void_p, POINTER(Call), POINTER(RasterSettings), POINTER(RasterArrays))
read_mesh = _function("read_mesh", c_char_p, c_int32, *_callback, POINTER(POINTER(Mesh)))
free_mesh = _function("free_mesh", POINTER(Mesh), result=None)
run = _function("run", *_texts, c_char_p, *_callback, POINTER(c_char_p))
free_text = _function("free_text", c_char_p, result=None)
read_volume = _function("read_volume", c_char_p, *_texts, *_callback, POINTER(POINTER(Volume)))
free_volume = _function("free_volume", POINTER(Volume), result=None)
write_volume = _function("write_volume", c_char_p, POINTER(Volume), c_int32, *_callback)
write_image = _function("write_image", c_char_p, POINTER(Array))


def check(status: int, details: Sequence[str] = ()) -> None:
    """Raises the error that this thread's last call ended in."""
    if status > DIFFERS:
        text = "\n".join([message().decode(errors="replace"), *details])
        raise InputError(text) if status == INPUT_ERROR else MachineError(text)


def device_name(kind: int, index: int) -> str:
    """As PyTorch spells it."""
    return f"cuda:{index}" if kind == CUDA else "cpu"


def encoded(name: str, text: Any) -> bytes:
    """A text or a path, for C."""
    try:
        result = os.fsencode(text)
    except TypeError:
        raise InputError(f"{name}: found {type(text).__name__}; expected a text or a path") from None
    if b"\0" in result:
        raise InputError(f"{name}: it holds a NUL character; leave that out")
    return result


def texts(name: str, words: Sequence[str]) -> tuple[Any, int]:
    """A list of texts and its length, for C."""
    return (c_char_p * len(words))(*(encoded(name, word) for word in words)), len(words)
