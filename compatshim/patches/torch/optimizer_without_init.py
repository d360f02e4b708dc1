from __future__ import annotations

import sys
from collections import OrderedDict
from typing import Any

from compatshim import Changes, Patch

HOOK_TABLES = [
    f"_optimizer_{event}_{side}_hooks"
    for event in ("step", "state_dict", "load_state_dict")
    for side in ("pre", "post")
]


class Unset:
    """Stands in for an attribute that `Optimizer.__init__` would have set. One that it did set hides this."""

    def __init__(self, changes: Changes, name: str) -> None:
        self.changes, self.name = changes, name

    def __get__(self, optimizer: Any, owner: Any = None) -> Any:
        if optimizer is None:
            return self
        # Only torch's own methods are answered: others probe with hasattr.
        if sys._getframe(1).f_globals.get("__name__") != "torch.optim.optimizer":
            raise AttributeError(f"{type(optimizer).__name__!r} object has no attribute {self.name!r}")
        try:
            return type(optimizer).__getattr__(optimizer, self.name)  # A wrapper may forward to its inner optimizer.
        except AttributeError:
            self.changes.note_use()
            return {} if self.name == "defaults" else vars(optimizer).setdefault(self.name, OrderedDict())


def apply(changes: Changes, torch: Any) -> None:
    for name in ["defaults", *HOOK_TABLES]:
        changes.supply(torch.optim.Optimizer, name, Unset(changes, name))


def reproduce() -> None:
    import torch

    class Lookahead(torch.optim.Optimizer):
        def __init__(self, inner: Any) -> None:
            self.param_groups, self.state, self.inner = inner.param_groups, inner.state, inner

        def step(self) -> None:
            self.inner.step()

    weight = torch.tensor([2.0], requires_grad=True)
    optimizer = Lookahead(torch.optim.SGD([weight], lr=0.5))
    optimizer.zero_grad()
    weight.sum().backward()
    optimizer.step()
    optimizer.load_state_dict(optimizer.state_dict())
    assert weight.item() == 1.5 and optimizer.param_groups[0]["lr"] == 0.5


PATCH = Patch(
    "torch.optimizer_without_init",
    fault="Optimizer subclasses that never call `Optimizer.__init__`, as most Lookahead wrappers don't, lack the "
    "hook tables and `defaults` that torch's methods now read.",
    fix="Gives torch's methods empty ones.",
    remedy="Call `super().__init__(params, defaults)`.",
    link="https://docs.pytorch.org/docs/stable/optim.html#base-class",
    symptoms=[r"object has no attribute '(_optimizer_\w+_hooks|defaults)'"],
    releases=">=1.11",
    probe=lambda torch: not hasattr(torch.optim.Optimizer, "defaults"),
    apply=apply,
    reproducer=reproduce,
)
