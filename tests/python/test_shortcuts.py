"""Each faster way to a result, against the plain way."""

import numpy as np
import pytest

import diffdvr
from scenes import KINDS, LINEAR, assert_close, blob, content, noise

BLACK = {"transfer_function": {"type": "identity", "color": 0, "absorption": 5}}
DARK_POINTS = [point | {"color": [0, 0, 0]} for point in LINEAR["points"]]
# The scenes whose rays only sum their optical depth.
OF_DEPTH = {
    "black": BLACK | {"render.background": [1, 0.5, 0.2]},
    "opaque": {"transfer_function": BLACK["transfer_function"] | {"absorption": 90}},
    "kinked": {"transfer_function": LINEAR | {"points": DARK_POINTS}},
    "inside": BLACK | KINDS["inside"],
    "orthographic": BLACK | KINDS["orthographic"],
    "clipped": BLACK | KINDS["clipped"],
    "nearest": BLACK | {"volume.filter": "nearest"},
    "crowded": BLACK | {"render.width": 150, "render.height": 130, "camera.distance": 0.9, "camera.fov": 8},
    "cone_beam": KINDS["cone_beam"],
    "parallel_beam": KINDS["parallel_beam"],
}


def rough(shape=(50, 31, 47)):
    return np.clip(blob(shape) + 0.05 * noise(shape) - 0.2, 0, 1)


@pytest.mark.parametrize("mode", ["mip", "minip"])
@pytest.mark.parametrize("top", [1.0, 255, 65535])
@pytest.mark.parametrize("keys", [{"transfer_function": None}, KINDS["linear"], KINDS["gaussian"], KINDS["inside"]])
def test_leaping_over_blocks_changes_no_pixel_of_a_projection(device, mode, top, keys):
    values = (1 - rough() if mode == "minip" else rough()) * top
    voxels = values.astype({1.0: "f4", 255: "u1", 65535: "u2"}[top])
    keys = keys | {"render.mode": mode, "volume.range": [0, top], "render.width": 50, "render.height": 45}
    images = diffdvr.Scene(content(voxels), device, keys).render()
    assert np.ptp(images[images[..., 3] > 0][:, 0]) > 0.01
    assert np.array_equal(images, diffdvr.Scene(content(voxels), device, keys | {"volume.skip": False}).render())


@pytest.mark.parametrize("kind", OF_DEPTH)
def test_one_pass_gives_the_derivative_by_rays_that_a_replay_does(device, kind):
    scene = diffdvr.Scene(content(rough()), device, OF_DEPTH[kind])
    weights = noise(scene.render().shape)
    alone, replayed = (scene.backward(weights, ["camera", "rays", *more]) for more in ([], ["volume"]))
    for name in ("camera", "rays"):
        assert_close(alone[name], replayed[name])


@pytest.mark.parametrize("kind", OF_DEPTH)
def test_blocks_give_the_derivative_by_voxels_that_a_window_does(device, kind):
    """Rays that the caller gives have no shadow of a block, so a window follows them."""
    scene = diffdvr.Scene(content(blob((50, 31, 47))), device, OF_DEPTH[kind])
    weights = 1 + 0.5 * np.tanh(noise(scene.render().shape))
    by_blocks, by_window = (
        scene.backward(weights, ["volume"], **rays)["volume"] for rays in ({}, {"rays": scene.parameters["rays"]})
    )
    assert_close(by_blocks, by_window, 1e-2 if kind in ("nearest", "kinked") else 1e-4)  # their samples jump
