from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

# Those that were an _LRScheduler on torch 1.12. Training loops tell ReduceLROnPlateau apart by its not being one.
SCHEDULERS = (
    "ChainedScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR ExponentialLR LambdaLR "
    "LinearLR MultiStepLR MultiplicativeLR OneCycleLR SequentialLR StepLR"
).split()


def apply(changes: Changes, torch: Any) -> None:
    module = torch.optim.lr_scheduler

    # _LRScheduler is an empty subclass of their base, so putting it in between changes no behaviour.
    def rebase(scheduler: type) -> None:
        bases = scheduler.__bases__
        scheduler.__bases__ = tuple(module._LRScheduler if base is module.LRScheduler else base for base in bases)
        changes.on_undo(lambda: setattr(scheduler, "__bases__", bases))

    for name in SCHEDULERS:
        rebase(getattr(module, name))
    changes.after_import("torch.optim.swa_utils", lambda swa_utils: rebase(swa_utils.SWALR))


def reproduce() -> None:
    import torch
    from torch.optim.lr_scheduler import ReduceLROnPlateau, StepLR, _LRScheduler

    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    assert isinstance(StepLR(optimizer, 1), _LRScheduler)
    assert not isinstance(ReduceLROnPlateau(optimizer), _LRScheduler)


PATCH = Patch(
    "torch.scheduler_old_base",
    fault="Since torch 2.0 no built-in scheduler is an `_LRScheduler`, so trainers that check for one reject it or "
    "silently never step it.",
    fix="Makes the schedulers that were one on torch 1.12 subclasses of it again. ReduceLROnPlateau was not.",
    remedy="Check for `LRScheduler`, and for ReduceLROnPlateau first.",
    link="https://github.com/pytorch/pytorch/pull/88503",
    symptoms=[r"The provided lr scheduler .* (doesn't follow PyTorch's LRScheduler API|is invalid)"],
    releases=">=2.0",
    probe=lambda torch: not issubclass(torch.optim.lr_scheduler.StepLR, torch.optim.lr_scheduler._LRScheduler),
    apply=apply,
    reproducer=reproduce,
)
