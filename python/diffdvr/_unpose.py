"""From posed points back to the points at rest."""

import importlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import Place, place_of
from ._calls import Call
from ._errors import InputError
from ._scene import Scene


def unpose(scene: Scene, points: Any, max_roots: int = 8, **values: Any) -> tuple[Any, Any]:
    """Finds the points at rest that the scene's `deformation` takes to each of `points`.

    It gives `roots`, `[point, max_roots, 3]`, and the booleans `found`, `[point, max_roots]`. A point's roots come
    first, and then zeros. If any argument is a PyTorch tensor, both are, and `roots` has gradients.

    Args:
        scene: One with a `deformation`.
        points: `[point, 3]`, in the world.
        max_roots: From 1 to 32. Any further roots of a point are left out.
        **values: `bones` and `skinning`, in place of the scene's own.
    """
    if not (isinstance(max_roots, int | np.integer) and 1 <= max_roots <= 32):
        raise InputError(f"max_roots: found {max_roots!r}; expected a whole number from 1 to 32")
    if any(hasattr(each, "requires_grad") for each in (points, *values.values())):
        roots, found = importlib.import_module("diffdvr.torch")._unpose(scene, points, max_roots, values)
    else:
        roots, found = find_roots(scene, points, max_roots, values, place_of([points, *values.values()]))
    return roots, found > 0


def unpose_backward(scene: Scene, points: Any, d_roots: Any, wrt: str | Iterable[str], **values: Any) -> dict[str, Any]:
    """Gives the gradients of `sum(d_roots * roots)`, by name, for the roots that `unpose` finds.

    Args:
        scene: As for `unpose`.
        points: Likewise.
        d_roots: Your loss's derivative by the roots, in their shape.
        wrt: Any of "points", "bones" and "skinning".
        **values: As for `unpose`.
    """
    place = place_of([points, d_roots, *values.values()])
    return root_gradients(scene, points, d_roots, [wrt] if isinstance(wrt, str) else wrt, values, place)


def _call(scene: Scene, values: Mapping[str, Any], place: Place) -> Call:
    if not isinstance(scene, Scene):
        raise InputError(f"scene: found {type(scene).__name__}; expected a diffdvr.Scene")
    return Call(scene._handle, values, None, place)


def _count(points: Any) -> int:
    return len(points) if getattr(points, "ndim", isinstance(points, list | tuple)) else 0


def find_roots(scene: Scene, points: Any, max_roots: int, values: Mapping[str, Any], place: Place) -> tuple[Any, Any]:
    roots, found = place.empty((_count(points), max_roots, 3)), place.empty((_count(points), max_roots))
    _call(scene, values, place).unpose({"points": points, "roots": roots, "found": found})
    return roots, found


def root_gradients(
    scene: Scene, points: Any, d_roots: Any, wrt: Iterable[str], values: Mapping[str, Any], place: Place
) -> dict[str, Any]:
    call, gradients = _call(scene, values, place), {}
    for name in wrt:
        if name not in ("points", "bones", "skinning"):
            raise InputError(f'wrt: found {name!r}; expected "points", "bones" or "skinning"')
        gradients[name] = place.empty((_count(points), 3) if name == "points" else call.shape(name))
    call.unpose({"points": points, "d_roots": d_roots} | {f"d_{name}": each for name, each in gradients.items()})
    return gradients
