"""What every declared behaviour must do, for whichever packages are installed."""

import ast
import importlib.util
import json
import re
import sys
from pathlib import Path

import pytest
from support import ROOT, run

from compatshim.diagnose import symptoms
from compatshim.era import parse_era
from compatshim.era.compiler import behaviours
from compatshim.source.changed import changed_lines

pytest.importorskip("torchvision", minversion="0.17")

INSTALLED = [it for it in behaviours() if it.package == "python" or importlib.util.find_spec(it.package)]
every_behaviour = pytest.mark.parametrize("behaviour", INSTALLED, ids=lambda it: it.id)


@pytest.fixture(scope="module")
def outcomes():
    program = Path(__file__).with_name("programs") / "reproduce.py"
    return json.loads(run(sys.executable, program, COMPATSHIM=1, OMP_NUM_THREADS=1).stdout)


@every_behaviour
def test_the_example_gives_its_old_value_under_its_era(outcomes, behaviour):
    assert outcomes[behaviour.id]["old"] == behaviour.old_value


@every_behaviour
def test_the_example_differs_today_exactly_where_the_behaviour_is_applied(outcomes, behaviour):
    found = outcomes[behaviour.id]
    assert (found["today"] != behaviour.old_value) == (found["state"] == "applied"), found


def test_explain_knows_the_errors_that_an_era_mends(outcomes):
    errors = {id: it["today"] for id, it in outcomes.items() if it["today"].startswith("Traceback")}
    unknown = [id.rpartition(".")[2] for id, error in errors.items() if not symptoms.faults_in(error)]
    # Any mistake can give the messages of the first three. The last is known by its line, which an example lacks.
    vague = {"argument_order", "color_jitter", "operators_by_name", "factorial_of_floats"}
    assert len(errors) > 40 and set(unknown) == vague


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("x.cuda(async=True)", "python.era.async_as_a_name"),
        ("import math; math.factorial(4.0)", "python.era.factorial_of_floats"),
    ],
)
def test_explain_knows_an_error_by_its_line(project, line, id):
    log = run(sys.executable, project.write("train.py", line), check=False).stderr
    assert [fault.id for fault in symptoms.faults_in(log)] == [id]


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("beam = scores.topk(3)[1] / size", "torch.era.integer_division"),
        ("labels = torch.full((4,), 1)", "torch.era.full_dtype"),
        ("F.grid_sample(x, grid)", "torch.era.align_corners"),
        ("F.interpolate(x, scale_factor=0.7)", "torch.era.recompute_scale_factor"),
        ("optimizer.zero_grad()", "torch.era.zero_grad"),
        ("torch.utils.data.DataLoader(data, shuffle=True)", "torch.era.shuffle_stream"),
        ("best.t().eq(labels)[:5].view(-1)", "torch.era.view_of_results"),
        ("np.uint8(200) + 100", "numpy.era.scalar_promotion"),
        ("F.grid_sample(x, grid, align_corners=True)", None),
        ("rate = correct / total", None),
        ("torch.full((4,), 1.0)", None),
    ],
)
def test_a_changed_line_is_found_in_the_source(line, id):
    tree = ast.parse(f"import random, torch, numpy as np, torch.nn.functional as F\n{line}")
    assert changed_lines(tree, parse_era("2019-06")) == ([(2, id)] if id else [])
    assert changed_lines(tree, parse_era("torch-2.16")) == []


def test_the_manual_has_the_current_table():
    table = run(sys.executable, ROOT / "tools" / "era" / "write_table.py", "--print").stdout
    assert table in (ROOT / "docs" / "eras.md").read_text(encoding="utf-8"), "run tools/era/write_table.py"
    assert len(re.findall(r"^\| `", table, re.MULTILINE)) == len(behaviours())


@pytest.mark.parametrize(
    ("era", "holds"), [("torch-1.4", True), ("2020-06", True), ("torch-1.5", False), ("2022", False)]
)
def test_a_date_gets_what_code_went_on_using_but_a_later_release_does_not(era, holds):
    assert ("torch.era.step_between_backward_passes" in [it.id for it in behaviours(parse_era(era))]) == holds
