"""Every row of every table holds on the installed releases."""

import importlib.util
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from stacks import STACKS
from support import ROOT, run

sys.path.insert(0, str(ROOT))
from tools.tables import counts
from tools.tables.releases import DISTRIBUTIONS

sys.path.pop(0)
NEWEST = STACKS["ecosystem"].packages.replace("_", "-").split()
QUICK = ("numpy", "scipy", "pandas", "sklearn", "skimage", "PIL", "matplotlib", "networkx", "h5py")


def output_of(script, package, *arguments):
    if not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed")
    script = Path(__file__).with_name(script)
    return run(sys.executable, script, package, *arguments, COMPATSHIM_STRICT=1, MPLBACKEND="agg").stdout.splitlines()


@pytest.mark.parametrize(
    "package", [pytest.param(it, marks=[pytest.mark.matrix] * (it not in QUICK)) for it in DISTRIBUTIONS]
)
def test_every_row_is_served_or_really_gone(package):
    faults = output_of("check_rows.py", package)
    # Between two recorded releases a name may not have gone yet, or may have come back.
    distribution = DISTRIBUTIONS[package]
    is_newest = f"{distribution}=={version(distribution)}".replace("_", "-") in NEWEST
    assert [it for it in faults if is_newest or "is listed as removed" not in it] == []


@pytest.mark.parametrize(
    "package", [pytest.param(it, marks=[pytest.mark.matrix] * (it != "numpy")) for it in DISTRIBUTIONS]
)
def test_a_program_that_only_looks_sees_no_row(package):
    stock, shim = (output_of("look_around.py", package, which) for which in ("stock", "shim"))
    assert stock
    assert sorted(set(stock) ^ set(shim)) == []


def test_the_counts_in_the_docs_are_current():
    assert counts.table() in counts.PAGE.read_text(encoding="utf-8")


def test_importing_the_shim_after_the_libraries_warns_of_nothing():
    pytest.importorskip("sklearn")
    assert run(sys.executable, "-c", "import scipy.stats, sklearn.svm, compatshim").stderr == ""
