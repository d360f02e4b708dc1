"""What a program learns about "the GPU", and the calls that manage it."""

from __future__ import annotations

import collections
import os
from types import SimpleNamespace
from typing import Any

import torch

from compatshim import Changes
from compatshim.engine import caller

from . import project, target
from .wrapping import answer, do_nothing

#: Has float16, but is too old for bfloat16 and flash attention, so a program that asks takes its plainest path.
CAPABILITY = 7, 0

_WITHOUT_EFFECT = (
    "empty_cache init ipc_collect reset_accumulated_memory_stats reset_max_memory_allocated reset_max_memory_cached "
    "reset_peak_memory_stats set_device set_per_process_memory_fraction set_sync_debug_mode"
).split()
_ZERO = (
    "current_device max_memory_allocated max_memory_cached max_memory_reserved memory_allocated memory_cached "
    "memory_reserved memory_usage utilization"
).split()


def apply(changes: Changes) -> None:
    cuda = torch.cuda
    device_module = target.device_module()
    answer(changes, cuda, "is_available", _constant(True), when=project.is_asking)
    answer(changes, cuda, "device_count", _constant(1), when=project.is_asking)
    answer(changes, torch.backends.cudnn, "is_available", _constant(True), when=project.is_asking)
    for name, describe in {
        "get_device_name": lambda device=None: _properties().name,
        "get_device_capability": _constant(CAPABILITY),
        "get_device_properties": _properties,
        "is_bf16_supported": _constant(False),
        "mem_get_info": _constant((_total_memory(), _total_memory())),
    }.items():
        answer(changes, cuda, name, describe, when=_needs_an_answer)

    wait = getattr(device_module, "synchronize", do_nothing)
    answer(changes, cuda, "synchronize", lambda device=None: wait())
    for name in _WITHOUT_EFFECT:
        answer(changes, cuda, name, do_nothing)
    for name in _ZERO:
        answer(changes, cuda, name, _constant(0))
    answer(changes, cuda, "memory_stats", lambda device=None: collections.defaultdict(int))
    answer(changes, cuda, "memory_summary", _constant(f"No CUDA memory is in use: tensors are on {target.device()}."))
    # An index of -1 makes the context manager do nothing.
    answer(changes, cuda.device, "__init__", lambda guard, device: guard.__dict__.update(idx=-1, prev_idx=-1))
    for name in "range_push", "range_pop", "mark":
        answer(changes, cuda.nvtx, name, do_nothing)
    for name in "start", "stop":
        answer(changes, cuda.profiler, name, do_nothing)


def _constant(value: object) -> Any:
    return lambda *_, **__: value


def _needs_an_answer(*_: object, **__: object) -> bool:
    """Without a GPU these questions raise. That is the truth for other code, if it is ready to hear it."""
    return project.is_asking() or not (project.is_torch_asking() or caller.has_fallback(RuntimeError))


def _total_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _properties(device: object = None) -> SimpleNamespace:
    return SimpleNamespace(
        name=f"{target.device()} in place of CUDA",
        major=CAPABILITY[0],
        minor=CAPABILITY[1],
        total_memory=_total_memory(),
        multi_processor_count=os.cpu_count(),
    )
