"""Each case fails on the newest release, and with the shim gives what an old release gave."""

import functools
import importlib.util
import json
import math
import re
import sys
from importlib import metadata
from pathlib import Path

import pytest
from support import run

CASES = Path(__file__).with_name("cases")
SLOW_TO_IMPORT = ("librosa", "transformers", "timm", "pytorch_lightning", "torch_geometric")


#: These cases need a later release than that of mid-2024: Pillow's bitmap font, and the patches' own limits.
NOT_BEFORE_2025 = ("drawing", "intervals_rotations_and_entries", "files_of_0_4")
#: These make calls that are mistakes in today's code, and so need an era.
FOR_OLD_CODE = ("binary_fromstring", "float_count", "folds", "loose_images", "ssim_of_floats")
IS_RECENT = bool(importlib.util.find_spec("numpy")) and not metadata.version("numpy").startswith("1.")
on_recent_releases = pytest.mark.skipif(not IS_RECENT, reason="needs the newest releases")


def answers(package):
    return {
        case: value for case, value in json.loads((CASES / f"old_{package}.json").read_text()).items() if case != "#"
    }


@functools.lru_cache(maxsize=None)
def results(package, which, era=""):
    if not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed")
    variables = {"COMPATSHIM_STRICT": 1, "MPLBACKEND": "agg", "OMP_NUM_THREADS": 1, "COMPATSHIM_ERA": era}
    done = run(sys.executable, CASES / "running.py", CASES / f"old_{package}.py", which, **variables)
    return json.loads(done.stdout)


def differences(found, wanted, place="result"):
    if isinstance(wanted, dict) and isinstance(found, dict) and found.keys() == wanted.keys():
        return [it for key in wanted for it in differences(found[key], wanted[key], f"{place}[{key!r}]")]
    if isinstance(wanted, list) and isinstance(found, list) and len(found) == len(wanted):
        return [it for at, pair in enumerate(zip(found, wanted)) for it in differences(*pair, f"{place}[{at}]")]
    if isinstance(wanted, float) and isinstance(found, float):
        is_same = math.isclose(found, wanted, rel_tol=1e-6, abs_tol=1e-9) or (math.isnan(found) and math.isnan(wanted))
    else:
        is_same = found == wanted and type(found) is type(wanted)
    return [] if is_same else [f"{place} is {found!r}, but was {wanted!r}"]


PACKAGES = [file.stem[len("old_") :] for file in sorted(CASES.glob("old_*.py"))]
EVERY_CASE = [
    pytest.param(
        package,
        case,
        marks=[pytest.mark.matrix] * (package in SLOW_TO_IMPORT) + [on_recent_releases] * (case in NOT_BEFORE_2025),
    )
    for package in PACKAGES
    for case in answers(package)
]


@pytest.mark.parametrize("package, case", EVERY_CASE)
def test_the_shim_gives_what_the_old_release_gave(package, case):
    found = results(package, "shim")
    if case in FOR_OLD_CODE:
        assert "error" in found[case] or not IS_RECENT
        found = results(package, "shim", era="2024")
    assert found.keys() == answers(package).keys(), "run `python -m tools.tables.answers`"
    if absent := re.fullmatch(
        r"ModuleNotFoundError: No module named '(matplotlib|scipy)'", found[case].get("error", "")
    ):
        pytest.skip(f"the case also needs {absent[1]}")
    assert "error" not in found[case]
    assert differences(found[case]["value"], answers(package)[case]) == []


@pytest.mark.matrix
@on_recent_releases
@pytest.mark.parametrize("package, case", EVERY_CASE)
def test_the_case_fails_without_the_shim(package, case):
    assert "error" in results(package, "stock")[case]
