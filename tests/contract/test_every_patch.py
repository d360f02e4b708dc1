"""What every declared patch must do, on whichever targets this environment has."""

import functools
import importlib.util
import json
import re
import sys
from pathlib import Path

import pytest
from support import run

from compatshim.diagnose import symptoms
from compatshim.engine import lifecycle, state


def package_of(patch):
    name = patch.id.partition(".")[0]
    return name if name in state.packages else patch.target.partition(".")[0]


def preload(id):
    return "torch" if id.startswith(("torch", "timm", "transformers", "lightning", "pytorch_lightning")) else ""


def can_be_tried(patch):
    needed = preload(patch.id) if patch.if_missing else package_of(patch)
    return needed in ("", "python") or importlib.util.find_spec(needed)


# Those that need variables, such as an era, have suites of their own.
PATCHES = {patch.id: patch for patch in lifecycle.patches() if can_be_tried(patch) and not patch.trial_variables()}
VARIABLES = {
    "stock": {"COMPATSHIM": "0"},
    "shim_first": {"COMPATSHIM_ENABLE": "*", "COMPATSHIM_STRICT": "1"},
    "target_first": {"COMPATSHIM_STRICT": "1"},
    "undo": {"COMPATSHIM_ENABLE": "*", "COMPATSHIM_STRICT": "1"},
}
every_patch = pytest.mark.parametrize("id", PATCHES)


@functools.lru_cache(maxsize=None)
def outcomes(trial, preloaded):
    targets = {
        id: "" if patch.early or patch.if_missing or patch.target == "python" else patch.target
        for id, patch in PATCHES.items()
        if preload(id) == preloaded
    }
    script = Path(__file__).with_name("trials.py")
    # One thread, because OpenMP's pool does not survive a fork.
    done = run(
        sys.executable,
        script,
        trial,
        preloaded,
        json.dumps(targets),
        timeout=900,
        OMP_NUM_THREADS=1,
        **VARIABLES[trial],
    )
    return json.loads(done.stdout)


def outcome(trial, id):
    found = outcomes(trial, preload(id))[id]
    if "unavailable" in found:
        pytest.skip(found["unavailable"])
    return found


@every_patch
@pytest.mark.parametrize("order", ["shim_first", "target_first"])
def test_the_reproducer_passes_with_the_patch(order, id):
    found = outcome(order, id)
    assert found.get("state") in ("applied", "skipped"), found.get("error", found)


def error_without_it(id):
    """What the reproducer raises without the shim, or without this one patch if its package then cannot be imported."""
    error = outcome("stock", id).get("error", "")
    package = package_of(PATCHES[id])
    if re.search(rf'/{package}/__init__.py", line \d+, in <module>', error) and not shows_its_fault(id, error):
        trial = Path(__file__).with_name("trials.py"), "shim_first", "", json.dumps({id: ""})
        return json.loads(run(sys.executable, *trial, COMPATSHIM_DISABLE=id).stdout)[id].get("error", "")
    return error


def shows_its_fault(id, error):
    """Whether the error is one that the patch declares, or else a wrong value that its own reproducer has found."""
    if error.startswith("died"):
        error = "Segmentation fault"  # What the shell says.
    innermost = "".join(re.findall(r'File "(.+)\.py", line \d+', error)[-1:])
    is_its_assertion = innermost.endswith(id.replace(".", "/")) and "\nAssertionError" in error
    return is_its_assertion or id in [fault.id for fault in symptoms.faults_in(error)]


@every_patch
def test_the_reproducer_shows_the_declared_fault_exactly_where_the_gate_says(id):
    error = error_without_it(id)
    if outcome("shim_first", id)["state"] == "applied":
        assert error and shows_its_fault(id, error), error
    else:
        assert not error


@every_patch
def test_undo_restores_the_identical_objects(id):
    assert outcome("undo", id) == {"changed": []}


@pytest.mark.parametrize("patch", lifecycle.patches(), ids=lambda patch: patch.id)
def test_the_declaration_is_complete(patch):
    assert patch.trial_variables() or patch.reproducer.__module__.split(".", 2)[2] == patch.id
    assert patch.fault and patch.fix and patch.remedy and patch.link.startswith("https://")
    assert patch.releases or patch.probe or patch.rows or patch.if_missing or patch.trial_variables()
    assert not any(re.search(symptom, "") for symptom in patch.symptoms)
