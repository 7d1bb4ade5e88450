"""Differentiable volume rendering. `diffdvr.torch` and `diffdvr.jax` serve those frameworks' autograd."""

from . import _c
from ._errors import InputError, InputWarning, MachineError
from ._files import Mesh, Volume, read_mesh, read_volume, write_image, write_volume
from ._run import run
from ._scene import Scene
from ._unpose import unpose, unpose_backward
from ._watching import Progress

__all__ = [
    "InputError",
    "InputWarning",
    "MachineError",
    "Mesh",
    "Progress",
    "Scene",
    "Volume",
    "read_mesh",
    "read_volume",
    "run",
    "unpose",
    "unpose_backward",
    "write_image",
    "write_volume",
]
__version__: str = _c.version().decode()
