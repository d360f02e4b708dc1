"""Finds what a name stands for in the installed releases."""

from __future__ import annotations

from types import ModuleType
from typing import Any

from ..source.model import Name
from .worker import Importer

#: Stands for an object that only the running program knows.
OPAQUE: Any = object()
_VENDOR_DEVICES = ("gcu", "hpu", "mlu", "musa", "neuron", "npu", "sdaa", "supa", "txda", "xla", "xpu")
#: The program fills these as it runs, by loading a library of operators or a device's plugin.
_REGISTRIES = {
    "builtins",
    "sys",
    "torch.ops",
    "torch.classes",
    *(f"{parent}.{device}" for parent in ("torch", "torch.backends") for device in _VENDOR_DEVICES),
}


def look_up(importer: Importer, name: Name) -> Any:
    """Raises what the program's own line would."""
    if "__main__" in name.dotted().split(".") or name.module in ("antigravity", "this"):  # Importing it runs it.
        return OPAQUE
    found: Any = importer(name.module)
    path = name.module
    for attribute in name.attributes:
        is_registry, path = path in _REGISTRIES, f"{path}.{attribute}"
        if is_registry or path in _REGISTRIES or not isinstance(found, (ModuleType, type)) or _is_placeholder(found):
            return OPAQUE
        found = _attribute(importer, found, attribute)
    return found


def _is_placeholder(found: Any) -> bool:
    """PyG puts these where an optional package is missing, and tests for that before it uses them."""
    return found is object or (isinstance(found, type) and found.__module__ == "torch_geometric.typing")


def _attribute(importer: Importer, owner: Any, attribute: str) -> Any:
    try:
        return getattr(owner, attribute)
    except AttributeError:
        if not isinstance(owner, ModuleType) or not hasattr(owner, "__path__"):
            raise
        # The program may import this submodule in another file.
        submodule = f"{owner.__name__}.{attribute}"
        try:
            return importer(submodule)
        except ModuleNotFoundError as error:
            if error.name != submodule:
                raise
        raise
