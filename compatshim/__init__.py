"""Run pinned research code, unmodified, on another PyTorch release. Importing this package switches it on."""

from __future__ import annotations

from .engine import activation as _activation

TYPE_CHECKING = False  # Importing typing would cost more than the rest of start-up.
if TYPE_CHECKING:
    from typing import Any, ContextManager

    from .engine.changes import Changes
    from .engine.declaration import Call, Patch, Unavailable
    from .engine.lifecycle import PatchStatus
    from .engine.reporting import CompatShimWarning, PatchError

__version__ = "0.1.0"
__all__ = [
    "Call",
    "Changes",
    "CompatShimWarning",
    "Patch",
    "PatchError",
    "PatchStatus",
    "Unavailable",
    "disable",
    "disabled",
    "enable",
    "status",
]

_HOMES = {
    "Call": "declaration",
    "Changes": "changes",
    "CompatShimWarning": "reporting",
    "Patch": "declaration",
    "PatchError": "reporting",
    "PatchStatus": "lifecycle",
    "Unavailable": "declaration",
}


def status() -> list[PatchStatus]:
    """The id, state and reason of every patch, sorted by id. Imports no target."""
    from .engine import lifecycle

    return lifecycle.status()


def enable(*globs: str) -> None:
    """Switch on the patches whose ids match, opt-in ones too, here and in child processes."""
    from .engine import lifecycle

    lifecycle.choose(globs, on=True)


def disable(*globs: str) -> None:
    """Switch off the patches whose ids match, and put the original objects back."""
    from .engine import lifecycle

    lifecycle.choose(globs, on=False)


def disabled(*globs: str) -> ContextManager[None]:
    """Switch off the matching patches, for the whole process, until the block ends."""
    from .engine import lifecycle

    return lifecycle.disabled(globs)


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name == "functional":
        return import_module(".functional", __name__)
    if name in _HOMES:
        return getattr(import_module(f".engine.{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_activation.activate()
