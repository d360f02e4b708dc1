from __future__ import annotations

import gc
from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import caller

# Those that were an _LRScheduler on torch 1.12. Training loops tell ReduceLROnPlateau apart by its not being one.
SCHEDULERS = (
    "ChainedScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR ExponentialLR LambdaLR "
    "LinearLR MultiStepLR MultiplicativeLR OneCycleLR SequentialLR StepLR"
).split()


def apply(changes: Changes, torch: Any) -> None:
    module = torch.optim.lr_scheduler

    # When an object's type is not the class asked for, `isinstance` tries its `__class__`. So no base has to change.
    def class_of(scheduler: Any) -> type:
        return module._LRScheduler if caller.is_calling("isinstance") else type(scheduler)

    def pass_for_the_old_base(scheduler_class: type) -> None:
        store(scheduler_class, property(class_of, vars(object)["__class__"].__set__))
        changes.on_undo(lambda: store(scheduler_class, None))

    for name in SCHEDULERS:
        pass_for_the_old_base(getattr(module, name))
    changes.after_import("torch.optim.swa_utils", lambda swa_utils: pass_for_the_old_base(swa_utils.SWALR))


def store(owner: Any, class_property: property | None) -> None:
    """Writes to the class's dictionary itself, since assigning `__class__` would change its metaclass."""
    (namespace,) = gc.get_referents(vars(owner))
    if class_property:
        namespace["__class__"] = class_property
    else:
        namespace.pop("__class__", None)
    owner.__module__ = owner.__module__  # Any assignment makes Python drop what it has cached about the class.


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
    fix="`isinstance` says yes again for the schedulers that were one on torch 1.12; ReduceLROnPlateau was not. No "
    "class's bases change, so `issubclass` says yes only under an era.",
    remedy="Check for `LRScheduler`, and for ReduceLROnPlateau first.",
    link="https://github.com/pytorch/pytorch/pull/88503",
    symptoms=[r"The provided lr scheduler .* (doesn't follow PyTorch's LRScheduler API|is invalid)"],
    releases=">=2.0",
    probe=lambda torch: not issubclass(torch.optim.lr_scheduler.StepLR, torch.optim.lr_scheduler._LRScheduler),
    apply=apply,
    reproducer=reproduce,
)
