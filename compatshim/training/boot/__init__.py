"""The folder that a recorded program gets on its PYTHONPATH."""

import os
import sys


def start_recorder() -> None:
    """Starts the one of the command that records, which may be of a later release than this environment's."""
    sys.path.append(os.environ["COMPATSHIM_RECORDER"])
    try:
        __import__("compatshim_recorder")
    finally:
        sys.path.pop()
