"""What optimizers do to gradients and to their own state."""

from __future__ import annotations

from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import made_by_old_code
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import mark_instances

from . import _in_doubt, _stale_graphs
from ._tensors import is_eager

torch = deferred("torch", globals())


#: The tensors that hold each optimizer's counts while it steps, by the id of a parameter's state.
_counters: WeakKeyDictionary[Any, dict[int, tuple[int, Any]]] = WeakKeyDictionary()


def wrap_steps(changes: Changes, names: str, fix: Any, when: Any = made_by_old_code, notes_use: bool = True) -> None:
    """A class that inherits its `step`, as AdamW does today, is reached through its base."""
    mark_instances(changes, torch.optim.Optimizer)
    for name in names.split():
        optimizer = getattr(torch.optim, name, None)
        if optimizer is not None and optimizer.__base__ is torch.optim.Optimizer:
            changes.wrap(optimizer, "step", when=when, fix=fix, notes_use=notes_use)


def step_unnoticed_by_autograd(changes: Changes, torch: Any) -> None:
    names = "SGD Adam AdamW Adamax Adagrad Adadelta RMSprop Rprop ASGD SparseAdam"
    wrap_steps(changes, names, _stale_graphs.step, notes_use=False)
    _stale_graphs.watch_backward_passes(changes)


def keep_freed_memory(changes: Changes, torch: Any) -> None:
    """Let glibc keep the memory of a step's activations, which it does once it has seen a block of this size freed.

    New gradients would lie above them in the heap. Without those it hands the pages back after each step.
    """
    bytes(31 << 20)


def zero_at_once(gradients: list[Any]) -> None:
    torch._foreach_zero_(gradients)


def keep_zeros(stock: Any, owner: Any, *args: Any, **kwargs: Any) -> Any:
    is_torchs = stock is torch.optim.Optimizer.zero_grad or stock is torch.nn.Module.zero_grad
    if not is_torchs or args or kwargs:
        return None
    if is_eager():
        groups = (
            [owner.parameters()] if isinstance(owner, torch.nn.Module) else [it["params"] for it in owner.param_groups]
        )
        gradients = [gradient for group in groups for it in group if (gradient := it.grad) is not None]
        if gradients and not any(it.requires_grad or it.is_sparse for it in gradients):
            return partial(zero_at_once, gradients)
    return partial(stock, owner, set_to_none=False)


def counts_to_integers(optimizer: Any) -> None:
    """A tensor with a shape is the program's own, as in the shared Adam of A3C."""
    if optimizer.defaults.get("fused") or optimizer.defaults.get("capturable"):
        return
    counters = _counters[optimizer] = {}
    for state in optimizer.state.values():
        counter = state.get("step") if isinstance(state, dict) else None
        if isinstance(counter, torch.Tensor) and counter.dim() == 0:
            state["step"] = count = int(counter.item())
            counters[id(state)] = count, counter


def counts_to_tensors(optimizer: Any) -> None:
    counters = _counters.get(optimizer, {})
    for state in optimizer.state.values():
        count = state.get("step") if isinstance(state, dict) else None
        if isinstance(count, (int, float)):
            known, counter = counters.get(id(state), (None, None))
            state["step"] = counter if known == count else torch.tensor(float(count), device="cpu")


def give_tensors_back(classes: Any) -> None:
    """Today's optimizers cannot go on from an integer."""
    for optimizer in list(_counters):
        if isinstance(optimizer, classes):
            counts_to_tensors(optimizer)


