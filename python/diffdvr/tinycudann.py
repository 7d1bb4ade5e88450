"""tiny-cuda-nn's PyTorch modules: `import diffdvr.tinycudann as tcnn`. Their `state_dict`s pass both ways."""

import copy
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor

from ._errors import InputError, InputWarning
from .neural import Model

__all__ = ["Encoding", "Network", "NetworkWithInputEncoding", "free_temporary_memory", "supports_jit_fusion"]

Config = Mapping[str, Any]

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "none": lambda x: x,
    "relu": torch.relu,
    "leakyrelu": torch.nn.functional.leaky_relu,
    "exponential": torch.exp,
    "sine": torch.sin,
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "silu": torch.nn.functional.silu,
    "softplus": lambda x: torch.nn.functional.softplus(x, beta=10),
    "squareplus": lambda x: (x + (x * x + 0.04).sqrt()) / 2,
}


def free_temporary_memory() -> None:
    """Does nothing. A module's memory is its own, and goes with it."""


def supports_jit_fusion() -> bool:
    """False: nothing is compiled at run time, and a module's `jit_fusion` has no effect."""
    return False


class _PaddedEncoding(Model):
    _is_encoding = True


class _Module(torch.nn.Module):
    def __init__(self, inputs: int, outputs: int | None, config: Config, seed: int, dtype: Any) -> None:
        super().__init__()
        device = torch.device("cuda", torch.cuda.current_device()) if torch.cuda.is_available() else torch.device("cpu")
        self.dtype = dtype or (torch.float16 if device.type == "cuda" else torch.float32)
        self._config = copy.deepcopy(config)
        model = Model(inputs, outputs, config, device, self.dtype)
        self._models: dict[tuple[type[Model], torch.device], Model] = {(Model, device): model}
        self.n_input_dims, self.n_output_dims, self.seed = model.n_input_dims, model.n_output_dims, seed
        self.loss_scale, self.jit_fusion = 128.0 if self.dtype == torch.float16 else 1.0, False
        self.params = torch.nn.Parameter(torch.from_numpy(model.initial_params(seed)).to(device))

    @property
    def native_tcnn_module(self) -> Model:
        """Its `diffdvr.neural.Model`."""
        return self._model(Model)

    def _model(self, kind: type[Model]) -> Model:
        """Where the weights now lie."""
        key = kind, self.params.device
        if key not in self._models:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", InputWarning)  # the constructor gave them
                self._models[key] = kind(self.n_input_dims, self.n_output_dims, self._config, key[1], self.dtype)
        return self._models[key]

    def forward(self, x: Tensor) -> Tensor:
        """Gives `[point, n_output_dims]` in `dtype`, for `[point, n_input_dims]`."""
        if x.device != self.params.device:
            warnings.warn(f"the points lie on {x.device}, and are moved to {self.params.device}", stacklevel=2)
        return _Evaluate.apply(self._model(Model), self, self.params, x.to(self.params.device, torch.float32)).to(
            self.dtype
        )

    def _by_layers(self, params: Tensor, points: Tensor) -> Tensor:
        """The same function in PyTorch's own operations after the encoding, which it can differentiate again."""
        encoding, network = self._model(_PaddedEncoding), self._config["network"]
        values = _Evaluate.apply(encoding, None, params[len(params) - encoding.n_params :], points)
        first, hidden = 0, int(network.get("n_hidden_layers", 5))
        with torch.autocast(params.device.type, enabled=False):
            for layer in range(hidden + 1):
                rows = self.n_output_dims if layer == hidden else int(network.get("n_neurons", 128))
                activation = (
                    network.get("output_activation", "None") if layer == hidden else network.get("activation", "ReLU")
                )
                matrix = params[first : first + rows * values.shape[1]].view(rows, -1).float()
                values, first = _ACTIVATIONS[activation.lower()](values @ matrix.T), first + matrix.numel()
        return values

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_models": {}}

    def extra_repr(self) -> str:
        return f"n_input_dims={self.n_input_dims}, n_output_dims={self.n_output_dims}, {self._config}"


