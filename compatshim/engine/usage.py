"""Which patches and rows a program really used, and where first."""

from __future__ import annotations

from _thread import get_ident

from . import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable


def start(on_first_use: Callable[[str, str, str], None] | None = None) -> dict[tuple[str, str], str]:
    """Returns the places by patch id and row. The listener gets the same three."""
    if on_first_use:
        state.use_listeners.append(on_first_use)
    if state.first_uses is None:
        state.first_uses = {}
    return state.first_uses


class Paused:
    """A block in which this thread only tries something, which is no use."""

    def __enter__(self) -> None:
        state.threads_only_trying.append(get_ident())

    def __exit__(self, *_: object) -> None:
        state.threads_only_trying.remove(get_ident())


def record(patch_id: str, row: str = "") -> None:
    if state.first_uses is not None and (patch_id, row) not in state.first_uses:
        if get_ident() in state.threads_only_trying:
            return
        from . import caller

        place = state.first_uses[patch_id, row] = caller.place()
        for listener in state.use_listeners:
            listener(patch_id, row, place)


# What torch.compiler.assume_constant_result sets: torch.compile calls the function while it traces, so
# recording adds no graph break and no guard.
record._dynamo_marked_constant = True  # type: ignore[attr-defined]
