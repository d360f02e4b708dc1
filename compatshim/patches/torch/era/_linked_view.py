"""A view of a tensor whose strides allow none: a copy that is kept equal to that tensor, in both directions."""

from __future__ import annotations

from typing import Any

import torch

#: These show a tensor to other code or save it, so they get a plain one.
_EXPORTS = ("__reduce_ex__", "__deepcopy__", "__repr__", "__format__")
_without_subclasses = getattr(torch._C, "DisableTorchFunctionSubclass", torch._C.DisableTorchFunction)


class Link:
    """Keeps `source` and its contiguous `copy` equal."""

    def __init__(self, source: Any) -> None:
        self.source, self.copy = source, source.contiguous()
        self.version = source._version

    def refresh_copy(self) -> None:
        if self.source._version != self.version:
            with torch.set_grad_enabled(self.copy.requires_grad or torch.is_grad_enabled()):
                self.copy.copy_(self.source)
            self.version = self.source._version
        else:
            self.copy.data.copy_(self.source.data)  # A write through `.data` leaves no trace.

    def write_back(self, written: Any) -> None:
        if written.requires_grad:
            self.source.copy_(self.copy)
        else:
            self.source.data.copy_(self.copy.data)
        self.version = self.source._version

    def attach(self, value: Any) -> Any:
        """Link those tensors in a result that lie in the copy's memory."""
        if type(value) in (tuple, list):
            return type(value)(map(self.attach, value))
        is_tensor = type(value) is torch.Tensor and value.layout is torch.strided
        if is_tensor and value is not self.copy and _address(value) == _address(self.copy):
            value.__class__, value._link = LinkedView, self
        return value


class LinkedView(torch.Tensor):
    """A view of a Link's copy. What is computed from it is a plain tensor."""

    _link: Link

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        with _without_subclasses():
            views = _views_in([*args, *kwargs.values()])
            for view in views:
                view._link.refresh_copy()
            if name in _EXPORTS:
                return function(args[0].detach().requires_grad_(args[0].requires_grad), *args[1:], **kwargs)
            versions = [view._version for view in views]
            result = function(*args, **kwargs)
            for view, version in zip(views, versions):
                if view._version != version:
                    view._link.write_back(view)
                result = view._link.attach(result)
            return result


def linked_view(source: Any, view: Any) -> Any:
    """Return `view(source.contiguous())`, linked to `source`."""
    link = Link(source)
    return link.attach(view(link.copy))


def _views_in(values: Any) -> list[LinkedView]:
    found = []
    for value in values:
        if isinstance(value, LinkedView):
            found.append(value)
        elif isinstance(value, (tuple, list)):
            found += _views_in(value)
    return found


def _address(tensor: Any) -> int:
    return (tensor.untyped_storage() if hasattr(tensor, "untyped_storage") else tensor.storage()).data_ptr()
