"""Old code gives what it gave on the real releases. tools/era/record.py makes the recordings."""

import functools
import json
import math
import re
import sys
from pathlib import Path

import pytest
from support import run

from compatshim.era.compiler import behaviours

pytest.importorskip("torchvision", minversion="0.17")
pytest.importorskip("pandas")

HERE = Path(__file__).parent
ERAS = sorted(path.stem for path in HERE.glob("recordings/torch-*.jsonl"))
#: No release that had these can be installed, or they are the shim's own doing.
NOT_RECORDED = [
    "torch.era.first_of_a_scalar",
    "torch.era.masks_of_another_shape",
    "torch.era.size_average_attribute",
    "torch.era.torchscript_warning",
    "torch.era.volatile",
    "torch.era.weight_dropout",
]
IN_CI = ["torch-1.4"]
every_era = pytest.mark.parametrize(
    "era", [pytest.param(era, marks=[] if era in IN_CI else pytest.mark.matrix) for era in ERAS]
)


def recorded(era, kind):
    entries = map(json.loads, (HERE / "recordings" / f"{era}.jsonl").read_text().splitlines())
    return {entry["name"]: entry["gave"] for entry in entries if entry.get("kind") == kind}


@functools.lru_cache(maxsize=None)
def replayed(era):
    command = sys.executable, HERE / "programs" / "observe.py", "training", "snippets", "examples"
    examples = json.dumps(list(recorded(era, "examples")))
    variables = {"COMPATSHIM": 1, "COMPATSHIM_ERA": era, "OMP_NUM_THREADS": 1}
    return json.loads(run(*command, input=examples, **variables).stdout)


def is_close(old, new):
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_close, old, new))
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-3, abs_tol=1e-5) or (math.isnan(old) and math.isnan(new))
    return old == new and type(old) is type(new)


def differences(era, kind):
    found = replayed(era)[kind]
    return {name: (old, found[name]) for name, old in recorded(era, kind).items() if not is_close(old, found[name])}


def known_differences(era):
    """The snippets that ran on this release, and are marked as differing on it."""
    lines = (HERE / "programs" / "snippets.txt").read_text().splitlines()
    marks = [(re.match(r"# differs( on [\d. ]+)?: ", above), line) for above, line in zip(lines, lines[1:])]
    known = {line for mark, line in marks if mark and (not mark[1] or era[len("torch-") :] in mark[1].split())}
    return known & recorded(era, "snippets").keys()


@every_era
def test_training_programs_give_their_old_losses(era):
    assert len(recorded(era, "training")) >= 10
    assert differences(era, "training") == {}


@every_era
def test_snippets_give_their_old_values(era):
    known = known_differences(era)
    assert {name: values for name, values in differences(era, "snippets").items() if name not in known} == {}
    assert known - differences(era, "snippets").keys() == set(), "these marks are no longer needed"


@every_era
def test_each_behaviour_holds_in_just_the_eras_that_had_it(era):
    versions = [it.example for it in behaviours() if it.id.endswith(".version")]  # A build adds "+cu102" and the like.
    assert {text: values for text, values in differences(era, "examples").items() if text not in versions} == {}


def test_each_old_value_was_recorded_on_a_real_release():
    seen = {pair for path in HERE.glob("recordings/*.jsonl") for pair in recorded(path.stem, "examples").items()}
    assert sorted(it.id for it in behaviours() if (it.example, it.old_value) not in seen) == NOT_RECORDED
