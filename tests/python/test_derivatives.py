"""Every parameter's gradient and tangent, against central differences and against each other."""

import numpy as np
import pytest

import diffdvr
from scenes import KINDS, ROOT, assert_close, blob, content, noise, small

CASES = [
    (kind, name)
    for kind in KINDS
    for name in ("tf", "volume", "camera", "step", "steps", "rays")
    if (kind, name) != ("preshaded", "tf")
]


def values_of(scene, name):
    if name == "steps":
        return "step", (1.5 + 0.3 * np.tanh(noise(scene.render().shape[:3], 5))).astype("f4")
    return name, np.float32([1.5]) if name == "step" else scene.parameters[name]


def scales_of(scene, kind, name, values):
    """How far each number moves for a like change of the images."""
    if name == "camera":
        angles = {"look_at": [6]}.get(kind, [0, 1, 6] if values.shape[1] == 7 else [0, 1, 2])
        return np.where(np.isin(np.arange(values.shape[1]), angles), 20, 4 if "beam" in kind else 0.3)
    if name == "rays":
        return np.repeat([4 if "beam" in kind else 0.3, 0.1], 3)
    return np.abs(values)


@pytest.mark.parametrize(("kind", "case"), CASES)
def test_gradient_agrees_with_differences_and_with_forward_mode(device, kind, case):
    scene = small(device, kind)
    name, values = values_of(scene, case)
    weights = 1 + 0.5 * np.tanh(noise(scene.render().shape))
    if case == "step":  # whose effects on the pixels would all but cancel
        weights *= np.sign(scene.render(step=values * 1.001) - scene.render(step=values * 0.999))
    gradient = scene.backward(weights, [name], **{name: values})[name]
    assert (gradient.shape, gradient.dtype) == (values.shape, np.float32)
    gradient = gradient.astype(float)

    # Along the gradient's own signs no terms cancel.
    direction = np.sign(gradient) * scales_of(scene, kind, name, values)
    h = 1e-4 if name == "step" else 1e-3  # a ray has a kink wherever it gains a sample
    ahead, behind = (scene.render(**{name: values + sign * h * direction}).astype(float) for sign in (1, -1))
    assert (gradient * direction).sum() == pytest.approx((weights * (ahead - behind)).sum() / (2 * h), rel=0.02)

    direction = direction * (1 + noise(values.shape, 1))
    tangent = scene.jvp({name: direction}, **{name: values})
    assert (weights * tangent).sum() == pytest.approx(
        (gradient * direction).sum(), abs=1e-3 * np.abs(gradient * direction).sum()
    )


@pytest.mark.parametrize("kind", ["texture", "shaded", "cone_beam", "orthographic"])
@pytest.mark.parametrize("name", ["tf", "volume", "camera", "step", "rays"])
def test_own_values_need_not_be_given(device, kind, name):
    scene = diffdvr.Scene(content((255 * blob()).astype("u1")), device, KINDS[kind] | {"volume.range": [0, 255]})
    values, weights = {name: scene.parameters[name]}, noise(scene.render().shape)
    assert_close(scene.render(**values), scene.render())
    assert_close(scene.backward(weights, name)[name], scene.backward(weights, name, **values)[name], 5e-3)
    tangents = {name: noise(values[name].shape)}
    assert_close(scene.jvp(tangents), scene.jvp(tangents, **values), 5e-3)


def test_a_step_may_be_a_plain_number(device):
    scene = small(device)
    weights = noise(scene.render().shape)
    gradient = scene.backward(weights, "step", step=1.5)["step"]
    assert gradient.shape == ()
    assert gradient == scene.backward(weights, "step", step=[1.5])["step"][0]
    assert np.array_equal(scene.jvp({"step": [1]}, step=1.5), scene.jvp({"step": 1}, step=[1.5]))


def test_all_at_once_gives_each_ones_own(device):
    scene = small(device)
    values = {"tf": scene.parameters["tf"] * 0.8, "volume": blob((7, 9, 8)), "step": values_of(scene, "steps")[1]}
    weights = noise(scene.render().shape)
    for aim in ("camera", "rays"):
        given = values | {aim: scene.parameters[aim]}
        together, tangents = scene.backward(weights, given, **given), {key: noise(given[key].shape) for key in given}
        for name in given:
            assert np.array_equal(together[name], scene.backward(weights, name, **given)[name])
        assert_close(scene.jvp(tangents, **given), sum(scene.jvp({key: tangents[key]}, **given) for key in given))