def integer_counts(names: str) -> Any:
    def step(stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        counts_to_tensors(optimizer)
        try:
            return stock(optimizer, *args, **kwargs)
        finally:
            counts_to_integers(optimizer)

    def load(stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> None:
        stock(optimizer, *args, **kwargs)
        counts_to_integers(optimizer)

    def apply(changes: Changes, torch: Any) -> None:
        wrap_steps(changes, names, step)
        classes = tuple(getattr(torch.optim, name) for name in names.split() if hasattr(torch.optim, name))
        changes.wrap(
            torch.optim.Optimizer,
            "load_state_dict",
            when=lambda optimizer, *a, **k: made_by_old_code(optimizer) and isinstance(optimizer, classes),
            fix=load,
        )
        changes.on_undo(partial(give_tensors_back, classes))

    return apply


def step_with_groups(stock: Any, optimizer: Any, groups: list[dict[str, Any]], loss: Any) -> Any:
    own, optimizer.param_groups = optimizer.param_groups, groups
    try:
        stock(optimizer)
    finally:
        optimizer.param_groups = own
    return loss


def evaluated(closure: Any) -> Any:
    if closure is None:
        return None
    with torch.enable_grad():
        return closure()


def step_with_early_epsilon(stock: Any, optimizer: Any, closure: Any = None) -> Any:
    """Adding `eps` before the bias correction is adding a larger one after it."""
    loss, groups = evaluated(closure), []
    for group in optimizer.param_groups:
        by_count: dict[int, list[Any]] = {}
        for parameter in group["params"]:
            by_count.setdefault(int(optimizer.state.get(parameter, {}).get("step", 0)), []).append(parameter)
        for count, parameters in by_count.items():
            correction = (1 - group["betas"][1] ** (count + 1)) ** 0.5
            groups.append({**group, "params": parameters, "eps": group["eps"] / correction})
    return step_with_groups(stock, optimizer, groups, loss)


def has_decay(optimizer: Any, *args: Any, **kwargs: Any) -> bool:
    return made_by_old_code(optimizer) and any(group["weight_decay"] for group in optimizer.param_groups)


def step_with_decay_in_gradients(stock: Any, optimizer: Any, closure: Any = None) -> Any:
    loss, groups = evaluated(closure), []
    for group in optimizer.param_groups:
        is_added = group["weight_decay"] and not (group.get("decoupled_weight_decay") or group.get("maximize"))
        for parameter in group["params"] if is_added else ():
            if parameter.grad is not None:
                parameter.grad.data.add_(parameter.data, alpha=group["weight_decay"])
        groups.append({**group, "weight_decay": 0} if is_added else group)
    return step_with_groups(stock, optimizer, groups, loss)


def reads_a_count(node: Any, source: Any) -> bool:
    if source.kind(node) != "Subscript" or source.constant(source.index(node)) != "step":
        return False
    return source.last_name(getattr(node.value, "value", None)) == "state"


STEPPED = """
p = torch.ones(1, requires_grad=True)
optimizer = torch.optim.{}
p.sum().backward()
optimizer.step()
"""

PATCHES = [
    Behaviour(
        "torch.era.adam_epsilon",
        changed="1.3",
        in_doubt=_in_doubt.adam_steps,
        then="Adam and AdamW add `eps` before the bias correction, which damps the first steps on small gradients.",
        now="Adam and AdamW add `eps` after the bias correction.",
        example=STEPPED.format("Adam([p], 0.1, eps=0.1)") + "round(p.item(), 3)",
        old_value="0.976",
        remedy="Raise `eps`, or warm the learning rate up.",
        apply=lambda changes, torch: wrap_steps(changes, "Adam AdamW", step_with_early_epsilon),
        finds=[Call("torch.optim.Adam*", keyword="eps")],
    ),
    Behaviour(
        "torch.era.decay_in_gradients",
        changed="1.5",
        then="SGD and Adam add the weight decay to `.grad` itself.",
        now="SGD and Adam leave `.grad` as it is.",
        example=STEPPED.format("SGD([p], 0.1, weight_decay=0.5)") + "p.grad.item()",
        old_value="1.5",
        remedy="Add the decay to the loss.",
        apply=lambda changes, torch: wrap_steps(changes, "SGD Adam", step_with_decay_in_gradients, has_decay),
    ),
    Behaviour(
        "torch.era.step_between_backward_passes",
        changed="1.5",
        lag=1,
        then="An optimizer may step between a forward pass and its backward pass, which then uses the stepped weights. "
        "Those gradients are wrong, as they were for the paper, and a warning says so once.",
        now="A backward pass fails if an optimizer has stepped since the forward pass.",
        example="p = torch.tensor([2.0], requires_grad=True)\noptimizer = torch.optim.SGD([p], 0.25)\n"
        "first, second = p * p, p * p\nfirst.backward()\noptimizer.step()\nsecond.backward()\np.grad.item()",
        old_value="6.0",
        remedy="Call every `backward` before any `step`, or compute the second loss after the step.",
        apply=step_unnoticed_by_autograd,
        symptoms=[r"modified by an inplace operation: .* (output 0 of (AsStrided|T)Backward0?, )?is at version \d+"],
    ),
    Behaviour(
        "torch.era.integer_step_count",
        changed="1.12",
        then='`state["step"]` of Adam and its relatives is an integer.',
        now='`state["step"]` of Adam and its relatives is a tensor, and an integer there is refused.',
        example=STEPPED.format("Adam([p])") + 'optimizer.state[p]["step"]',
        old_value="1",
        remedy='Read it with `int(state["step"])`, and store a tensor.',
        apply=integer_counts("Adam AdamW Adamax Adagrad ASGD NAdam RAdam"),
        finds=[reads_a_count],
        symptoms=[r"`state_steps` argument must contain a list of singleton tensors"],
    ),
    Behaviour(
        "torch.era.zero_grad",
        changed="2.0",
        in_doubt=_in_doubt.idle_parameters,
        then="`zero_grad()` leaves zeros, so momentum and weight decay go on moving a parameter that got no gradient.",
        now="`zero_grad()` sets gradients to None, and the optimizer skips such parameters.",
        example=STEPPED.format("SGD([p], 0.1)") + "optimizer.zero_grad()\np.grad",
        old_value="tensor([0.])",
        remedy="Pass `set_to_none=False`.",
        rules=[
            OnCall("torch.optim", "Optimizer.zero_grad", keep_zeros),
            OnCall("torch.nn", "Module.zero_grad", keep_zeros),
        ],
        apply=keep_freed_memory,
        finds=[Call("*.zero_grad", without="set_to_none")],
    ),
    Behaviour(
        "torch.era.integer_step_count_rmsprop",
        changed="2.4",
        then='`state["step"]` of RMSprop, Adadelta and Rprop is an integer.',
        now='`state["step"]` of RMSprop, Adadelta and Rprop is a tensor.',
        example=STEPPED.format("RMSprop([p])") + 'optimizer.state[p]["step"]',
        old_value="1",
        remedy='Read it with `int(state["step"])`, and store a tensor.',
        apply=integer_counts("RMSprop Adadelta Rprop"),
    ),
]
