"""`tf.gfile`, for local files."""

from __future__ import annotations

import glob
import os
from typing import IO, Any

__all__ = ["Exists", "GFile", "Glob", "IsDirectory", "ListDirectory", "MakeDirs", "Open"]

Exists, Glob, IsDirectory, ListDirectory = os.path.exists, glob.glob, os.path.isdir, os.listdir


def MakeDirs(dirname: str) -> None:
    os.makedirs(dirname, exist_ok=True)


def GFile(name: str, mode: str = "r") -> IO[Any]:
    return open(name, mode, encoding=None if "b" in mode else "utf-8")


Open = GFile
