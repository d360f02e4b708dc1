"""Old C++ and Cython build unedited, and give what they gave on torch 1.4 and Cython 0.29."""

import json
import sys
from pathlib import Path

import pytest
from support import needs, run

needs("torch", "Cython")
HERE = Path(__file__).parent


def built(kind, folder, era, old="./"):
    command = sys.executable, HERE / "programs" / "build_and_call.py", kind
    done = run(*command, cwd=folder, timeout=900, COMPATSHIM=1, COMPATSHIM_ERA=era, COMPATSHIM_OLD=old)
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("kind", ["cpp", "cython"])
def test_values_are_the_recorded_ones(kind, tmp_path):
    assert built(kind, tmp_path, "torch-1.4") == json.loads((HERE / "recorded" / f"{kind}.json").read_text())


@pytest.mark.matrix
@pytest.mark.parametrize(("era", "old"), [("2023-08", "./"), ("torch-1.4", "")])
def test_cython_of_a_later_era_or_from_outside_the_project_keeps_true_division(era, old, tmp_path):
    assert built("cython", tmp_path, era, old)[:3] == ["-3.5", "3.5", "2.5"]
