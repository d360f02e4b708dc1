"""In an environment from `setup`, old code is what was present then."""

import json
import shutil

import pytest
import support

from compatshim.era import precompile, record, snapshot

TRAIN = """\
import numpy as np


def brighten(pixel):
    brighter = pixel + 100
    return int(brighter)


level = np.uint8(200)
raised = level + 100
print(int(raised))
print(brighten(level))
"""
NEW = "import numpy as np\nprint(int(np.uint8(250) + 10))\n"


@pytest.fixture
def old(project, environment):
    project.write("train.py", TRAIN)
    environment.store(era="2020-03")
    snapshot.take(environment.folder, project.folder, [])
    return project


def test_what_was_present_is_old_and_the_rest_is_new(old, environment):
    old.write("evaluate.py", NEW)
    old.write("../elsewhere/train.py", NEW)
    assert environment.says("train.py") == ["300", "300"]
    for script in "evaluate.py", "../elsewhere/train.py":
        done = environment.python(script)
        assert (done.stdout, done.stderr) == ("4\n", "")


def test_a_named_era_and_an_environment_without_a_record_take_the_whole_project(old, environment):
    old.write("evaluate.py", NEW)
    assert environment.says("evaluate.py", COMPATSHIM_ERA="2020-03") == ["260"]
    assert environment.says("-m", "compatshim", "run", "--era", "2020-03", "evaluate.py") == ["260"]
    assert environment.says("-m", "compatshim", "run", "evaluate.py") == ["4"]
    shutil.rmtree(environment.folder / record.FOLDER)
    assert environment.says("evaluate.py") == ["260"]


def test_old_code_keeps_its_meaning_when_copied_moved_or_reformatted(old, environment):
    reformatted = TRAIN.replace("pixel + 100", "(pixel\n  +  0x64)  # Mine.").replace("    ", "\t")
    old.write("../elsewhere/again.py", f'"""A copy."""\nimport os\n{reformatted}')
    (old.folder / "train.py").rename(old.folder / "moved.py")
    for script in "moved.py", "../elsewhere/again.py":
        done = environment.python(script)
        assert (done.stdout.split(), done.stderr) == (["300", "300"], "")


def test_a_function_that_is_copied_into_a_new_file_stays_old(old, environment):
    function = TRAIN[: TRAIN.index("level =")]
    old.write("mine.py", f"{function}\nx = np.uint8(250)\ny = x + 10\nz = brighten(x)\nprint(int(y), z)")
    done = environment.python("mine.py")
    assert (done.stdout.split(), done.stderr) == (["4", "350"], "")


def test_one_line_that_is_written_again_is_new_and_says_so(old, environment):
    old.write("mine.py", "import numpy as np\nlevel = np.uint8(199)\nraised = level + 100\nprint(raised)")
    done = environment.python("mine.py")
    assert done.stdout == "43\n" and "mine.py:3: " in done.stderr


@pytest.mark.parametrize("is_moved", [False, True])
def test_an_edit_has_todays_meaning_and_says_once_where_that_changes_a_value(old, environment, is_moved):
    old.write("other.py", "print(1)")
    snapshot.add(environment.folder, [old.folder / "other.py"])
    if is_moved:
        old.folder = old.folder.rename(old.folder.with_name("moved"))
    edited = TRAIN.replace("level + 100", "level + 101")
    old.write("train.py", f"{edited}print(int(level + 1))\nfor i in 60, 70:\n    print(int(level + i))\n")
    for _ in range(2):  # The second run finds everything cached.
        done = environment.python("train.py")
        assert done.stdout.split() == ["45", "300", "201", "4", "14"]
        first, second = [line for line in done.stderr.splitlines() if "CompatShimWarning" in line]
        assert "train.py:10: " in first and "It gives 45, where the era gives 301." in first
        assert "train.py:15: " in second and "It gives 4, where the era gives 260." in second


def test_a_second_record_keeps_what_was_written_since_new(old, environment):
    old.write("evaluate.py", NEW)
    generated = old.write("build/version.py", NEW.replace("10", "20"))
    snapshot.take(environment.folder, old.folder, [])
    snapshot.add(environment.folder, [generated])
    assert environment.says("evaluate.py") + environment.says(generated) == ["4", "270"]


def test_a_distribution_is_old_until_it_is_upgraded(old, environment):
    (environment.site / "thing.py").write_text(NEW)
    metadata = environment.site / "old_thing-1.0.dist-info"
    old.write(metadata / "METADATA", "Name: old-thing\nVersion: 1.0\n")
    old.write(metadata / "RECORD", "thing.py,,\n")
    environment.store(era="2020-03", old=["Old-Thing"])
    snapshot.take(environment.folder, old.folder, ["Old-Thing", "absent"])
    in_a_child = "import subprocess, sys, thing; subprocess.run([sys.executable, '-c', 'import thing'])"
    assert environment.says("-uc", in_a_child) == ["260", "260"]
    metadata.rename(environment.site / "old_thing-2.0.dist-info")
    assert environment.says("-uc", in_a_child) == ["4", "4"]
    assert environment.says("-c", "import thing", COMPATSHIM_OLD="old-thing") == ["260"]


