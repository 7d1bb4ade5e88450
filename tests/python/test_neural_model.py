"""`diffdvr.neural` and `diffdvr.tinycudann`."""

import pickle

import numpy as np
import pytest
import torch

import diffdvr
import diffdvr.tinycudann as tcnn
from diffdvr.neural import Model
from networks import ACTIVATIONS, GRID, plain_model
from scenes import assert_close, noise

NETWORK = {"n_neurons": 32, "n_hidden_layers": 2, "activation": "Tanh"}
FREQUENCY, BLOB = {"otype": "Frequency", "n_frequencies": 3}, {"otype": "OneBlob", "n_bins": 4}
ENCODINGS = {
    "grid": GRID | {"interpolation": "Smoothstep"},
    "dense": {
        "otype": "DenseGrid",
        "n_levels": 2,
        "base_resolution": 3,
        "per_level_scale": 2,
        "interpolation": "Smoothstep",
    },
    "frequency": FREQUENCY,
    "blob": BLOB,
    "harmonics": {"otype": "SphericalHarmonics", "degree": 5},
    "composite": {"otype": "Composite", "nested": [FREQUENCY | {"n_dims_to_encode": 1}, BLOB]},
    "product": {
        "otype": "Composite",
        "reduction": "Product",
        "nested": [BLOB | {"n_dims_to_encode": 2}, {"otype": "Frequency", "n_frequencies": 4}],
    },
}


def points_of(count, axes=3):
    return np.random.default_rng(2).random((count, axes), "f4")


def tolerance_of(device, dtype):
    return 5e-3 if (device, dtype) == ("cuda", "float16") else 2e-5


def expect_the_plain_model(device, dtype, config, axes=3, outputs=2):
    model = Model(axes, outputs, config, device, dtype)
    params, points, d_outputs = 0.2 * noise(model.n_params), points_of(300, axes), noise((300, outputs), 3)
    exact = {"params": params.astype(float), "points": points.astype(float)}
    tolerance = tolerance_of(device, dtype)
    assert_close(model.forward(params, points), plain_model(config, outputs, **exact), tolerance)
    for name, gradient in zip(exact, model.backward(params, points, d_outputs), strict=True):
        way = gradient * (1 + noise(gradient.shape, 4)) / np.linalg.norm(gradient)
        ends = [plain_model(config, outputs, **exact | {name: exact[name] + h * way}) for h in (1e-7, -1e-7)]
        assert_close((gradient * way).sum(), ((ends[0] - ends[1]) * d_outputs).sum() / 2e-7, 4 * tolerance)


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation_matches_a_plain_model(device, dtype, activation):
    is_hidden = activation != "Exponential"
    network = NETWORK | {"activation" if is_hidden else "output_activation": activation}
    expect_the_plain_model(device, dtype, {"encoding": GRID, "network": network})


@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize(
    ("axes", "features", "neurons", "layers", "outputs"),
    [(2, 1, 16, 1, 1), (3, 4, 128, 3, 20), (4, 8, 24, 2, 3), (3, 2, 64, 0, 5)],
)
def test_every_shape_matches_a_plain_model(device, dtype, axes, features, neurons, layers, outputs):
    grid = GRID | {"n_features_per_level": features, "interpolation": "Smoothstep"}
    network = NETWORK | {"n_neurons": neurons, "n_hidden_layers": layers}
    expect_the_plain_model(device, dtype, {"encoding": grid, "network": network}, axes, outputs)


@pytest.mark.parametrize("neurons", [16, 32, 64])
@pytest.mark.parametrize(("layers", "levels", "outputs"), [(1, 3, 1), (2, 16, 4), (3, 9, 8)])
def test_the_fused_kernels_match_the_general_ones(device, neurons, layers, levels, outputs):
    """The points are in order, so neighbours share cells, and some lie outside. A few fall on a kink of ReLU."""
    network = {"n_neurons": neurons, "n_hidden_layers": layers, "output_activation": "Tanh"}
    config = {"encoding": GRID | {"n_levels": levels, "per_level_scale": 1.21}, "network": network}
    fused, general = Model(3, outputs, config, device), Model(3, outputs, config, "cpu", "float32")
    points = np.linspace([-0.2, 0.1, 1.1], [1.1, 0.7, -0.1], 60_000, dtype="f4") + 0.002 * noise((60_000, 3))
    params, d_outputs = 0.2 * noise(fused.n_params), 1 + noise((60_000, outputs), 3)
    assert_close(fused.forward(params, points), general.forward(params, points), 5e-3)
    found, expected = (model.backward(params, points, d_outputs) for model in (fused, general))
    tables = general.n_params - Model(3, None, {"encoding": config["encoding"]}, "cpu").n_params
    for part in (slice(tables), slice(tables, None)):
        assert_close(found[0][part], expected[0][part], 2e-2)
    assert_close(found[1], expected[1], 5e-2)


def test_fixed_encodings_have_their_formulas(device):
    points = points_of(50)

    def encoded(config):
        return Model(3, None, {"encoding": config}, device, "float32").forward(np.zeros(0), points)

    angles = np.pi * points[..., None] * [1, 2, 4]
    assert_close(encoded(FREQUENCY), np.stack([np.sin(angles), np.cos(angles)], -1).reshape(50, -1))
    phases = points[..., None] * [0.5, 1, 2] + [0, 0.25, 0.5]
    waves = 4 * np.abs(phases % 1 - 0.5) - 1
    assert_close(encoded({"otype": "TriangleWave", "n_frequencies": 3}), waves.reshape(50, -1))
    assert_close(encoded(BLOB).reshape(50, 3, 4).sum(axis=2), np.ones((50, 3)))
    x, y, z = (2 * points - 1).T
    first_bands = np.stack([np.ones(50), -(3**0.5) * y, 3**0.5 * z, -(3**0.5) * x], 1) / np.sqrt(4 * np.pi)
    assert_close(encoded({"otype": "SphericalHarmonics", "degree": 2}), first_bands)


