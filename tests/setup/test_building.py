"""setup from end to end, against the index of conftest.py."""

import json
import shlex
import signal
import socket
import subprocess
import sys
from importlib import metadata

import pytest
from support import environment, run

from compatshim import __version__
from compatshim.environment import own_wheel
from compatshim.patches import tables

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
        **{"einops": "kept", "termcolor": "kept", "torch-scatter": "supplied"},
        **dict.fromkeys(["stale", "brittle", "gym", "scikit-learn"], "moved"),
        **dict.fromkeys(["apex", "compatshim"], "dropped"),
    }
    assert [it["module"] for it in report["unknown_imports"]] == ["mystery"] == list(report["import_errors"])
    assert {"mystery", "apex", "compatshim", "sklearn"}.isdisjoint(index.asked)
    assert project.names() == [".venv", *before] and "pygame" in report["versions"]

    place = project.path / ".venv"
    output = run(place / "bin/python", "scripts/train.py", cwd=project.path, PYTHONPATH="").stdout
    assert output.split() == ["0.2", "1.0", "2.0", "1.1", "1.1", "0.23.1", __version__]
    settings = json.loads((place / "compatshim.json").read_text())
    assert settings["era"] == "2020-03" and {"einops", "helper", str(project.path)} <= set(settings["old"])
    assert "fast" not in settings["old"] and "trust" not in settings

    for line in (place / "compatshim-lock.txt").read_text().splitlines()[1:4]:
        run(
            *shlex.split(line[1:].replace("--python 3.", f"--python {sys.executable} --prompt ")),
            cwd=tmp_path,
            **index.variables,
        )
    listings = [run("uv", "pip", "freeze", "--python", it).stdout for it in (place, tmp_path / "NEW")]
    assert len({tuple(line for line in it.splitlines() if "==" in line) for it in listings}) == 1
    assert json.loads((tmp_path / "NEW/compatshim.json").read_text())["old"] == settings["old"]


def test_a_dry_run_prints_the_plan_and_leaves_nothing(project, setup):
    project.write({"requirements.txt": "einops==0.2\nhelper\nfast==1.0\n-i https://a.invalid"})
    text = setup("--dry-run")
    assert "Era 2020-02-01, from the newest of the pins, einops==0.2" in text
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
    assert required == tables.OWN_REQUIREMENTS.keys()
