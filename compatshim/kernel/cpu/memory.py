"""Describes a tensor's memory to the extension, which knows nothing of torch."""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from compatshim.kernel.plain import FLOATING

if TYPE_CHECKING:
    from compatshim.kernel.cpu._native import _Tensor

_DTYPE_CODES = {dtype: code for code, dtype in enumerate(FLOATING)}
_ORDINARY_TYPES = (torch.Tensor, torch.nn.Parameter)
_CPU = torch.device("cpu")
# The cheapest name that this release has for a tensor's storage.
_storage_of = next(
    getattr(torch.Tensor, name) for name in ("untyped_storage", "_storage", "storage") if hasattr(torch.Tensor, name)
)
_is_negated_view = getattr(torch.Tensor, "is_neg", lambda tensor: False)


def is_addressable(tensor: torch.Tensor) -> bool:
    """Whether this is an ordinary floating tensor whose values lie in this process's memory as they are."""
    if type(tensor) not in _ORDINARY_TYPES or tensor.dtype not in _DTYPE_CODES or tensor.device != _CPU:
        return False
    if tensor.layout != torch.strided or _is_negated_view(tensor) or getattr(tensor, "is_nested", False):
        return False
    try:
        return bool(tensor.data_ptr())  # An empty tensor has no address.
    except RuntimeError:  # Nor has the batched gradient of a vectorized Jacobian.
        return False


def describe(tensor: torch.Tensor | None) -> _Tensor | None:
    if tensor is None:
        return None
    storage = _storage_of(tensor)
    return (
        tensor.data_ptr(),
        _DTYPE_CODES[tensor.dtype],
        tensor.shape,
        tensor.stride(),
        tensor.storage_offset(),
        storage.size() * storage.element_size(),
    )
