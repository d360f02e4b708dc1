"""Says whether the files of a build are old code, whose arithmetic must keep its old meaning."""

from __future__ import annotations

import os
from typing import Any, Iterable

from ..engine import settings
from ..era import old_code, places


def are_old(sources: Iterable[Any]) -> bool:
    # pip builds a package from the index in that package's folder, which is not the project for all that.
    if os.path.exists("PKG-INFO") and "./" not in settings.OLD and places.main_script() is None:
        return False
    # An environment records only Python files, so all compiled code in the project counts.
    return any(old_code.is_in_the_project(os.path.abspath(source)) for source in sources)


def has_cuda(sources: Iterable[Any]) -> bool:
    return any(os.fspath(source).endswith(".cu") for source in sources)
