import numpy as np
import pytest

import diffdvr
from scenes import assert_close, blob, noise, small

jax = pytest.importorskip("jax")
bridge = pytest.importorskip("diffdvr.jax")


@pytest.fixture(autouse=True, params=["in place", "through the host"])
def way(request, monkeypatch):
    if request.param == "through the host":
        monkeypatch.setattr(bridge, "buffer_callback", None)


@pytest.mark.parametrize("aim", ["camera", "rays"])
@pytest.mark.parametrize("wrap", [jax.jit, lambda function: function])
def test_grad_gives_the_scenes_own_gradients(device, wrap, aim):
    scene = small(device)
    values = {name: scene.parameters[name] * 0.9 for name in ("tf", "volume", aim)}
    values["step"] = np.float32(0.7) if aim == "camera" else 1 + 0.1 * noise((3, 20, 24))
    found = wrap(jax.grad(lambda given: (bridge.render(scene, views=[2, 0], **given) ** 2).sum()))(values)
    images = scene.render(views=[2, 0], **values)
    for name, gradient in scene.backward(2 * images, values, views=[2, 0], **values).items():
        assert_close(found[name], gradient)


def test_constants_vmap_and_plain_calls(device):
    scene = small(device)
    tables = np.stack([scene.parameters["tf"] * factor for factor in (0.5, 1)])
    found = jax.vmap(jax.grad(lambda tf: bridge.render(scene, tf=tf, volume=blob((4, 5, 6)), step=1).sum()))(tables)
    weights = np.ones((3, 20, 24, 4))
    assert_close(found[0], scene.backward(weights, "tf", tf=tables[0], volume=blob((4, 5, 6)), step=1)["tf"])
    assert np.array_equal(bridge.render(scene), scene.render())
    if device == "cuda" or jax.default_backend() == "cpu":
        volume = jax.numpy.asarray(blob(), "bfloat16")
        assert np.array_equal(scene.render(volume=volume), scene.render(volume=np.asarray(volume, "f4")))


def test_a_wrong_shape_is_refused_when_traced():
    scene = small()
    with pytest.raises(diffdvr.InputError, match=r"tf: found the shape \[5, 3\]"):
        jax.jit(lambda tf: bridge.render(scene, tf=tf)).lower(np.zeros((5, 3)))
