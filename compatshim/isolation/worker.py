"""The far end of `isolated.call`."""

from __future__ import annotations

import pickle
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

REQUEST, ANSWER, IMPORTING = "request", "answer", "importing"

_folder = Path()


class Importer:
    """Imports modules, and leaves word of which one, in case that kills the process."""

    def __init__(self, fatal: dict[str, str]) -> None:
        self._fatal = fatal
        self._failed_packages: dict[str, Exception] = {}

    def __call__(self, name: str) -> ModuleType:
        if sys.modules.get(name) is not None:
            return sys.modules[name]
        parent = name.rpartition(".")[0]
        if parent:
            self(parent)
        if name in self._failed_packages:  # A second try would trip over what the first one left.
            raise self._failed_packages[name]
        try:
            return self._import(name)
        except Exception as error:
            if not parent and getattr(error, "name", None) != name:  # A patch may yet supply a missing package.
                self._failed_packages[name] = error
            raise

    def _import(self, name: str) -> ModuleType:
        if name in self._fatal:
            raise ImportError(f"the process {self._fatal[name]}")
        (_folder / IMPORTING).write_text(name)
        try:
            return import_module(name)
        except SystemExit as request:
            raise ImportError(f"it calls sys.exit({request.code!r})") from None
        finally:
            (_folder / IMPORTING).unlink()


def summary(error: BaseException) -> str:
    """One line of an error that may fill a page."""
    lines = str(error).strip().splitlines() or [""]
    line = lines[-1] if lines[0].startswith("Traceback") else lines[0]  # MXNet's messages end with the cause.
    name = type(error).__name__
    return line if line.startswith(f"{name}:") else f"{name}: {line}".rstrip(": ")


def serve(folder: str) -> None:
    global _folder
    _folder = Path(folder)
    del sys.argv[1:]
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Some jobs are meant to crash.
    job, arguments = pickle.loads((_folder / REQUEST).read_bytes())
    (_folder / ANSWER).write_bytes(pickle.dumps(job(*arguments)))
