"""The shim's warnings, errors and log."""

from __future__ import annotations

from . import settings, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from logging import Logger


class CompatShimWarning(UserWarning):
    """Something about the shim itself needs attention; the program goes on."""


class PatchError(RuntimeError):
    """A patch has failed, and COMPATSHIM_STRICT is set."""


def warn(message: str) -> None:
    """Warn once. A filter that turns warnings into errors has its way only under COMPATSHIM_STRICT."""
    import warnings

    if message in state.warned:
        return
    state.warned.add(message)
    try:
        warnings.warn_explicit(message, CompatShimWarning, "compatshim", 0, module="compatshim")
    except CompatShimWarning as warning:
        if settings.strict():
            raise
        warnings.showwarning(warning, CompatShimWarning, "compatshim", 0)


def failure(what: str, error: BaseException) -> None:
    message = f"{what}: {describe(error)}"
    debug(message, error)
    if settings.strict():
        raise PatchError(message) from error
    warn(message)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def info(message: str) -> None:
    if _logger:
        _logger.info(message)


def debug(message: str, error: BaseException | None = None) -> None:
    if _logger:
        _logger.debug(message, exc_info=error)


def _open_log() -> Logger | None:
    """None unless asked for, because a program's own root handler would print our records."""
    level = settings.word("COMPATSHIM_LOG")
    if level not in ("info", "debug"):
        if level not in ("", *settings.OFF):
            warn(f"COMPATSHIM_LOG={level!r} is neither info nor debug; ignored")
        return None
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("compatshim: %(message)s"))
    logger = logging.getLogger("compatshim")
    logger.addHandler(handler)
    logger.setLevel(level.upper())
    logger.propagate = False
    return logger


_logger = _open_log()
