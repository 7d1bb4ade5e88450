"""SoftRas's functions: `import diffdvr.soft_renderer.functional as srf`."""

from ._cameras import get_points_from_angles, look, look_at, orthogonal, perspective, projection
from ._files import load_obj, save_obj, save_voxel, voxelization
from ._geometry import face_vertices, vertex_normals
from ._lights import ambient_lighting, directional_lighting
from ._rasterizer import soft_rasterize

__all__ = [
    "ambient_lighting",
    "directional_lighting",
    "face_vertices",
    "get_points_from_angles",
    "load_obj",
    "look",
    "look_at",
    "orthogonal",
    "perspective",
    "projection",
    "save_obj",
    "save_voxel",
    "soft_rasterize",
    "vertex_normals",
    "voxelization",
]