def test_an_installed_copy_of_the_projects_package_is_old(project, environment):
    project.write("src/paper/model.py", NEW)
    environment.store(era="2020-03")
    snapshot.take(environment.folder, project.folder, [])
    shutil.copytree(project.folder / "src/paper", environment.site / "paper")
    assert environment.says("-c", "import paper.model") == ["260"]


def test_children_follow_the_record_in_any_environment(old, environment):
    old.write("evaluate.py", NEW)
    old.write(
        "launch.py",
        f"""
        import subprocess, sys
        for python in sys.executable, {environment.base!r}:
            for script in "train.py", "evaluate.py":
                subprocess.run([python, script])
        """,
    )
    assert environment.says("launch.py") == ["300", "300", "4"] * 2


def test_a_file_that_is_converted_from_python_2_is_old(project, environment):
    project.write("train.py", NEW.replace("print(", "print "))
    environment.store(era="2020-03")
    snapshot.take(environment.folder, project.folder, [])
    project.write("train.py", NEW)
    assert environment.says("train.py") == ["260"]


def test_a_notebooks_own_cells_are_old_and_added_ones_new(project, environment):
    pytest.importorskip("IPython")
    cells = ["%env A=1\nimport numpy as np\nx = np.uint8(200)", "print(int(x + 100))"]
    notebook = {"cells": [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]}
    project.write("paper.ipynb", json.dumps(notebook))
    environment.store(era="2020-03")
    snapshot.take(environment.folder, project.folder, [])
    kernel = f"""
from IPython import InteractiveShell
for cell in {[*cells, "print(int(x + 101))"]}:
    InteractiveShell.instance().run_cell(cell).raise_error()
"""
    done = environment.python("-c", kernel, IPYTHONDIR=project.folder)
    assert done.stdout.split()[-2:] == ["300", "45"] and "It gives 45, where the era gives 301." in done.stderr


def test_a_damaged_record_stops_the_program_and_is_named(old, environment):
    (environment.folder / record.FOLDER / record.INDEX).write_text("{")
    done = environment.python("train.py", check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "index.json, which tells old code from new, cannot be read" in done.stderr


def test_an_edited_line_keeps_the_era_of_what_it_makes_and_new_files_keep_the_device(project, environment):
    pytest.importorskip("torch")
    making = "import torch\np = torch.ones(1, requires_grad=True)\noptimizer = torch.optim.Adam([p], {})\n"
    stepping = "p.sum().backward()\noptimizer.step()\nprint(type(optimizer.state[p]['step']).__name__)\nimport mine\n"
    project.write("train.py", making.format(0.1) + stepping)
    environment.store(era="2020-03", device="cpu")
    snapshot.take(environment.folder, project.folder, [])
    project.write("train.py", making.format(0.2) + stepping)
    project.write("mine.py", "import torch\nprint(torch.cuda.is_available(), torch.tensor(3).div(4).item())")
    assert environment.says("train.py") == ["int", "True", "0.75"]


def test_the_sources_of_an_extension_are_old_unless_they_are_added_later(project, environment):
    project.write("ops/nms.cpp", "int half(int x) { return x / 2; }")
    project.write("ops/box.pyx", "cdef int half(int x): return x / 2")
    environment.store(era="2020-03")
    snapshot.take(environment.folder, project.folder, [])
    project.write("ops/nms.cpp", "// Edited.")
    project.write("ops/mine.cpp", "int third(int x) { return x / 3; }")
    asking = "import sys; from compatshim.era.old_code import is_old; print(*map(is_old, sys.argv[1:]))"
    assert environment.says("-c", asking, "ops/nms.cpp", "ops/box.pyx", "ops/mine.cpp") == ["True", "True", "False"]


def test_old_code_is_rewritten_ahead_without_being_run(old, environment):
    old.write("broken.py", "print 'Python 2'")
    old.write("writes.py", "open('ran', 'w')")
    snapshot.add(environment.folder, old.folder.glob("*.py"))
    precompile.run_in(environment.folder / "bin/python", support.environment())
    assert sorted(file.name for file in old.folder.iterdir()) == ["__pycache__", "broken.py", "train.py", "writes.py"]
    environment.folder = environment.folder.rename(environment.folder.with_name("moved"))
    said = environment.says("-c", "import sys, train; print('compatshim.era.rewrite' in sys.modules)")
    assert said == ["300", "300", "False"]
