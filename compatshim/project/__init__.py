"""What a project says about itself: its dependencies, its entry points and its time."""

from __future__ import annotations


class SetupError(Exception):
    """Says why; the project and any earlier environment are as they were."""


def missing_extra(what: str) -> SetupError:
    return SetupError(f"setup needs {what}, which is not installed. In compatshim's clone: pip install '.[setup]'")
