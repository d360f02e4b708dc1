from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import beside, caller


def overrides_the_old_name(scheduler: Any, *args: Any, **kwargs: Any) -> bool:
    subclasses = [base for base in type(scheduler).__mro__ if base.__module__ != "torch.optim.lr_scheduler"]
    has_override = "is_better" in vars(scheduler) or any("is_better" in vars(base) for base in subclasses)
    # Only for torch's own call: the override may well call the new name.
    return has_override and caller.module() == "torch.optim.lr_scheduler"


def apply(changes: Changes, torch: Any) -> None:
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau
    if "_is_better" in vars(plateau):
        changes.wrap(
            plateau, "_is_better", when=overrides_the_old_name, fix=lambda _, self, *args: self.is_better(*args)
        )


def reproduce() -> None:
    import torch

    batches = iter(torch.utils.data.DataLoader([1, 2, 3, 4], batch_size=2))
    assert batches.next().tolist() == [1, 2] and next(batches).tolist() == [3, 4]
    assert torch.nn.GRUCell(3, 2).check_forward_input(torch.ones(1, 3)) is None


PATCH = Patch(
    "torch.removed_methods",
    fault="The DataLoader iterator lost `.next()`, RNN cells their `check_forward_*` methods, and ReduceLROnPlateau "
    "`is_better`.",
    fix="Supplies those that this release lacks. A subclass's own `is_better` is asked again.",
    remedy="Call `next(iterator)`; drop the RNN cells' checks.",
    link="https://github.com/pytorch/pytorch/releases",
    releases=">=1.9",
    probe=lambda torch: not hasattr(torch.nn.RNNCellBase, "check_forward_input"),
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
