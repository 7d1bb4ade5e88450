"""`diffdvr.soft_renderer`, used as SoftRas's scripts use it."""

import copy
import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from scenes import noise

torch = pytest.importorskip("torch")
twin = pytest.importorskip("raster_twin")
sr = pytest.importorskip("diffdvr.soft_renderer")
srf = pytest.importorskip("diffdvr.soft_renderer.functional")

TRIANGLE = [[-0.5, -0.3, 3], [0.6, -0.2, 3], [0.1, 0.45, 3]], [[0, 1, 2]]
EYES = [[0.4, 1, -2.5], [2, -1, 1], [-1, 0.3, 2]]


@pytest.fixture
def device(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return device


@pytest.fixture
def reads_obj():
    Path("probe.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    try:
        diffdvr.read_mesh("probe.obj")
    except (diffdvr.InputError, diffdvr.MachineError) as error:
        if "module" not in str(error):
            raise
        pytest.skip("no meshes module")


def assert_near(found, expected, tolerance=1e-5):
    found, expected = (torch.as_tensor(each).detach().cpu().double() for each in (found, expected))
    torch.testing.assert_close(found, expected, rtol=0, atol=tolerance)


def sphere(device, divisions=0):
    """A divided octahedron of radius 0.5, wound outward."""
    corners = torch.stack([torch.diag(torch.tensor(signs)) for signs in itertools.product([1.0, -1.0], repeat=3)])
    corners = torch.where(corners.det()[:, None, None] > 0, corners, corners.flip(1))
    for _ in range(divisions):
        middles = torch.nn.functional.normalize(corners + corners.roll(-1, 1), dim=2)
        corners = torch.cat([middles, torch.stack([corners, middles, middles.roll(1, 1)], 2).flatten(0, 1)])
    vertices, faces = corners.flatten(0, 1).unique(dim=0, return_inverse=True)
    return vertices.to(device) / 2, faces.view(-1, 3).int().to(device)


def colors(device, *shape):
    return torch.tensor(np.random.default_rng(0).random((*shape, 3), "f4"), device=device)


def test_arrays_go_to_the_gpu_and_tensors_stay(device):
    for mesh in sr.Mesh(*TRIANGLE), sr.Mesh(*map(np.array, TRIANGLE), np.ones((1, 1, 3))):
        assert mesh.device.type == ("cuda" if torch.cuda.is_available() else "cpu")
        assert (mesh.vertices.dtype, mesh.faces.dtype) == (torch.float32, torch.int32)
        assert sr.SoftRasterizer(8)(mesh).device == mesh.device
    mesh = sr.Mesh(torch.tensor(TRIANGLE[0], device=device), TRIANGLE[1], texture_res=3)
    assert (mesh.batch_size, mesh.num_vertices, mesh.num_faces, mesh.texture_res) == (1, 3, 1, 3)
    assert_near(mesh.face_textures, torch.ones(1, 1, 9, 3))
    images = sr.SoftRenderer((6, 10)).render_mesh(mesh)
    assert (images.shape, images.device.type, images.is_contiguous()) == ((1, 4, 6, 10), device, True)


def test_normals_of_a_batch_of_three(device):
    """Two faces at a right angle, with the areas 2 and 1, and a vertex of neither."""
    vertices = torch.tensor([[0.0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 1], [5, 5, 5]], device=device).repeat(3, 1, 1)
    mesh = sr.Mesh(vertices.requires_grad_(), [[0, 1, 2], [0, 3, 1], [1, 1, 1]])
    assert_near(mesh.face_vertices[2, 1], vertices[2, [0, 3, 1]])
    assert_near(mesh.surface_normals, [[[0, 0, 1], [0, 1, 0], [0, 0, 0]]] * 3)
    shared = [0, 1 / 5**0.5, 2 / 5**0.5]
    assert_near(mesh.vertex_normals, [[shared, shared, [0, 0, 1], [0, 1, 0], [0, 0, 0]]] * 3)
    (mesh.vertex_normals.sum() + mesh.surface_normals.sum()).backward()
    assert 0 < vertices.grad.abs().max() < 10


def test_eyes_from_angles(device):
    expected = [1.5, 1, -(3**0.5) / 2]
    assert srf.get_points_from_angles(2, 30, 60) == pytest.approx(tuple(expected))
    assert srf.get_points_from_angles(2.0, math.pi / 6, math.pi / 3, degrees=False) == pytest.approx(tuple(expected))
    eyes = srf.get_points_from_angles(2, torch.tensor([30, 0], device=device), np.array([60, 0]))
    assert eyes.device.type == device
    assert_near(eyes, [expected, [0, 0, -2]])


def test_cameras(device):
    point = torch.tensor([[[1.0, 2, 3]]], device=device)
    assert_near(srf.look_at(point, [[0, 0, -5], [5, 0, 0], [0, 0, 5]]), [[[1, 2, 8]], [[3, 2, 4]], [[-1, 2, 2]]])
    assert_near(srf.look_at(point, (1, 5, 0), at=(1, 0, 0), up=(0, 0, 1)), [[[0, 3, 3]]])
    assert_near(srf.look_at(point, srf.get_points_from_angles(5, 90, 0)), [[[1, 3, 3]]])
    assert_near(srf.perspective(point), [[[3**0.5 / 3, 2 * 3**0.5 / 3, 3]]])
    assert_near(srf.orthogonal(point, 2), [[[2, 4, 3]]])
    assert_near(sr.LookAt(viewing_angle=45)(point), [[[0.2, 0.4, 5]]])
    assert_near(sr.Transform("look_at", perspective=False, viewing_scale=3, eye=[0, 0, -1])(point), [[[3, 6, 4]]])
    looking = sr.SoftRenderer(camera_mode="look", camera_direction=[-2, 0, 0], viewing_angle=45, eye=[5, 1, 0])
    assert_near(looking.transform(point), [[[0.75, 0.25, 4]]])


def test_projection(device):
    point, matrix = torch.tensor([[[1.0, 2, 3]]], device=device), np.array([[[4, 0, 0, 0], [0, 2, 1, 1], [0, 0, 1, 1]]])
    assert_near(srf.projection(point, matrix, None, 8), [[[-0.75, -0.5, 4]]])  # the pixel (1, 2)
    assert_near(sr.SoftRenderer(P=matrix, orig_size=8).transform(point), [[[-0.75, -0.5, 4]]])
    k1, k2, p1, p2, k3 = coefficients = 0.1, 0.02, 0.03, 0.04, 0.005
    radial = 1 + 5 * k1 + 25 * k2 + 125 * k3
    x, y = radial + 4 * p1 + 7 * p2, 2 * radial + 13 * p1 + 4 * p2
    assert_near(sr.Projection(matrix, [coefficients], 8)(point), [[[x / 4 - 1, y / 4 - 1, 4]]])


@pytest.mark.parametrize("texture_type", ["surface", "vertex"])
def test_light(device, texture_type):
    vertices, faces = sphere(device)
    textures = colors(device, 8, 4) if texture_type == "surface" else colors(device, 6)
    mesh = sr.Mesh(vertices, faces, textures, texture_type=texture_type)
    lighting = sr.Lighting(texture_type, 0.2, [1, 0, 1], 0.7, [0, 1, 1], [0, 2, 0])
    lighting.directionals.append(sr.DirectionalLighting(0.1, light_direction=(-1, 0, 0)))
    assert lighting(mesh) is mesh
    normals = vertices[faces.long()].sum(1, keepdim=True) * 2 / 3**0.5 if texture_type == "surface" else 2 * vertices
    light = vertices.new_tensor([0.2, 0, 0.2]) + vertices.new_tensor([0, 1.4, 1.4]) * normals[..., 1:2].relu()
    assert_near(mesh.textures[0], textures * (light + 0.1 * (-normals[..., :1]).relu()))


@pytest.mark.parametrize("texture_type", ["surface", "vertex"])
def test_images_and_gradients_are_the_twins(device, texture_type):
    vertices, faces = sphere(device, 1)
    vertices = vertices + 0.03 * vertices.new_tensor(noise(vertices.shape))
    textures = colors(device, len(faces), 1) if texture_type == "surface" else colors(device, len(vertices))
    leaves = [each.requires_grad_() for each in (vertices, textures, vertices.new_tensor(EYES))]
    same = {"near": 1.5, "far": 6, "eps": 0.05, "dist_eps": 1e-3}
    renderer = sr.SoftRenderer(16, [0.2, 0.4, 0.6], viewing_angle=15, eye=leaves[2], **same)
    renderer.set_sigma(2e-3)
    renderer.set_gamma(0.1)
    images = renderer(vertices, faces, textures, texture_type=texture_type)

    lit = sr.Lighting()(sr.Mesh(vertices.cpu().double(), faces, textures, texture_type=texture_type))
    settings = same | {"size": 16, "background": (0.2, 0.4, 0.6), "sigma": 2e-3, "gamma": 0.1}
    views = srf.perspective(srf.look_at(lit.vertices, leaves[2]), 15)
    drawn = [twin.draw(each, lit.faces[0], lit.textures[0], texture_type=texture_type, **settings) for each in views]
    expected = torch.stack(drawn).permute(0, 3, 1, 2)
    assert_near(images, expected, 3e-4)
    weights = torch.tensor(noise(images.shape))
    gradients = [torch.autograd.grad((each.cpu() * weights).sum(), leaves) for each in (images, expected)]
    for found, truth in zip(*gradients, strict=True):
        assert (found - truth).norm() < 1e-3 * truth.norm()


@pytest.mark.parametrize("texture_type", ["surface", "vertex"])
def test_the_function_takes_corners(device, texture_type):
    textures = colors(device, 8, 4) if texture_type == "surface" else colors(device, 6)
    mesh = sr.LookAt(eye=EYES, viewing_angle=15)(sr.Mesh(*sphere(device), textures, texture_type=texture_type))
    ordered = 12, (0, 0, 1), 1, 50, False, 1e-3, 1e-2, "barycentric", 1e-4, 1e-2, "hard", "sum", texture_type
    images = srf.soft_rasterize(mesh.face_vertices, mesh.face_textures, *ordered)
    settings = {"size": 12, "background": (0, 0, 1), "two_sided": False, "sigma": 1e-2, "distance": "barycentric"}
    settings |= {"rgb": "hard", "alpha": "sum", "texture_type": texture_type}
    for image, vertices in zip(images, mesh.vertices.cpu().double(), strict=True):
        assert_near(image.permute(1, 2, 0), twin.draw(vertices, mesh.faces[0].cpu(), textures.cpu(), **settings), 1e-4)


def test_the_steps_in_turn_and_reset(device):
    vertices, faces = sphere(device, 1)
    mesh, renderer = sr.Mesh(vertices, faces), sr.SoftRenderer(image_size=32, camera_mode="look_at")
    renderer.transform.set_eyes(torch.nn.Parameter(torch.ones(3)))
    renderer.transform.set_eyes_from_angles(2.7, 30, 40)
    first = renderer.render_mesh(mesh)
    assert mesh.vertices[..., 2].min() > 2
    assert mesh.textures.min() == 0.5
    mesh.reset_()
    camera = sr.LookAt(eye=renderer.transform.eyes)
    assert_near(sr.SoftRasterizer(32, fill_back=True)(camera(sr.Lighting()(mesh))), first)
    smooth = copy.deepcopy(renderer)
    smooth.rasterizer.image_size, smooth.rasterizer.anti_aliasing = 16, True
    assert_near(smooth(vertices, faces), first.view(1, 4, 16, 2, 16, 2).mean((3, 5)))


def test_fill_back(device):
    mesh = sr.Mesh(torch.tensor(TRIANGLE[0], device=device), TRIANGLE[1], colors(device, 1, 9))
    one_sided, two_sided = (sr.SoftRasterizer(31, aggr_func_rgb="hard", fill_back=each) for each in (False, True))
    expected = two_sided(mesh)[:, :3]
    assert expected.any()
    assert not one_sided(mesh)[:, :3].any()
    for _ in range(2):
        mesh.fill_back_()
        mesh.fill_back_()
        assert mesh.num_faces == 2
        assert_near(one_sided(mesh)[:, :3], expected)
        mesh.reset_()


@pytest.mark.parametrize("back", [-4.0, 0.0])
@pytest.mark.parametrize("mode", ["look", "projection"])
def test_a_floor_that_reaches_behind_the_eye_is_clipped(device, mode, back):
    floor = torch.tensor([[-50, -1, back], [50, -1, back], [0, -1, 8]], device=device, requires_grad=True)
    camera = {"viewing_angle": 45, "eye": [0, 0, 0], "P": [[1, 0, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0]], "orig_size": 2}
    images = sr.SoftRenderer(16, near=0.5, sigma_val=1e-3, camera_mode=mode, **camera)(floor, [[0, 1, 2]])
    assert images[0, 3, :8].max() == 0
    assert images[0, :, 10:].min() > 0.49
    images.sum().backward()
    assert 0 < floor.grad.abs().max() < 1e4


def test_a_script_may_edit_the_screens_vertices(device):
    mesh, rasterizer = (
        sr.LookAt()(sr.Mesh(torch.tensor(TRIANGLE[0], device=device), TRIANGLE[1])),
        sr.SoftRasterizer(64),
    )
    upright = rasterizer(mesh)[:, 3]
    mesh.vertices[..., 1] *= -1
    assert_near(rasterizer(mesh)[:, 3], upright.flip(1), 1e-3)
    assert (upright - upright.flip(1)).max() > 0.9


def test_laplacian_loss(device):
    vertices, faces = sphere("cpu", 1)
    faces = faces[3:]  # open, and with a vertex of no face
    batch = torch.tensor(noise((3, len(vertices) + 1, 3)), device=device)
    expected = 0
    for vertex in range(len(vertices)):
        neighbours = {other for face in faces.tolist() if vertex in face for other in face} - {vertex}
        expected += (batch[:, vertex] - batch[:, list(neighbours)].mean(1)).square().sum(1)
    assert_near(sr.LaplacianLoss(batch[0].cpu(), faces).to(device)(batch), expected, 1e-4)
    assert_near(sr.LaplacianLoss(batch[0], faces.numpy(), average=True)(batch), expected.mean(), 1e-4)


def test_flatten_loss(device):
    vertices, faces = sphere(device)
    for turn in range(3):  # each of an octahedron's 12 edges has cos t = -1/3
        assert_near(sr.FlattenLoss(faces.roll(turn, 1).cpu()).to(device)(20 * vertices[None]), [12 * 4 / 9], 1e-4)
    wings = [[0.3, math.cos(angle), math.sin(angle)] for angle in (math.pi, math.pi / 2, math.pi / 3)]
    hinges = torch.tensor([[[0, 0, 0], [1, 0, 0], [2, 1, 0], wing] for wing in wings], device=device)
    faces = [[0, 2, 1], [1, 3, 0]]  # they share only the edge from third to first
    assert_near(sr.FlattenLoss(faces)(hinges), [0, 1, 2.25], 1e-4)
    assert_near(sr.FlattenLoss(faces, average=True)(hinges), 3.25 / 3, 1e-4)
    assert_near(sr.FlattenLoss(faces[:1])(hinges), [0, 0, 0])


@pytest.mark.usefixtures("reads_obj")
@pytest.mark.parametrize("texture_type", ["surface", "vertex"])
def test_a_saved_mesh_reads_back(device, texture_type):
    vertices, faces = sphere(device)
    textures = colors(device, 8, 9) if texture_type == "surface" else colors(device, 6)
    mesh = sr.Mesh((vertices * vertices.new_tensor([1, 4, 2]) + 3).requires_grad_(), faces, textures, 1, texture_type)
    mesh.save_obj("a mesh.obj", save_texture=True)
    read = sr.Mesh.from_obj("a mesh.obj", load_texture=True, texture_res=3, texture_type=texture_type)
    assert_near(read.face_vertices, mesh.face_vertices, 0)
    assert_near(read.face_textures, mesh.face_textures, 1 / 255)
    mesh.save_obj("plain.obj")
    assert sr.Mesh.from_obj("plain.obj", load_texture=True).textures.min() == 1
    scaled, read_faces = srf.load_obj("plain.obj", normalization=True)
    assert_near(scaled, vertices * vertices.new_tensor([0.5, 2, 1]))
    assert_near(read_faces, faces)


@pytest.mark.usefixtures("reads_obj")
def test_voxels(device):
    vertices, faces = sphere(device)
    centres = torch.tensor([[[0.125, 0, 0]], [[0, -0.125, 0.25]]], device=device)
    mesh = sr.Mesh((0.4 * vertices + centres) * 7 / 8, faces)
    mesh.fill_back_()
    voxels = mesh.voxelize(8)
    assert (voxels.dtype, voxels.device.type) == (torch.int32, device)
    places = (torch.cartesian_prod(*[torch.arange(8, device=device)] * 3) - 3.5) / 8
    gaps = ((places - centres).abs() - 1 / 16).relu().sum(2)  # from each cell to the centre, along the axes
    assert_near(voxels, (gaps < 0.2).view(2, 8, 8, 8), 0)
    mesh.reset_()
    assert_near(srf.voxelization(mesh.face_vertices * 64 / 7 + 4, 8, normalize=True), voxels, 0)
    srf.save_voxel("voxels.obj", voxels[0])
    assert_near(np.loadtxt("voxels.obj", usecols=(1, 2, 3)), voxels[0].nonzero() / 8)
    with pytest.raises(diffdvr.InputError, match="not closed"):
        sr.Mesh(vertices, faces[1:]).voxelize()


def test_a_sphere_is_fitted_to_silhouettes(device):
    vertices, faces = sphere(device, 2)
    shape = vertices * vertices.new_tensor([1.2, 0.4, 0.7])
    shape[:, 1] += 0.6 * shape[:, 0] ** 2
    renderer = sr.SoftRenderer(image_size=32, sigma_val=1e-4, aggr_func_rgb="hard", viewing_angle=15)
    renderer.transform.set_eyes_from_angles(torch.full((6,), 2.732), torch.linspace(-60, 60, 6), torch.arange(6) * 70)
    targets = renderer(shape, faces)[:, 3]
    laplacian, flatten = sr.LaplacianLoss(vertices.cpu(), faces.cpu()), sr.FlattenLoss(faces.cpu())
    found = torch.nn.Parameter(vertices[None].clone())
    optimizer, overlaps = torch.optim.Adam([found], 0.01, betas=(0.5, 0.99)), []
    for _ in range(80):
        alpha = renderer.render_mesh(sr.Mesh(found.repeat(6, 1, 1), faces.repeat(6, 1, 1)))[:, 3]
        overlap = ((alpha * targets).sum((1, 2)) / (alpha + targets - alpha * targets).sum((1, 2))).mean()
        optimizer.zero_grad()
        (1 - overlap + 0.03 * laplacian(found).mean() + 0.0003 * flatten(found).mean()).backward()
        optimizer.step()
        overlaps.append(overlap.item())
    assert overlaps[0] < 0.6
    assert overlaps[-1] > 0.9


REFUSALS = {
    "sigma: no such keyword; expected one of image_size, .*sigma_val": lambda v, f: sr.SoftRenderer(sigma=1),
    "res: no such keyword; expected one of filename_obj": lambda v, f: sr.Mesh.from_obj("a.obj", res=1),
    "fov: no such keyword": lambda v, f: srf.perspective(v, fov=1),
    "dist_func: found 'l2'; expected one of euclidean": lambda v, f: sr.SoftRasterizer(dist_func="l2"),
    "aggr_func_rgb: found 'prod'": lambda v, f: sr.SoftRenderer(aggr_func_rgb="prod"),
    "aggr_func_alpha: found 'softmax'": lambda v, f: sr.SoftRenderer(aggr_func_alpha="softmax"),
    "camera_mode: found 'orbit'": lambda v, f: sr.SoftRenderer(camera_mode="orbit"),
    "light_mode: found 'face'": lambda v, f: sr.SoftRenderer(light_mode="face"),
    "texture_type: found 'face'": lambda v, f: sr.Mesh(v, f, texture_type="face"),
    "image_size: found 0": lambda v, f: sr.SoftRenderer(0),
    "sigma: found 0": lambda v, f: sr.SoftRenderer(sigma_val=0)(v, f),
    "viewing_angle: found 90": lambda v, f: sr.LookAt(viewing_angle=90),
    "P: missing": lambda v, f: sr.SoftRenderer(camera_mode="projection"),
    r"P: found the shape \[3, 3\]; expected \[3, 4\]": lambda v, f: sr.Projection(np.eye(3))(v),
    "a projection has no eye": lambda v, f: sr.Transform(P=np.eye(3, 4)).set_eyes([0, 0, 1]),
    r"vertices: found the shape \[6, 2\]": lambda v, f: sr.Mesh(v[:, :2], f),
    "vertices: found a number that is not finite": lambda v, f: sr.SoftRasterizer()(sr.Mesh(v / 0, f)),
    r"textures: found the shape \[6, 3\]; expected \[8, R \* R, 3\]": lambda v, f: sr.Mesh(v, f, v),
    "textures: found 3 texels a face": lambda v, f: sr.Mesh(v, f, v[f.long()]),
    "faces: an index is out of range": lambda v, f: sr.SoftRenderer()(v, f + 1),
    "faces: .* from 0 to 4": lambda v, f: sr.LaplacianLoss(v[:5], f),
    "faces: found a number that is not whole": lambda v, f: sr.Mesh(v, f / 2),
    "batches of 3 of eye, 2 of the mesh": lambda v, f: sr.SoftRenderer(eye=EYES)(v.repeat(2, 1, 1), f),
    "found a batch of 2 meshes": lambda v, f: sr.Mesh(v.repeat(2, 1, 1), f).save_obj("a.obj"),
    "vertices: found 5; expected 6": lambda v, f: sr.LaplacianLoss(v, f)(v[:5]),
    "vertices: found 5; expected the 6": lambda v, f: sr.FlattenLoss(f)(v[:5]),
    "mesh: found Tensor": lambda v, f: sr.SoftRenderer().render_mesh(v),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(device, message):
    with pytest.raises(diffdvr.InputError, match=message):
        REFUSALS[message](*sphere(device))
