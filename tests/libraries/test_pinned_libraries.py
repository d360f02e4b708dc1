"""Real pinned libraries do real work on this torch with the shim, and fail without it.

A program's `# needs:` lines list its pins, which are installed without their dependencies; `# env:` its variables.
"""

import re
import sys
from pathlib import Path

import pytest
from support import needs, overlay, run

needs("torch", "torchvision", "scipy", "yaml", "requests", "tqdm")

IN_CI = "gpytorch", "lightning"
PROGRAMS = [
    pytest.param(program, id=program.stem, marks=() if program.stem.startswith(IN_CI) else pytest.mark.matrix)
    for program in sorted(Path(__file__).with_name("programs").glob("*.py"))
]


def header(program, key):
    return " ".join(re.findall(rf"^# {key}: (.*)", program.read_text(), re.MULTILINE)).split()


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_library_is_revived(program, tmp_path):
    variables = dict(setting.split("=") for setting in header(program, "env"))
    variables["PYTHONPATH"] = overlay(*header(program, "needs"))
    run(sys.executable, program, cwd=tmp_path, COMPATSHIM=1, COMPATSHIM_STRICT=1, **variables)
    assert run(sys.executable, program, cwd=tmp_path, check=False, COMPATSHIM=0, **variables).returncode == 1
