import numpy as np
import pytest

import diffdvr
from diffdvr._arrays import TorchPlace
from diffdvr._calls import Call
from scenes import assert_close, blob, has_gpu, noise, small

torch = pytest.importorskip("torch")
render = pytest.importorskip("diffdvr.torch").render


@pytest.fixture
def gpu_scene():
    if not has_gpu() or not torch.cuda.is_available():
        pytest.skip("no GPU")
    return small("cuda")


def tensors(scene, names, **options):
    return {name: torch.tensor(scene.parameters[name] * 0.9, device=scene.device, **options) for name in names}


def host(tensor):
    return tensor.detach().float().cpu().numpy()


@pytest.mark.filterwarnings("ignore:.*(double precision|torch.jit)")
@pytest.mark.parametrize("name", ["tf", "volume", "camera", "step", "steps", "rays"])
def test_gradcheck(device, name):
    """Whole Jacobians, in both modes. Each ray crosses one cell in three samples, so it meets no kink."""
    straight = {"type": "texture", "texels": [[0.2, 0.9, 0.4, 1], [0.8, 0.3, 0.6, 4]]}
    camera = {"yaw": 3, "pitch": 4, "distance": 1.9, "fov": 12}
    scene = small(device, render__width=3, render__height=2, views__count=2, camera=camera, transfer_function=straight)
    values = {"volume": 0.35 + 0.3 * blob((2, 2, 2)) + np.linspace(0, 0.3, 8).reshape(2, 2, 2), "step": [0.37]}
    values |= {"step": np.full((2, 2, 3), 0.37)} if name == "steps" else {}
    name = "step" if name == "steps" else name
    start = torch.tensor(values[name] if name in values else scene.parameters[name], device=device).double()

    def function(value):
        return render(scene, **values | {name: value}).double()

    options = {"eps": 1e-3, "atol": 4e-4, "rtol": 1e-2, "check_forward_ad": True}
    assert torch.autograd.gradcheck(function, start.requires_grad_(), **options)


@pytest.mark.parametrize("kind", ["texture", "linear", "shaded", "cone_beam"])
def test_gradients_are_the_scenes_own_whatever_comes_between(device, kind):
    scene = small(device, kind)
    values = tensors(scene, ["tf", "volume", "camera", "step"], requires_grad=True)
    images = render(scene, views=[1, 0, 1, 1], **values)
    other = render(scene, tf=values["tf"].detach() * 0.5, volume=blob((3, 4, 5)))
    assert (images.device.type, other.device.type, other.requires_grad) == (device, device, False)
    images.square().sum().backward()
    arrays = {name: host(value) for name, value in values.items()}
    for name, gradient in scene.backward(2 * host(images), arrays, views=[1, 0, 1, 1], **arrays).items():
        assert_close(host(values[name].grad), gradient)


@pytest.mark.parametrize("number", ["float64", "float16", "bfloat16"])
def test_any_type_and_strides(device, number):
    scene = small(device)
    volume = torch.tensor(blob(), device=device).to(getattr(torch, number)).permute(2, 1, 0).requires_grad_()
    images = render(scene, volume=volume)
    assert np.array_equal(host(images), scene.render(volume=host(volume)))
    images.sum().backward()  # whose derivative has strides of 0
    assert volume.grad.dtype == volume.dtype
    assert_close(
        host(volume.grad), scene.backward(np.ones(images.shape), "volume", volume=host(volume))["volume"], 1e-2
    )


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_function_transforms(device):
    scene = small(device, render__width=4, render__height=3)
    table = tensors(scene, ["tf"])["tf"]

    def images_of(tf):
        return render(scene, tf=tf)

    images, tangent = torch.func.jvp(images_of, (table,), (table,))
    assert_close(host(tangent), scene.jvp({"tf": host(table)}, tf=host(table)))
    gradient = torch.func.grad(lambda tf: images_of(tf).square().sum())(table)
    assert_close(host(gradient), scene.backward(2 * host(images), "tf", tf=host(table))["tf"])
    assert torch.equal(torch.func.vmap(images_of)(torch.stack([table / 2, table]))[1], images)
    assert_close(host(torch.func.jacrev(images_of)(table)), host(torch.func.jacfwd(images_of)(table)))


