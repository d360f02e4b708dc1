from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch

# Each took `verbose` as its last parameter.
SCHEDULERS = (
    "LRScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR ExponentialLR LambdaLR LinearLR "
    "MultiStepLR MultiplicativeLR OneCycleLR PolynomialLR ReduceLROnPlateau SequentialLR StepLR"
).split()


def print_lr(self: Any, is_verbose: bool, group: int, lr: float, epoch: float | None = None) -> None:
    if is_verbose:
        when = "" if epoch is None else f"Epoch {epoch:{'.2f' if isinstance(epoch, float) else '05d'}}: "
        print(f"{when}{'a' if when else 'A'}djusting learning rate of group {group} to {lr:.4e}.")


def accept_verbose(changes: Changes, scheduler: type) -> None:
    import inspect

    position = len(inspect.signature(scheduler).parameters)

    def initialize(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> None:
        # Subclasses read it, already during the first step.
        vars(self)["verbose"] = kwargs.pop("verbose") if "verbose" in kwargs else args[position]
        stock(self, *args[:position], **kwargs)

    def passes_verbose(self: Any, /, *args: Any, **kwargs: Any) -> bool:
        return len(args) <= position if "verbose" in kwargs else len(args) == position + 1

    changes.wrap(scheduler, "__init__", when=passes_verbose, fix=initialize, raises=TypeError)


def apply(changes: Changes, torch: Any) -> None:
    module = torch.optim.lr_scheduler
    for name in SCHEDULERS:
        accept_verbose(changes, getattr(module, name))
    changes.supply(module.LRScheduler, "verbose", False)
    changes.supply(module.LRScheduler, "print_lr", print_lr)


def has_fault(torch: Any) -> bool:
    import inspect

    return "verbose" not in inspect.signature(torch.optim.lr_scheduler.StepLR).parameters


def reproduce() -> None:
    import torch

    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0)
    torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5, -1, False)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=0, verbose=False)
    for loss in 1.0, 1.0, 1.0:
        plateau.step(loss)
    assert optimizer.param_groups[0]["lr"] == 0.25


PATCH = Patch(
    "torch.scheduler_verbose",
    fault="Learning-rate schedulers no longer take `verbose`.",
    fix="Accepts it by keyword or position, and gives subclasses `self.verbose` and `print_lr`. As on the last "
    "release that took it, torch's own schedulers print nothing.",
    remedy="Leave it out, and print `scheduler.get_last_lr()`.",
    link="https://github.com/pytorch/pytorch/releases/tag/v2.7.0",
    symptoms=[
        r"(LR|LRScheduler|Plateau|Restarts)\.__init__\(\) got an unexpected keyword argument 'verbose'",
        r"(LR|LRScheduler|Plateau|Restarts)\.__init__\(\) takes from \d+ to \d+ positional arguments",
        r"object has no attribute 'print_lr'",
    ],
    calls=[Call("torch.optim.lr_scheduler.*", keyword="verbose")],
    releases=">=2.7",
    probe=has_fault,
    apply=apply,
    reproducer=reproduce,
)
