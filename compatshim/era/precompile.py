"""Rewrites an environment's old code ahead of its first import, which otherwise takes several times as long.

`setup` runs this module with the environment's own Python. It runs none of that code, and writes only `__pycache__`.
"""

from __future__ import annotations

import contextlib
import subprocess
import time
import warnings
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Mapping

from . import old_code

#: A large dependency has far more modules than any program imports, so the work ends after this much CPU time.
_SECONDS = 30


def run_in(python: Path, variables: Mapping[str, str]) -> None:
    """Fill the caches for the era that is stored with that Python. If that fails, the first import does it."""
    subprocess.run([python, "-I", "-m", __name__], env=variables, capture_output=True, check=False)


def _old_modules() -> list[Path]:
    """List the project's modules, and then those of its dependencies, the smallest dependency first."""
    if old_code.recorded is None:
        return []
    roots = map(Path, old_code.roots.paths)
    dependencies = sorted(([root] if root.is_file() else sorted(root.rglob("*.py")) for root in roots), key=len)
    files = [*map(Path, old_code.recorded.project_files()), *(file for files in dependencies for file in files)]
    return [file for file in files if file.suffix == ".py"]


def main() -> None:
    warnings.simplefilter("ignore")
    for file in _old_modules():
        if time.process_time() > _SECONDS:
            break
        with contextlib.suppress(SyntaxError, ValueError, OSError):
            SourceFileLoader(file.stem, str(file)).get_code(file.stem)


if __name__ == "__main__":
    main()
