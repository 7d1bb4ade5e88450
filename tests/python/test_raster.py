"""`diffdvr.raster` against its twin, and `diffdvr.read_mesh`."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from diffdvr import raster
from scenes import noise

torch = pytest.importorskip("torch")
twin = pytest.importorskip("raster_twin")

# Blurred and see-through. The background shows, and both depth limits cut through triangles.
SOFT = {"size": (20, 26), "sigma": 4e-3, "gamma": 0.1, "eps": 0.05, "near": 1.9, "far": 5.2}
SOFT["background"] = (0.2, 0.4, 0.6)
DISTANCES = ["euclidean", "barycentric", "hard"]


@pytest.fixture(params=["numpy", "torch"])
def lend(request, device):
    if request.param == "numpy":
        return np.asarray
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return lambda array: torch.tensor(array, device=device)


def host(array):
    return array.detach().cpu().numpy() if isinstance(array, torch.Tensor) else array


def soup(count=12, seed=0, texture_res=0, width=0.6):
    """Triangles that cross each other and the picture's borders, wound both ways."""
    random = np.random.default_rng(seed)
    centres = random.uniform((-1.2, -1, 1.7), (1.2, 1, 5.7), (count, 1, 3))
    vertices = (centres + random.uniform(-width, width, (count, 3, 3))).reshape(-1, 3).astype("f4")
    colors = random.random((count, texture_res**2, 3) if texture_res else (3 * count, 3)).astype("f4")
    return vertices, np.arange(3 * count).reshape(-1, 3), colors


def twins_images(vertices, faces, colors, settings):
    axes = 2, 2, 3 if settings.get("texture_type") == "surface" else 2
    given = list(zip((vertices, faces, colors), axes, strict=True))
    if views := [len(array) for array, own in given if array.ndim > own]:
        each = [array.expand(max(views), *array.shape[-own:]) for array, own in given]
        return torch.stack([twins_images(*view, settings) for view in zip(*each, strict=True)])
    if "clip_depth" in settings:
        vertices, faces, colors = twin.clipped(vertices, faces, colors, settings["clip_depth"])
    return twin.draw(vertices, faces, colors, **settings)


def assert_as_twin(device, vertices, faces, colors, lend=np.asarray, **changes):
    """The images, and the gradients of their colour and of their alpha, each apart."""
    settings = SOFT | changes
    leaves = [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in (vertices, colors)]
    expected = twins_images(leaves[0], torch.tensor(faces), leaves[1], settings)
    assert expected[..., 3].max() > 0
    arrays = lend(vertices), lend(faces), lend(colors)
    np.testing.assert_allclose(host(raster.forward(*arrays, device=device, **settings)), host(expected), 0, 3e-5)
    for channels in ([1, 1, 1, 0], [0, 0, 0, 1]):
        d_image = noise(expected.shape) * np.float32(channels)
        truths = torch.autograd.grad(expected, leaves, torch.tensor(d_image), True, materialize_grads=True)
        gradients = raster.backward(*arrays, lend(d_image), device=device, **settings)
        for found, truth in zip(gradients, truths, strict=True):
            assert found.shape == truth.shape
            assert np.linalg.norm(host(found) - host(truth)) <= 1e-4 * truth.norm()


@pytest.mark.parametrize("two_sided", [True, False])
@pytest.mark.parametrize("texture_res", [0, 1, 3], ids=["vertex", "face", "texels"])
@pytest.mark.parametrize("alpha", ["prod", "sum", "hard"])
@pytest.mark.parametrize("rgb", ["softmax", "hard"])
@pytest.mark.parametrize("distance", DISTANCES)
def test_each_choice(device, distance, rgb, alpha, texture_res, two_sided):
    choices = {"distance": distance, "rgb": rgb, "alpha": alpha, "two_sided": two_sided}
    texture_type = "surface" if texture_res else "vertex"
    assert_as_twin(device, *soup(texture_res=texture_res), texture_type=texture_type, **choices)


@pytest.mark.parametrize("texture_res", [2, 5])
def test_the_blur_beyond_each_edge_has_the_texel_at_that_edge(device, texture_res):
    """Beyond the first edge, the weights lie exactly on the diagonal of a cell that has no second triangle."""
    vertices, texels = np.float32([[-0.5, -0.31, 3], [0.6, -0.2, 3], [0.1, 0.45, 3]]), soup(1, 0, texture_res)[2]
    assert_as_twin(device, vertices, np.array([[0, 1, 2]]), texels, size=32, texture_type="surface")


@pytest.mark.parametrize("gamma", [1e-4, 1e-5])
def test_sharp_depths_do_not_overflow(device, gamma):
    vertices, faces, colors = soup(30)
    vertices[:, 2] = np.repeat(np.linspace(5, 2, 30), 3)
    assert_as_twin(device, vertices, faces, colors, sigma=1e-4, gamma=gamma, eps=1e-3, near=1, far=100)


def test_a_wide_cut_off(device):
    assert_as_twin(device, *soup(), dist_eps=0.2)


