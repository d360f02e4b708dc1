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


@every_patch
def test_the_reproducer_fails_without_it_exactly_where_the_gate_says(id):
    assert ("error" in outcome("stock", id)) == (outcome("shim_first", id).get("state") == "applied")


@every_patch
def test_its_symptoms_match_its_reproducers_error(id):
    error = outcome("stock", id).get("error", "")
    is_silent = error.rstrip().endswith("AssertionError") or " stock torch's slow loop" in error
    if error.startswith("died"):
        error = "Segmentation fault"  # What the shell says.
    found = [fault.id for fault in symptoms.faults_in(error)] if error else []
    # Without the shim, another patch's fault may keep the target from being imported at all.
    stops_earlier = found and re.search(rf'/{package_of(PATCHES[id])}/__init__.py", line \d+, in <module>', error)
    assert not error or is_silent or stops_earlier or id in found, error


@every_patch
def test_undo_restores_the_identical_objects(id):
    assert outcome("undo", id) == {"changed": []}


@pytest.mark.parametrize("patch", lifecycle.patches(), ids=lambda patch: patch.id)
def test_the_declaration_is_complete(patch):
    assert patch.trial_variables() or patch.reproducer.__module__.split(".", 2)[2] == patch.id
    assert patch.fault and patch.fix and patch.remedy and patch.link.startswith("https://")
    assert patch.releases or patch.probe or patch.rows or patch.if_missing or patch.trial_variables()
    assert not any(re.search(symptom, "") for symptom in patch.symptoms)
