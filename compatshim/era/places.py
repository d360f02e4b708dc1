"""Tells projects from environments, by their paths."""

from __future__ import annotations

import os
import sys

_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")


def main_script() -> str | None:
    """The file that Python was started with, unless it is an installed tool such as pytest or torchrun."""
    name = sys.argv[0] if getattr(sys, "argv", None) else ""
    if name in ("", "-", "-c", "-m") or not os.path.exists(name):
        return None
    if getattr(sys.modules.get("__main__"), "__spec__", None) is not None:
        return None  # With -m, argv[0] becomes the module's file.
    script = os.path.realpath(name)
    folder = os.path.dirname(script)
    above = os.path.dirname(folder)
    installed = above in (os.path.realpath(sys.prefix), os.path.expanduser("~/.local")) or _holds_python(above)
    if (installed and os.path.basename(folder) in ("bin", "Scripts")) or is_installed(folder):
        return None
    return script


def project_around(folder: str) -> str:
    """The git work tree that holds the folder, else the folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    candidate = folder
    while candidate != home and candidate != os.path.dirname(candidate):
        if os.path.exists(os.path.join(candidate, ".git")):
            return candidate
        candidate = os.path.dirname(candidate)
    return folder


def folders_above(path: str) -> list[str]:
    """List the folders that hold the path, the innermost first."""
    folder = os.path.dirname(path)
    return [] if folder == path else [folder, *folders_above(folder)]


def belongs_to(root: str, folder: str) -> bool:
    """Tell whether the folder lies in the root, with no environment on the way there."""
    if not is_within(folder, root) or is_standard_library(folder):
        return False
    while folder != root:
        if is_environment(folder):
            return False
        folder = os.path.dirname(folder)
    return True


def is_environment(folder: str) -> bool:
    if os.path.basename(folder) in _PACKAGE_FOLDERS or _holds_python(folder):
        return True
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))  # As `pip install --target` leaves it.
    except OSError:
        return False


def _holds_python(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in ("pyvenv.cfg", "conda-meta"))


def is_installed(folder: str) -> bool:
    return is_standard_library(folder) or any(part in _PACKAGE_FOLDERS for part in folder.split(os.sep))


def is_standard_library(folder: str) -> bool:
    below = folder[len(_STANDARD_LIBRARY) :].split(os.sep)
    return is_within(folder, _STANDARD_LIBRARY) and not any(part in _PACKAGE_FOLDERS for part in below)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
