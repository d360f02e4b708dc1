"""The era that a project's files and history give, and the limits that they leave open."""

import os
import subprocess
from datetime import date, datetime

import pytest
from support import environment

from compatshim.project import dating
from compatshim.project.evidence import series_on
from compatshim.project.project import Project

CODE = "import torch\n" + "x = 1\n" * 40


def commit(project, files, day):
    project.write(files)
    for words in ["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@a", "commit", "-m", "a"]:
        variables = environment(GIT_AUTHOR_DATE=f"{day}T12:00:00")
        subprocess.run(["git", *words], cwd=project.path, env=variables, check=True, capture_output=True)


def dated(folder, days=None):
    """The era, and the releases of torch at its limits."""
    found = dating.find_era(Project(folder), days and (lambda versions: {name: days[name] for name in versions}))
    return found and (found.era, found.limits and tuple(map(series_on, found.limits)))


@pytest.mark.parametrize(
    ("files", "era", "limits"),
    [
        ({"requirements.txt": "torch==1.4.0+cu92"}, "torch-1.4", None),
        ({"requirements.txt": "torchvision==0.5.0"}, "torch-1.4", None),
        ({"requirements.txt": "torch>=1.1"}, "2020-06-01", ("1.1", "1.5")),
        ({"requirements.txt": "torch<1.3,>=1.1"}, "torch-1.2", ("1.1", "1.2")),
        ({"requirements.txt": "torch==1.*"}, "2020-06-01", ("1.0", "1.5")),
        ({"requirements.txt": "torch==1.1; os_name == 'nowhere'\ntorch==1.4"}, "torch-1.4", None),
        (
            {"requirements.txt": "torch==1.4", "README.md": "PyTorch 1.1", "env.yml": "dependencies:\n- pytorch=1.2"},
            "torch-1.4",
            None,
        ),
        ({"requirements.txt": "torch>=1.0", "README.md": "Needs Python 3.6 and PyTorch v1.2.0."}, "torch-1.2", None),
        ({"README.md": "Tested on [PyTorch](https://a.invalid) 1.1 and 1.3."}, "torch-1.3", ("1.1", "1.3")),
        ({"README.md": "PyTorch 1.3+. It does not run on PyTorch 1.0."}, "2020-06-01", ("1.3", "1.5")),
        ({"README.md": "pytorch-lightning 1.0", "a.sh": "# pip install torch==1.0.0"}, "2020-06-01", ("0.4", "1.5")),
        (
            {"README.md": "## Train\npython a/train.py", "a/train.py": "", "a/README.md": "PyTorch 1.4"},
            "torch-1.4",
            None,
        ),
        ({"Dockerfile": "FROM pytorch/pytorch:1.4-cuda10.1-cudnn7-devel"}, "torch-1.4", None),
        # No line was written for this release, so a bot may have raised the pin.
        ({"requirements.txt": "torch==1.13.1"}, "torch-1.13", ("0.4", "1.13")),
    ],
)
def test_what_a_project_of_2020_says(project, files, era, limits):
    commit(project, {"train.py": CODE}, "2020-06-01")
    commit(project, files, "2024-01-01")
    assert dated(project.path) == (era, limits)


@pytest.mark.parametrize(
    ("line", "era"),
    [
        ("torch.compile(model)", "torch-2.0"),
        ("from torch.nn import SiLU", "torch-1.7"),
        ("torch.nn.CrossEntropyLoss(label_smoothing=0.1)", "torch-1.10"),
        ("def f(sizes: list[int]): ...", "torch-1.7"),
        ("if hasattr(torch, 'compile'):\n    torch.compile(model)", "2020-06-01"),
        ("torch.gesv(a, b)", "torch-1.1"),
    ],
)
def test_the_code_outranks_the_history(project, line, era):
    commit(project, {"train.py": CODE + line}, "2020-06-01")
    assert dated(project.path)[0] == era


def test_late_repairs_move_nothing_and_late_work_only_the_limit(project):
    commit(project, {"train.py": CODE}, "2019-06-01")
    commit(project, {"train.py": CODE + "# A typo.\n"}, "2024-03-01")
    assert dated(project.path) == ("2019-06-01", ("0.1", "1.1"))
    commit(project, {"more.py": "import torch\n" * 12}, "2024-03-02")
    assert dated(project.path) == ("2019-06-01", ("0.1", "2.2"))


def test_a_shallow_clone_gives_only_an_upper_limit(project, tmp_path):
    commit(project, {"train.py": CODE}, "2024-03-01")
    commit(project, {"train.py": CODE + "y = 1"}, "2025-03-05")
    subprocess.run(["git", "clone", "--depth=1", project.path.as_uri(), tmp_path / "clone"], check=True)
    assert dated(project.path)[1] == ("1.10", "2.2")
    assert dated(tmp_path / "clone") == ("2025-03-05", ("0.1", "2.6"))


def test_another_pin_is_only_a_lower_limit(project):
    days = {"termcolor": date(2011, 1, 13), "einops": date(2020, 2, 1)}
    assert dated(project.write({"train.py": CODE, "requirements.txt": "torch\ntermcolor==1.1.0"}), days) is None
    era, limits = dated(project.write({"requirements.txt": "einops==0.2"}), days)
    assert (era, limits[1]) == ("2020-02-01", series_on(date.today()))
    commit(project, {}, "2025-06-01")
    assert dated(project.path, days) == ("2025-06-01", ("2.0", "2.7"))


def test_an_archive_is_dated_by_its_files_and_a_fresh_copy_is_not(project):
    script = project.write({"train.py": ""}) / "train.py"
    assert dated(project.path) is None
    os.utime(script, (0, datetime(2020, 6, 1, 12).timestamp()))
    assert dated(project.path) == ("2020-06-01", ("0.1", "1.5"))


def test_the_history_follows_the_files_that_use_torch_through_a_move(project):
    commit(project, {"older/model.py": "import tensorflow\n" * 200}, "2018-02-01")
    commit(project, {"model.py": CODE}, "2019-06-01")
    (project.path / "model.py").unlink()
    commit(project, {"newer/model.py": CODE}, "2022-01-01")
    assert dated(project.path)[0] == "2019-06-01"
