"""`inspect.getargspec`, as Python 3.10 had it."""

from __future__ import annotations

import inspect
from typing import Any, NamedTuple


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


ArgSpec.__module__ = "inspect"  # Results may be pickled before anyone has asked for the class.


def getargspec(func: Any) -> ArgSpec:
    spec = inspect.getfullargspec(func)
    if spec.kwonlyargs or spec.annotations:
        raise ValueError("getargspec cannot describe keyword-only parameters or annotations; use inspect.signature")
    return ArgSpec(spec.args, spec.varargs, spec.varkw, spec.defaults)
