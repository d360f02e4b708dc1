from compatshim import Patch
from compatshim.kit import beside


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
    releases="<2.0",
    rows=beside(__file__),
    reproducer=reproduce,
)
