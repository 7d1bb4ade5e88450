"""SoftRas's PyTorch classes, with their keywords, camera and light: `import diffdvr.soft_renderer as sr`."""

from . import functional
from ._cameras import Look, LookAt, Projection, Transform
from ._lights import AmbientLighting, DirectionalLighting, Lighting
from ._losses import FlattenLoss, LaplacianLoss
from ._mesh import Mesh
from ._rasterizer import SoftRasterizer
from ._renderer import SoftRenderer

__all__ = [
    "AmbientLighting",
    "DirectionalLighting",
    "FlattenLoss",
    "LaplacianLoss",
    "Lighting",
    "Look",
    "LookAt",
    "Mesh",
    "Projection",
    "SoftRasterizer",
    "SoftRenderer",
    "Transform",
    "functional",
]
