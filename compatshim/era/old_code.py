"""Which code is old: the project, or what an environment has recorded of it, and what COMPATSHIM_OLD names."""

from __future__ import annotations

import os
import sys

from . import places
from .edits import UNEDITED, Edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Iterable

    from .recorded_code import RecordedCode

#: A frame of these acts for whoever called it.
_GO_BETWEENS = ("compatshim", "compatshim_recorder", "torch", "torchvision", "torch_geometric", "typing", "wrapt")
#: The attribute that marks an object made by old code. It is plain data, so that it survives a pickle.
MARK = "_era"

_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


class _Roots:
    """Some folders and files, by their real paths. The environments inside those folders do not belong to them."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.paths = list(dict.fromkeys(paths))
        self._names_files = any(path.endswith(".py") for path in self.paths)
        self._held_folders: dict[str, bool] = {}

    def hold(self, filename: str) -> bool:
        if not self.paths:
            return False
        if self._names_files or os.path.islink(filename):
            file = os.path.realpath(filename)
            if file in self.paths or self._hold_folder(os.path.dirname(file)):
                return True
        return self._hold_folder(os.path.dirname(os.path.abspath(filename)))

    def _hold_folder(self, folder: str) -> bool:
        if folder not in self._held_folders:
            real = os.path.realpath(folder)
            is_ours = places.is_within(real, _OUR_FOLDER)
            self._held_folders[folder] = not is_ours and any(places.belongs_to(root, real) for root in self.paths)
        return self._held_folders[folder]


#: What is old whatever it holds.
roots = _Roots()
#: The project, with its new files.
_projects = _Roots()
#: Judges all that lies outside the roots, if the environment has a record.
recorded: RecordedCode | None = None
#: By the file name that a code object carries. None stands for new code.
_verdicts: dict[str, Edits | None] = {}
#: The same for code that is in no file, such as a notebook's cell.
_texts: dict[str, Edits | None] = {}
_real_folders: dict[str, str] = {}


def define(projects: list[str], named: list[str], record: RecordedCode | None) -> None:
    """Make the named paths old, and either what the record holds or else the projects."""
    global roots, _projects, recorded
    roots = _Roots([*projects, *named] if record is None else [*named, *record.paths_of_distributions()])
    _projects, recorded = _Roots(projects), record
    _verdicts.clear()


def add_text(filename: str, edits: Edits | None = UNEDITED) -> None:
    """Enter code that was compiled from a string under this name."""
    _texts[filename] = edits


def edits_in(filename: str) -> Edits | None:
    """Give the lines of the file that are new, or None if all of it is."""
    if filename in _texts:
        return _texts[filename]
    if filename not in _verdicts:
        _verdicts[filename] = None if filename.startswith("<") else _judge(filename)
    return _verdicts[filename]


def edits_in_source(filename: str) -> Edits | None:
    """Like `edits_in`, for a file that is about to be compiled. It may have been edited while the program ran."""
    if recorded is not None:
        _verdicts.pop(filename, None)
    return edits_in(filename)


def is_old(filename: str) -> bool:
    """Tell whether the file starts as old code. For a file that may be edited, ask about a frame or a function."""
    return is_old_line(filename, 1)


def is_old_line(filename: str, line: int) -> bool:
    edits = edits_in(filename)
    return edits is not None and edits.acts_as_old(line)


def is_old_code(code: CodeType) -> bool:
    return is_old_line(code.co_filename, code.co_firstlineno)


def is_old_frame(frame: FrameType) -> bool:
    edits = edits_in(frame.f_code.co_filename)
    return edits is not None and (edits is UNEDITED or edits.acts_as_old(frame.f_lineno))


def is_in_the_project(filename: str) -> bool:
    """Tell whether the file is the user's or old, whenever it was written."""
    return not filename.startswith("<") and (_projects.hold(filename) or is_old(filename))


def caller_is_old() -> bool:
    """Tell whether the library at work here was called by old code."""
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
    """Tell whether old code made the object. It ignores further arguments, so that it can be a wrapper's `when`."""
    return MARK in instance.__dict__


def _judge(filename: str) -> Edits | None:
    if roots.hold(filename):
        return UNEDITED
    if recorded is None:
        return None
    folder, name = os.path.split(os.path.abspath(filename))
    if folder not in _real_folders:
        _real_folders[folder] = os.path.realpath(folder)
    folder = _real_folders[folder]
    if places.is_standard_library(folder) or places.is_within(folder, _OUR_FOLDER):
        return None
    return recorded.edits_in_file(os.path.join(folder, name), places.is_installed(folder))
