"""Run pinned research code, unmodified, on another PyTorch release. Importing this package switches it on."""

import sys as _sys

from .engine import activation as _activation
from .engine import settings as _settings
from .patches import PACKAGES as _PACKAGES

TYPE_CHECKING = False  # Importing typing would cost more than the rest of start-up.
if TYPE_CHECKING:
    from typing import Any, ContextManager

    from .engine.changes import Changes
    from .engine.control import PatchStatus
    from .engine.declaration import Call, Patch, Unavailable
    from .engine.reporting import CompatShimWarning, PatchError
    from .era import set_era

__version__ = "0.3.0"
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
    "set_era",
    "status",
]

#: Loaded at first use.
_HOMES = {
    "Call": "engine.declaration",
    "Changes": "engine.changes",
    "CompatShimWarning": "engine.reporting",
    "Patch": "engine.declaration",
    "PatchError": "engine.reporting",
    "PatchStatus": "engine.control",
    "Unavailable": "engine.declaration",
    "set_era": "era",
}


def status() -> "list[PatchStatus]":
    """The id, state and reason of every patch, sorted by id. Imports no target."""
    from .engine import control

    return control.status()


def enable(*globs: str) -> None:
    """Switch on the patches whose ids match, opt-in ones too, here and in child processes."""
    from .engine import control

    control.choose(globs, on=True)


def disable(*globs: str) -> None:
    """Switch off the patches whose ids match, and put the original objects back."""
    from .engine import control

    control.choose(globs, on=False)


def disabled(*globs: str) -> "ContextManager[None]":
    """Switch off the matching patches, for the whole process, until the block ends."""
    from .engine import control

    return control.disabled(globs)


def _load(module: str) -> "Any":
    __import__(f"{__name__}.{module}")
    return _sys.modules[f"{__name__}.{module}"]


def __getattr__(name: str) -> "Any":
    if name in ("functional", "kit"):
        return _load(name)
    if name in _HOMES:
        return getattr(_load(_HOMES[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _is_our_command() -> bool:
    """The command only reports on programs and starts them, so its own process is left as it is."""
    program = getattr(_sys, "argv", None) or [""]
    if program[0] != "-m":
        return program[0].endswith("/compatshim")
    frame = _sys._getframe()
    while frame.f_back is not None:
        frame = frame.f_back
    return frame.f_globals.get("__name__") == "runpy" and frame.f_locals.get("mod_name") == __name__


_activation.declare(_PACKAGES)
if "COMPATSHIM_RECORDER" in _settings.INHERITED:  # A shell script may have dropped the recorder's PYTHONPATH.
    _load("training.boot").start_recorder()
if not (_settings.SWITCHED_OFF or _is_our_command()):
    _activation.activate()
    if _settings.ERA:
        _load("era").activate()
    if _settings.DEVICE:
        _load("device").activate()
    if _settings.STORED.get("hint"):
        _load("cli.run.inside")
