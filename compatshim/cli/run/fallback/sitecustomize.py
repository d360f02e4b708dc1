"""Does the work of compatshim.pth, then makes way for the sitecustomize that it shadows."""

import os
import sys

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
ours = sys.modules.pop("sitecustomize")
for name in "compatshim.cli.run.inside", "sitecustomize":
    try:
        __import__(name)
    except ModuleNotFoundError as error:  # The command may start a Python that lacks the package.
        if error.name not in ("compatshim", "sitecustomize"):
            raise
sys.modules.setdefault("sitecustomize", ours)
