"""TensorFlow 1's writer of event files, on tensorboard, which has the same messages."""

from __future__ import annotations

import atexit
import os
import time
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import HistogramProto, Summary, SummaryMetadata
from tensorboard.summary.writer.event_file_writer import EventFileWriter

__all__ = ["Event", "FileWriter", "HistogramProto", "SessionLog", "Summary", "SummaryMetadata"]


class FileWriter:
    def __init__(
        self,
        logdir: Any,
        graph: None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: None = None,
        filename_suffix: str | None = None,
    ) -> None:
        if graph is not None or graph_def is not None:
            raise NotImplementedError("compatshim's stand-in for tensorflow has no graphs")
        self._arguments = os.fspath(logdir), max_queue, flush_secs, filename_suffix or ""
        self._file: Any = None
        self.reopen()

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get_logdir(self) -> Any:
        return self._arguments[0]

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        self._add(Event(summary=Summary.FromString(summary) if isinstance(summary, bytes) else summary), global_step)

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        self._add(Event(session_log=session_log), global_step)

    def add_event(self, event: Any) -> None:
        if self._file is not None:  # TensorFlow drops what comes after `close` too.
            self._file.add_event(event)

    def _add(self, event: Any, step: Any) -> None:
        event.wall_time = time.time()
        if step is not None:
            event.step = int(step)
        self.add_event(event)

    def flush(self) -> None:
        if self._file is not None:
            self._file.flush()

    def reopen(self) -> None:
        if self._file is None:
            self._file = EventFileWriter(*self._arguments)
            atexit.register(self._close_in, os.getpid())

    def _close_in(self, process: int) -> None:
        """Most programs never close the writer. A forked child has no thread that could."""
        if os.getpid() == process:
            self.close()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None
