"""compare, with the real torch 1.4 as the old side."""

import io
import math
import sys
import xml.etree.ElementTree as ElementTree

import pytest
from support import environment, run, stack_python

from compatshim.cli import curves
from compatshim.environment.old_stack import releases_of
from compatshim.project import SetupError
from compatshim.training import comparison
from compatshim.training.comparison import Comparison, Side

#: It sets no seed, names CUDA, and keeps a cache. Each fault is planted on the new side, in the line that names it.
TRAIN = """\
import os, time
import numpy as np
import torch
from torch import nn
fault = os.environ.get("FAULT")
assert torch.cuda.is_available() and not os.path.exists("cache")
open("cache", "w").close()
started = time.time()
words = sorted({"a", "b"}) if fault != "set" else list({"c", "d"})


class Data(torch.utils.data.Dataset):
    def __init__(self):
        self.rows = np.random.rand(32, 4).astype("float32") + ord(words[0]) / 100

    def __len__(self):
        return 32

    def __getitem__(self, at):
        row = self.rows[at] * (1.1 if fault == "worker" else 1)
        return torch.from_numpy(row)


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.FloatTensor(8))
        self.first, self.norm, self.last = nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Linear(8, 1)
        nn.init.constant_(self.scale, 0.9 if fault == "initial" else 1)

    def forward(self, x):
        x = self.norm(self.first(x))
        x = x * 0.5 + (x.detach() if fault == "gradient" else x) * 0.5
        x = torch.tanh(x * (1.01 if fault == "output" and step == 2 else 1))
        return self.last(nn.functional.dropout(x * self.scale))


model = Model().cuda()
optimizer = torch.optim.Adam(model.parameters(), 0.01, eps=1e-2 if fault == "update" else 1e-8)
for step, batch in enumerate(torch.utils.data.DataLoader(Data(), 8, shuffle=True, num_workers=1)):
    torch.rand(1 if fault == "draw" and step == 1 else 0)
    optimizer.param_groups[0]["lr"] *= 0.5 if fault == "rate" and step == 2 else 1
    weight = 2 if fault == "number" else 1
    loss = model(batch.to("cuda")).exp().mean() * weight
    loss = loss + (time.time() % 1 if fault == "time" else 0)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
"""


@pytest.fixture
def compare(project, monkeypatch):
    monkeypatch.chdir(project.folder)

    def compare(source=TRAIN, fault="", steps=4, **variables):
        project.write("train.py", source)
        variables = {"COMPATSHIM_ERA": "torch-1.4", "COMPATSHIM_DEVICE": "cpu", "FAULT": fault, **variables}
        old = Side([str(stack_python("torch-1.4")), "train.py"], environment())
        new = Side([sys.executable, "train.py"], environment(**variables))
        return Comparison(old, new, project.folder, "torch-1.4", steps, 240, print).run()

    return compare


def line_with(text):
    return "train.py:" + str(next(at for at, line in enumerate(TRAIN.splitlines(), 1) if text in line))


def test_the_runs_agree_while_only_one_step_fits_on_the_disk(compare, project, monkeypatch):
    monkeypatch.setattr(comparison, "MOST_BYTES", 1)
    outcome = compare()
    assert outcome.verdict in ("same", "rounding") and outcome.place is None
    assert len(outcome.losses["old"]) == len(outcome.losses["new"]) == 4 and outcome.seconds_per_step["old"] > 0
    assert not (project.folder / "cache").exists()


def test_the_line_and_the_known_change_are_named(compare):
    source = "import torch\nw = torch.ones(1, requires_grad=True)\nfor step in range(4):\n"
    source += "    y = (torch.tensor([step]) /\n         4).float()\n    (w * y).sum().backward()\n"
    outcome = compare(source, COMPATSHIM_DISABLE="torch.era.integer_division")
    assert (outcome.verdict, outcome.step, outcome.place) == ("differs", 1, "train.py:4")
    assert outcome.losses == {"old": [0, 0, 0, 0], "new": [0, 0.25, 0.5, 0.75]}
    assert [id for id, _ in outcome.causes] == ["torch.era.integer_division"]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("fault", "step", "what", "line"),
    [
        ("set", 0, "a batch", '"set"'),
        ("worker", 0, "a batch", '"worker"'),
        ("initial", 0, "an initial weight", '"initial"'),
        ("gradient", 0, "a gradient", '"gradient"'),
        ("output", 2, "an output", '"output"'),
        ("update", 1, "an update of the weights", '"update"'),
        ("draw", 1, "a random draw", '"draw"'),
        ("rate", 2, "the learning rate", '"rate"'),
        ("number", 0, "the loss", '"number"'),
    ],
)
def test_a_planted_fault_is_found_at_its_line(compare, fault, step, what, line):
    outcome = compare(fault=fault)
    assert (outcome.verdict, outcome.step, outcome.what, outcome.place) == ("differs", step, what, line_with(line))


@pytest.mark.matrix
def test_a_program_that_differs_from_itself(compare):
    assert compare(fault="time").verdict == "unrepeatable"


@pytest.mark.matrix
def test_being_compared_changes_no_number(compare, project):
    source = "import numpy, torch; torch.manual_seed(1); numpy.random.seed(1)\n"
    source += "".join(line for line in TRAIN.splitlines(True) if "cache" not in line)
    source = source.replace(".cuda()", "").replace('.to("cuda")', "") + "    print(loss.item())\n"
    outcome = compare(source)
    for side, python in ("old", stack_python("torch-1.4")), ("new", sys.executable):
        printed = run(python, "train.py", cwd=project.folder, COMPATSHIM_ERA="torch-1.4").stdout
        assert outcome.losses[side] == [float(loss) for loss in printed.split()]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("\nimport apex", "fails on the old stack at train.py:2: ModuleNotFoundError: No module named 'apex'"),
        ("pass", "on the old stack the program ended without a backward pass"),
    ],
)
def test_it_says_which_side_does_not_run(compare, source, complaint):
    with pytest.raises(SetupError, match=complaint):
        compare(source)


def test_the_releases_of_a_python_without_importlib_metadata():
    releases = releases_of(stack_python("torch-1.4"))
    assert releases["torch"] == "1.4.0" and releases["python"].startswith("3.7.")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--plot", "losses.txt"], "takes an .svg or .png file"),
        (["--device", "mps"], "both sides on the CPU"),
        (["--against", "nowhere/python"], "there is no program nowhere/python"),
    ],
)
def test_bad_options_are_refused_before_anything_is_built(project, options, complaint):
    project.write("train.py", "")
    done = run(sys.executable, "-m", "compatshim", "compare", *options, "train.py", cwd=project.folder, check=False)
    assert done.returncode and complaint in " ".join(done.stderr.split()) and not (project.folder / ".venv").exists()


def test_the_curves():
    from PIL import Image

    losses = {"old": [2.0, 1.0, 0.0], "new": [2.0, math.nan, 1.0]}
    assert curves.as_text(losses, 80, height=3)[:3] == [
        "          2 |*",
        "            |   o  n",
        "          0 |      o",
    ]
    assert len(ElementTree.fromstring(curves.as_svg(losses)).findall("{*}polyline")) == 5
    picture = Image.open(io.BytesIO(curves.as_png(losses)))
    assert {colour for _, colour in picture.getcolors()} >= {(0x99, 0xBB, 0xDD), (0xCC, 0x44, 0)}
    assert curves.as_png({"old": [math.inf], "new": [-1e-30]}) and curves.as_text({"old": [1.0], "new": [1.0]}, 10)