@pytest.mark.parametrize("exponent", [-135, -66, 66, 100])
def test_d_images_may_have_any_magnitude(device, exponent):
    scene, names = small(device), ["tf", "volume", "camera", "step", "rays"]
    weights = np.round(4 * noise(scene.render().shape)) + 64  # whole, so that subnormal ones lose nothing
    scaled = scene.backward(weights.astype(float) * 2.0**exponent, names)
    for name, gradient in scene.backward(weights, names).items():
        assert_close(scaled[name].astype(float) * 2.0**-exponent, gradient, 2e-3)


@pytest.mark.parametrize("fault", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("pixel", [(0, 0, 0, 3), (1, 10, 12, 0)])
def test_d_images_that_are_not_finite_give_nan_and_leave_no_trace(device, fault, pixel):
    scene, names = small(device), ["tf", "volume", "camera", "step", "rays"]
    weights = noise(scene.render().shape)
    before, broken = scene.backward(weights, names), weights.copy()
    broken[pixel] = fault
    for name, gradient in scene.backward(broken, names).items():
        assert np.isnan(gradient).all(), name
    for name, gradient in scene.backward(weights, names).items():
        assert np.array_equal(gradient, before[name])


@pytest.mark.parametrize("absorption", [1, 64])
def test_a_peaks_faint_tail_in_empty_space_counts(device, absorption):
    scene = diffdvr.Scene(ROOT / "configs/knot.json", device, {"render.width": 32, "render.height": 32})
    table = scene.parameters["tf"] * [1, 1, 1, absorption, 1, 1]
    expected = [scene.jvp({"tf": one.reshape(3, 6)}, tf=table).sum(dtype=float) for one in np.eye(18)]
    found = scene.backward(np.ones((1, 32, 32, 4)), "tf", tf=table)["tf"]
    assert_close(found, np.reshape(expected, (3, 6)), 5e-3)


def test_negative_absorption_amplifies_and_keeps_its_gradient(device):
    scene = small(device)
    table = scene.parameters["tf"] * [1, 1, 1, -2]
    weights = np.ones_like(scene.render())
    assert scene.render(tf=table)[..., 3].min() < -20
    direction = np.abs(table)
    found = (scene.backward(weights, "tf", tf=table)["tf"] * direction).sum()
    assert found == pytest.approx(scene.jvp({"tf": direction}, tf=table).sum(), rel=1e-3)


def test_rays_in_any_order_and_layout_give_the_same_sums(device):
    scene = small(device)
    rays, weights = scene.parameters["rays"], noise(scene.render().shape)
    expected = scene.backward(weights, ["tf", "volume", "rays"])
    order = np.random.default_rng(0).permutation(weights.size // 4)
    for shape in [(1, 1, -1), (-1, 1, 1), (2, 36, 20), (1, -1, 3)]:

        def shuffled(array, shape=shape):
            return array.reshape(len(order), -1)[order].reshape(*shape, array.shape[-1])

        assert_close(scene.render(rays=shuffled(rays)), shuffled(scene.render()))
        found = scene.backward(shuffled(weights), expected, rays=shuffled(rays))
        assert_close(found["rays"], shuffled(expected["rays"]), 5e-3)
        for name in ("tf", "volume"):
            assert_close(found[name], expected[name], 1e-3)


def test_steps_far_apart_keep_the_sums_exact(device):
    scene = small(device)
    weights = noise(scene.render().shape)
    is_fine = noise(weights.shape[:3], 1) > 0
    mixed = scene.backward(weights, ["tf", "volume"], step=np.where(is_fine, 0.01, 6))
    fine = scene.backward(weights * is_fine[..., None], mixed, step=0.01)
    coarse = scene.backward(weights * ~is_fine[..., None], mixed, step=6)
    for name in mixed:
        assert_close(mixed[name], fine[name] + coarse[name], 2e-3)


def test_more_pixels_than_one_batch(device):
    scene = small(device, render__width=512, render__height=300, render__step=4, views__count=8)
    values = {"rays": scene.parameters["rays"], "step": 4 + noise((8, 300, 512)).clip(-1, 1)}
    images, weights = scene.render(**values), noise((8, 300, 512, 4))
    gradients, tangent = scene.backward(weights, values, **values), scene.jvp(values, **values)
    last = {name: array[7:] for name, array in values.items()}
    assert np.array_equal(images[7:], scene.render(**last | {"step": last["step"]}))
    assert_close(tangent[7:], scene.jvp(last, **last))
    for name, gradient in scene.backward(weights[7:], last, **last).items():
        assert_close(gradients[name][7:], gradient)
