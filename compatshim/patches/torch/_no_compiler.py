"""`torch.compiler` for a release in which nothing is ever compiled."""

from __future__ import annotations

from typing import Any


def allow_in_graph(fn: Any) -> Any:
    return fn


def assume_constant_result(fn: Any) -> Any:
    return fn


def disable(fn: Any = None, recursive: bool = True, *, reason: str | None = None) -> Any:
    return (lambda fn: fn) if fn is None else fn


def is_compiling() -> bool:
    return False


def is_dynamo_compiling() -> bool:
    return False
