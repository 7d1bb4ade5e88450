"""From the world to the screen. The frame is SoftRas's: x to the right, y up and z forward, which is left-handed."""

import math
import numbers
from typing import Any

import torch
from torch import Tensor

from .._errors import InputError
from ._arguments import choice, known_keywords, points, require_one_batch, rows, tensor
from ._geometry import unit
from ._mesh import Mesh, divided


@known_keywords
def get_points_from_angles(distance: Any, elevation: Any, azimuth: Any, degrees: bool = True) -> Any:
    """Gives `distance * (cos el sin az, sin el, -cos el cos az)`: a tuple for three numbers, or else `[batch, 3]`."""
    given = {"distance": distance, "elevation": elevation, "azimuth": azimuth}
    are_numbers = all(isinstance(value, numbers.Real) for value in given.values())
    first = next((value for value in given.values() if isinstance(value, Tensor)), distance)
    like = torch.zeros((), dtype=torch.float64) if are_numbers else tensor("distance", first)
    columns = {name: tensor(name, value, like).reshape(-1) for name, value in given.items()}
    require_one_batch(**columns)
    radius, up, around = torch.broadcast_tensors(*columns.values())
    up, around = (up.deg2rad(), around.deg2rad()) if degrees else (up, around)
    eyes = radius[:, None] * torch.stack([up.cos() * around.sin(), up.sin(), -up.cos() * around.cos()], 1)
    return tuple(eyes[0].tolist()) if are_numbers else eyes


def _mapped(matrices: Tensor, vertices: Tensor) -> Tensor:
    """No matrix product, which autocast and TF32 would round to a part in a thousand."""
    return (matrices[:, None] * vertices[:, :, None]).sum(3)


@known_keywords
def look(vertices: Any, eye: Any, direction: Any = (0, 0, 1), up: Any = None) -> Tensor:
    """Gives `[batch, vertex, 3]` in the frame of a camera at `eye`. By default, `up` is y."""
    vertices = points(vertices)
    given = {"eye": eye, "direction": direction, "up": (0, 1, 0) if up is None else up}
    vectors = {name: rows(name, value, vertices, 3) for name, value in given.items()}
    require_one_batch(**vectors)
    eye, direction, up = torch.broadcast_tensors(*vectors.values())
    forward = unit(direction)
    right = unit(torch.linalg.cross(up, forward))
    return _mapped(torch.stack([right, torch.linalg.cross(forward, right), forward], 1), vertices - eye[:, None])


@known_keywords
def look_at(vertices: Any, eye: Any, at: Any = (0, 0, 0), up: Any = (0, 1, 0)) -> Tensor:
    """As `look`, towards the point `at`."""
    vertices = points(vertices)
    eye, at = rows("eye", eye, vertices, 3), rows("at", at, vertices, 3)
    require_one_batch(eye=eye, at=at)
    return look(vertices, eye, at - eye, up)


def _each(name: str, value: Any, vertices: Tensor) -> Tensor:
    """A number for each of the batch, or one for all."""
    return rows(name, tensor(name, value, vertices).reshape(-1, 1), vertices, 1)


@known_keywords
def orthogonal(vertices: Any, scale: Any) -> Tensor:
    """Multiplies x and y by `scale`."""
    vertices = points(vertices)
    scale = _each("scale", scale, vertices)
    return vertices * torch.stack([scale, scale, torch.ones_like(scale)], 2)


def _widened(vertices: Tensor, angle: Any) -> Tensor:
    return orthogonal(vertices, 1 / _each("viewing_angle", angle, vertices).deg2rad().tan())


@known_keywords
def perspective(vertices: Any, angle: Any = 30.0) -> Tensor:
    """Divides x and y by `z * tan(angle)`. So `angle` is half of the field of view, in degrees."""
    return divided(_widened(points(vertices), angle))


def _through(matrix: Any, vertices: Tensor) -> Tensor:
    matrix = rows("P", matrix, vertices, 3, 4)
    return _mapped(matrix[..., :3], vertices) + matrix[:, None, :, 3]


@known_keywords
def projection(vertices: Any, P: Any, dist_coeffs: Any = None, orig_size: float = 512) -> Tensor:
    """Projects by a matrix, then distorts, then maps the pixels from 0 to `orig_size` to -1 to 1. y is not flipped.

    Args:
        vertices: `[batch, vertex, 3]`.
        P: `[batch, 3, 4]`, to pixels times the depth.
        dist_coeffs: `[batch, 5]`: OpenCV's k1, k2, p1, p2 and k3. As in SoftRas, they act on pixels.
        orig_size: The side of the picture that `P` is for.
    """
    x, y, z = divided(_through(P, points(vertices))).unbind(2)
    if dist_coeffs is not None:
        k1, k2, p1, p2, k3 = rows("dist_coeffs", dist_coeffs, x, 5).T[..., None]
        square = x * x + y * y
        factor = 1 + square * (k1 + square * (k2 + square * k3)) + 2 * (p1 * y + p2 * x)
        x, y = x * factor + p2 * square, y * factor + p1 * square
    return torch.stack([2 * x / orig_size - 1, 2 * y / orig_size - 1, z.expand_as(x)], 2)


class _Camera(torch.nn.Module):
    def _project(self, vertices: Tensor) -> tuple[Tensor, bool]:
        """And whether x and y are yet to be divided by the depth."""
        raise NotImplementedError

    def transform(self, vertices: Any) -> Tensor:
        """Gives `[batch, vertex, 3]` on the screen."""
        projected, divides = self._project(points(vertices))
        return divided(projected) if divides else projected

    def forward(self, mesh: Any) -> Any:
        """Moves a `Mesh` to the screen in place, and returns it. For vertices, it is `transform`."""
        if not isinstance(mesh, Mesh):
            return self.transform(mesh)
        projected, divides = self._project(mesh.vertices)
        if divides:
            mesh._divide(projected)
        else:
            mesh.vertices = projected
        return mesh


