"""Reports the exception that ends a process, as data."""

import atexit
import os
import sys
from typing import Any, Dict, List, Optional

from . import hooks, journal

_OUR_FOLDER = os.path.dirname(__file__) + os.sep


def watch() -> None:
    hooks.wrap(sys, "excepthook", _excepthook)
    hooks.wrap(sys, "exit", _exit)
    # For a program that has put its own excepthook in the place of ours.
    atexit.register(lambda: _report(getattr(sys, "last_value", None)))
    hooks.after_import("multiprocessing.process", lambda it: hooks.wrap(it.BaseProcess, "_bootstrap", _run_child))
    hooks.after_import("torch._utils", _watch_workers)


def _excepthook(stock: Any, kind: Any, error: Any, traceback: Any) -> None:
    _report(error)
    stock(kind, error, traceback)


def _exit(stock: Any, *status: Any) -> None:
    """Hydra and torch's `spawn` catch the exception, print it and exit."""
    if status and status[0]:
        _report(sys.exc_info()[1])
    stock(*status)


def _run_child(stock: Any, process: Any, *args: Any, **kwargs: Any) -> Any:
    """multiprocessing catches what a child's `run` raises, and ends the child without any hook."""
    run = process.run

    def run_and_report() -> None:
        try:
            run()
        except Exception as error:
            _report(error)
            raise

    process.run = run_and_report
    return stock(process, *args, **kwargs)


def _watch_workers(utils: Any) -> None:
    """A DataLoader's worker sends only the text of its exception to the process that raises it again."""

    def catch(stock: Any, *args: Any, **kwargs: Any) -> None:
        stock(*args, **kwargs)
        _report(sys.exc_info()[1], "worker_error")

    if hasattr(utils, "ExceptionWrapper"):
        hooks.wrap(utils.ExceptionWrapper, "__init__", catch)


def _report(error: Optional[BaseException], kind: str = "error") -> None:
    chain: List[BaseException] = []
    while isinstance(error, Exception) and not any(error is earlier for earlier in chain):
        chain.append(error)
        error = error.__cause__ or error.__context__
    if chain:
        journal.note(kind, chain=[_describe(link) for link in chain])


def _describe(error: BaseException) -> Dict[str, Any]:
    frames = []
    traceback = error.__traceback__
    while traceback is not None:
        code = traceback.tb_frame.f_code
        if not code.co_filename.startswith(_OUR_FOLDER):
            frames.append((_absolute(code.co_filename), traceback.tb_lineno or 0, code.co_name))
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((_absolute(error.filename), error.lineno or 0, "<module>"))
    try:
        message = str(error)
    except Exception:
        message = ""
    file = error.filename if isinstance(error, OSError) else None
    return {
        "type": type(error).__name__,
        "bases": [base.__name__ for base in type(error).__mro__[1:-1]],
        "message": message,
        "missing_module": error.name if isinstance(error, ModuleNotFoundError) else None,
        "file": os.fsdecode(file) if isinstance(file, (str, bytes, os.PathLike)) else None,
        "frames": frames,
    }


_STARTED_IN = os.getcwd()


def _absolute(file: str) -> str:
    """Before Python 3.9 a script's code is named as on the command line."""
    return file if file.startswith("<") else os.path.normpath(os.path.join(_STARTED_IN, file))
