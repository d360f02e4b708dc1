"""Runs programs in fresh interpreters."""

import hashlib
import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
STACKS = ROOT / ".nox" / "stacks"


def environment(**variables):
    """This process's environment without the shim's variables, plus the given ones."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}
    return {**clean, **{name: str(value) for name, value in variables.items()}}


def run(*command, cwd=None, check=True, timeout=300, input=None, **variables):
    # The default folder is not the checkout, whose sources would hide the installed package.
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd or Path(sys.executable).parent,
        env=environment(**variables),
        input=input,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert not check or done.returncode == 0, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def python(code, *flags, **options):
    return run(sys.executable, *flags, "-c", textwrap.dedent(code), **options)


def needs(*modules):
    """Skips the test, or the file, unless these are installed. It imports none: some crash without the shim."""
    for module in modules:
        if not importlib.util.find_spec(module):
            pytest.skip(f"{module} is not installed", allow_module_level=True)


def release(module):
    return tuple(int(number) for number in module.__version__.split(".")[:2])


def stack_python(name):
    """The interpreter of another stack of the matrix; noxfile.py builds those that a run needs."""
    interpreter = STACKS / name / "bin" / "python"
    if not interpreter.exists():
        pytest.skip(f"the stack {name} is not built; `make test` builds it")
    return interpreter


def names_in_rows(patch_id):
    """The (module, name) of each `name` row of that patch."""
    from compatshim.engine import catalogue, lifecycle

    patch = next(patch for patch in lifecycle.patches() if patch.id == patch_id)
    return [(row.module, row.subject) for row in catalogue.rows_of(patch) if row.kind == "name"]


def overlay(*pins):
    """A PYTHONPATH on which these packages, without their dependencies, hide the stack's own."""
    folder = STACKS / "overlays" / hashlib.sha256(repr((sys.version_info[:2], pins)).encode()).hexdigest()[:12]
    if not (folder / "complete").exists():
        run("uv", "pip", "install", "--python", sys.executable, "--no-deps", "--target", folder, *pins, timeout=900)
        (folder / "complete").touch()
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
