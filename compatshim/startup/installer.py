"""Adds the shim to every start of this environment's Python, and takes it out again."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..engine import settings
from . import block

_DRAFT_PREFIX = ".compatshim-draft-"
_REPORT = """
import json, sys
print("\\n" + json.dumps(["compatshim" in sys.modules, getattr(sys.modules.get("sitecustomize"), "__file__", None)]))
"""


class InstallError(Exception):
    """Says why; the environment is as it was."""


class Installed(NamedTuple):
    file: Path
    changed: bool
    #: Why sitecustomize.py could not be used, if it could not.
    detour: str = ""


class FreshStart(NamedTuple):
    active: bool
    sitecustomize: str | None


def site_packages() -> Path:
    return Path(sysconfig.get_path("purelib"))


def installed_files() -> list[Path]:
    sitecustomize, pth = _files()
    try:
        has_block = block.is_in(_read(sitecustomize))
    except block.DamagedBlock as error:
        raise InstallError(f"{sitecustomize}: {error}") from error
    start_files = [pth.with_name(name) for name in block.START_FILES]
    others = [file for file in (*reversed(start_files), pth) if file.exists()]
    return [sitecustomize, *others] if has_block else others


def fresh_start() -> FreshStart:
    """Find out what a new interpreter does without help from COMPATSHIM."""
    environment = settings.environment_before_activation()
    environment.pop("COMPATSHIM", None)
    done = subprocess.run([sys.executable, "-c", _REPORT], env=environment, capture_output=True, cwd=site_packages())
    if done.returncode:
        raise InstallError(f"a fresh {sys.executable} does not start: {done.stderr.decode(errors='replace').strip()}")
    return FreshStart(*next(json.loads(line) for line in reversed(done.stdout.splitlines()) if line.startswith(b"[")))


def install() -> Installed:
    sitecustomize, pth = _files()
    start = fresh_start()
    present = installed_files()
    if present and start.active:
        return Installed(present[-1], changed=False)

    # Only one sitecustomize loads: ours would be shadowed by another, or would silence it.
    if start.sitecustomize and os.path.realpath(start.sitecustomize) != os.path.realpath(sitecustomize):
        detour = f"{start.sitecustomize} shadows this environment's sitecustomize.py"
    elif _takes_effect({sitecustomize: block.added_to(block.without(_read(sitecustomize)))}):
        return Installed(sitecustomize, changed=True)
    else:
        detour = f"{sitecustomize} does not run to its end"
    start_files = block.START_FILES if sys.version_info >= (3, 15) else {}
    if _takes_effect({pth: block.PTH_TEXT, **{pth.with_name(name): text for name, text in start_files.items()}}):
        return Installed(pth, changed=True, detour=detour)
    raise InstallError(f"a fresh {sys.executable} cannot import compatshim; install the package into it first")


def uninstall() -> list[Path]:
    """Take the shim out of every start, and give the files that this changed."""
    files = installed_files()
    for file in files:
        write_file(file, block.without(_read(file)) if file.name == "sitecustomize.py" else None)
    for draft in site_packages().glob(f"{_DRAFT_PREFIX}*"):  # Left by a run that was killed.
        write_file(draft, None)
    return files


def _files() -> tuple[Path, Path]:
    return site_packages() / "sitecustomize.py", site_packages() / block.PTH_NAME


def _takes_effect(texts: dict[Path, bytes]) -> bool:
    """Write the files and tell whether a fresh Python is then activated. If it is not, put them back."""
    before, active = {}, False
    try:
        for file, text in texts.items():
            earlier = _read(file)
            write_file(file, text)
            before[file] = earlier
        active = fresh_start().active
    finally:
        if not active:
            for file, earlier in before.items():
                write_file(file, earlier)
    return active


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InstallError(f"cannot read {file}: {error.strerror}") from error


def write_file(file: Path, text: bytes | None) -> None:
    """Replaces the file in one step, through any link; None deletes it."""
    real = file.resolve()
    try:
        if text is None:
            real.unlink(missing_ok=True)
        else:
            _replace(real, text)
        for bytecode in file.parent.glob(f"__pycache__/{file.stem}.*.pyc"):
            bytecode.unlink(missing_ok=True)
    except OSError as error:
        raise InstallError(
            f"cannot write {file}: {error.strerror}. For a read-only environment, set COMPATSHIM=1 instead"
        ) from error


def _replace(file: Path, text: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(prefix=_DRAFT_PREFIX, dir=file.parent)
    try:
        with open(descriptor, "wb") as output:
            output.write(text)
            output.flush()
            os.fsync(descriptor)
        os.chmod(draft, file.stat().st_mode if file.exists() else 0o644)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)
