"""Starts the recorder, then makes way for the sitecustomize that it shadows."""

import os
import sys

__import__("compatshim_recorder")
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
ours = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ModuleNotFoundError as error:
    if error.name != "sitecustomize":
        raise
sys.modules.setdefault("sitecustomize", ours)
