"""Streams and events. All work runs in the order in which it is issued, so there is nothing to wait for."""

from __future__ import annotations

import contextlib
import time
from typing import Any

import torch

from compatshim import Changes

from . import target
from .wrapping import answer, do_nothing


class Event:
    """Notes the time at which the work before it was done."""

    def __init__(self) -> None:
        self.device = target.device()
        self._seconds: float | None = None

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return torch.cuda.Event

    def record(self, stream: object = None) -> None:
        torch.cuda.synchronize()
        self._seconds = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        if self._seconds is None or end_event._seconds is None:
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        return (end_event._seconds - self._seconds) * 1000

    def query(self) -> bool:
        return True

    wait = synchronize = do_nothing


class Stream:
    cuda_stream = priority = 0

    def __init__(self) -> None:
        self.device = target.device()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return torch.cuda.Stream

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        torch.cuda.synchronize()

    def __enter__(self) -> Stream:
        return self

    __exit__ = wait_event = wait_stream = do_nothing


def apply(changes: Changes) -> None:
    cuda, only_stream = torch.cuda, Stream()
    # The classes stay in place, since torch derives others from them.
    answer(changes, cuda.Event, "__new__", _ignoring_arguments(Event))
    answer(changes, cuda.Stream, "__new__", _ignoring_arguments(Stream))
    for name in "current_stream", "default_stream":
        answer(changes, cuda, name, _ignoring_arguments(lambda: only_stream))
    answer(changes, cuda, "stream", _ignoring_arguments(contextlib.nullcontext))
    answer(changes, cuda, "set_stream", do_nothing)
    answer(changes, cuda, "is_current_stream_capturing", lambda: False)


def _ignoring_arguments(make: Any) -> Any:
    return lambda *_, **__: make()
