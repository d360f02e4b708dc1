"""timm calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from .._old_calls import refuse


def cosine(stock: Any, /, *args: Any, t_mul: float = 1.0, decay_rate: float = 1.0, **options: Any) -> None:
    if options.get("cycle_limit") != 1 or len(args) > 3:
        raise refuse("CosineLRScheduler", "t_mul", "use cycle_mul and cycle_decay, and give a cycle_limit")
    stock(*args, cycle_mul=t_mul, cycle_decay=decay_rate, **options)
