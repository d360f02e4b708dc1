"""The flags --era, --old, --device and --trust, the settings file, and the hazards that they cover."""

import json
import sys
from pathlib import Path

import pytest
from support import run

from compatshim.environment import own_wheel

SHOW = "from compatshim.engine import settings as s; print(s.ERA, s.OLD, s.TRUSTED_FOLDERS)"


def test_a_flag_beats_a_variable_which_beats_the_file(workspace, tmp_path):
    import packaging
    import wrapt

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run("uv", "pip", "install", "--python", python, "--no-deps", "--no-cache", own_wheel.write(tmp_path))
    for module in packaging, wrapt:
        (next(tmp_path.glob("env/lib/*/site-packages")) / module.__name__).symlink_to(Path(module.__file__).parent)

    def start(*words, **variables):
        return run(python, *words, cwd=workspace.folder, **variables).stdout.strip()

    here = str(workspace.folder)
    workspace.write("compatshim.json", '{"format": 1, "trust": ["/"]}')
    start("-m", "compatshim", "install", "--era", "2020", "--old", "./")
    assert start("-c", SHOW) == f"2020 {[here]} []"
    start("-m", "compatshim", "install", "--trust", ".", "--old", "")
    assert start("-c", SHOW, COMPATSHIM_ERA="2021") == f"2021 [] {[here]}"
    assert (
        start("-m", "compatshim", "run", "--era", "2022", "--trust=", "-c", SHOW, COMPATSHIM_ERA="2021") == "2022 [] []"
    )
    start("-m", "compatshim", "uninstall")
    assert start("-c", SHOW) == "[] []"


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--era=last year", "torch-1.4"), ("--old=nowhere", "./nowhere")],
)
def test_a_wrong_value_is_named(workspace, flag, cause):
    assert cause in " ".join(workspace.compatshim("run", flag, "-c", "print(1)", status=2).stderr.split())


def test_an_era_covers_async_as_a_name(workspace):
    workspace.write("train.py", "def move(async=False):\n    return async\nprint(move(async=True))")
    line = workspace.compatshim("scan", ".", status=1).stdout.splitlines()[-1]
    assert "--era" in line and workspace.start("sh", "-c", line).stdout == "True\n"
    (finding,) = json.loads(workspace.compatshim("scan", "--json", "--era", "2018", ".").stdout)["findings"][:1]
    assert finding["status"] == "covered"
