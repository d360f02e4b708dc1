"""What the two patches of a bare `torch.load` share."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

FORCING_VARIABLES = "TORCH_FORCE_WEIGHTS_ONLY_LOAD", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"
#: The shell's word for it, which a later chdir does not change.
STARTED_IN = os.environ.get("PWD", ".")


def is_bare(f: Any, map_location: Any = None, pickle_module: Any = None, **options: Any) -> bool:
    """Whether nobody has said how far this file is to be trusted: not the call, a variable or a changed default."""
    load = sys.modules["torch"].load
    default = (getattr(load, "__kwdefaults__", None) or {}).get("weights_only")
    if options.get("weights_only", default) is not None or pickle_module is not None:
        return False
    return not any(map(is_on, FORCING_VARIABLES))


def is_on(variable: str) -> bool:
    """Reads the variable as torch does."""
    return os.environ.get(variable, "").lower() in ("1", "y", "yes", "true")


def rewinder(f: Any) -> Callable[[], object]:
    """Puts an open file back to where it is now. The restricted loader has no other effect when it refuses."""
    try:
        position = f.tell()
    except (AttributeError, OSError, ValueError):  # A path, or a file that torch will refuse itself.
        return lambda: None
    return lambda: f.seek(position)


def archive(f: Any) -> Any:
    """torch's own reader of the file; None if it is not in the zip format. An open file must be rewound after."""
    torch = sys.modules["torch"]
    is_path = isinstance(f, (str, os.PathLike))
    try:
        if is_path or torch.serialization._is_zipfile(f):
            return torch._C.PyTorchFileReader(os.fspath(f) if is_path else f)
    except RuntimeError:
        pass
    return None
