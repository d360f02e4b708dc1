"""Runs the main script as old code.

`python train.py` does not import its script. But Python first offers the path to `sys.path_hooks`, in case it is a
zip file, and if a hook takes it, calls `runpy._run_module_as_main`. Both are ours for that one moment.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader

from .old_code import edits_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def take_over(script: str) -> None:
    """Must be called while Python starts. `script` is a real path."""

    def offer(path: str) -> Any:
        if sys._getframe().f_back is not None:
            raise ImportError  # An import is asking, not the interpreter.
        sys.path_hooks.remove(offer)
        if os.path.realpath(path) != script:
            raise ImportError
        _replace_runner(path, script)
        return offer

    if os.path.isfile(script) and not script.endswith(".pyc") and edits_in(script) is not None:
        sys.path_hooks.append(offer)


def _replace_runner(path: str, script: str) -> None:
    import runpy

    module: Any = runpy
    stock = module._run_module_as_main

    def run(*_: object) -> None:
        module._run_module_as_main = stock
        names = _prepare(path, script)
        try:
            exec(names["__loader__"].get_code("__main__"), names)
        except BaseException as error:
            traceback = error.__traceback__
            while traceback and traceback.tb_frame.f_globals.get("__package__") == __package__:
                traceback = traceback.tb_next
            error.__traceback__ = traceback
            raise  # A bare raise adds no frame, so the traceback starts in the script.

    module._run_module_as_main = run


def _prepare(path: str, script: str) -> dict[str, Any]:
    """Leaves the path and `__main__` as Python does for a script."""
    sys.path_importer_cache[path] = None
    sys.path.remove(path)
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path.insert(0, os.path.dirname(script))
    names = vars(sys.modules["__main__"])
    names["__file__"] = path
    if sys.version_info < (3, 15):
        names["__cached__"] = None
    names["__loader__"] = SourceFileLoader("__main__", path)
    return names
