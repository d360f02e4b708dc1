"""Small questions that several behaviours ask."""

from __future__ import annotations

from numbers import Integral, Real
from typing import Any

from compatshim.era.deferred import deferred

torch = deferred("torch", globals())


def both(names: str) -> str:
    """The functions of these names, and the methods of a tensor."""
    return " ".join(f"{name} Tensor.{name}" for name in names.split())


def is_integer_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and not (value.is_floating_point() or value.is_complex())


def is_integer(value: Any) -> bool:
    return is_integer_tensor(value) if isinstance(value, torch.Tensor) else isinstance(value, (int, Integral))


def is_float(value: Any) -> bool:
    """A float, or a tensor that old releases took for one."""
    if isinstance(value, torch.Tensor):
        return value.is_floating_point() and value.dim() == 0
    return isinstance(value, (float, Real)) and not isinstance(value, (int, Integral))


def needs_gradient(value: Any) -> bool:
    """Never while tracing: the tracer checks its graph against one that it makes without gradients."""
    is_tracked = isinstance(value, torch.Tensor) and value.requires_grad and torch.is_grad_enabled()
    return is_tracked and not torch.jit.is_tracing()


def is_eager() -> bool:
    """Whether code may look at a tensor's values and history, which no compiler or tracer follows."""
    is_compiling = (
        hasattr(torch, "compiler") and hasattr(torch.compiler, "is_compiling") and torch.compiler.is_compiling()
    )
    return not is_compiling and not torch.jit.is_tracing()


def can_look_at(tensor: Any) -> bool:
    """Tell whether code may branch on a tensor's values without making a device wait."""
    return tensor.device.type == "cpu" and is_eager()


def shares_its_storage(tensor: Any) -> bool:
    """Tell whether another tensor may lie in the same memory."""
    if not hasattr(torch._C, "_storage_Use_Count") or type(tensor) not in (torch.Tensor, torch.nn.Parameter):
        return True
    storage = tensor.untyped_storage()  # This object is the second user.
    return torch._C._storage_Use_Count(storage._cdata) > 2
