"""Each example, at a small size. Each must get somewhere."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scenes import ROOT


def figures(name, needs, *flags):
    """The first number of each line that it prints."""
    for module in needs:
        pytest.importorskip(module)
    done = subprocess.run([sys.executable, ROOT / "examples" / name, *flags, "-o", "."], capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stderr.strip().splitlines()[-1])
    assert done.returncode == 0, done.stderr
    assert len(list(Path().glob("*.png"))) >= 3
    return [float(re.search(r"\d[\d.e-]*", line)[0]) for line in done.stdout.splitlines()]


def test_style_loss():
    first, last = figures("style_loss.py", ["torch", "timm"], "--size", "64", "--steps", "25")
    assert last < first / 2


def test_predict_camera():
    first, last = figures("predict_camera.py", ["torch"], "--steps", "120")
    assert last < first / 2


def test_adaptive_step():
    even, adaptive = figures("adaptive_step.py", ["torch"], "--size", "48", "--steps", "40")
    assert adaptive > even + 3


def test_linear_operator():
    mismatch, psnr = figures("linear_operator.py", ["scipy"], "--downsample", "6", "--steps", "15")
    assert mismatch < 1e-3
    assert psnr > 30


def test_learn_skinning():
    first, last = figures("learn_skinning.py", ["torch"], "--size", "40", "--steps", "100")
    assert last < first / 4


def test_notebook():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    for name in ("configs", "volumes"):
        shutil.copytree(ROOT / name, name)
    Path("examples").mkdir()
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": "examples"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert [output for output in outputs if output.get("name") == "stderr"] == []
