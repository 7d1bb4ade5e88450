"""Life in someone else's process: threads, forks, Ctrl-C and memory."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenes import has_gpu, in_new_python, noise, small

# It would take far longer than a test may.
ENDLESS = "small(render__width=3000, render__height=3000, render__step=0.001, views__count=2)"


def test_threads_get_the_same_bits_from_one_scene_or_their_own(device):
    shared = small(device)
    weights = noise(shared.render().shape)

    def work(index):
        scene = shared if index % 2 else small(device)
        table = scene.parameters["tf"] * (1 + index % 3)
        return scene.backward(weights, ["volume"], tf=table)["volume"].tobytes()

    expected = [work(index) for index in range(3)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(60))) == expected * 20


def test_closing_a_scene_that_another_thread_is_using():
    scene = small(render__width=600, render__height=600)
    expected = scene.render()

    class Closing:
        def __array__(self, dtype=None, copy=None):
            with ThreadPoolExecutor() as pool:
                pool.submit(scene.close)
            return np.float32([0.3])

    assert np.allclose(scene.render(step=Closing()), expected, atol=1e-5)


@pytest.mark.parametrize("call", ["scene.render()", "scene.backward(np.ones((2, 3000, 3000, 4), 'f4'), 'tf')"])
def test_ctrl_c_interrupts_a_call_and_the_scene_lives(call):
    code = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # which a job in the background lacks
scene = {ENDLESS}
rays = small().parameters["rays"]
before = scene.render(rays=rays, step=1)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(np.array_equal(scene.render(rays=rays, step=1), before), signal.getsignal(signal.SIGINT).__name__)
"""
    assert in_new_python(code) == "True default_int_handler"


def test_forked_workers_use_the_parents_scene_and_their_own():
    code = """
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
scene = small(render__width=100)
def work(index):
    return (scene if index % 2 else small(render__width=100)).render()
for _ in range(10):
    expected = scene.render()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert all(np.array_equal(images, expected) for images in pool.map(work, range(4)))
print("done")
"""
    assert in_new_python(code) == "done"


FORK = """
import os, warnings
warnings.simplefilter("ignore", DeprecationWarning)
def fork(_=None):
    if os.fork() == 0:
        try:
            scene.render()
        except diffdvr.MachineError as error:
            scene.close()
            print(error, flush=True)
        os._exit(0)
    os.wait()
"""


def test_a_fork_in_the_middle_of_a_call_is_refused():
    said = in_new_python(FORK + "scene = small()\ndiffdvr.run('render', scene, progress=fork)")
    assert said.count('start it with "spawn"') == 3


def test_a_forked_gpu_scene_is_refused():
    if not has_gpu():
        pytest.skip("no GPU")
    assert '"spawn"' in in_new_python(FORK + "scene = small('cuda')\nscene.render()\nfork()\nscene.render()")


def test_memory_stays_flat(device):
    code = f"""
import resource
scene = small({device!r}, render__width=16, render__height=16, render__step=2, views=None)
values = {{name: scene.parameters[name] for name in ("tf", "volume", "camera")}}
def peak_after(steps):
    for _ in range(steps):
        scene.backward(scene.render(**values), values, **values)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(-peak_after(500) + peak_after(10_000))
"""
    assert int(in_new_python(code)) < 1024  # KiB, so a tenth of one for each step


def test_it_imports_no_framework():
    assert in_new_python("small().render()\nprint({'torch', 'jax', 'cupy'} & set(sys.modules))") == "set()"
