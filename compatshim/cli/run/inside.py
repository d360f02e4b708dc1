"""Imported at the start of every Python process under `compatshim run`."""

from __future__ import annotations

import atexit
import os
import sys

from ...engine import usage
from . import journal


def at_exit() -> None:
    # Python keeps an uncaught exception here, so sys.excepthook can stay the program's own.
    error = getattr(sys, "last_value", None)
    is_tried = "COMPATSHIM_RECORDING" in os.environ  # `try` acts on the error itself.
    try:
        if isinstance(error, Exception) and not hasattr(sys, "ps1") and not is_tried:
            give_hint(error)
    finally:
        if journal.owner == str(os.getpid()):
            for stream in sys.stdout, sys.stderr:
                try:
                    stream.flush()
                except (AttributeError, OSError, ValueError):  # Python reports it, when it flushes again.
                    pass
            journal.print_report()


def give_hint(error: Exception) -> None:
    try:
        from .hint import hint_for

        if hint := hint_for(error):
            print(hint, file=sys.stderr)
    except Exception as failure:  # Such as a project's own textwrap.py. Its traceback must stay the last.
        from ...engine import reporting

        reporting.debug("no hint could be given", failure)


if journal.path:
    usage.start(journal.note)
atexit.register(at_exit)  # The first to register runs last.
