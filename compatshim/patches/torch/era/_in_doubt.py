"""Where the era is in doubt: the comparisons for behaviours that live in an object, so that no one call shows them."""

from __future__ import annotations

import math
from collections import defaultdict
from copy import deepcopy
from typing import Any
from weakref import WeakKeyDictionary

from compatshim import Changes
from compatshim.engine.proxy import original
from compatshim.era import runtime, session
from compatshim.era.behaviour import enter
from compatshim.era.old_code import caller_is_old, made_by_old_code
from compatshim.era.wrapping import mark_instances, run_forward_as_old_code, wrap_for_old_objects

_RECOMPUTE = 4  # Its position among the arguments of Upsample.
_PADDING_MODE = 10  # Its position among the arguments of _ConvNd.
#: Adam's two forms count as different once a step differs by this share. With the default `eps` they seldom do.
_SHARE_OF_A_STEP = 0.01


def upsampling(changes: Changes, torch: Any, doubt: Any) -> None:
    """Leave the choice to the rule for `interpolate`, which makes the comparison."""

    def takes_the_default(layer: Any, *args: Any, **kwargs: Any) -> bool:
        return len(args) <= _RECOMPUTE and "recompute_scale_factor" not in kwargs and caller_is_old()

    def construct(stock: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
        stock(layer, *args, **kwargs)
        layer.recompute_scale_factor = None

    changes.wrap(torch.nn.Upsample, "__init__", when=takes_the_default, fix=construct, notes_use=False)
    run_forward_as_old_code(changes, torch.nn.Upsample)


def padding(changes: Changes, torch: Any, doubt: Any) -> None:
    from compatshim.era.doubtful_layers import compare_layers

    def versions(layer: Any, *args: Any, **kwargs: Any) -> Any:
        mode = args[_PADDING_MODE] if len(args) > _PADDING_MODE else "zeros"
        if mode == "zeros" or isinstance(layer.padding, str) or not any(layer.padding):
            return None
        if mode != "circular":
            return {"padding_mode": "zeros"}, {"padding_mode": mode}
        totals = list(reversed(layer.padding))
        shared = [side for total in totals for side in (total - total // 2, total // 2)]
        doubled = [side for total in totals for side in (total, total)]
        return {"_reversed_padding_repeated_twice": shared}, {"_reversed_padding_repeated_twice": doubled}

    nn = torch.nn
    compare_layers(changes, doubt, nn.modules.conv._ConvNd, versions, called=[nn.Conv1d, nn.Conv2d, nn.Conv3d])


def _scheduler_base(torch: Any) -> Any:
    return torch.optim.lr_scheduler.StepLR.__base__


def closed_form_of(scheduler: Any) -> list[Any]:
    """Give the rates by torch's own closed form, past the behaviour that stands in for it under `step(epoch)`."""
    return list(original(type(scheduler)._get_closed_form_lr)(scheduler))


def _compare_rates(doubt: Any, old: list[Any], new: list[Any]) -> None:
    for old_rate, new_rate in zip(map(float, old), map(float, new)):
        if not math.isclose(old_rate, new_rate, rel_tol=1e-6, abs_tol=1e-15):  # Chained rates gather rounding.
            doubt.compare_values(old_rate, new_rate, "the learning rate ")


def closed_forms(names: str) -> Any:
    def in_doubt(changes: Changes, torch: Any, doubt: Any) -> None:
        from compatshim.era import outcomes

        def get_lr(stock: Any, scheduler: Any) -> Any:
            with outcomes.unnoticed():
                rates = closed_form_of(scheduler), original(stock)(scheduler)
            _compare_rates(doubt, *rates)
            return stock(scheduler)

        if doubt.old_side.version("torch").startswith("1.1."):  # That release chained its rates, as today's do.
            return
        for name in names.split():
            scheduler = getattr(torch.optim.lr_scheduler, name)
            mark_instances(changes, scheduler)
            changes.wrap(scheduler, "get_lr", when=made_by_old_code, fix=get_lr, notes_use=False)

    return in_doubt


def rates_of(names: str, method: str, old_rates: Any, when: Any = None) -> Any:
    """Give the comparison for a behaviour that puts `old_rates(stock, scheduler)` in the place of a method."""

    def in_doubt(changes: Changes, torch: Any, doubt: Any) -> None:
        from compatshim.era import outcomes

        def compare(stock: Any, scheduler: Any) -> Any:
            with outcomes.unnoticed(), session.Trying(doubt.old_side):
                rates = old_rates(original(stock), scheduler), original(stock)(scheduler)
            _compare_rates(doubt, *rates)
            return stock(scheduler)

        for name in names.split():
            wrap_for_old_objects(changes, getattr(torch.optim.lr_scheduler, name), method, compare, when)

    return in_doubt


def one_epoch_behind(only_if_resumed: bool) -> Any:
    """Give the comparison for a behaviour that leaves a scheduler one epoch behind today's."""

    def in_doubt(changes: Changes, torch: Any, doubt: Any) -> None:
        from compatshim.era import outcomes
        from compatshim.era.doubtful_layers import shallow_copy

        watched: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()

        def rates_in(scheduler: Any, epoch: int) -> list[Any]:
            twin = shallow_copy(scheduler, last_epoch=max(epoch, 0))
            with outcomes.unnoticed():
                try:
                    return closed_form_of(twin) if hasattr(twin, "_get_closed_form_lr") else list(twin.get_lr())
                except (IndexError, ValueError):  # The schedule has ended.
                    return []

        def compare(scheduler: Any) -> None:
            old_epoch = scheduler.last_epoch if doubt.guess_is_old else scheduler.last_epoch - 1
            _compare_rates(doubt, rates_in(scheduler, old_epoch), rates_in(scheduler, old_epoch + 1))

        def is_affected(scheduler: Any, optimizer: Any, last_epoch: int = -1, *args: Any, **kwargs: Any) -> bool:
            return (last_epoch >= 0 or not only_if_resumed) and caller_is_old()

        def construct(stock: Any, scheduler: Any, *args: Any, **kwargs: Any) -> None:
            stock(scheduler, *args, **kwargs)
            watched[scheduler] = True
            if only_if_resumed:
                compare(scheduler)

        def step(stock: Any, scheduler: Any, epoch: Any = None) -> None:
            stock(scheduler, epoch)
            if epoch is None:
                compare(scheduler)

        base = _scheduler_base(torch)
        changes.wrap(base, "__init__", when=is_affected, fix=construct, notes_use=False)
        changes.wrap(base, "step", when=lambda it, *a, **k: it in watched, fix=step, notes_use=False)

    return in_doubt


def adam_steps(changes: Changes, torch: Any, doubt: Any) -> None:
    def step(stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        loss = stock(optimizer, *args, **kwargs)
        old = new = 0.0
        for group in optimizer.param_groups:
            for state in filter(None, map(optimizer.state.get, group["params"])):
                count = int(state["step"])
                if count & (count - 1) == 0:  # The difference fades, so steps 1, 2, 4, 8 and so on tell enough.
                    first, second = (1 - beta**count for beta in group["betas"])
                    size, root = (
                        state["exp_avg"].abs() * (group["lr"] * second**0.5 / first),
                        state["exp_avg_sq"].sqrt(),
                    )
                    old += float((size / (root + group["eps"])).sum())
                    new += float((size / (root + group["eps"] * second**0.5)).sum())
        if new - old > _SHARE_OF_A_STEP * new:
            doubt.compare_values(old, new, "a step of the total size ")
        return loss

    mark_instances(changes, torch.optim.Optimizer)
    for optimizer in torch.optim.Adam, torch.optim.AdamW:
        if optimizer.__base__ is torch.optim.Optimizer:
            changes.wrap(optimizer, "step", when=made_by_old_code, fix=step, notes_use=False)


def idle_parameters(changes: Changes, torch: Any, doubt: Any) -> None:
    """Stop when an optimizer would move a parameter that has got no gradient since `zero_grad`, if that left zeros."""
    from torch.optim.optimizer import register_optimizer_step_pre_hook
    from torch.utils.weak import WeakIdKeyDictionary

    #: For each parameter that old code has cleared, a list that is empty until the next gradient arrives.
    arrivals = WeakIdKeyDictionary()

    def note_clearing(stock: Any, owner: Any, *args: Any, **kwargs: Any) -> None:
        if args or kwargs or session.tried_era() is not None:
            return
        groups = [{"params": owner.parameters()}] if isinstance(owner, torch.nn.Module) else owner.param_groups
        for parameter in (it for group in groups for it in group["params"] if it.grad is not None):
            if parameter not in arrivals:
                arrivals[parameter] = []
                if doubt.guess_is_old and parameter.requires_grad:
                    note_arrival = torch.utils.hooks.unserializable_hook(_appending_to(arrivals[parameter]))
                    parameter.register_hook(note_arrival)
            arrivals[parameter].clear()

    def is_idle(parameter: Any) -> bool:
        if not doubt.guess_is_old:
            return parameter.grad is None and parameter in arrivals
        has_none_arrived = parameter.grad is not None and arrivals.get(parameter) == []
        return has_none_arrived and not parameter.grad.is_sparse and not parameter.grad.any()

    def before_step(optimizer: Any, args: Any, kwargs: Any) -> None:
        has_closure = len(args) > 1 or kwargs.get("closure") is not None  # Then the gradients are still to come.
        if not has_closure and session.tried_era() is None:
            for group in optimizer.param_groups:
                for parameter in filter(is_idle, group["params"]):
                    moved = _move_without_a_gradient(torch, optimizer, group, parameter, doubt)
                    doubt.compare_values(moved, 0.0, "a parameter without a gradient a step of ")

    for owner in torch.optim.Optimizer, torch.nn.Module:
        entry = runtime.RuleInForce(doubt.behaviour.id, note_clearing, owner)
        enter(changes, runtime.methods, "zero_grad", entry, first=True)
    changes.on_undo(register_optimizer_step_pre_hook(before_step).remove)


def _appending_to(arrivals: list[bool]) -> Any:
    def note_arrival(gradient: Any) -> None:
        arrivals[:] = [True]

    return note_arrival


def _move_without_a_gradient(torch: Any, optimizer: Any, group: dict[str, Any], parameter: Any, doubt: Any) -> float:
    """Step a copy of the parameter with a gradient of zeros, and give the largest change."""
    from compatshim.era import outcomes
    from compatshim.era.doubtful_layers import shallow_copy

    copy = parameter.detach().clone().requires_grad_()
    copy.grad = torch.zeros_like(copy)
    state: Any = defaultdict(dict, {copy: deepcopy(optimizer.state.get(parameter, {}))})
    twin = shallow_copy(optimizer, param_groups=[{**group, "params": [copy]}], state=state)
    twin._optimizer_step_pre_hooks = twin._optimizer_step_post_hooks = {}
    with outcomes.unnoticed(), session.Trying(doubt.old_side):
        try:
            type(optimizer).step(twin)
        except Exception:  # Such as SparseAdam, which takes no dense gradient.
            return 0.0
    return float((copy - parameter).detach().abs().max())
