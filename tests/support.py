"""Runs programs in fresh interpreters."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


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


def release(module):
    return tuple(int(number) for number in module.__version__.split(".")[:2])
