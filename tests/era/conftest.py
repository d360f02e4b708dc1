import json
import sys
import sysconfig
import textwrap
import venv

import pytest
from support import run

#: An expression that tells the era from today without the cost of importing torch.
PROBE = "import numpy as np\ndef is_old():\n    return int(np.uint8(200) + 100) == 300\n"


class Project:
    """A folder of code, and Python started on it under an era."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text=""):
        """The text can call `is_old()`, which says whether this very file got the era."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n") if "is_old" not in text else PROBE + textwrap.dedent(text))
        return path

    def python(self, *arguments, cwd=None, **options):
        variables = {"COMPATSHIM": "1", "COMPATSHIM_ERA": "2020-03", "COMPATSHIM_STRICT": "1", **options}
        variables = {name: value for name, value in variables.items() if value is not None}
        flags = {"PYTHONWARNINGS": "ignore::RuntimeWarning", "PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": 1}
        return run(sys.executable, *arguments, cwd=cwd or self.folder, **{**flags, **variables})

    def says(self, *arguments, **options):
        return self.python(*arguments, **options).stdout.split()


@pytest.fixture
def project(tmp_path):
    pytest.importorskip("numpy", minversion="2.0")
    folder = tmp_path / "project"
    folder.mkdir()
    return Project(folder)


class Environment:
    """A virtual environment with this one's packages, whose settings a test can write as `setup` does."""

    def __init__(self, folder, project):
        self.folder, self.project, self.base = folder, project, sys.executable
        venv.create(folder, symlinks=True)
        (self.site,) = folder.glob("lib/*/site-packages")
        (self.site / "base.pth").write_text(sysconfig.get_path("purelib"))
        (self.site / "sitecustomize.py").write_text("import compatshim")

    def store(self, **settings):
        (self.folder / "compatshim.json").write_text(json.dumps({"format": 1, **settings}))

    def python(self, *arguments, **options):
        flags = {"PYTHONWARNINGS": "ignore::RuntimeWarning", "PYTHONDONTWRITEBYTECODE": "", "OMP_NUM_THREADS": 1}
        return run(self.folder / "bin/python", *arguments, cwd=self.project.folder, **{**flags, **options})

    def says(self, *arguments, **options):
        return self.python(*arguments, **options).stdout.split()


@pytest.fixture
def environment(tmp_path, project):
    return Environment(tmp_path / "environment", project)
