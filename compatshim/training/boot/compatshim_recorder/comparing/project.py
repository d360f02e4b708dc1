"""Tells the project's files from those of Python and of the libraries."""

import functools
import os
import sys
from typing import Any, Optional

_STARTED_IN = os.getcwd()
_OUR_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep


@functools.lru_cache(maxsize=None)
def name_in_the_project(file: str, project: str) -> Optional[str]:
    """Returns the file's path from the project's folder, or None if it is not the project's."""
    if file.startswith(("<", _OUR_FOLDER)):
        return None
    path = os.path.realpath(os.path.join(_STARTED_IN, file))
    if not path.startswith(project + os.sep) or "site-packages" in path[len(project) :]:
        return None
    return os.path.relpath(path, project).replace(os.sep, "/")


def is_in_the_project(file: str, project: str) -> bool:
    return name_in_the_project(file, project) is not None


def current_place(project: str) -> Optional[str]:
    """Returns the innermost line of the project that is running, as file:line."""
    frame: Any = sys._getframe(1)
    while frame is not None:
        name = name_in_the_project(frame.f_code.co_filename, project)
        if name is not None:
            return f"{name}:{frame.f_lineno}"
        frame = frame.f_back
    return None
