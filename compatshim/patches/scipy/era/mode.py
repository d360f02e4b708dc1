"""The shape of `stats.mode`'s result."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

np = deferred("numpy", globals())


def keep_the_axis(stock: Any, a: Any, axis: int | None = 0, nan_policy: str = "propagate") -> Any:
    if axis is None or np.ndim(a) == 0:
        a, axis = np.ravel(a), 0
    return partial(stock, a, axis, nan_policy, keepdims=True)


PATCH = Behaviour(
    "scipy.era.mode_shape",
    changed="1.11",
    changes_values=True,
    then="`stats.mode` keeps the axis that it reduces, so `mode(x)[0][0]` works.",
    now="`stats.mode` drops the axis that it reduces.",
    example="from scipy import stats\nstats.mode([1, 2, 2])[0].tolist()",
    old_value="[2]",
    remedy="Pass `keepdims=True`.",
    rules=[OnCall("scipy.stats", "mode", keep_the_axis)],
    finds=[Call("scipy.stats.mode", without="keepdims")],
)
