"""The `compatshim` command. Programs that `run` starts import this package too, so it loads nothing by itself."""

from __future__ import annotations


class UsageError(Exception):
    """The command line is wrong; the message says how."""


def main(argv: list[str] | None = None) -> int:
    from .dispatch import dispatch

    return dispatch(argv)
