"""The folder that a recorded program gets on its PYTHONPATH."""

import sys


def start_recorder() -> None:
    sys.path.append(__path__[0])
    try:
        __import__("compatshim_recorder")
    finally:
        sys.path.pop()
