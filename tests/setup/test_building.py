"""setup from end to end, against the index of conftest.py."""

import json
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from importlib import metadata

import pytest
from support import environment, run

from compatshim import __version__
from compatshim.environment import commands, own_wheel
from compatshim.isolation import hardware

VERSIONS = "import einops, helper, fast, stale, brittle, gym, own, sys\n"
VERSIONS += "print(*(it.__version__ for it in (einops, helper, fast, stale, brittle, gym, sys.modules['compatshim'])))"
FILES = {
    "requirements.txt": "einops\nstale==1.0\nbrittle\ngym==0.21.0\nsklearn\napex\ntorch_scatter\ncompatshim\n",
    "setup.py": "raise SystemExit('never run')",
    "uv.toml": "no-index = true",
    "src/own/__init__.py": "def later():\n    import mystery",
    "scripts/train.py": VERSIONS,
}


def test_an_environment_and_its_lock(index, project, setup, tmp_path):
    project.write(FILES)
    before = project.names()
    report = setup("--era", "2020-03", "--json")
    assert {it["name"]: it["action"] for it in report["plan"]} == {
        **{"einops": "kept", "termcolor": "kept", "torch-scatter": "supplied", "apex": "supplied"},
        **dict.fromkeys(["stale", "brittle", "gym", "scikit-learn"], "moved"),
        "compatshim": "dropped",
    }
    assert [it["module"] for it in report["unknown_imports"]] == ["mystery"] == list(report["import_errors"])
    assert {"mystery", "apex", "compatshim", "sklearn"}.isdisjoint(index.asked)
    assert project.names() == [".venv", *before] and "pygame" in report["versions"]

    place = project.path / ".venv"
    output = run(place / "bin/python", "scripts/train.py", cwd=project.path, PYTHONPATH="").stdout
    assert output.split() == ["0.2", "1.0", "2.0", "1.1", "1.1", "0.23.1", __version__]
    settings = json.loads((place / "compatshim.json").read_text())
    assert settings["era"] == "2020-03" and {"einops", "helper"} <= set(settings["old"])
    assert "fast" not in settings["old"] and "trust" not in settings

    moved = project.path.rename(tmp_path / "it's moved")
    command = (moved / ".venv/pylock.toml").read_text().splitlines()[1][1:]
    run(*shlex.split(re.sub(r"--python \S+", f"--python {sys.executable}", command)), cwd=moved, **index.variables)
    for name in ".venv", "NEW":
        assert run(moved / name / "bin/python", "scripts/train.py", cwd=moved, PYTHONPATH="").stdout == output
        assert json.loads((moved / name / "compatshim.json").read_text()) == settings


def test_a_dry_run_prints_the_plan_and_leaves_nothing(project, setup):
    project.write({"requirements.txt": "einops==0.2\nhelper\nfast==1.0\n-i https://a.invalid"})
    text = setup("--dry-run")
    assert "Era 2020-02-01, from the newest of the pins, einops==0.2" in text and "A run stops where" in text
    assert "helper 1.0 released 2019-01-01" in text and "Moved fast==1.0 2.0 it is compiled" in text
    assert "-i https://a.invalid requirements.txt:4: an index that the project names is shown, not used" in text
    assert project.names() == ["requirements.txt"]


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="a later Python moves everything further")
def test_compiled_packages_move_no_further_than_they_must(project, setup):
    project.write({"requirements.txt": "late\nprotobuf"})
    versions = setup("--dry-run", "--json", "--era", "2020")["versions"]
    assert (versions["late"], versions["protobuf"]) == ("1.5", "3.20.3")


def test_a_compiled_package_moves_on_if_a_submodule_does_not_import(project, setup):
    project.write({"train.py": "from rdkit import tools, __name__"})
    report = setup("--json", "--era", "2020")
    assert (report["versions"]["rdkit"], report["import_errors"]) == ("2", {})
    assert "ZeroDivisionError" in report["plan"][0]["reason"]


def test_a_lower_bound_outweighs_a_stale_pin(project, setup):
    project.write({"requirements.txt": "helper==1.0\neinops>=0.2"})
    assert setup("--dry-run", "--json")["era"] == "2020-02-01"


