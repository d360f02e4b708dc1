"""Which code is old, in each way of starting it."""

import pytest

REPORT = "print(is_old())"


def test_the_project_is_the_work_tree_without_its_environments(project):
    (project.folder / ".git").mkdir()
    project.write("venv/pyvenv.cfg")
    project.write("deps/thing-1.0.dist-info/METADATA")
    folders = ["library", "venv/src", "deps", "vendor/site-packages", "../elsewhere"]
    for number, folder in enumerate(folders):
        project.write(f"{folder}/module{number}.py", REPORT)
    project.write(
        "tools/train.py", f"import sys\nsys.path += {folders}\nimport module0, module1, module2, module3, module4"
    )
    assert project.says("tools/train.py") == ["True", "False", "False", "False", "False"]


def test_a_work_tree_at_the_home_folder_does_not_count(project):
    (project.folder / ".git").mkdir()
    project.write("other.py", REPORT)
    project.write("paper/train.py", f"import sys\nsys.path.append('.')\nimport other\n{REPORT}")
    assert project.says("paper/train.py", HOME=project.folder) == ["False", "True"]


def test_modules_and_commands_start_from_the_working_folder(project):
    project.write("package/__main__.py", REPORT)
    assert project.says("-m", "package") == project.says("-c", "import package.__main__") == ["True"]


def test_the_variable_alone_switches_it_on_and_off_wins(project):
    project.write("train.py", REPORT)
    assert project.says("train.py", COMPATSHIM=None) == ["True"]
    assert project.says("train.py", COMPATSHIM="0") == ["False"]


def test_paths_and_distributions_can_be_named(project):
    site = project.folder.parent / "site-packages"
    project.write(site / "old_thing-1.0.dist-info/METADATA", "Name: old-thing\nVersion: 1.0\n")
    project.write(site / "old_thing-1.0.dist-info/RECORD", "thing/__init__.py,,\nspace/mine.py,,\n")
    for name in "thing/__init__.py", "space/mine.py", "space/theirs.py", "single.py":
        project.write(site / name, REPORT)
    project.write("train.py", "import thing, space.mine, space.theirs, single")
    said = project.says("train.py", PYTHONPATH=site, COMPATSHIM_OLD="Old_Thing, ../site-packages/single.py")
    assert said == ["True", "True", "False", "True"]
    refused = project.python("train.py", PYTHONPATH=site, COMPATSHIM_OLD="thing", check=False)
    assert "The package thing comes with old-thing" in refused.stderr


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"COMPATSHIM_ERA": "march"}, "'march' is not an era. An era is a year (2020)"),
        ({"COMPATSHIM_ERA": "2999"}, "lies in the future"),
        (
            {"COMPATSHIM_OLD": "no-such-thing"},
            "no distribution named 'no-such-thing' is installed. An entry with a slash",
        ),
        ({"COMPATSHIM_OLD": "numpy"}, "numpy cannot be old code"),
    ],
)
def test_a_wrong_setting_stops_the_program_before_it_starts(project, variables, message):
    project.write("train.py", "print('ran')")
    done = project.python("train.py", check=False, **variables)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_workers_and_other_children_inherit_it_resolved(project):
    project.write("../vendor/pinned.py", "def answer():\n    return is_old()")
    project.write(
        "train.py",
        """
        import multiprocessing, os, subprocess, sys
        if __name__ == "__main__":
            os.chdir("/")
            for method in "spawn", "forkserver":
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(is_old), flush=True)
            subprocess.run([sys.executable, "-c", "import pinned; print(pinned.answer())"])
        """,
    )
    variables = {"COMPATSHIM_OLD": "../vendor", "PYTHONPATH": project.folder.parent / "vendor"}
    done = project.python(project.folder / "train.py", COMPATSHIM_ERA="2017", COMPATSHIM_STRICT=None, **variables)
    assert done.stdout.split() == ["True"] * 3
    assert done.stderr.count("acts as torch 1.0.0") == 1


def test_launched_ranks_get_it(project):
    pytest.importorskip("torch")
    project.write("train.py", "import os\nopen(f'rank{os.environ[\"RANK\"]}', 'w').write(str(is_old()))")
    rendezvous = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    project.python("-m", "torch.distributed.run", "--nproc-per-node=2", *rendezvous, "train.py")
    assert [(project.folder / f"rank{rank}").read_text() for rank in (0, 1)] == ["True", "True"]


def test_set_era_in_a_script_says_what_it_cannot_reach(project):
    project.write("early.py")
    project.write("late.py", REPORT)
    project.write("train.py", f"import compatshim, early\ncompatshim.set_era('2020')\nimport late\n{REPORT}")
    done = project.python("train.py", COMPATSHIM=None, COMPATSHIM_ERA=None, COMPATSHIM_STRICT=None)
    assert done.stdout.split() == ["True", "False"]
    assert all(part in done.stderr for part in ("cannot reach", "train.py", "early.py", "compatshim run --era 2020"))


def test_set_era_reaches_the_later_cells_of_a_notebook(project):
    pytest.importorskip("IPython")
    project.write(
        "../site-packages/kernel.py",
        """
        from IPython import InteractiveShell
        probe = "print(int(np.uint8(200) + 100))"
        cells = "import numpy as np, compatshim", probe, "compatshim.set_era('2019')", probe, "print(dict(async=1))"
        for cell in cells:
            InteractiveShell.instance().run_cell(cell).raise_error()
        """,
    )
    said = project.says("../site-packages/kernel.py", COMPATSHIM_ERA=None, IPYTHONDIR=project.folder)
    assert said == ["44", "300", "{'async':", "1}"]


def test_without_an_era_nothing_of_it_is_loaded(project):
    project.write("train.py", "import sys, numpy\nprint([name for name in sys.modules if '.era' in name])")
    assert project.says("train.py", COMPATSHIM_ERA=None) == ["[]"]


def test_a_behaviour_can_be_switched_off_by_id(project):
    project.write(
        "train.py",
        """
        import compatshim
        print(is_old())
        with compatshim.disabled("numpy.era.scalar_*"):
            print(is_old())
        print(is_old(), {it.id: it.state for it in compatshim.status()}["numpy.era.scalar_promotion"])
        """,
    )
    assert project.says("train.py") == ["True", "False", "True", "applied"]
    assert project.says("train.py", COMPATSHIM_DISABLE="*.era.*") == ["False", "False", "False", "disabled"]
