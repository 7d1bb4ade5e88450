"""Commands from Python, and the command line's own door for other languages."""

import json
import threading
from pathlib import Path

import numpy as np
import pytest

import diffdvr
from scenes import KINDS, ROOT, assert_close, blob, command, content, noise, rendered, small

SHORT = {"optimize.iterations": 30, "optimize.checkpoint_seconds": 1000}


def test_flags_are_keywords_and_metrics_come_back(device):
    scene = diffdvr.Scene(ROOT / "configs/gradient.json", device, {"render.width": 20, "render.height": 20})
    metrics = diffdvr.run("gradient", scene, wrt=["tf", "step"], output=Path("a b"), set={"objective": {"l1": 1}})
    assert metrics == json.loads(Path("a b/metrics.json").read_text())
    assert (metrics["device"], sorted(metrics["gradient_norm"])) == (device, ["step", "tf"])
    assert diffdvr.run("render", content(), shard=(1, 3), format=["npy"], resume=False)["views"] == 3
    assert [path.name for path in Path("out/scene/render").glob("*.npy")] == ["view_0001.npy"]


def test_progress_is_reported_on_the_callers_thread():
    heard = []
    diffdvr.run(
        "render", small(), output="a", progress=lambda p: heard.append((p.done, p.total, threading.get_ident()))
    )
    assert heard == [(done, 3, threading.get_ident()) for done in (1, 2, 3)]


def test_a_stopped_run_resumes_to_the_same_bits(device):
    scene = diffdvr.Scene(content() | {"reference": {"views": small(device).render()}}, device, SHORT)

    def stop(progress):
        if progress.done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        diffdvr.run("optimize-tf", scene, output="parts", progress=stop)
    assert diffdvr.run("optimize-tf", scene, output="parts", resume=True)["resumed_from"] == 7
    diffdvr.run("optimize-tf", scene, output="whole")
    assert np.array_equal(rendered("parts/scene.json"), rendered("whole/scene.json"))


def test_a_refused_run_leaves_the_last_result_whole():
    diffdvr.run("optimize-tf", content(), output="a", set=SHORT)
    before = diffdvr.Scene("a/scene.json").render()
    with pytest.raises(diffdvr.InputError, match="itrations"):
        diffdvr.run("optimize-tf", content(1 - blob()), output="a", set={"optimize.itrations": 3})
    assert np.array_equal(diffdvr.Scene("a/scene.json").render(), before)


def test_references_may_be_arrays_and_are_saved():
    images, mask = small().render(), np.ones((20, 24), bool)
    mask[:10] = False
    broken = np.where(mask[..., None], images, 1)
    for reference in ({"image": images[0]}, {"views": images}, {"views": broken, "mask": mask}):
        scene = small(reference=reference)
        assert diffdvr.run("gradient", scene, wrt="tf", output="a")["loss"] < 1e-12
        scene.save("saved.json", tf=scene.parameters["tf"] / 2)
        assert diffdvr.run("gradient", "saved.json", wrt="tf", output="a")["loss"] > 1e-4
    with pytest.raises(diffdvr.InputError, match=r"expected \[3, row, column\]"):
        diffdvr.run("gradient", small(reference={"views": images[:2]}), wrt="tf", output="a")


def test_projections_may_be_arrays():
    flat = np.full((20, 24), 1000)
    counts = flat * np.exp(-small(kind="cone_beam").render()[..., 0])
    keys = KINDS["cone_beam"] | {"render.width": 5, "reference": {"projections": counts, "flat": [flat, flat]}}
    scene = diffdvr.Scene(content(), set=keys)
    assert scene.render().shape == (2, 20, 24, 4)
    assert diffdvr.run("gradient", scene, wrt="volume", output="a")["loss"] < 1e-10


def test_a_failed_part_is_named_and_a_difference_is_no_error():
    small().save("good.json")
    with pytest.raises(diffdvr.InputError, match=r"not found: bad\.json"), pytest.warns(diffdvr.InputWarning):
        diffdvr.run("render", "good.json", "bad.json")
    diffdvr.write_image("a.png", np.zeros((4, 4, 4)))
    diffdvr.write_image("b.png", np.ones((4, 4, 4)))
    with pytest.warns(diffdvr.InputWarning):
        assert diffdvr.run("compare", "a.png", "b.png")["failed"] == 1


@pytest.mark.parametrize("mode", ["adjoint", "forward"])
def test_image_gradient_and_texels_from_files(device, mode):
    scene = small(device)
    scene.save("a.json")
    table, weights = np.abs(noise((9, 4))), noise(scene.render().shape)
    np.save("texels.npy", np.asfortranarray(table, "f8"))
    np.save("g.npy", np.asfortranarray(weights))
    names = ["tf", "camera", "step"] + (["volume", "rays"] if mode == "adjoint" else [])
    flags = ["--wrt", ",".join(names), "--mode", mode, "--set", "transfer_function.texels=texels.npy"]
    done = command("gradient", "a.json", "--image-gradient", "g.npy", *flags, "-o", "a", "--json", "--device", device)
    assert json.loads(done.stdout)["loss"] == pytest.approx((weights * scene.render(tf=table)).sum(), rel=1e-4)
    for name, gradient in scene.backward(weights, names, tf=table).items():
        assert_close(np.load(f"a/gradient_{name}.npy"), gradient, 2e-3)


@pytest.mark.parametrize(
    ("array", "flags", "message"),
    [
        (np.ones((20, 24, 4)), ["--image-gradient", "x.npy"], "expected (3, 20, 24, 4)"),
        (np.full((3, 20, 24, 4), np.nan), ["--image-gradient", "x.npy"], "not finite"),
        (blob(), ["--image-gradient", "x.npy", "--check"], "leave one out"),
        (blob(), ["--image-gradient", "y.npy"], "not found: y.npy"),
        (blob(), ["--wrt", "rays", "--check"], "which is not rays"),
        (np.ones((4, 3)), ["--set", "transfer_function.texels=x.npy"], "rows of red, green, blue and absorption"),
        (-np.ones((2, 4)), ["--set", "transfer_function.texels=x.npy"], "texels[0][0]"),
        (blob(), ["--set", "transfer_function.texels=x.csv"], "expected a list, or a .npy"),
    ],
)
def test_bad_files_are_named(array, flags, message):
    small().save("a.json")
    np.save("x.npy", array)
    done = command("gradient", "a.json", "--wrt", "tf", *flags)
    assert done.returncode == 2
    assert message in done.stderr
