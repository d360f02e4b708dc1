"""The fused batch norm kernel. Importing this package imports neither torch nor the extension."""

from __future__ import annotations

import os

# Each name's rank; a cap admits every instruction set of that rank or lower.
_RANKS = {"scalar": 0, "neon": 1, "avx2": 2, "avx512": 3}


def instruction_set() -> str | None:
    """The best instruction set that this CPU and COMPATSHIM_ISA allow, or None if the extension was not built."""
    try:
        from compatshim.kernel.cpu._native import instruction_sets
    except ImportError:
        return None
    usable = instruction_sets()
    cap = os.environ.get("COMPATSHIM_ISA", "").strip().lower()
    if cap in _RANKS:
        usable = [name for name in usable if _RANKS[name] <= _RANKS[cap]]
    elif cap:
        from compatshim.engine.reporting import warn

        warn(f"COMPATSHIM_ISA={cap!r} is ignored: it is none of {', '.join(_RANKS)}")
    return max(usable, key=_RANKS.__getitem__)
