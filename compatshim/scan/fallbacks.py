"""Asks the engine whether a `try` counts as a fallback, so that a scan says what a run will do."""

from __future__ import annotations

import builtins
import dis
import functools
import warnings
from types import CodeType
from typing import Iterator

from ..engine import fallbacks


def is_a_fallback(source: bytes, line: int, raises: tuple[str, ...]) -> bool:
    """`raises` has the names of the error's class and its bases."""
    error = next((getattr(builtins, name) for name in raises if hasattr(builtins, name)), Exception)
    verdicts = [
        fallbacks.handles(code, offset, error, is_direct=True) for code, offset in _instructions_of(source, line)
    ]
    return True in verdicts or False not in verdicts


def _instructions_of(source: bytes, line: int) -> Iterator[tuple[CodeType, int]]:
    waiting = list(filter(None, [_compiled(source)]))
    while waiting:
        code = waiting.pop()
        waiting += [it for it in code.co_consts if isinstance(it, CodeType)]
        yield from ((code, offset) for offset, starts in dis.findlinestarts(code) if starts == line)


@functools.lru_cache(maxsize=8)
def _compiled(source: bytes) -> CodeType | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return compile(source, "<scan>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return None
