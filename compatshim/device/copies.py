"""Moving a tensor between the host and the GPU copies it. That must hold when the CPU stands in for both.

Only the storages that a request has put on one side are known to be there. Any other is taken to be on the other side,
since a needless copy is nearly always harmless, and a missing one lets a write reach the original.
"""

from __future__ import annotations

from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from . import project, target

GPU, HOST = "gpu", "host"

#: By the storage's address. The weak reference keeps that from being used again.
_sides: dict[int, tuple[Any, str]] = {}
_size_to_prune_at = 1024
_storage_of = getattr(torch.Tensor, "untyped_storage", torch.Tensor.storage)
_is_compiling = getattr(getattr(torch, "compiler", None), "is_compiling", lambda: False)


def moved(original: Any, result: Any, side: str) -> Any:
    """Returns `result`, which torch gave for moving `original`, or a copy if a real move would have made one."""
    if not target.is_cpu() or _is_compiling():
        return result
    shares_memory = result is original or not isinstance(original, torch.Tensor)
    if shares_memory and _side_of(result) != side:
        if not _must_be_copied(result, side):
            return result
        result = result.clone()
    return placed(result, side)


def placed(tensor: Any, side: str) -> Any:
    """Notes where a new tensor is, and returns it."""
    global _size_to_prune_at
    storage = None if _is_compiling() else _storage(tensor)
    if storage is not None:
        if len(_sides) >= _size_to_prune_at:
            for address, (reference, _) in list(_sides.items()):
                if reference.expired():
                    _sides.pop(address, None)
            _size_to_prune_at = 1024 + 2 * len(_sides)
        _sides[storage._cdata] = StorageWeakRef(storage), side
    return tensor


def _must_be_copied(tensor: Any, side: str) -> bool:
    if side == GPU:  # The copy of a leaf would be none, and an optimizer refuses that.
        return not (tensor.requires_grad and tensor.is_leaf and torch.is_grad_enabled())
    if _side_of(tensor) == GPU:
        return True
    # Libraries are told that there is no GPU, and ask for the CPU when they mean the tensor's own device.
    return project.is_asking() and not (_storage(tensor) is not None and tensor.is_shared())


def _side_of(tensor: Any) -> str | None:
    storage = _storage(tensor)
    return _sides.get(storage._cdata, (None, None))[1] if storage is not None else None


def _storage(tensor: Any) -> Any:
    try:
        return _storage_of(tensor) if tensor.layout is torch.strided else None
    except RuntimeError:  # A tensor under vmap has none.
        return None
