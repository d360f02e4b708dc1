"""Sends the libraries that open files from compiled code through the overlay of files.py."""

import functools
import os
from typing import Any, Dict, Sequence

from . import files, hooks

#: The module, the function, the position and the keyword of its path, and what it does there, as a mode of `open`.
_FUNCTIONS = [
    ("torch.serialization", "_open_zipfile_writer", 0, "name_or_buffer", "w"),
    ("torch.jit._script", "RecursiveScriptModule.save", 1, "f", "w"),
    ("cv2", "imread", 0, "filename", "r"),
    ("cv2", "imwrite", 0, "filename", "w"),
    ("cv2", "VideoWriter", 0, "filename", "w"),
    ("h5py", "File.__init__", 1, "name", "as asked"),
    ("lmdb", "open", 0, "path", "as asked"),
    ("safetensors.torch", "save_file", 1, "filename", "w"),
    ("safetensors.torch", "load_file", 0, "filename", "r"),
    ("sqlite3", "connect", 0, "database", "a"),
]


def protect() -> None:
    for module, name, position, keyword, mode in _FUNCTIONS:
        hooks.after_import(module, functools.partial(_wrap, name, position, keyword, mode))


def _wrap(name: str, position: int, keyword: str, mode: str, module: Any) -> None:
    def call(stock: Any, *args: Any, **kwargs: Any) -> Any:
        path = args[position] if position < len(args) else kwargs.get(keyword)
        if isinstance(path, (str, os.PathLike)) and not os.fsdecode(path).startswith((":memory:", "file:")):
            target = _redirected(path, mode, args[position + 1 :], kwargs)
            if position < len(args):
                args = (*args[:position], target, *args[position + 1 :])
            else:
                kwargs[keyword] = target
        return stock(*args, **kwargs)

    owner, _, name = name.rpartition(".")
    hooks.wrap(getattr(module, owner, object) if owner else module, name, call)


def _redirected(path: Any, mode: str, later_args: Sequence[Any], kwargs: Dict[str, Any]) -> Any:
    if mode == "as asked":
        mode = _asked_mode(path, later_args, kwargs)
    if mode != "r" and os.path.isdir(path):  # A database that is a folder.
        for name in os.listdir(path):
            files.redirected(os.path.join(path, name), mode)
    return files.redirected(path, mode)


def _asked_mode(path: Any, later_args: Sequence[Any], kwargs: Dict[str, Any]) -> str:
    """h5py takes a mode, which has been "r" by default since 3.0, and lmdb takes `readonly`."""
    if kwargs.get("readonly"):
        return "r"
    mode = later_args[0] if later_args and isinstance(later_args[0], str) else kwargs.get("mode")
    if mode is None:
        return "r" if os.path.isfile(path) else "a"
    return str(mode) if mode in ("r", "w") else "a"
