"""How learning rate schedulers count and compute."""

from __future__ import annotations

import copy
from bisect import bisect_right
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.engine import reporting
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    called_by_old_code,
    era_is_before,
    wrap_for_old_objects,
)

from . import _in_doubt

torch = deferred("torch", globals())

CLOSED_FORMS = "StepLR MultiStepLR ExponentialLR CosineAnnealingLR"


def base_class() -> Any:
    return (
        torch.optim.lr_scheduler.StepLR.__base__
        if not hasattr(torch.optim.lr_scheduler, "LRScheduler")
        else torch.optim.lr_scheduler.LRScheduler
    )


def first_step_starts_epoch_zero(changes: Changes, torch: Any) -> None:
    def construct(stock: Any, scheduler: Any, *args: Any, **kwargs: Any) -> None:
        stock(scheduler, *args, **kwargs)
        scheduler.last_epoch -= 1
        scheduler._step_count += 1  # Stepping first was the right order then, so torch need not warn of it.

    changes.wrap(base_class(), "__init__", when=called_by_old_code, fix=construct)


def resume_at_last_epoch(changes: Changes, torch: Any) -> None:
    def is_resumed(scheduler: Any, optimizer: Any, last_epoch: int = -1, *args: Any, **kwargs: Any) -> bool:
        return last_epoch >= 0 and caller_is_old()

    def construct(stock: Any, scheduler: Any, optimizer: Any, last_epoch: int, *args: Any, **kwargs: Any) -> None:
        stock(scheduler, optimizer, last_epoch - 1, *args, **kwargs)

    changes.wrap(base_class(), "__init__", when=is_resumed, fix=construct)


def uses_closed_forms(scheduler: Any = None) -> bool:
    return era_is_before("torch", "1.1") or (era_is_before("torch", "1.4") and not era_is_before("torch", "1.2"))


def closed_forms(changes: Changes, torch: Any) -> None:
    for name in CLOSED_FORMS.split():
        scheduler = getattr(torch.optim.lr_scheduler, name)
        wrap_for_old_objects(
            changes, scheduler, "get_lr", lambda stock, it: _in_doubt.closed_form_of(it), uses_closed_forms
        )


def is_resuming(scheduler: Any) -> bool:
    return scheduler._step_count == 1 and scheduler.last_epoch > 0 and not uses_closed_forms()


def rates_once_resumed(stock: Any, scheduler: Any) -> Any:
    later = copy.copy(scheduler)
    later._is_initial = False
    if era_is_before("torch", "1.12"):  # From then on, a resumed cosine started from its closed form.
        later._step_count = 2
    return stock(later)


def decay_when_resumed(changes: Changes, torch: Any) -> None:
    for scheduler in torch.optim.lr_scheduler.ExponentialLR, torch.optim.lr_scheduler.CosineAnnealingLR:
        wrap_for_old_objects(changes, scheduler, "get_lr", rates_once_resumed, is_resuming)


def rates_of_torch_1_4(stock: Any, scheduler: Any) -> list[float]:
    """Return MultiStepLR's rates at a given epoch. torch 1.4 searched the milestones' counts in place of them."""
    decays = bisect_right(scheduler.milestones, scheduler.last_epoch)
    return [rate * scheduler.gamma**decays for rate in scheduler.base_lrs]


def decay_at_once(changes: Changes, torch: Any) -> None:
    def rates(stock: Any, scheduler: Any) -> Any:
        found = rates_of_torch_1_4(stock, scheduler)
        if found != stock(scheduler):
            reporting.warn(
                "torch 1.4's MultiStepLR.step(epoch) passed all its milestones at once, and the era repeats that. "
                "For the schedule as it is written, set COMPATSHIM_DISABLE=torch.era.milestones_at_once."
            )
        return found

    wrap_for_old_objects(changes, torch.optim.lr_scheduler.MultiStepLR, "_get_closed_form_lr", rates)


def was_a_scheduler(stock: Any, cls: Any, bases: Any) -> Any:
    """Training loops tell ReduceLROnPlateau apart by its not being one."""
    module = torch.optim.lr_scheduler
    if not any(base is module._LRScheduler for base in (bases if isinstance(bases, tuple) else [bases])):
        return None
    is_one = issubclass(cls, module.LRScheduler) and not issubclass(cls, module.ReduceLROnPlateau)
    return partial(bool, True) if is_one else None


RATES = """
optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], 1.0)
group = optimizer.param_groups[0]
"""