def test_a_second_derivative_and_a_changed_value_are_refused():
    scene = small()
    table = tensors(scene, ["tf"], requires_grad=True)["tf"]
    (gradient,) = torch.autograd.grad(render(scene, tf=table).square().sum(), table, create_graph=True)
    with pytest.raises(diffdvr.InputError, match="no second derivatives"):
        gradient.sum().backward()
    images = render(scene, tf=table)
    table.detach().mul_(2)
    with pytest.raises(RuntimeError, match="inplace"):
        images.sum().backward()


@pytest.mark.filterwarnings("ignore:.*(fork|worker)")
def test_a_forked_data_loader():
    scene = small()
    expected = render(scene)

    class Pictures(torch.utils.data.Dataset):
        def __len__(self):
            return 3

        def __getitem__(self, view):
            return scene.render(views=[view])[0]

    loader = torch.utils.data.DataLoader(Pictures(), 2, num_workers=2, multiprocessing_context="fork")
    try:
        assert torch.equal(torch.cat(list(loader)), expected)
    except diffdvr.MachineError as error:  # the thread of an earlier backward pass on a GPU may still hold oneTBB
        assert has_gpu()
        assert '"spawn"' in str(error)


@pytest.mark.parametrize("name", ["tf", "volume"])
def test_a_step_copies_nothing_to_the_host(gpu_scene, name):
    values = tensors(gpu_scene, [name], requires_grad=True)
    render(gpu_scene, **values).square().mean().backward()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA], acc_events=True) as profile:
        render(gpu_scene, **values).square().mean().backward()
        torch.cuda.synchronize()
    names = [event.name for event in profile.events()]
    assert any("render_kernel" in each for each in names)
    assert [each for each in names if "DtoH" in each or "StreamSynchronize" in each] == []


def test_work_is_queued_on_the_current_stream(gpu_scene):
    volume, table = (torch.tensor(gpu_scene.parameters[name], device="cuda") for name in ("volume", "tf"))
    expected = [render(gpu_scene, volume=volume * factor, tf=table / factor) for factor in (0.5, 0.8)]
    torch.cuda.synchronize()
    found = []
    for factor in (0.5, 0.8):
        with torch.cuda.stream(torch.cuda.Stream()):
            late = torch.zeros_like(volume)
            torch.cuda._sleep(200_000_000 if factor == 0.5 else 1000)
            found.append(render(gpu_scene, volume=late.add_(volume * factor), tf=table / factor).clone())
    torch.cuda.synchronize()
    assert all(map(torch.equal, found, expected))


@pytest.mark.parametrize("name", ["tf", "volume"])
def test_unread_values_that_are_not_finite_give_nan(gpu_scene, name):
    values = tensors(gpu_scene, ["tf", "volume", "camera"])
    values[name].view(-1)[5] = float("inf")
    images = render(gpu_scene, **{key: value.requires_grad_() for key, value in values.items()})
    images.backward(torch.ones_like(images))
    assert all(each.isnan().all() for each in [images, *(value.grad for value in values.values())])
    assert render(gpu_scene).isfinite().all()


def test_arrays_on_either_side(gpu_scene):
    table = torch.tensor(gpu_scene.parameters["tf"], device="cuda")
    camera = torch.tensor(gpu_scene.parameters["camera"], requires_grad=True)
    assert render(gpu_scene, camera=camera).device.type == "cpu"
    render(gpu_scene, tf=table, camera=camera).sum().backward()
    assert_close(camera.grad, gpu_scene.backward(np.ones((3, 20, 24, 4)), "camera")["camera"])
    weights = noise((3, 20, 24, 4))
    found = gpu_scene.backward(weights, ["tf", "volume"], tf=table)
    for name, gradient in gpu_scene.backward(weights, found).items():
        assert found[name].is_cuda
        assert_close(host(found[name]), gradient)
    with pytest.raises(diffdvr.InputError, match="it lies on cuda:0, and the scene or model on the CPU"):
        render(small(), tf=table)


def test_images_may_start_at_any_float(gpu_scene):
    expected = render(gpu_scene)
    images = torch.empty(expected.numel() + 1, device="cuda")[1:].view(expected.shape)
    Call(gpu_scene._handle, {}, None, TorchPlace(images.device)).render(images)
    assert torch.equal(images, expected)
    assert torch.equal(*(gpu_scene.backward(each, "tf")["tf"] for each in (images, expected)))


def test_cupy(gpu_scene):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        images = gpu_scene.render(volume=cupy.asarray(blob(), "f8")[::-1])
        assert np.array_equal(images.get(), gpu_scene.render(volume=blob()[::-1]))