@pytest.mark.parametrize("name", ENCODINGS)
def test_an_encodings_derivative_by_the_points(device, name):
    model = Model(3, None, {"encoding": ENCODINGS[name]}, device, "float32")
    params, points, way = noise(model.n_params), points_of(200), noise((200, 3), 5)
    d_outputs = noise((200, model.n_output_dims), 3)
    change = model.forward(params, points + 2e-4 * way) - model.forward(params, points - 2e-4 * way)
    found = (model.backward(params, points, d_outputs)[1] * way).sum(axis=1)
    assert_close(found, (change * d_outputs).sum(axis=1) / 4e-4, 1e-2)


def test_any_number_of_points_and_the_same_bits(device):
    model = Model(3, 2, {"encoding": GRID, "network": NETWORK}, device)
    params, points, d_outputs = 0.2 * noise(model.n_params), points_of(40_001), noise((40_001, 2))
    outputs = model.forward(params, points)
    for count in (0, 1, 129):
        assert np.array_equal(model.forward(params, points[:count]), outputs[:count])
    first, again = (model.backward(params, points, d_outputs) for _ in range(2))
    assert all(map(np.array_equal, first, again))
    halves = [model.backward(params, points[part], d_outputs[part])[0] for part in (slice(20_000), slice(20_000, None))]
    assert_close(sum(halves), first[0], 1e-3)


def test_first_weights_follow_from_the_seed():
    model = Model(3, 1, {"encoding": GRID, "network": NETWORK}, "cpu")
    params = model.initial_params(7)
    assert np.array_equal(params, model.initial_params(7)) and not np.array_equal(params, model.initial_params(8))
    assert 0.95 < np.abs(params[: 32 * 16]).max() / np.sqrt(6 / 48) <= 1
    assert 0.95 < np.abs(params[-500:]).max() / 1e-4 <= 1


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"encoding": {"otype": "HashGird"}}, 'encoding.otype: found "HashGird"; expected one of'),
        ({"encoding": GRID | {"n_levels": 129}}, "from 1 to 128"),
        ({"encoding": {"otype": "DenseGrid", "base_resolution": 2000, "n_levels": 1}}, r"over 2\^31 weights"),
        ({"network": {"n_neurons": 257}}, "from 1 to 256"),
        ({"network": {"activation": "Gelu"}}, "network.activation"),
        ({"loss": {}}, 'it needs an "encoding"'),
    ],
)
def test_a_bad_config_is_refused(config, words):
    with pytest.raises(diffdvr.InputError, match=words):
        Model(3, None, config, "cpu")


def test_an_unknown_key_warns_and_a_wrong_shape_is_refused():
    with pytest.warns(diffdvr.InputWarning, match='n_level: it has no effect; did you mean "n_levels"'):
        model = Model(3, None, {"encoding": GRID | {"n_level": 3}}, "cpu")
    with pytest.raises(diffdvr.InputError, match=rf"params: found the shape \[5\]; expected \[{model.n_params}\]"):
        model.forward(np.zeros(5), points_of(2))
    with pytest.raises(diffdvr.InputError, match=r"expected \[point, 3\]"):
        model.forward(model.initial_params(), points_of(2, 2))


def test_a_module_learns_and_passes_through_its_state_dict(device):
    def make(seed):
        return tcnn.NetworkWithInputEncoding(3, 1, GRID, NETWORK, seed).to(device)

    module, points = make(1), torch.from_numpy(points_of(1000)).to(device)
    target, optimizer = (5 * points).sin().prod(dim=1, keepdim=True), torch.optim.Adam(module.parameters(), 0.02)
    for _ in range(150):
        optimizer.zero_grad()
        (loss := (module(points).float() - target).square().mean()).backward()
        optimizer.step()
    assert loss < 0.02 * target.var()
    assert list(module.state_dict()) == ["params"]
    other = make(2)
    other.load_state_dict(module.state_dict())
    assert torch.equal(other(points), module(points))
    assert torch.equal(pickle.loads(pickle.dumps(module))(points), module(points))


@pytest.mark.parametrize("has_network", [True, False])
def test_an_eikonal_loss_has_its_gradient(device, has_network):
    grid = ENCODINGS["grid"]
    kind, arguments = (
        (tcnn.NetworkWithInputEncoding, (3, 1, grid, NETWORK)) if has_network else (tcnn.Encoding, (3, grid))
    )
    module = kind(*arguments, dtype=torch.float32).to(device)
    start = torch.from_numpy(0.2 * noise(len(module.params))).to(device)

    def loss_at(params):
        module.params.data = params
        points = torch.from_numpy(points_of(100)).to(device).requires_grad_()
        (slopes,) = torch.autograd.grad(module(points).square().sum(), points, create_graph=True)
        return (slopes.norm(dim=1) - 1).square().mean()

    (gradient,) = torch.autograd.grad(loss_at(start), module.params)
    way = 1e-3 * gradient / gradient.norm()
    assert_close((loss_at(start + way) - loss_at(start - way)).item() / 2e-3, gradient.norm().item(), 1e-2)