PATCHES = [
    Behaviour(
        "torch.era.scheduler_steps_first",
        changed="1.1",
        in_doubt=_in_doubt.one_epoch_behind(only_if_resumed=False),
        then="A scheduler's first `step()` starts epoch 0, for it was called before each epoch.",
        now="A scheduler's first `step()` starts epoch 1, so a loop that steps first skips the first rate.",
        example=RATES + 'torch.optim.lr_scheduler.LambdaLR(optimizer, lambda epoch: 0.5**epoch).step()\ngroup["lr"]',
        old_value="1.0",
        remedy="Call `scheduler.step()` at the end of the epoch.",
        apply=first_step_starts_epoch_zero,
        finds=[Call("*scheduler*.step")],
    ),
    Behaviour(
        "torch.era.scheduler_closed_forms",
        changed="1.4",
        in_doubt=_in_doubt.closed_forms(CLOSED_FORMS),
        then="The step, exponential and cosine schedulers compute each rate from the initial one, but for torch 1.1.",
        now="Those schedulers compute each rate from the one before, so a manual warm-up lasts and `get_lr()` "
        "is a step ahead.",
        example=RATES
        + 'scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 5)\ngroup["lr"] = 3\nscheduler.step()\ngroup["lr"]',
        old_value="1.0",
        remedy="Use `LambdaLR`, and read the rate with `get_last_lr()`.",
        apply=closed_forms,
        finds=[Call("*scheduler*.get_lr")],
    ),
    Behaviour(
        "torch.era.scheduler_resume",
        since="1.1",
        changed="1.4",
        in_doubt=_in_doubt.one_epoch_behind(only_if_resumed=True),
        then="A scheduler that is made with `last_epoch=n` is at epoch n.",
        now="A scheduler that is made with `last_epoch=n` is at epoch n + 1.",
        example=RATES
        + 'group["initial_lr"] = 1.0\ntorch.optim.lr_scheduler.StepLR(optimizer, 5, last_epoch=3).last_epoch',
        old_value="3",
        remedy="Pass `last_epoch=n - 1`.",
        apply=resume_at_last_epoch,
        finds=[Call("torch.optim.lr_scheduler.*", keyword="last_epoch")],
    ),
    Behaviour(
        "torch.era.milestones_at_once",
        since="1.4",
        changed="1.5",
        then="`MultiStepLR.step(epoch)` passes all milestones at once. That was a fault, and a warning says so.",
        now="`MultiStepLR.step(epoch)` lowers the rate at each milestone.",
        example=RATES + 'torch.optim.lr_scheduler.MultiStepLR(optimizer, [30, 60], 0.5).step(1)\ngroup["lr"]',
        old_value="0.25",
        remedy="Keep today's behaviour: the old one was a fault, but it shaped the paper's results.",
        apply=decay_at_once,
        in_doubt=_in_doubt.rates_of("MultiStepLR", "_get_closed_form_lr", rates_of_torch_1_4),
    ),
    Behaviour(
        "torch.era.scheduler_resumed_rate",
        since="1.1",
        changed="2.8",
        then="An exponential or cosine scheduler that is made with `last_epoch=n` lowers the rate at once.",
        now="An exponential or cosine scheduler that is made with `last_epoch=n` leaves the rate as it is.",
        example=RATES
        + 'group["initial_lr"] = 1.0\ntorch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5, 1)\ngroup["lr"]',
        old_value="0.5",
        remedy="Resume with the scheduler's `load_state_dict`.",
        apply=decay_when_resumed,
        in_doubt=_in_doubt.rates_of("ExponentialLR CosineAnnealingLR", "get_lr", rates_once_resumed, is_resuming),
        finds=[
            Call(f"torch.optim.lr_scheduler.{it}LR", keyword="last_epoch") for it in ("Exponential", "CosineAnnealing")
        ],
    ),
    Behaviour(
        "torch.era.scheduler_base",
        changed="2.0",
        then="The built-in schedulers, but for ReduceLROnPlateau, are subclasses of `_LRScheduler`.",
        now="No built-in scheduler is a subclass of `_LRScheduler`.",
        example="issubclass(torch.optim.lr_scheduler.StepLR, torch.optim.lr_scheduler._LRScheduler)",
        old_value="True",
        remedy="Check for `LRScheduler`, and for ReduceLROnPlateau first.",
        rules=[OnCall("builtins", "issubclass", was_a_scheduler)],
    ),
]