def test_what_can_never_be_installed_is_dropped_with_its_reason(index, project, setup):
    project.write({"requirements.txt": "ancient==1.0\npickle\nhelper"})
    reasons = {it["name"]: it["reason"] for it in setup("--dry-run", "--json")["plan"] if it["action"] == "dropped"}
    assert reasons.keys() == {"ancient", "pickle"} and "no release for Python" in reasons["ancient"]
    assert "pickle" not in index.asked


@pytest.mark.parametrize("pin", ["einops==0.3", "fast==9", "absent"])
def test_a_pin_that_cannot_be_met(project, setup, pin):
    project.write({"requirements.txt": f"helper\n{pin}"})
    assert f"{pin} (requirements.txt:2) cannot be met" in setup(status=1)
    assert project.names() == ["requirements.txt"]


def test_no_uv_and_no_network(project, setup):
    project.write({"requirements.txt": "helper"})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be reached" in setup(status=1, UV_DEFAULT_INDEX=address, UV_HTTP_RETRIES=0)
    hiding = project.write({"hide/uv.py": ""}) / "hide"
    assert "setup needs uv" in setup(status=1, PATH=hiding, PYTHONPATH=hiding)


def test_an_environment_of_the_users_is_not_touched(project, setup):
    project.write({".venv/pyvenv.cfg": "mine"})
    assert "setup did not make it" in setup(status=1)
    assert (project.path / ".venv/pyvenv.cfg").read_text() == "mine"


def test_an_interrupt_leaves_the_earlier_environment(index, project, setup):
    project.write({"train.py": "import einops"})
    setup("--era", "2019")
    for request in signal.SIGKILL, signal.SIGINT:
        command = [sys.executable, "-m", "compatshim", "setup", "--era", "2023"]
        variables = environment(**index.variables)
        # A background job inherits SIGINT as ignored.
        options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "stderr": subprocess.PIPE}
        with subprocess.Popen(command, cwd=project.path, env=variables, text=True, **options) as process:
            next(line for line in process.stderr if line.startswith("Installing"))
            process.send_signal(request)
            process.wait()
    assert process.returncode == 130 and project.names() == [".venv", "train.py"]
    assert run(project.path / ".venv/bin/python", "-c", "import einops; print(einops.__version__)").stdout == "0.1\n"


def test_the_packed_copy_is_like_the_built_wheel():
    built = metadata.distribution("compatshim")
    assert built.locate_file("compatshim.pth").read_text() == own_wheel.START_UP_LINE
    required = {it.partition(">")[0].partition("!")[0] for it in built.requires if "extra" not in it}
    assert required == own_wheel.OWN_REQUIREMENTS.keys()


def plan(setup, *words, **variables):
    return setup("--dry-run", "--json", "--era", "2019", *words, **variables)["versions"]


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="a later Python moves everything further")
def test_the_last_patch_release_of_a_series(project, setup):
    project.write({"requirements.txt": "patched"})
    assert plan(setup)["patched"] == "1.5.1"


def test_what_a_moved_package_shares_with_a_kept_one_stays_at_its_time(project, setup):
    project.write({"requirements.txt": "sharing==0.1\nlax"})
    assert plan(setup)["helper"] == "1.0"


def test_no_move_passes_a_bound(project, setup):
    project.write({"requirements.txt": "stale<1.1"})
    assert "stale" not in plan(setup)


def test_the_innermost_package_is_moved(project, setup):
    project.write({"requirements.txt": "outer", "train.py": "import outer"})
    versions = setup("--json", "--era", "2019")["versions"]
    assert (versions["outer"], versions["brittle"]) == ("1.0", "1.1")


def test_a_move_that_does_not_help_is_undone(project, setup):
    project.write({"requirements.txt": "hopeless", "train.py": "import hopeless"})
    assert setup("--json", "--era", "2019", status=1)["versions"]["hopeless"] == "1.0"
    assert list(project.path.glob(".venv/lib/*/site-packages/hopeless-1.0.dist-info"))


