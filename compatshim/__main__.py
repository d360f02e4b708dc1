import os
import sys

from .cli import main

# `python -m` puts the working folder first, where a project's own json.py or torch/ would be run.
if sys.path[0] == os.getcwd():
    del sys.path[0]

raise SystemExit(main())