class _Eye(_Camera):
    def __init__(self, perspective: bool, viewing_angle: Any, viewing_scale: Any, eye: Any) -> None:
        super().__init__()
        self.perspective, self.viewing_angle, self.viewing_scale = perspective, viewing_angle, viewing_scale
        if isinstance(viewing_angle, numbers.Real) and not 0 < float(viewing_angle) < 90:
            raise InputError(f"viewing_angle: found {viewing_angle}; expected half the field of view, from 0 to 90")
        self._eye = [0, 0, -1 - 1 / math.tan(math.radians(viewing_angle))] if eye is None else eye

    @property
    def eyes(self) -> Any:
        return self._eye

    def set_eyes(self, eyes: Any) -> None:
        """`[3]` or `[batch, 3]`."""
        del self._eye  # a module lets nothing but a parameter replace one
        self._eye = eyes

    def set_eyes_from_angles(self, distances: Any, elevations: Any, azimuths: Any) -> None:
        """In degrees, as `functional.get_points_from_angles` has them."""
        self.set_eyes(get_points_from_angles(distances, elevations, azimuths))

    def _lens(self, seen: Tensor) -> tuple[Tensor, bool]:
        if self.perspective:
            return _widened(seen, self.viewing_angle), True
        return orthogonal(seen, self.viewing_scale), False


class LookAt(_Eye):
    """A camera that looks at the origin. It is called as a `Transform` is, and has its methods.

    Args:
        perspective: If false, it is orthographic.
        viewing_angle: Half of the field of view, in degrees.
        viewing_scale: What an orthographic camera multiplies x and y by.
        eye: `[3]` or `[batch, 3]`. By default, `(0, 0, -1 - cot(viewing_angle))`.
    """

    @known_keywords
    def __init__(
        self, perspective: bool = True, viewing_angle: Any = 30, viewing_scale: Any = 1.0, eye: Any = None
    ) -> None:
        super().__init__(perspective, viewing_angle, viewing_scale, eye)

    def _project(self, vertices: Tensor) -> tuple[Tensor, bool]:
        return self._lens(look_at(vertices, self._eye))


class Look(_Eye):
    """As `LookAt`, but it looks along `camera_direction`."""

    @known_keywords
    def __init__(
        self,
        camera_direction: Any = (0, 0, 1),
        perspective: bool = True,
        viewing_angle: Any = 30,
        viewing_scale: Any = 1.0,
        eye: Any = None,
    ) -> None:
        super().__init__(perspective, viewing_angle, viewing_scale, eye)
        self.camera_direction = camera_direction

    def _project(self, vertices: Tensor) -> tuple[Tensor, bool]:
        return self._lens(look(vertices, self._eye, self.camera_direction))


class Projection(_Camera):
    """A camera given by a matrix, as in `functional.projection`. With `dist_coeffs`, triangles are not clipped."""

    @known_keywords
    def __init__(self, P: Any, dist_coeffs: Any = None, orig_size: float = 512) -> None:
        super().__init__()
        if P is None:
            raise InputError("P: missing; a projection needs its matrices, [batch, 3, 4]")
        self.P, self.dist_coeffs, self.orig_size = tensor("P", P), dist_coeffs, orig_size

    def _project(self, vertices: Tensor) -> tuple[Tensor, bool]:
        if self.dist_coeffs is not None:
            return projection(vertices, self.P, self.dist_coeffs, self.orig_size), False
        pixels, depth = _through(self.P, vertices).split([2, 1], 2)
        return torch.cat([2 * pixels / self.orig_size - depth, depth], 2), True


class Transform(_Camera):
    """A `Projection`, `Look` or `LookAt`, which is its `transformer`. A call moves a `Mesh` to the screen, in place.

    `camera_mode` is "projection", "look" or "look_at". By default it is the first if there is a `P`, or else the last.
    """

    @known_keywords
    def __init__(
        self,
        camera_mode: str | None = None,
        P: Any = None,
        dist_coeffs: Any = None,
        orig_size: float = 512,
        perspective: bool = True,
        viewing_angle: Any = 30,
        viewing_scale: Any = 1.0,
        eye: Any = None,
        camera_direction: Any = (0, 0, 1),
    ) -> None:
        super().__init__()
        mode = camera_mode if camera_mode is not None else "look_at" if P is None else "projection"
        self.camera_mode = choice("camera_mode", mode, ("projection", "look", "look_at"))
        lens = perspective, viewing_angle, viewing_scale, eye
        self.transformer: _Camera
        if mode == "projection":
            self.transformer = Projection(P, dist_coeffs, orig_size)
        else:
            self.transformer = Look(camera_direction, *lens) if mode == "look" else LookAt(*lens)

    def _project(self, vertices: Tensor) -> tuple[Tensor, bool]:
        return self.transformer._project(vertices)

    def _with_eye(self) -> _Eye:
        if not isinstance(self.transformer, _Eye):
            raise InputError("camera_mode: a projection has no eye; expected look or look_at")
        return self.transformer

    @property
    def eyes(self) -> Any:
        """As they were last set."""
        return self._with_eye().eyes

    def set_eyes(self, eyes: Any) -> None:
        """`[3]` or `[batch, 3]`."""
        self._with_eye().set_eyes(eyes)

    def set_eyes_from_angles(self, distances: Any, elevations: Any, azimuths: Any) -> None:
        """In degrees, as `functional.get_points_from_angles` has them."""
        self._with_eye().set_eyes_from_angles(distances, elevations, azimuths)
