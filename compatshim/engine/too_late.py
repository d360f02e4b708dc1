"""Finds modules that took a name with `from x import y` before its patch was applied."""

from __future__ import annotations

import sys

from . import reporting, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence


def warn_of_holders(patch_id: str, displaced: Sequence[tuple[Any, str, Any]]) -> None:
    originals = {id(original): f"{owner.__name__}.{name}" for owner, name, original in reversed(displaced)}
    # A library's hold on its own functions, or SciPy's on NumPy's, is not the user's to mend.
    libraries = {"compatshim", *state.packages, *(owner.__name__.partition(".")[0] for owner, _, _ in displaced)}
    for name, module in sys.modules.copy().items():
        # Exactly ModuleType: looking into a lazy module would load it.
        if type(module) is not type(sys) or name.partition(".")[0] in libraries or name == "__mp_main__":
            continue
        held = sorted(originals[key] for key in originals.keys() & map(id, list(vars(module).values())))
        if held:
            reporting.warn(
                f"{patch_id} came too late for module {name}, which already holds the unpatched {', '.join(held)}. "
                "Import compatshim, and enable any opt-in patch, before that module; or set COMPATSHIM=1."
            )
