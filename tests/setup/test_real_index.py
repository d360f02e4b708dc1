"""setup and try with torch in the environment, against the real index."""

import json
import subprocess
import sys

import pytest
from support import environment, needs, run

needs("torch")

TRAIN = """
import importlib, os, sys, torch, paper, helper_of_its_time
importlib.import_module("easy" + "dict")
torch.distributed.init_process_group("gloo")
model = getattr(torch.nn.Linear(1, 1, bias=False), "cu" + "da")()
torch.nn.init.ones_(model.weight)
optimizer = torch.optim.SGD(model.parameters(), 0.25)
open(sys.argv[1]).close()
for step in range(5):
    torch.save(model, "last.pt")
    optimizer.zero_grad()
    model(torch.ones(1) * (torch.tensor(3) / 2).item()).pow(2).sum().backward()
    optimizer.step()
print("finished with", helper_of_its_time.YEAR)
"""
SETUP = "from setuptools import setup\nsetup(name='{0}', version='1', packages=['{0}'])\n"


def library_with_two_commits(folder):
    (folder / "helper_of_its_time").mkdir(parents=True)
    (folder / "setup.py").write_text(SETUP.format("helper_of_its_time"))
    for year in 2019, 2023:
        (folder / "helper_of_its_time/__init__.py").write_text(f"YEAR = {year}")
        for words in ["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@a", "commit", "-m", "a"]:
            variables = environment(GIT_COMMITTER_DATE=f"{year}-06-01T12:00:00")
            subprocess.run(["git", *words], cwd=folder, env=variables, check=True, capture_output=True)
    return f"git+{folder.as_uri()}#egg=helper_of_its_time"


def test_from_a_bare_folder_to_training(project, tmp_path):
    files = {
        "requirements.txt": f"torch==1.4.0\n{library_with_two_commits(tmp_path / 'library')}\n",
        "setup.py": "open('paper/version.py', 'w').close()\n" + SETUP.format("paper"),
        "paper/__init__.py": "from . import version",
        "train.py": TRAIN,
        "last.pt": "ninety epochs",
    }
    folder = project.write(files)

    def attempt(*words):
        done = run(sys.executable, "-m", "compatshim", "try", "--json", *words, cwd=folder, check=False, timeout=900)
        result = json.loads(done.stdout or pytest.fail(done.stderr))
        assert done.returncode == (not result["trained"])
        return result

    result = attempt("train.py", "absent.csv")
    assert [it["what"].split()[:2] for it in result["mends"]] == [
        ["install", "easydict"],
        ["start", "it"],
        ["set", "--device"],
    ]
    assert (result["fault"], result["place"]) == ("data", "train.py:8") and "absent.csv" in result["error"]

    result = attempt("train.py", "train.py")
    assert result["losses"] == [1, 0.25, 0.0625]  # Since 3 / 2 was 1.
    assert {name: (folder / name).read_text() for name in files} == files
    assert "finished with 2019" in run("sh", "-c", result["command"], cwd=folder).stdout


def test_builds_that_did_not_help_are_not_repeated_for_the_next_remedy(project, tmp_path):
    counter = tmp_path / "builds"
    failing = f"open({str(counter)!r}, 'a').write('x')\nraise SystemExit('error: no ext_modules')"
    files = {
        "train.py": "import ops\nimport ops.compiled",
        "ops/__init__.py": "",
        "ops/setup.py": f'name = "ops"\n{failing}',
        "other/setup.py": failing,
    }
    folder = project.write({"requirements.txt": "", **files})
    done = run(sys.executable, "-m", "compatshim", "try", "train.py", cwd=folder, check=False)
    assert "Remedy: build the compiled code" in done.stderr
    assert counter.read_text() == "xxx"  # The likely one at first, and then both.


@pytest.mark.parametrize("pins", ["pytorch-lightning==1.7.6", "hydra-core==1.0.6"])
def test_releases_whose_metadata_only_old_pip_took(project, pins):
    folder = project.write({"requirements.txt": f"torch==1.12.1\n{pins}"})
    report = json.loads(run(sys.executable, "-m", "compatshim", "setup", "--dry-run", "--json", folder).stdout)
    assert report["versions"][pins.partition("==")[0]] == pins.partition("==")[2]
