"""Which code is old: the project, and what COMPATSHIM_OLD names."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Iterable

FORMS = "An entry with a slash is a path (./vendor), and any other is an installed distribution (pyro-ppl)."
#: An era imitates these, and its own code calls them.
NEVER_OLD = ("compatshim", "numpy", "torch", "wrapt")
#: A frame of these acts for whoever called it.
_GO_BETWEENS = ("compatshim", "torch", "torchvision", "torch_geometric", "typing", "wrapt")
#: The attribute that marks an object made by old code. It is plain data, so that it survives a pickle.
MARK = "_era"

_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")

#: Real paths of the old folders and files.
roots: list[str] = []
#: By the file name that a code object carries.
_verdicts: dict[str, bool] = {}
_old_folders: dict[str, bool] = {}
#: The globals of a notebook, whose cells are in no file.
_notebooks: list[dict[str, Any]] = []
_old_texts: set[str] = set()


def set_roots(paths: Iterable[str]) -> None:
    roots[:] = dict.fromkeys(paths)
    _verdicts.clear()
    _old_folders.clear()


def add_text(filename: str) -> None:
    """For code that was compiled from a string, under this name."""
    _old_texts.add(filename)


def add_notebook(names: dict[str, Any]) -> None:
    _notebooks[:] = [names]


def is_old(filename: str) -> bool:
    verdict = _verdicts.get(filename)
    if verdict is None:
        verdict = _verdicts[filename] = not filename.startswith("<") and _is_old_file(filename)
    return verdict or filename in _old_texts


def is_old_frame(frame: FrameType) -> bool:
    return is_old(frame.f_code.co_filename) or any(frame.f_globals is names for names in _notebooks)


def caller_is_old() -> bool:
    """Whether the library at work here was called by old code."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if is_old_frame(frame):
            return True
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _GO_BETWEENS:
            return False
        frame = frame.f_back
    return False


# torch.compile cannot trace a look at the stack. With this mark it asks once, while it traces.
caller_is_old._dynamo_marked_constant = True  # type: ignore[attr-defined]


def made_by_old_code(instance: Any, /, *args: Any, **kwargs: Any) -> bool:
    """Takes a method's other arguments too, so that it can be the `when` of a wrapper."""
    return MARK in instance.__dict__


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
    if (installed and os.path.basename(folder) in ("bin", "Scripts")) or _is_installed(folder):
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


def resolve_old(entries: Iterable[str]) -> list[str]:
    """The real paths that entries of COMPATSHIM_OLD stand for. Raises a ValueError that shows the accepted forms."""
    paths = []
    for entry in filter(None, map(str.strip, entries)):
        if "/" in entry or os.sep in entry or entry in (".", ".."):
            paths.append(os.path.expanduser(entry))
        else:
            from .distributions import paths_of

            paths += paths_of(entry)
    return [os.path.realpath(path) for path in paths]


def _is_old_file(filename: str) -> bool:
    folder = os.path.dirname(os.path.abspath(filename))
    if os.path.islink(filename) or any(root.endswith(".py") for root in roots):
        file = os.path.realpath(filename)
        if file in roots or _is_old_folder(os.path.dirname(file)):
            return True
    return _is_old_folder(folder)


def _is_old_folder(folder: str) -> bool:
    if folder not in _old_folders:
        real = os.path.realpath(folder)
        is_ours = _is_within(real, _OUR_FOLDER)
        _old_folders[folder] = not is_ours and any(_belongs_to(root, real) for root in roots)
    return _old_folders[folder]


def _belongs_to(root: str, folder: str) -> bool:
    """Whether the folder lies in the root, with no environment on the way there."""
    if not _is_within(folder, root) or _is_standard_library(folder):
        return False
    while folder != root:
        if _is_environment(folder):
            return False
        folder = os.path.dirname(folder)
    return True


def _is_environment(folder: str) -> bool:
    if os.path.basename(folder) in _PACKAGE_FOLDERS or _holds_python(folder):
        return True
    try:
        return any(name.endswith(".dist-info") for name in os.listdir(folder))  # As `pip install --target` leaves it.
    except OSError:
        return False


def _holds_python(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, sign)) for sign in ("pyvenv.cfg", "conda-meta"))


def _is_installed(folder: str) -> bool:
    return _is_standard_library(folder) or any(part in _PACKAGE_FOLDERS for part in folder.split(os.sep))


def _is_standard_library(folder: str) -> bool:
    below = folder[len(_STANDARD_LIBRARY) :].split(os.sep)
    return _is_within(folder, _STANDARD_LIBRARY) and not any(part in _PACKAGE_FOLDERS for part in below)


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
