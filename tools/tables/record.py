"""Installs each stack in turn, and records the releases that the cache lacks."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .releases import SERIES, Stack, pinned, releases_of

CACHE = Path(os.environ.get("TABLES_CACHE", Path.home() / ".cache" / "compatshim-tables"))
QUIET = {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}


def recording_path(package: str, release: str) -> Path:
    return CACHE / f"{package}-{release}.json"


def interpreter(version: str) -> str:
    """A pyenv build of that Python where there is one; else uv looks for it."""
    root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return str(next(root.glob(f"versions/{version}.*/bin/python"), version))


def install(stack: Stack, folder: Path) -> Path:
    """Upgrades the environment in `folder` to the stack, and returns its Python."""
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run(["uv", "venv", "--quiet", "--python", interpreter(stack.python), folder], check=True)
    links = [f"--find-links={path}" for path in os.environ.get("PIP_FIND_LINKS", "").split()]
    if stack.pins:
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, *links, *stack.pins.split()], check=True)
    return python


def earlier_names(package: str, release: str) -> dict[str, list[str]]:
    names: dict[str, set[str]] = {}
    releases = releases_of(package)
    for earlier in releases[: releases.index(release)]:
        for module, contents in json.loads(recording_path(package, earlier).read_text())["modules"].items():
            names.setdefault(module, set()).update(contents)
    return {module: sorted(contents) for module, contents in names.items()}


def record(python: Path, package: str, release: str) -> None:
    print("recording", package, release, file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as folder:
        earlier, output = Path(folder, "earlier.json"), Path(folder, "output.json")
        earlier.write_text(json.dumps(earlier_names(package, release)))
        command = [python, "-I", Path(__file__).with_name("surface.py"), package, earlier, output]
        subprocess.run(command, cwd=folder, env={**os.environ, **QUIET}, stdin=subprocess.DEVNULL, check=True)
        shutil.move(output, recording_path(package, release))


def missing(stack: Stack, packages: list[str]) -> dict[str, str]:
    wanted = {name: release for name, release in pinned(stack).items() if name in packages}
    return {name: release for name, release in wanted.items() if not recording_path(name, release).exists()}


def record_series(name: str, packages: list[str]) -> None:
    """The stacks of one Python share an environment, so each needs only the pins that change."""
    for version in dict.fromkeys(stack.python for stack in SERIES[name]):
        stacks = [stack for stack in SERIES[name] if stack.python == version]
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            while any(missing(stack, packages) for stack in stacks):
                stack = stacks.pop(0)
                python = install(stack, Path(folder))
                for package, release in missing(stack, packages).items():
                    record(python, package, release)


def record_missing(packages: list[str]) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    for name in SERIES:
        record_series(name, packages)
