"""The part of the recorder that runs inside each Python process of the program.

It is a top-level package there. It needs only Python 3.6, and imports nothing of compatshim, which an old stack lacks.
"""

import os
import sys

if __name__ == "compatshim_recorder" and sys.version_info >= (3, 6):
    try:
        from .start import start

        start()
    except Exception:  # Python would only report it, and run the program with the user's files unguarded.
        sys.excepthook(*sys.exc_info())
        os._exit(1)
