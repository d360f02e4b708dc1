"""Chooses the release of torch, and a Python that it has wheels for."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

from ..project import SetupError
from .commands import Refused, clean_environment
from .uv import Uv

#: The later the Python, the less of the old code runs on it; but torch drops the early ones.
_PREFERRED = ("3.12", "3.11", "3.10", "3.13", "3.9", "3.8", "3.14")
_ASK_VERSION = "import json, sys; print(json.dumps(sys.version_info[:3]))"


class Interpreter(NamedTuple):
    path: str
    version: str

    @property
    def minor(self) -> str:
        return self.version.rpartition(".")[0]


def without_torch(uv: Uv, python: str | None) -> Interpreter:
    python = python or "{}.{}".format(*sys.version_info)
    return find(uv, python) or download(uv, python)


def with_torch(uv: Uv, releases: str, python: str | None) -> tuple[str, Interpreter]:
    """Returns the newest torch that fits the specifier, and a Python for it."""
    if python:
        interpreter = without_torch(uv, python)
        if version := _torch_for(uv, releases, interpreter.minor):
            return version, interpreter
        raise SetupError(
            f"the index has no wheel of torch{releases} for Python {interpreter.version}; try without --python"
        )

    if "==" not in releases:  # Torch drops old Pythons, so their last torch is not the newest.
        newest = _torch_for(uv, releases, "3.12") or _torch_for(uv, releases, "3.10")
        releases = f"=={newest}" if newest else releases
    running = "{}.{}".format(*sys.version_info)
    offered = {}
    for minor in dict.fromkeys([running, *_PREFERRED] if sys.version_info < (3, 13) else [*_PREFERRED, running]):
        if version := _torch_for(uv, releases, minor):
            offered[minor] = version
            if found := find(uv, minor):
                return version, found
    if not offered:
        raise SetupError(f"the index has no wheel of torch{releases} for this machine and any Python from 3.8 on")
    minor, version = next(iter(offered.items()))
    return version, download(uv, minor)


def _torch_for(uv: Uv, releases: str, minor: str) -> str | None:
    release = uv.newest({"torch": releases}, wheels=True, python_version=minor).get("torch")
    return release.version if release else None


def find(uv: Uv, request: str, oldest: tuple[int, int] = (3, 8)) -> Interpreter | None:
    if "{}.{}.{}.".format(*sys.version_info).startswith(f"{request}."):
        return Interpreter(os.path.realpath(sys.executable), "{}.{}.{}".format(*sys.version_info))
    path = next(_paths(uv, request), None)
    if path is None:
        return None
    done = subprocess.run([path, "-I", "-c", _ASK_VERSION], capture_output=True, env=clean_environment())
    if done.returncode:
        raise SetupError(f"{path} does not start")
    version = json.loads(done.stdout)
    if tuple(version) < oldest:
        raise SetupError(f"compatshim needs Python 3.8 or later, and {path} is older")
    return Interpreter(path, ".".join(map(str, version)))


def _paths(uv: Uv, request: str) -> Iterator[str]:
    if os.sep in request:
        yield os.path.abspath(request)
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")  # uv sees only the active one.
    if re.fullmatch(r"[\d.]+", request):
        yield from map(str, [*pyenv.glob(f"{request}/bin/python"), *pyenv.glob(f"{request}.*/bin/python")])
    try:
        yield uv.run("python", "find", "--system", "--no-project", "--", request).strip()
    except Refused:
        return


def download(uv: Uv, request: str, oldest: tuple[int, int] = (3, 8)) -> Interpreter:
    try:
        uv.run(
            "python", "install", "--no-bin", "--", request, doing="downloading Python", seconds=None, show_progress=True
        )
    except SetupError as error:
        raise SetupError(f"Python {request} is not installed, and uv cannot download it: {error}") from None
    if found := find(uv, request, oldest):
        return found
    raise SetupError(f"uv cannot find Python {request}")
