from __future__ import annotations

from collections import OrderedDict
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import MISSING, caller

HOOK_TABLES = [
    f"_optimizer_{event}_{side}_hooks"
    for event in ("step", "state_dict", "load_state_dict")
    for side in ("pre", "post")
]


def supply_to_torch(changes: Changes, optimizer_class: type, name: str) -> None:
    """An attribute that `Optimizer.__init__` did set hides this one. Other code never saw it, and does not now."""
    empty = property(lambda optimizer: {} if name == "defaults" else vars(optimizer).setdefault(name, OrderedDict()))
    changes.supply_lazily(
        optimizer_class, name, lambda: empty if caller.module() == "torch.optim.optimizer" else MISSING
    )


def apply(changes: Changes, torch: Any) -> None:
    for name in ["defaults", *HOOK_TABLES]:
        supply_to_torch(changes, torch.optim.Optimizer, name)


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
