import sys
import textwrap

import pytest
from support import environment

from compatshim.training.recording import record


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def record(self, *command, steps=3, seconds=120, variables=None, **options):
        command = [str(word) for word in command or (sys.executable, "train.py")]
        variables = environment(**(variables or {}))
        return record(command, cwd=self.folder, variables=variables, steps=steps, seconds=seconds, **options)

    def contents(self):
        files = self.folder.parent.rglob("*")
        return {file: file.read_bytes() if file.is_file() else None for file in files}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return Project(tmp_path.resolve() / "project")