class NetworkWithInputEncoding(_Module):
    """An encoding and a network, as a `torch.nn.Module` whose one parameter is `params`.

    It starts on the current GPU if there is one, and works wherever it is moved. Its derivative by the points can be
    differentiated again, as an eikonal loss needs.

    Args:
        n_input_dims: The numbers of a point.
        n_output_dims: Those of its output.
        encoding_config: A config's `encoding`.
        network_config: A config's `network`.
        seed: Of the first weights.
        dtype: `torch.float16` or `torch.float32`. By default, the first on a GPU and the second without one.
    """

    def __init__(
        self,
        n_input_dims: int,
        n_output_dims: int,
        encoding_config: Config,
        network_config: Config,
        seed: int = 1337,
        dtype: Any = None,
    ) -> None:
        super().__init__(
            n_input_dims, n_output_dims, {"encoding": encoding_config, "network": network_config}, seed, dtype
        )
        self.encoding_config, self.network_config = encoding_config, network_config


class Network(NetworkWithInputEncoding):
    """A network alone. Its inputs are padded with ones, to a multiple of 16."""

    def __init__(
        self, n_input_dims: int, n_output_dims: int, network_config: Config, seed: int = 1337, dtype: Any = None
    ) -> None:
        super().__init__(n_input_dims, n_output_dims, {"otype": "Identity"}, network_config, seed, dtype)


class Encoding(_Module):
    """An encoding alone. Its `n_output_dims` follows from its config."""

    def __init__(self, n_input_dims: int, encoding_config: Config, seed: int = 1337, dtype: Any = None) -> None:
        super().__init__(n_input_dims, None, {"encoding": encoding_config}, seed, dtype)
        self.encoding_config, self.precision = encoding_config, self.dtype


def _results(model: Model, wanted: Mapping[str, bool], **given: Tensor) -> list[Tensor | None]:
    names = [name for name, is_wanted in wanted.items() if is_wanted]
    found = dict(zip(names, model._evaluate(names, **given), strict=True))
    return [torch.as_tensor(found[name]) if name in found else None for name in wanted]


class _Evaluate(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, model: Model, module: _Module | None, params: Tensor, points: Tensor) -> Tensor:
        ctx.model, ctx.module = model, module
        ctx.save_for_backward(params, points)
        return torch.as_tensor(model.forward(params, points))

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        tensors, needs = ctx.saved_tensors, ctx.needs_input_grad[2:]
        if not (torch.is_grad_enabled() and isinstance(ctx.module, NetworkWithInputEncoding)):
            return None, None, *_Gradients.apply(ctx.model, needs, *tensors, d_outputs)
        # Views of their own, so that each gradient is a partial one even if the points come from the same weights.
        tensors = [tensor.view_as(tensor) for tensor in tensors]
        wanted = [tensor for tensor, is_needed in zip(tensors, needs, strict=True) if is_needed]
        found = iter(torch.autograd.grad(ctx.module._by_layers(*tensors), wanted, d_outputs, create_graph=True))
        return None, None, *(next(found) if is_needed else None for is_needed in needs)


class _Gradients(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, model: Model, needs: tuple[bool, bool], params: Tensor, points: Tensor, d_outputs: Tensor
    ) -> tuple[Tensor | None, ...]:
        ctx.model = model
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(params, points, d_outputs)
        wanted = {"d_params": needs[0], "d_points": needs[1]}
        return tuple(_results(model, wanted, params=params, points=points, d_outputs=d_outputs))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, by_d_params: Tensor | None, by_d_points: Tensor | None) -> tuple[Tensor | None, ...]:
        """Second derivatives commute, so these are the first ones' derivatives along `by_d_points`."""
        if by_d_params is not None and by_d_params.numel() > 0:
            raise InputError("the gradient by an encoding's params has no derivative; detach it")
        if by_d_points is None:
            return (None,) * 5
        given = dict(zip(("params", "points", "d_outputs"), ctx.saved_tensors, strict=True))
        wanted = dict(zip(("d_params", "d_points", "outputs"), ctx.needs_input_grad[2:], strict=True))
        return None, None, *_results(ctx.model, wanted, tangents=by_d_points, **given)