def test_a_second_setup_keeps_the_flags_and_all_that_the_user_added(index, project, setup):
    project.write({"requirements.txt": "einops\nhelper\ntermcolor"})
    place = project.path / ".venv"
    flags = "--era", "2019", "--device", "cpu", "--trust", project.path / "not yet", "--with", "stale==2.0"
    setup(*flags, "--without", "termcolor")
    before = json.loads((place / "compatshim.json").read_text())
    run("uv", "pip", "install", "--python", place, "mystery", "helper==2.0", **index.variables)
    (place / "notes.txt").write_text("mine")
    versions = setup("--json")["versions"]
    assert [versions.get(name) for name in ("stale", "termcolor", "mystery", "helper")] == ["2.0", None, "1.0", "2.0"]
    before["old"].remove("helper")
    assert json.loads((place / "compatshim.json").read_text()) == before
    assert run(place / "bin/python", "-c", "import mystery, helper; print(helper.__version__)").stdout == "2.0\n"
    assert (place / "notes.txt").read_text() == "mine"


def test_an_environment_of_format_1_is_taken_over(index, project, setup):
    project.write({"requirements.txt": "einops"})
    place = project.path / ".venv"
    setup("--era", "2019")
    run("uv", "pip", "install", "--python", place, "mystery", **index.variables)
    (place / "pylock.toml").unlink()
    shutil.rmtree(place / "compatshim-old-code")
    (place / "compatshim.json").write_text(
        json.dumps({"format": 1, "era": "2019", "old": [str(project.path), "einops"]})
    )
    (place / "compatshim-lock.txt").write_text(
        "# Generated by `compatshim setup`, format 1. To build the same environment again, as NEW:\n"
        f"#   uv venv --python 3.{sys.version_info[1]} NEW\n#   uv pip sync --python NEW -b a b\n"
        "#   NEW/bin/compatshim install --era 2019 --old /a,einops\neinops==0.1\ncompatshim @ file:///a.whl\n"
    )
    report = setup("--json", "--env", project.path / "NEW", "--lock", place / "compatshim-lock.txt")
    assert (report["era"], report["versions"]["einops"]) == ("2019", "0.1")
    report = setup("--json")
    assert (report["era"], report["versions"]["mystery"], report["old"]) == ("2019", "1.0", ["einops"])


@pytest.mark.parametrize("era", ["none", ""])
def test_no_era(project, setup, era):
    project.write({"requirements.txt": "einops==0.2"})
    assert setup("--dry-run", "--json", "--era", era)["era"] is None


def test_an_index_that_refuses_or_has_no_dates(index, project, setup):
    project.write({"requirements.txt": "helper"})
    address = index.variables["UV_DEFAULT_INDEX"]
    assert "401 Unauthorized" in setup(status=1, UV_DEFAULT_INDEX=address.replace("simple", "private"))
    assert "no upload times" in setup(
        "--dry-run", "--era", "2019", UV_DEFAULT_INDEX=address.replace("simple", "undated")
    )


def test_a_step_that_never_ends_is_ended_with_its_children(tmp_path):
    with pytest.raises(commands.Refused, match="building x did not end"):
        commands.run(
            ["sh", "-c", "(sleep 1; touch late) & sleep 60"], cwd=tmp_path, say=print, doing="building x", seconds=0.2
        )
    time.sleep(1.2)
    assert not (tmp_path / "late").exists()


@pytest.mark.parametrize(
    ("row", "releases"),
    [
        ("NVIDIA H100, 580.65.06, 9.0", ""),
        ("NVIDIA A100, 535.183.01, 8.0", "<2.11"),
        ("Tesla V100, 580.65.06, 7.0", "<2.11"),
        ("NVIDIA H100, 580.65.06, 9.0\nGeForce GTX 1080, 580.65.06, 6.1", "<2.8"),
        ("Tesla T4, 470.82.01", "<2.1"),
    ],
)
def test_torch_is_chosen_for_the_gpu(tmp_path, monkeypatch, row, releases):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{row}'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert hardware.torch_for(hardware.gpus())[0] == releases


def test_a_package_gets_the_dependencies_of_its_own_time(project, setup):
    project.write({"requirements.txt": "reader==1.0"})
    assert setup("--dry-run", "--json", "--era", "2023")["versions"]["helper"] == "1.0"
