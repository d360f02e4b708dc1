"""Which code is old: the project, and what COMPATSHIM_OLD names."""

from __future__ import annotations

import os
import sys

from .places import is_environment, is_standard_library, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Iterable

#: A frame of these acts for whoever called it.
_GO_BETWEENS = ("compatshim", "compatshim_recorder", "torch", "torchvision", "torch_geometric", "typing", "wrapt")
#: The attribute that marks an object made by old code. It is plain data, so that it survives a pickle.
MARK = "_era"

_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))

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
        is_ours = is_within(real, _OUR_FOLDER)
        _old_folders[folder] = not is_ours and any(_belongs_to(root, real) for root in roots)
    return _old_folders[folder]


def _belongs_to(root: str, folder: str) -> bool:
    """Whether the folder lies in the root, with no environment on the way there."""
    if not is_within(folder, root) or is_standard_library(folder):
        return False
    while folder != root:
        if is_environment(folder):
            return False
        folder = os.path.dirname(folder)
    return True
