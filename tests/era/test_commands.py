"""A behaviour shows in every command."""

import json

import pytest

ID = "numpy.era.scalar_promotion"


def compatshim(project, *arguments, era=None):
    return project.python("-m", "compatshim", *arguments, COMPATSHIM_ERA=era)


def test_run_reports_the_first_line_that_used_it(project):
    project.write("train.py", "print(is_old())")
    done = compatshim(project, "run", "--era", "2020", "--report", "train.py")
    assert done.stdout == "True\n" and [ID, "train.py:3"] in [line.split() for line in done.stderr.splitlines()]


@pytest.mark.matrix
def test_status_says_whether_the_era_has_it(project):
    for era, state in ("2020", "applied"), ("2025", "disabled"):
        lines = compatshim(project, "status", era=era).stdout.splitlines()
        assert [ID, state] in [line.split()[:2] for line in lines]


def test_doctor_proves_it_without_an_era_being_set(project):
    assert compatshim(project, "doctor", ID).stdout.split()[:2] == [ID, "fixed"]


def test_explain_finds_it_from_the_error_and_names_an_era(project):
    project.write("train.py", "import numpy\nnumpy.array([[1], [2, 3]])")
    error = project.python("train.py", COMPATSHIM_ERA=None, check=False).stderr
    explanation = compatshim(project, "explain", error).stdout
    assert "numpy.era.ragged_arrays" in explanation and "--era" in explanation


def test_scan_lists_the_line(project):
    project.write("train.py", "import numpy as np\nnp.uint8(200) + 100")
    report = compatshim(project, "scan", "--json", "--era", "2020", "train.py").stdout
    assert ID in json.dumps(json.loads(report)["findings"])
