"""Counts the backward passes, reports their losses, and holds the program after the last one."""

import contextlib
import os
import signal
import sys
import time
from typing import Any, Callable, Iterator, List

from . import hooks, journal

#: Called with the step's number and its loss, after each backward pass.
listeners: List[Callable[[int, float], None]] = []


class _Counter:
    def __init__(self, limit: int, recorder_pid: int) -> None:
        self.limit, self.recorder_pid = limit, recorder_pid
        self.pid, self.step = os.getpid(), 0
        self.started = time.perf_counter()
        self.is_in_a_pass = False
        #: The latest loss that a GradScaler has scaled: the result's id, and the loss as it was.
        self.scaled: Any = (None, None)

    def backward(self, stock: Any, tensors: Any, *args: Any, **kwargs: Any) -> Any:
        if self.is_in_a_pass:  # Activation checkpointing makes passes of its own.
            return stock(tensors, *args, **kwargs)
        self.is_in_a_pass = True
        try:
            result = stock(tensors, *args, **kwargs)
        finally:
            self.is_in_a_pass = False
        self.count(self.loss_of(tensors))
        return result

    def scale(self, stock: Any, scaler: Any, outputs: Any) -> Any:
        result = stock(scaler, outputs)
        if hasattr(outputs, "detach"):
            self.scaled = id(result), outputs.detach()
        return result

    def loss_of(self, tensors: Any) -> float:
        scaled_id, unscaled = self.scaled
        self.scaled = None, None
        total = 0.0
        for tensor in tensors if isinstance(tensors, (list, tuple)) else [tensors]:
            tensor = unscaled if id(tensor) == scaled_id else tensor
            try:
                total += float(tensor.detach().cpu().double().sum())
            except (AttributeError, RuntimeError, TypeError):  # Such as a tensor on the meta device.
                return float("nan")
        return total

    def count(self, loss: float) -> None:
        if self.pid != os.getpid():  # A forked process counts its own.
            self.pid, self.step = os.getpid(), 0
        journal.note("step", loss=loss, rank=rank(), seconds=time.perf_counter() - self.started)
        for listener in listeners:
            listener(self.step, loss)
        self.step += 1
        self.started = time.perf_counter()
        if self.step >= self.limit:
            self.hold()

    def hold(self) -> None:
        """Waits to be killed. An exception would run the program's handlers, which save checkpoints."""
        for stream in sys.__stdout__, sys.__stderr__:
            if stream is not None and not stream.closed:
                stream.flush()
        journal.note("done", rank=rank())
        while sys.platform == "win32" or _is_alive(self.recorder_pid):
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)


_counter: _Counter


def watch(limit: int, recorder_pid: int) -> None:
    global _counter
    _counter = _Counter(limit, recorder_pid)
    hooks.after_import("torch.autograd", lambda it: hooks.wrap(it, "backward", _counter.backward))
    for module in "torch.amp.grad_scaler", "torch.cuda.amp.grad_scaler":
        hooks.after_import(module, lambda it: hooks.wrap(it.GradScaler, "scale", _counter.scale))
    hooks.after_import("compatshim.standins.apex._amp", lambda it: hooks.wrap(it, "scaled", _counter.scale))


@contextlib.contextmanager
def not_timed() -> Iterator[None]:
    """Leaves the recorder's own work out of the step's time."""
    start = time.perf_counter()
    yield
    _counter.started += time.perf_counter() - start


def rank() -> int:
    distributed: Any = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        return int(distributed.get_rank())
    return 0


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
