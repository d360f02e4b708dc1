"""Compilers, pickles and current libraries, beside old code that uses torch."""

import json
import sys
from pathlib import Path

import pytest
from support import run

torch = pytest.importorskip("torch")
pytest.importorskip("cloudpickle")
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


@pytest.mark.parametrize("name", ["halve", "rounded", "with_a_class", "module"])
def test_torchscript_divides_as_python_does_under_the_era(found, name):
    for python, scripted, loaded in found["scripted"][0][name]:
        assert python == scripted == loaded and isinstance(python, list)


def test_torchscript_refuses_what_it_cannot_give_and_names_the_line(found):
    functions, (warning,) = found["scripted"]
    for name, id in ("bounded", "clamp_dtype"), ("inverted", "integer_division"):
        whole, floats = functions[name]
        assert floats[0] == floats[1] == floats[2]
        assert all(f"cannot give this line its old meaning (torch.era.{id})" in it for it in whole[1:])
    refusal, line = functions["filled"]
    assert f"torch_tools.py:{line}: TorchScript cannot" in refusal
    assert "torch.era.argmax_ties" in warning


def test_a_graph_from_fx_has_the_old_meaning(found):
    assert found["fx"] == [[[1, 1]] * 5, False]


def test_a_function_keeps_its_era_wherever_it_is_stored_or_handed(found):
    assert found["stored"] == [3] * 23


def test_what_is_saved_by_value_keeps_the_era_and_loads_without_the_shim(found):
    data, under_the_era = found["by_value"]
    assert under_the_era == [1] and b"compatshim" not in bytes.fromhex(data)
    loading = "import pickle, torch; print(pickle.loads(bytes.fromhex(input()))(torch.tensor([7])).item())"
    assert run(sys.executable, "-c", loading, input=data, COMPATSHIM=0).stdout == "1.75\n"


def test_layers_that_old_code_made_can_be_scripted_and_traced(found):
    assert found["traced"] == [True, True, True]


def test_pickles_name_nothing_of_ours(found):
    assert found["pickled"] == [False, False]


def test_a_step_between_backward_passes_warns_once_and_only_then(found):
    healthy, (warning,) = found["stepped"]
    assert healthy == [] and "torch_tools.py" in warning and "gradients are wrong" in warning


def test_a_current_library_sees_today(found, library):
    names = {}
    exec(CURRENT, names)
    parameter = torch.nn.Parameter(torch.ones(1))
    assert found["library"] == names["observations"](torch.optim.SGD([parameter], 0.1), parameter)


def test_a_real_mistake_raises_on_its_own_line(found):
    assert found["mistakes"] == [["RuntimeError", True], ["TypeError", True], ["RuntimeError", True]]


def test_probes_find_the_names_of_the_time_and_newer_ones(found):
    assert found["probes"] == [True, True, False]
