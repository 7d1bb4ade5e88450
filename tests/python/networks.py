"""Small configs, and a plain model in double precision that shares no code with the kernels."""

import itertools
import json
import math
from pathlib import Path

import numpy as np

import diffdvr
from diffdvr.neural import Model
from scenes import KINDS, content, noise

GRID = {"otype": "HashGrid", "n_levels": 4, "log2_hashmap_size": 8, "base_resolution": 3, "per_level_scale": 1.7}
SMOOTH = {
    "encoding": {"otype": "Identity", "scale": 2, "offset": -1},
    "network": {"n_neurons": 16, "n_hidden_layers": 1, "activation": "Tanh", "output_activation": "Sigmoid"},
}
LINEAR = {"encoding": {"otype": "Identity"}, "network": {"n_hidden_layers": 0}}
SIZE = [14, 12, 10]

ACTIVATIONS = {
    "None": lambda x: x,
    "ReLU": lambda x: np.maximum(x, 0),
    "LeakyReLU": lambda x: np.maximum(x, x / 100),
    "Exponential": np.exp,
    "Sine": np.sin,
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Tanh": np.tanh,
    "SiLU": lambda x: x / (1 + np.exp(-x)),
    "Softplus": lambda x: np.logaddexp(0, 10 * x) / 10,
    "Squareplus": lambda x: (x + np.sqrt(x * x + 0.04)) / 2,
}


def plain_grid(config, tables, points):
    axes, features, columns = points.shape[1], config.get("n_features_per_level", 2), []
    for level in range(config["n_levels"]):
        scale = config["base_resolution"] * config["per_level_scale"] ** level - 1
        side = math.ceil(scale) + 1
        rows = min(-(-(side**axes) // 8) * 8, 2 ** config["log2_hashmap_size"])
        table, tables = tables[: rows * features].reshape(rows, features), tables[rows * features :]
        cell, t = np.divmod(scale * points + 0.5, 1)
        t = t * t * (3 - 2 * t) if config.get("interpolation") == "Smoothstep" else t
        columns.append(0)
        for corner in itertools.product((0, 1), repeat=axes):
            vertex = (cell + corner).astype(np.int64)
            hashed = np.bitwise_xor.reduce(vertex * [1, 2654435761, 805459861, 3674653429][:axes], axis=1)
            row = (hashed if side**axes > rows else vertex @ side ** np.arange(axes)) % rows
            columns[-1] += np.where(corner, t, 1 - t).prod(axis=1, keepdims=True) * table[row]
    return np.hstack(columns)


def plain_model(config, outputs, params, points):
    """Of a hash grid and a network."""
    grid, network = config["encoding"], config["network"]
    inputs = -(-grid["n_levels"] * grid.get("n_features_per_level", 2) // 16) * 16
    widths = [inputs, *[network["n_neurons"]] * network["n_hidden_layers"], -(-outputs // 16) * 16]
    *matrices, tables = np.split(params, np.cumsum([a * b for a, b in itertools.pairwise(widths)]))
    values = plain_grid(grid, tables, points)
    values = np.pad(values, ((0, 0), (0, inputs - values.shape[1])))
    for matrix in matrices:
        name = network.get("output_activation", "None") if matrix is matrices[-1] else network["activation"]
        values = ACTIVATIONS[name](values @ matrix.reshape(-1, values.shape[1]).T)
    return values[:, :outputs]


def random_weights(config, outputs=1, spread=0.5):
    return spread * noise(Model(3, outputs, config, "cpu").n_params, 1)


def network_content(config=SMOOTH, weights=None, size=SIZE):
    """It writes the weights to the working folder."""
    np.save("weights.npy", random_weights(config, config.get("n_output_dims", 1)) if weights is None else weights)
    return content() | {"volume": {"size": size, "network": {"config": config, "weights": "weights.npy"}}}


def network_scene(device="cpu", kind="texture", config=SMOOTH, weights=None, **keys):
    changed = KINDS[kind] | {key.replace("__", "."): value for key, value in keys.items()}
    return diffdvr.Scene(network_content(config, weights), device, changed)


def write_safetensors(path, tensors, metadata=None):
    header, end = {"__metadata__": metadata or {}}, 0
    for name, array in tensors.items():
        kind = {"float16": "F16", "float32": "F32", "uint8": "U8"}[array.dtype.name]
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": [end, end := end + array.nbytes]}
    text = json.dumps(header).encode()
    Path(path).write_bytes(
        len(text).to_bytes(8, "little") + text + b"".join(array.tobytes() for array in tensors.values())
    )
