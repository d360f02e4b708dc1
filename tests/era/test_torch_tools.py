"""Compilers, pickles and current libraries, beside old code that uses torch."""

import json
import sys
from pathlib import Path

import pytest
from support import run

torchvision = pytest.importorskip("torchvision", minversion="0.17")

#: A library that is not old. It notes what it sees while old code calls it.
CURRENT = """
import torch
def observations(optimizer, parameter):
    optimizer.zero_grad()
    torch.manual_seed(0)
    order = next(iter(torch.utils.data.DataLoader(range(6), 6, shuffle=True))).tolist()
    drawn = torch.distributions.Categorical(torch.ones(4, 9)).sample().tolist()
    return [parameter.grad, order, drawn, (torch.tensor([3]) / 2).item(), torch.__version__, hasattr(torch, "rfft")]
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site-packages", numbered=False)
    (folder / "current.py").write_text(CURRENT)
    return folder


@pytest.fixture(scope="module")
def found(library):
    program = Path(__file__).with_name("programs") / "torch_tools.py"
    variables = {"COMPATSHIM": 1, "COMPATSHIM_ERA": "torch-1.4", "PYTHONPATH": library, "OMP_NUM_THREADS": 1}
    return json.loads(run(sys.executable, program, **variables).stdout)


def test_torch_compile_traces_old_code_whole_and_with_its_meaning(found):
    eager, compiled = found["compiled"]
    assert compiled == eager and eager[1:] == [[0, -2], [0, 2], 2, False]


def test_torchscript_warns_and_names_the_line(found):
    (warning,), line = found["scripted"]
    assert f"torch_tools.py:{line}: TorchScript" in warning and "torch.era.integer_division" in warning


def test_layers_that_old_code_made_can_be_scripted_and_traced(found):
    assert found["traced"] == [True, True, True]


def test_pickles_name_nothing_of_ours(found):
    assert found["pickled"] == [False, False]


def test_a_step_between_backward_passes_warns_once_and_only_then(found):
    healthy, (warning,) = found["stepped"]
    assert healthy == [] and "torch_tools.py" in warning and "gradients are wrong" in warning


def test_a_current_library_sees_today(found, library):
    import torch

    names = {}
    exec(CURRENT, names)
    parameter = torch.nn.Parameter(torch.ones(1))
    assert found["library"] == names["observations"](torch.optim.SGD([parameter], 0.1), parameter)


def test_a_real_mistake_raises_on_its_own_line(found):
    assert found["mistakes"] == [["RuntimeError", True], ["TypeError", True], ["RuntimeError", True]]


def test_probes_find_the_names_of_the_time_and_newer_ones(found):
    assert found["probes"] == [True, True, False]