@pytest.mark.parametrize("size", [1, 17, (3, 70), (37, 9)])
def test_sizes(device, size):
    assert_as_twin(device, *soup(width=1), size=size)


@pytest.mark.parametrize(("count", "width"), [(33, 0.6), (70, 0.6), (1100, 0.12)])
def test_many_triangles(device, count, width):
    assert_as_twin(device, *soup(count, width=width), size=(12, 20), sigma=2e-3)


@pytest.mark.parametrize("texture_res", [0, 2], ids=["vertex", "texels"])
@pytest.mark.parametrize("views", [(3, 0, 0), (3, 3, 3), (3, 1, 1), (0, 3, 0), (1, 0, 3), (1, 1, 1)], ids=str)
def test_batches(device, lend, views, texture_res):
    """`views` is the leading axis of the vertices, the faces and the colours, with 0 for none."""
    soups = [soup(8, seed, texture_res) for seed in range(3)]
    vertices, faces, colors = map(np.stack, zip(*soups, strict=True))
    faces[1:] = np.random.default_rng(0).permuted(faces[1:].reshape(2, -1), axis=1).reshape(2, -1, 3)
    arrays = [each[:count] if count else each[0] for each, count in zip((vertices, faces, colors), views, strict=True)]
    texels = {"texture_type": "surface", "rgb": "hard"} if texture_res else {}
    assert_as_twin(device, *arrays, lend, **texels)


@pytest.mark.parametrize("rgb", ["softmax", "hard"])
@pytest.mark.parametrize("distance", DISTANCES)
def test_degenerate_and_duplicate_triangles(device, distance, rgb):
    vertices, faces, colors = soup(6)
    vertices[15:] = [[-0.5, -0.25, 3], [0, 0, 2.5], [0.75, 0.375, 4]]  # in one line on the screen
    line, point = [0, 0, 4], [5, 5, 5]
    faces = np.concatenate([faces, faces[:2], [line, point]])
    if distance == "euclidean":  # to which two sides are equally near, and either has a right to the gradient
        found = raster.forward(vertices, faces, colors, device=device, rgb=rgb, **SOFT)
        expected = twin.draw(*(torch.tensor(each) for each in (vertices.astype("f8"), faces, colors)), rgb=rgb, **SOFT)
        np.testing.assert_allclose(found, expected, 0, 3e-5)
        faces = np.delete(faces, 5, 0)
    assert_as_twin(device, vertices, faces, colors, distance=distance, rgb=rgb)


@pytest.mark.parametrize("depths", list(itertools.product([2.5, -0.7], [2.7, 0.1], [3, 0])), ids=str)
def test_clipping(device, depths):
    crossing = np.column_stack([[[-0.5, -0.31], [0.6, -0.2], [0.1, 0.45]], depths])
    vertices = np.concatenate([crossing, [[-2, 1, 4], [1, 2, 3], [0.3, -3, 5]]]).astype("f4")
    assert_as_twin(device, vertices, *soup(2)[1:], clip_depth=0.5, near=0.25)


def test_nothing_in_sight(device):
    vertices, faces, colors = soup()
    for arrays, changes in ((vertices + 9, faces, colors), {}), ((-vertices, faces, colors), {"clip_depth": 0.5}):
        image = raster.forward(*arrays, device=device, **SOFT | changes)
        np.testing.assert_allclose(image, np.broadcast_to([0.2, 0.4, 0.6, 0], (20, 26, 4)), 1e-6)
        gradients = raster.backward(*arrays, noise(image.shape), device=device, **SOFT | changes)
        assert not any(each.any() for each in gradients)


def test_the_same_bits_twice(device, lend):
    vertices, _, colors = soup(20)
    faces = np.random.default_rng(0).integers(0, 60, (500, 3))  # so each vertex sums the shares of many faces
    arrays = lend(np.stack([vertices, vertices[::-1]])), lend(faces), lend(colors)
    settings = SOFT | {"size": 40, "device": device}

    def results():
        found = raster.forward(*arrays, **settings), *raster.backward(*arrays, lend(noise((2, 40, 40, 4))), **settings)
        assert all(isinstance(each, torch.Tensor) == getattr(arrays[0], "is_cuda", False) for each in found)
        assert all(each.any() for each in found)
        return [host(each).tobytes() for each in found]

    first = results()
    raster.forward(*soup(40), size=50, device=device)  # which leaves other numbers in the rasterizer's memory
    assert results() == first


def with_one(array, number):
    changed = array.astype(type(number))
    changed[-1, -1] = number
    return changed


