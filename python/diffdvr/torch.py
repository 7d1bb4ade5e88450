"""The renderer as a function of PyTorch tensors. It needs PyTorch 2.0 or later."""

import inspect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ._arrays import TorchPlace, host_array
from ._calls import Call, view_numbers
from ._errors import InputError
from ._scene import Scene
from ._unpose import find_roots, root_gradients

__all__ = ["render"]


def render(scene: Scene, *, views: Iterable[int] | None = None, **values: Any) -> torch.Tensor:
    """As `Scene.render`, with a gradient for each tensor that requires one.

    The images lie where the tensors do: on the GPU if any is there, and on `scene.device` if none is given. The work is
    queued on the current stream. It serves `torch.func`'s `grad`, `vjp`, `jvp` and `vmap`, but no second derivative.
    """
    request, tensors = _request(scene, view_numbers(views), values)
    return _Render.apply(request, *tensors)


def _unpose(scene: Scene, points: Any, max_roots: int, values: dict[str, Any]) -> tuple[torch.Tensor, torch.Tensor]:
    request, tensors = _request(scene, None, {"points": points} | values)
    if not any(each.requires_grad for each in tensors):
        return find_roots(scene, points, max_roots, values, request.place)
    roots, found = _Unpose.apply(request, max_roots, *tensors)
    return roots, found


def _request(
    scene: Scene, views: tuple[int, ...] | None, values: dict[str, Any]
) -> tuple["_Request", list[torch.Tensor]]:
    if not isinstance(scene, Scene):
        raise InputError(f"scene: found {type(scene).__name__}; expected a diffdvr.Scene")
    devices = [value.device for value in values.values() if isinstance(value, torch.Tensor)]
    if not devices:
        devices = [torch.device(scene.device if torch.cuda.is_available() else "cpu")]
    device = next((each for each in devices if each.type == "cuda"), torch.device("cpu"))
    tensors = [
        value if isinstance(value, torch.Tensor) else torch.from_numpy(host_array(name, value).astype("f4"))
        for name, value in values.items()
    ]
    return _Request(scene, views, tuple(values), TorchPlace(device)), tensors


@dataclass(frozen=True)
class _Request:
    scene: Scene
    views: tuple[int, ...] | None
    names: tuple[str, ...]
    place: TorchPlace  # autograd runs the backward pass on the forward pass's stream

    def call(self, values: Sequence[torch.Tensor]) -> Call:
        return Call(self.scene._handle, dict(zip(self.names, values, strict=True)), self.views, self.place)

    def empty_images(self, call: Call) -> torch.Tensor:
        return self.place.empty(call.shape("images"))


def _has_memory(tensor: torch.Tensor) -> bool:
    try:
        return bool(tensor.data_ptr())
    except RuntimeError:
        return False


def _each_of_batch(function: Any, size: int, axes: Sequence[int | None], arguments: Sequence[Any]) -> tuple[Any, Any]:
    """A rule for vmap: one call after another."""
    results = [
        function.apply(
            *(
                each.select(axis, i) if isinstance(axis, int) else each
                for each, axis in zip(arguments, axes, strict=True)
            )
        )
        for i in range(size)
    ]
    if isinstance(results[0], tuple):
        return tuple(map(torch.stack, zip(*results, strict=True))), (0,) * len(results[0])
    return torch.stack(results), 0


class _Render(torch.autograd.Function):
    @staticmethod
    def forward(request: _Request, *values: torch.Tensor) -> torch.Tensor:
        call = request.call(values)
        return call.render(request.empty_images(call))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        ctx.request, *values = inputs
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(output, *values)
        ctx.save_for_forward(*values)

    @staticmethod
    def backward(ctx: Any, d_images: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        names = ctx.request.names
        wrt = tuple(name for name, is_needed in zip(names, ctx.needs_input_grad[1:], strict=True) if is_needed)
        gradients = {}
        if d_images is not None:
            tensors = d_images, *ctx.saved_tensors
            is_plain = not torch.is_grad_enabled() and all(map(_has_memory, tensors))
            found = (_Backward.forward if is_plain else _Backward.apply)(ctx.request, wrt, *tensors)
            gradients = dict(zip(wrt, found, strict=True))
        return None, *(gradients.get(name) for name in names)

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: torch.Tensor | None) -> torch.Tensor:
        return _Tangent.apply(ctx.request, *ctx.saved_tensors, *tangents)

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        return _each_of_batch(_Render, info.batch_size, axes, arguments)


class _Derivative(torch.autograd.Function):
    """A function of its own, because under `torch.func` only a `forward` is given tensors that have memory."""

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        pass

    @staticmethod
    def backward(ctx: Any, *_: Any) -> Any:
        raise InputError("diffdvr.torch.render has no second derivatives; detach its gradients")

    jvp = backward


class _Backward(_Derivative):
    @staticmethod
    def forward(
        request: _Request, wrt: tuple[str, ...], d_images: torch.Tensor, images: torch.Tensor, *values: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        gradients = {
            name: torch.empty(value.shape, dtype=torch.float32, device=value.device)
            for name, value in zip(request.names, values, strict=True)
            if name in wrt
        }
        return tuple(request.call(values).backward(d_images, images, gradients).values())

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        return _each_of_batch(_Backward, info.batch_size, axes, arguments)


class _Tangent(_Derivative):
    @staticmethod
    def forward(request: _Request, *values_then_tangents: torch.Tensor) -> torch.Tensor:
        count = len(request.names)
        call, tangents = request.call(values_then_tangents[:count]), values_then_tangents[count:]
        given = {name: tangent for name, tangent in zip(request.names, tangents, strict=True) if tangent is not None}
        return call.jvp(given, request.empty_images(call))

    @staticmethod
    def vmap(info: Any, axes: Sequence[int | None], *arguments: Any) -> tuple[Any, Any]:
        return _each_of_batch(_Tangent, info.batch_size, axes, arguments)


class _Unpose(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, request: _Request, max_roots: int, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        values = dict(zip(request.names, tensors, strict=True))
        roots, found = find_roots(request.scene, values.pop("points"), max_roots, values, request.place)
        ctx.request = request
        ctx.save_for_backward(*tensors)
        ctx.mark_non_differentiable(found)
        return roots, found

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, d_roots: torch.Tensor, _: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        request, values = ctx.request, dict(zip(ctx.request.names, ctx.saved_tensors, strict=True))
        wrt = [name for name, is_needed in zip(values, ctx.needs_input_grad[2:], strict=True) if is_needed]
        others = {name: value for name, value in values.items() if name != "points"}
        found = root_gradients(request.scene, values["points"], d_roots, wrt, others, request.place)
        return None, None, *(found[name].to(value.device) if name in found else None for name, value in values.items())


# PyTorch asks for these at every call, and working them out takes longer than queueing a render.
for _function in (_Render, _Backward):
    vars(_function.forward)["__signature__"] = inspect.signature(_function.forward)
