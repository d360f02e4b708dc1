import json
import math
import sys
from pathlib import Path

import pytest
from support import run

HERE = Path(__file__).parent


def agrees(ours, real):
    if isinstance(ours, list) and isinstance(real, list):
        return len(ours) == len(real) and all(map(agrees, ours, real))
    if isinstance(ours, float) and isinstance(real, float):
        return math.isclose(ours, real, rel_tol=1e-4, abs_tol=1e-5) or (math.isnan(ours) and math.isnan(real))
    return ours == real


@pytest.fixture
def differences(tmp_path):
    """Runs a program of programs/ with the shim, and gives the results that differ from the real packages'."""

    def compare(program, recording=None, **variables):
        done = run(sys.executable, HERE / "programs" / f"{program}.py", cwd=tmp_path, COMPATSHIM=1, **variables)
        ours, real = (
            json.loads(done.stdout),
            json.loads((HERE / "recorded" / f"{recording or program}.json").read_text()),
        )
        assert ours.keys() == real.keys(), "the recording is out of date: see tests/missing/record.sh"
        return {name: (ours[name], real[name]) for name in real if not agrees(ours[name], real[name])}

    return compare
