"""COMPATSHIM_DEVICE, on a machine without a GPU."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from support import python, release, run

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="compares with a machine that has no GPU")

PROGRAM = Path(__file__).with_name("program.py")
LIBRARY = """
import torch

def sees():
    try:
        name = torch.cuda.get_device_name()
    except Exception:
        name = "no name"
    is_on_gpu = isinstance(torch.ones(1), torch.cuda.FloatTensor)
    return [torch.cuda.is_available(), torch.cuda.device_count(), name, is_on_gpu]

def one_hot(labels, device="cuda"):
    return torch.full((len(labels), 2), 0.0, device=device).scatter_(1, labels.view(-1, 1), 1.0)
"""
ON_CPU = {"COMPATSHIM": 1, "COMPATSHIM_STRICT": 1, "COMPATSHIM_DEVICE": "cpu", "GLOO_SOCKET_IFNAME": "lo"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The program's folder, its failures by check, and its stderr."""
    folder, libraries = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("libraries")
    (libraries / "library.py").write_text(LIBRARY)
    shutil.copy(PROGRAM, folder)
    path = os.pathsep.join(filter(None, [str(libraries), os.environ.get("PYTHONPATH")]))
    done = run(sys.executable, PROGRAM.name, cwd=folder, PYTHONPATH=path, **ON_CPU)
    return folder, json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("check", re.findall(r"^def (check_\w+)", PROGRAM.read_text(), re.MULTILINE))
def test_a_program_that_names_cuda(project, check):
    if check in project[1]:
        pytest.fail(project[1][check], pytrace=False)


def test_one_line_says_that_the_mode_is_on(project):
    lines = re.findall("^compatshim.*", project[2], re.MULTILINE)
    assert lines == ["compatshim: requests for CUDA go to cpu (COMPATSHIM_DEVICE)"]


def test_a_checkpoint_loads_and_runs_without_the_shim(project):
    assert b"compatshim" not in (project[0] / "checkpoint.pt").read_bytes()
    options = {"weights_only": False} if release(torch) >= (1, 13) else {}
    checkpoint = torch.load(project[0] / "checkpoint.pt", **options)
    assert checkpoint["device"] == torch.device("cpu") and checkpoint["model"](checkpoint["x"]).shape == (1, 1)


def test_an_unknown_device_stops_the_import_of_torch():
    done = python("import torch", check=False, COMPATSHIM=1, COMPATSHIM_DEVICE="laptop")
    assert done.returncode and "COMPATSHIM_DEVICE='laptop' is not a torch device" in done.stderr.splitlines()[-1]


@pytest.mark.matrix
def test_a_device_that_is_not_here_is_named_at_the_first_request():
    done = python("import torch; torch.ones(1).cuda()", check=False, COMPATSHIM=1, COMPATSHIM_DEVICE="xla")
    assert "COMPATSHIM_DEVICE='xla': this torch cannot use it here" in done.stderr.splitlines()[-1]


@pytest.mark.matrix
@pytest.mark.skipif(release(torch) < (2, 0), reason="too few operators take meta tensors")
def test_another_device_than_the_cpu():
    program = """
        import torch
        model = torch.nn.DataParallel(torch.nn.Linear(2, 1)).cuda()
        made = [model(torch.ones(3, 2)), torch.cuda.LongTensor([1]), torch.ones(1).type("torch.cuda.HalfTensor")]
        assert [it.device.type for it in made] == ["meta"] * 3 and made[2].dtype == torch.half
        assert torch.cuda.is_available() and torch.ones(1).device.type == "cpu"
    """
    python(program, **{**ON_CPU, "COMPATSHIM_DEVICE": "meta"})


@pytest.mark.matrix
def test_two_ranks_share_their_batch_statistics(tmp_path):
    done = run(sys.executable, PROGRAM.with_name("two_ranks.py"), cwd=tmp_path, **ON_CPU)
    assert done.stderr.count("requests for CUDA") == 1
