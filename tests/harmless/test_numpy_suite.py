import re
import sys

import pytest
from support import run

#: NumPy's tests that a call which it once took is refused: a float as linspace's count, and NaN as a print threshold.
ASSERT_REMOVAL = r"TestLinspace::test_corner|TestPrintOptions::test_bad_args"


def verdicts(shim, folder):
    suites = "numpy._core", "numpy.lib", "numpy.tests"
    options = "-m", "not slow", "-rA", "--tb=no", "-p", "no:cacheprovider", "-q"
    done = run(
        sys.executable,
        "-m",
        "pytest",
        "--pyargs",
        *suites,
        *options,
        cwd=folder,
        check=False,
        timeout=3000,
        COMPATSHIM=shim,
    )
    found = re.findall(r"^(PASSED|FAILED|ERROR|XFAIL|XPASS) (\S+?::[^\s\[]+)", done.stdout, re.MULTILINE)
    return sorted((test, verdict) for verdict, test in found)


@pytest.mark.matrix
def test_numpys_own_suite_differs_only_where_it_asserts_a_removal(tmp_path, report):
    stock, shimmed = verdicts(0, tmp_path), verdicts(1, tmp_path)
    assert len(stock) == len(shimmed) > 30_000
    changed = sorted({test for test, _ in set(stock) ^ set(shimmed)})
    report(f"{len(stock)} tests, changed: {changed}")
    assert [test for test in changed if not re.search(ASSERT_REMOVAL, test)] == []
