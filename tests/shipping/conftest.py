import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, run

IS_ACTIVE = "import sys; print('compatshim' in sys.modules)"


class Environment:
    def __init__(self, folder, python=sys.executable):
        run("uv", "venv", "--python", python, folder)
        self.folder, self.python = folder, folder / "bin" / "python"
        self.site = next(folder.glob("lib/*/site-packages"))

    def uv_pip(self, verb, *arguments, **variables):
        run("uv", "pip", verb, "--python", self.python, *arguments, timeout=900, **variables)

    def run(self, *arguments, **options):
        return run(self.python, *arguments, **{"cwd": self.folder, "PYTHONPATH": "", **options})

    def is_active(self, **variables):
        done = self.run("-W", "error", "-c", IS_ACTIVE, **variables)
        assert done.stderr == ""
        return done.stdout.endswith("True\n")

    def files(self):
        return {file for file in self.folder.rglob("*") if "__pycache__" not in file.parts}


@pytest.fixture(scope="session")
def dist():
    """The sdist and the wheel that noxfile.py has built."""
    if not (ROOT / ".nox" / "dist").exists():
        pytest.skip("the wheel is not built; `make test` builds it")
    return ROOT / ".nox" / "dist"


@pytest.fixture
def environment(tmp_path):
    return lambda *python: Environment(tmp_path / "venv", *python)


@pytest.fixture
def checkout(tmp_path):
    """A git repository of the working tree, so that builds leave nothing in the real one."""
    copy = tmp_path / "checkout"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for file in (Path(name) for name in listed.split("\0") if (ROOT / name).is_file()):
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, copy / file)
    for command in ["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy"]:
        run("git", *command, cwd=copy)
    return copy
