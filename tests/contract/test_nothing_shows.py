"""With every default patch on, a program that looks at the patched objects sees what it sees without the shim."""

import json
import sys
from pathlib import Path

import pytest
from support import run

KNOWN = (
    "random._index",  # A private helper that is replaced outright, since wrapping its public callers would slow them.
    "scipy.interpolate._interpolate.interp2d.__call__",  # The stub has none, and its instances must be callable.
)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    script = Path(__file__).with_name("observations.py")
    done = run(sys.executable, script, cwd=tmp_path_factory.mktemp("observations"), input="")
    return json.loads(done.stdout.splitlines()[-1])


def test_introspection_guarded_imports_and_malformed_calls_give_the_same(report):
    assert [it for it in report["differences"] if not it.startswith(KNOWN)] == []


def test_no_class_changes_its_relations(report):
    assert report["relations"] == []


def test_no_pickle_names_compatshim(report):
    assert report["pickles"] == []
