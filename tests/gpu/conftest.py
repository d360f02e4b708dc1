"""Each test here takes `device`. It is the CPU in CI, and `make gpu` runs the same bodies with TEST_DEVICE=cuda."""

import os
import sys
import textwrap

import pytest
from support import run

DEVICE = os.environ.get("TEST_DEVICE", "cpu")


@pytest.fixture(params=[DEVICE], scope="session")
def device(request):
    import torch

    assert request.param == "cpu" or torch.cuda.is_available(), f"torch {torch.__version__} finds no GPU here"
    return request.param


@pytest.fixture
def old(tmp_path, device):
    """Runs a program that names CUDA as old code. Without a GPU, its requests go to the CPU."""

    def run_old(source, era="2020", **variables):
        script = tmp_path / "train.py"
        script.write_text(textwrap.dedent(source))
        redirect = {"COMPATSHIM_DEVICE": "cpu"} if device == "cpu" else {}
        return run(sys.executable, script, cwd=tmp_path, COMPATSHIM=1, COMPATSHIM_ERA=era, **redirect, **variables)

    return run_old
