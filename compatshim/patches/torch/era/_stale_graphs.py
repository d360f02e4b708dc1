"""Lets an optimizer step behind autograd's back, and notices when a backward pass then uses the stepped weights."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim.engine import caller, reporting, usage
from compatshim.era.deferred import deferred

from ._tensors import is_eager

torch = deferred("torch", globals())

BEHAVIOUR = "torch.era.step_between_backward_passes"
#: After this many backward passes without a stale weight, the program is taken to have none and is not slowed further.
MOST_CHECKS = 50

#: When each parameter was last stepped, on the clock of autograd's nodes, by the address of its data.
_stepped_at: dict[int, int] = {}
_checks_left = MOST_CHECKS


def step(stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    if _checks_left:
        now = (torch.ones((), requires_grad=True).view(())).grad_fn if torch.is_grad_enabled() else None
        if hasattr(now, "_sequence_nr"):
            _stepped_at.update({it.data_ptr(): now._sequence_nr() for it in parameters if it.grad is not None})  # type: ignore[union-attr]
    if not hasattr(torch._C._autograd, "_unsafe_set_version_counter"):
        return _step_on_aliases(stock, optimizer, args, kwargs)
    versions = [parameter._version for parameter in parameters]
    try:
        return stock(optimizer, *args, **kwargs)
    finally:
        _set_versions(parameters, versions)


def check_before_backward(stock: Any, outputs: Any, *args: Any, **kwargs: Any) -> Any:
    if _checks_left and _stepped_at and is_eager():
        return partial(_check_then, partial(stock, outputs, *args, **kwargs), outputs)
    return None


def _check_then(backward: Any, outputs: Any) -> Any:
    global _checks_left
    _checks_left -= 1
    if _uses_stepped_weights([outputs] if isinstance(outputs, torch.Tensor) else outputs):
        _checks_left = 0
        usage.record(BEHAVIOUR)
        reporting.warn(
            f"{caller.place()}: an optimizer has stepped since the forward pass of this backward pass, so its "
            "gradients are wrong: they use the stepped weights. torch 1.4 did so too, and the era repeats it."
        )
    return backward()


def _uses_stepped_weights(outputs: Any) -> bool:
    latest = max(_stepped_at.values())
    waiting = [output.grad_fn for output in outputs] if isinstance(outputs, (list, tuple)) else []
    seen = set()
    while waiting:
        node = waiting.pop()
        if node is None or node in seen:
            continue
        seen.add(node)
        waiting += [following for following, _ in node.next_functions]
        made_at = node._sequence_nr()
        if made_at < latest and any(made_at < _stepped_at.get(it.data_ptr(), 0) for it in _saved_tensors(node)):
            return True
    return False


def _saved_tensors(node: Any) -> list[Any]:
    try:
        saved = [getattr(node, name) for name in dir(node) if name.startswith("_saved_")]
    except RuntimeError:  # They are freed or changed, which the backward pass will say.
        return []
    return [it for it in saved if isinstance(it, torch.Tensor) and it.layout is torch.strided]


def _set_versions(parameters: list[Any], versions: list[int]) -> None:
    set_version = torch._C._autograd._unsafe_set_version_counter
    try:
        set_version(parameters, versions)
    except TypeError:  # Older releases take one tensor at a time.
        for parameter, version in zip(parameters, versions):
            set_version(parameter, version)


def _step_on_aliases(stock: Any, optimizer: Any, args: Any, kwargs: Any) -> Any:
    """`.data` shares a parameter's values, but not its count of writes."""
    if args or kwargs.get("closure"):  # A closure makes the gradients only later.
        return stock(optimizer, *args, **kwargs)
    groups = optimizer.param_groups
    aliases = {
        parameter: parameter.data for group in groups for parameter in group["params"] if parameter.grad is not None
    }
    for parameter, alias in aliases.items():
        alias.grad, optimizer.state[alias] = parameter.grad, optimizer.state[parameter]
    optimizer.param_groups = [{**it, "params": [aliases[p] for p in it["params"] if p in aliases]} for it in groups]
    try:
        return stock(optimizer)
    finally:
        optimizer.param_groups = groups
        for alias in aliases.values():
            del optimizer.state[alias]