VERTICES, FACES, COLORS = soup(2)
REFUSALS = [
    ("vertices: found a number that is not finite", {"vertices": with_one(VERTICES, np.nan)}),
    ("vertices: found a number that is not finite", {"vertices": with_one(VERTICES, -np.inf)}),
    ("colors: found a number that is not finite", {"colors": with_one(COLORS, np.inf)}),
    *(("faces: .* whole numbers from 0 to 5", {"faces": with_one(FACES, each)}) for each in (6, -1, 2**32, 0.5)),
    (r"vertices: found the shape \[6, 2\]; expected \[vertex, 3\]", {"vertices": VERTICES[:, :2]}),
    (r"faces: found the shape \[3\]", {"faces": FACES[0]}),
    (r"faces: found the shape \[0, 3\]", {"faces": FACES[:0]}),
    (r"colors: found the shape \[5, 3\]; expected \[6, 3\]", {"colors": COLORS[:5]}),
    (r"colors: found the shape \[3, 6, 3\]", {"vertices": np.stack([VERTICES] * 2), "colors": np.stack([COLORS] * 3)}),
    ("colors: .* a square number of texels", {"colors": np.ones((2, 3, 3)), "texture_type": "surface"}),
    ("size: found 0 x 0", {"size": 0}),
    ("size: found 2.5", {"size": 2.5}),
    (r"size: found \(1, 2, 3\)", {"size": (1, 2, 3)}),
    ("sigma: found 0; expected a number above 0", {"sigma": 0}),
    ("sigma, .* expected numbers", {"sigma": "soft"}),
    ("gamma: found -1", {"gamma": -1}),
    ("dist_eps: found 0.5", {"dist_eps": 0.5}),
    ("eps: found nan", {"eps": np.nan}),
    ("far: found 1; expected a number above near", {"far": 1}),
    ("clip_depth: found -1", {"clip_depth": -1}),
    ("background: .* red, green and blue", {"background": (1, 1)}),
    ("background: .* finite", {"background": (1, 1, np.inf)}),
    *((f"{name}: found 'soft'; expected one of", {name: "soft"}) for name in ("distance", "rgb", "alpha")),
    ("texture_type: found 'face'", {"texture_type": "face"}),
    ("sigma_val: no such setting; expected size, sigma", {"sigma_val": 1}),
]


@pytest.mark.parametrize(("message", "changes"), REFUSALS)
def test_refusals(device, lend, message, changes):
    given = {"vertices": VERTICES, "faces": FACES, "colors": COLORS, "size": 8, "device": device} | changes
    given = {name: lend(value) if isinstance(value, np.ndarray) else value for name, value in given.items()}
    with pytest.raises(diffdvr.InputError, match=message):
        raster.forward(**given)
    with pytest.raises(diffdvr.InputError, match=message):
        raster.backward(**given, d_image=lend(noise((8, 8, 4))))


def test_a_derivative_of_another_shape_is_refused(device):
    with pytest.raises(diffdvr.InputError, match=r"d_image: found the shape \[8, 8, 3\]; expected \[8, 8, 4\]"):
        raster.backward(VERTICES, FACES, COLORS, noise((8, 8, 3)), size=8, device=device)


def square_ply(name="square.ply"):
    """One polygon. Its red grows with x, and its green with y."""
    header = ["ply", "format ascii 1.0", "element vertex 4", *(f"property float {axis}" for axis in "xyz")]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    header += ["element face 1", "property list uchar int vertex_indices", "end_header"]
    corners = [f"{x} {y} 2 {255 * x} {255 * y} 0" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    Path(name).write_text("\n".join([*header, *corners, "4 0 1 2 3\n"]))
    return name


def test_read_mesh():
    mesh = diffdvr.read_mesh(square_ply())
    assert (mesh.vertices.dtype, mesh.faces.dtype) == (np.float32, np.int32)
    assert mesh.vertices.tolist() == [[0, 0, 2], [1, 0, 2], [1, 1, 2], [0, 1, 2]]
    np.testing.assert_allclose(mesh.colors, mesh.vertices * [1, 1, 0], 1e-6)
    first, second, third = mesh.vertices[mesh.faces].swapaxes(0, 1)
    assert np.cross(second - first, third - first).tolist() == [[0, 0, 1]] * 2
    np.testing.assert_allclose(mesh.texels, mesh.colors[mesh.faces].mean(1, keepdims=True), 0, 1e-6)


def test_a_meshs_texels_are_in_the_rasterizers_order(device):
    mesh = diffdvr.read_mesh(Path(square_ply()), texture_res=8)
    assert mesh.texels.shape == (2, 64, 3)
    geometry, settings = (mesh.vertices * [2.1, 2.2, 1] - [1.04, 1.13, 0], mesh.faces), {"size": 50, "rgb": "hard"}
    smooth = raster.forward(*geometry, mesh.colors, device=device, **settings)
    flat = raster.forward(*geometry, mesh.texels, texture_type="surface", device=device, **settings)
    assert 0.04 < np.abs(flat - smooth).max() <= 2 / 3 / 8  # from a texel's centre to its furthest corner


def test_read_mesh_refuses():
    Path("broken.ply").write_text(Path(square_ply()).read_text().replace("4 0 1 2 3", "3 0 1 7"))
    for name in ("missing.ply", "broken.ply"):
        with pytest.raises(diffdvr.InputError, match=name):
            diffdvr.read_mesh(name)
    for texture_res in (0, 65, 2.5, 2**32 + 1):
        with pytest.raises(diffdvr.InputError, match=f"texture_res: found {texture_res}; .* 1 to 64"):
            diffdvr.read_mesh("square.ply", texture_res=texture_res)
