"""What has not changed since the era means what it always did."""

import ast
import os
import shutil
import sysconfig
from pathlib import Path

import pytest

from compatshim.era import parse_era
from compatshim.era.compiler import behaviours
from compatshim.era.rewrite import rewrite
from compatshim.era.rules import Watched

#: Every rule is in force in the earliest era.
EARLIEST = "torch-1.0"


def rewritten(source):
    return rewrite(ast.parse(source), Watched(behaviours(parse_era(EARLIEST))))


def test_ordinary_python_gives_the_same_results(project):
    shutil.copy(Path(__file__).with_name("programs") / "language.py", project.folder)
    old, today = (
        project.python("language.py", **it).stdout for it in ({"COMPATSHIM_ERA": EARLIEST}, {"COMPATSHIM": 0})
    )
    assert old == today and "reflected" in old


@pytest.mark.parametrize(
    "source",
    [
        "def f(n):\n    total = 0.0\n    for i in range(n):\n        total += i / 3 + len(n) % 7\n    return total",
        "def f(a: A / B) -> A | None:\n    x: A | B = 1",
        "import numba\n@numba.njit\ndef f(x):\n    return x.max() / 2",
        "from numba import njit\ndef f(x):\n    return x / 2\nfast = njit(f)",
    ],
)
def test_what_cannot_change_or_must_not_stays_as_written(source):
    assert ast.dump(rewritten(source)) == ast.dump(ast.parse(source))


def test_a_chain_of_comparisons_evaluates_each_operand_once_and_stops_early(project):
    project.write(
        "train.py",
        """
        import numpy as np
        def seen(value):
            print("seen")
            return np.float32(value)
        def is_between(low):
            return bool(low < seen(0.1) < seen(1) > 0.5)
        print(is_between(0.1), is_between(0.2))
        """,
    )
    assert project.says("train.py") == ["seen", "seen", "seen", "True", "False"]


def test_numpy_scalars_are_noticed_inside_loops(project):
    project.write(
        "train.py",
        """
        import numpy as np
        def totals(pixels, box):
            total = 0
            for i, pixel in enumerate(pixels):
                total += pixel
                box[0] += pixels[i] * 2
            return total, box[0], [pixel + 100 for pixel in pixels][0]
        print(*totals(np.array([200, 100], np.uint8), [0]))
        """,
    )
    assert project.says("train.py") == ["300", "600", "300"]


@pytest.mark.matrix
@pytest.mark.parametrize(
    "name", "grammar augassign generators scope named_expressions fstring statistics fractions".split()
)
def test_pythons_own_tests_pass_as_old_code(project, name):
    source = Path(sysconfig.get_path("stdlib"), "test", f"test_{name}.py")
    if not source.exists():
        pytest.skip("this Python comes without its tests")
    shutil.copy(source, project.folder / "suite.py")
    variables = {"COMPATSHIM_ERA": EARLIEST, "COMPATSHIM_DISABLE": "python.era.*", "check": False}
    old, today = (project.python("-m", "unittest", "suite", **{**variables, **it}) for it in ({}, {"COMPATSHIM": 0}))
    assert failures(old) == failures(today), old.stderr


def failures(done):
    return [line for line in done.stderr.split(os.linesep) if line.startswith(("FAIL", "ERROR", "OK"))]
