from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import missing_name_errors


def apply(changes: Changes, torch: Any) -> None:
    changes.supply(torch.optim.lr_scheduler, "LRScheduler", torch.optim.lr_scheduler._LRScheduler)


def reproduce() -> None:
    import torch
    from torch.optim.lr_scheduler import LRScheduler, StepLR

    assert isinstance(StepLR(torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0), 1), LRScheduler)


PATCH = Patch(
    "torch.scheduler_new_base",
    fault="Before torch 2.0 the schedulers' base class has only its private name.",
    fix="Supplies `LRScheduler` as that class.",
    remedy="Fall back to `_LRScheduler`.",
    link="https://github.com/pytorch/pytorch/pull/88503",
    symptoms=missing_name_errors({"torch.optim.lr_scheduler": ["LRScheduler"]}),
    releases="<2.0",
    apply=apply,
    reproducer=reproduce,
)
