"""The renderer as a function of JAX arrays."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ._arrays import Loans, Place, host_array, is_on_gpu
from ._calls import Call, planned_shape, view_numbers
from ._errors import InputError
from ._scene import Scene

try:
    from jax.experimental.buffer_callback import buffer_callback
except ImportError:  # it is experimental; without it, arrays pass through the host
    buffer_callback = None

__all__ = ["render"]

Values = dict[str, Any]


def render(scene: Scene, *, views: Iterable[int] | None = None, **values: Any) -> jax.Array:
    """As `Scene.render`, under `jax.grad`, `jax.jit` and `jax.vmap`. `views` must be known when it is traced."""
    if not isinstance(scene, Scene):
        raise InputError(f"scene: found {type(scene).__name__}; expected a diffdvr.Scene")
    arrays = {}
    for name, value in values.items():
        is_real = isinstance(value, jax.Array) and not jnp.iscomplexobj(value)
        arrays[name] = jnp.asarray(value if is_real else host_array(name, value), jnp.float32)
    return _render(_Task(scene, view_numbers(views)), arrays)


class _XlaStream(Place):
    """XLA has made the results, and has ordered the arguments on this stream."""

    only_queues = True

    def __init__(self, stream: int) -> None:
        self.stream = stream

    def loans(self) -> Loans:
        return Loans()


@dataclass(frozen=True)
class _Task:
    """A callback that equals another for the same scene and views, so that JAX compiles it once."""

    scene: Scene
    views: tuple[int, ...] | None

    def __call__(self, context: Any, results: Values, values: Values, cotangent: Values) -> None:
        """Fills in the images; or given a `cotangent`, the gradients."""
        place = _XlaStream(context.stream) if any(map(is_on_gpu, results.values())) else Place()
        call = Call(self.scene._handle, values, self.views, place)
        if cotangent:
            call.backward(cotangent["d_images"], cotangent["images"], results)
        else:
            call.render(results["images"])

    def apply(self, shapes: dict[str, tuple[int, ...]], values: Values, cotangent: Values) -> Values:
        results = {name: jax.ShapeDtypeStruct(shape, jnp.float32) for name, shape in shapes.items()}
        can_reach = self.scene.device != "cpu" or jax.default_backend() == "cpu"
        if buffer_callback is not None and can_reach:
            return dict(buffer_callback(self, results, vmap_method="sequential")(values, cotangent))
        on_host = _OnHost(self, tuple(shapes.items()))
        return dict(jax.pure_callback(on_host, results, values, cotangent, vmap_method="sequential"))


@dataclass(frozen=True)
class _OnHost:
    task: _Task
    shapes: tuple[tuple[str, tuple[int, ...]], ...]

    def __call__(self, *arguments: Values) -> Values:
        results = {name: np.empty(shape, np.float32) for name, shape in self.shapes}
        self.task(None, results, *jax.tree.map(np.asarray, arguments))
        return results


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _render(task: _Task, values: Values) -> jax.Array:
    shapes = {name: value.shape for name, value in values.items()}
    return task.apply({"images": planned_shape(task.scene._handle, "images", shapes, task.views)}, values, {})["images"]


def _forward(task: _Task, primals: Values) -> tuple[jax.Array, Any]:
    values = {name: primal.value for name, primal in primals.items()}
    images = _render(task, values)
    wrt = {name: () for name, primal in primals.items() if primal.perturbed}  # a tree that is its names alone
    return images, (values, images, wrt)


def _backward(task: _Task, saved: Any, d_images: Any) -> tuple[Values]:
    values, images, wrt = saved
    gradients: Values = {}
    if not isinstance(d_images, jax.custom_derivatives.SymbolicZero):
        shapes = {name: values[name].shape for name in wrt}
        gradients = task.apply(shapes, values, {"d_images": d_images, "images": images})
    return ({name: gradients.get(name) for name in values},)


_render.defvjp(_forward, _backward, symbolic_zeros=True)
