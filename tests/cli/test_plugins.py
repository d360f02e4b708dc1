"""Needs torch, whose import is what reads the plugins, with PyYAML 6 and pip."""

import json
import shutil
import sys

import pytest
from support import ROOT, needs

#: The example mends a fault that the catalogue mends too.
WITHOUT_OURS = {"COMPATSHIM_DISABLE": "yaml.load_without_loader"}
BROKEN = {
    "raises": "raise RuntimeError('half installed')",
    "exits": "raise SystemExit(1)",
    "wrong_type": "PATCHES = ['text']",
    "takes_our_id": "from compatshim import Patch\n"
    "PATCHES = Patch('torch.batch_norm', fault='', fix='', apply=None, reproducer=None)",
}


@pytest.mark.matrix
def test_the_example_plugin_beside_broken_ones(workspace, tmp_path):
    source = shutil.copytree(ROOT / "examples/plugin", tmp_path / "source")
    install = "-m", "pip", "install", "--no-deps", "--target", workspace.packages, source
    workspace.start(sys.executable, *install, check=True)
    for name, text in BROKEN.items():
        workspace.plugin(name, text)
    workspace.write("train.py", "import torch, yaml\nprint(yaml.load('lr: 0.5'))\nyaml.load('1', yaml.SafeLoader)")

    done = workspace.compatshim("run", "--report", "train.py", **WITHOUT_OURS)
    assert done.stdout == "{'lr': 0.5}\n" and done.stderr.endswith("  yaml.default_loader  train.py:2\n")
    assert done.stderr.count("CompatShimWarning") == len(BROKEN) and "half installed" in done.stderr

    (verdict,) = json.loads(workspace.compatshim("doctor", "--json", "yaml.default_loader", **WITHOUT_OURS).stdout)[
        "patches"
    ]
    assert verdict["verdict"] == "fixed"
    assert "yaml.default_loader " in workspace.compatshim("explain", verdict["reason"]).stdout


def test_a_warning_names_the_module_that_came_too_early(workspace):
    needs("torch")
    workspace.write("early_model.py", "from torch import batch_norm")
    workspace.write("late_model.py", "from torch import batch_norm")
    done = workspace.start(
        sys.executable, "-W", "error::UserWarning", "-c", "import early_model, compatshim, late_model"
    )
    assert done.returncode == 0 and "late_model" not in done.stderr
    assert "too late for module early_model, which already holds the unpatched torch.batch_norm" in done.stderr
