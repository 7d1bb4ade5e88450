"""tiny-cuda-nn's encodings and networks, as functions of arrays. `diffdvr.tinycudann` has them as PyTorch modules."""

import ctypes
import json
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._arrays import Loans, host_array, is_on_gpu, place_of
from ._calls import Call, Handle
from ._errors import InputError
from ._watching import Watch

__all__ = ["Model"]


def _whole(name: str, value: Any, least: int, end: int) -> int:
    if not hasattr(value, "__index__") or not least <= operator.index(value) < end:
        raise InputError(f"{name}: found {value!r}; expected a whole number of {least} or more")
    return operator.index(value)


class Model:
    """An encoding, and a network if the config has one. Its weights are one flat array that you keep.

    Arrays are taken and given as by a `Scene`. Every result has the same bits on every run.

    Args:
        n_input_dims: The numbers of a point.
        n_output_dims: Those of its output. For an encoding alone it may be None.
        config: A tiny-cuda-nn config: a dict with `encoding`, `network`, or both.
        device: As for a `Scene`.
        dtype: With "float16", a GPU keeps weights and activations in halves, and uses its tensor cores. With
            "float32", and always on a CPU, all is in floats.
    """

    _is_encoding = False

    def __init__(
        self,
        n_input_dims: int,
        n_output_dims: int | None,
        config: Mapping[str, Any],
        device: object = "auto",
        dtype: object = "float16",
    ) -> None:
        if not isinstance(config, Mapping):
            raise InputError(f'config: found {type(config).__name__}; expected a dict with "encoding" or "network"')
        number = getattr(dtype, "__name__", str(dtype).removeprefix("torch."))
        if number not in ("float16", "float32"):
            raise InputError(f'dtype: found {dtype!r}; expected "float16" or "float32"')
        text = json.dumps(dict(config), default=lambda value: host_array("config", value).tolist())
        self._arguments = n_input_dims, n_output_dims, json.loads(text), str(device), number
        self._handle, watch = Handle(_c.model_close), Watch()
        options = _c.ModelOptions(
            ctypes.sizeof(_c.ModelOptions),
            text.encode(),
            _whole("n_input_dims", n_input_dims, 1, 2**31),
            0 if n_output_dims is None else _whole("n_output_dims", n_output_dims, 1, 2**31),
            _c.encoded("device", str(device)),
            number == "float32",
            self._is_encoding,
            callback=watch.callback,
        )
        watch.check(_c.model_open(options, self._handle.pointer))
        self._info = _c.model_describe(self._handle.pointer).contents

    @property
    def n_params(self) -> int:
        """How many weights it has: the network's matrices from first to last, then the encoding's tables."""
        return int(self._info.params)

    @property
    def n_input_dims(self) -> int:
        """The numbers of a point."""
        return int(self._info.inputs)

    @property
    def n_output_dims(self) -> int:
        """The numbers of its output."""
        return int(self._info.outputs)

    @property
    def device(self) -> str:
        """Where it runs: "cpu" or "cuda:N"."""
        return _c.device_name(self._info.device_type, self._info.device_id)

    def initial_params(self, seed: int = 1337) -> NDArray[np.float32]:
        """Random weights to start from, drawn as tiny-cuda-nn's PyTorch modules draw theirs."""
        params = np.empty(self.n_params, np.float32)
        _c.check(
            _c.model_initial_params(
                self._handle.pointer, _whole("seed", seed, 0, 2**64), Loans().lend("params", params)
            )
        )
        return params

    def forward(self, params: Any, points: Any) -> Any:
        """Gives `[point, n_output_dims]` for `[point, n_input_dims]`, of any number of points."""
        return self._evaluate(["outputs"], params=params, points=points)[0]

    def backward(self, params: Any, points: Any, d_outputs: Any) -> tuple[Any, Any]:
        """Gives `(d_params, d_points)`: the gradients of `sum(d_outputs * outputs)`."""
        d_params, d_points = self._evaluate(["d_params", "d_points"], params=params, points=points, d_outputs=d_outputs)
        return d_params, d_points

    def _evaluate(self, wanted: list[str], **given: Any) -> list[Any]:
        if not is_on_gpu(given["points"]):
            given["points"] = host_array("points", given["points"])
        place, count = place_of(given.values()), tuple(given["points"].shape[:1])
        shapes = {
            "outputs": (*count, self.n_output_dims),
            "d_params": (self.n_params,),
            "d_points": (*count, self.n_input_dims),
        }
        results = {name: place.empty(shapes[name]) for name in wanted}
        Call(self._handle, {}, None, place).evaluate(given | results)
        return list(results.values())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments
