"""Lets an optimizer step behind autograd's back, and notices when a backward pass then uses the stepped weights."""

from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.engine import caller, reporting, usage
from compatshim.era.deferred import deferred

from ._tensors import is_eager, shares_its_storage

torch = deferred("torch", globals())

BEHAVIOUR = "torch.era.step_between_backward_passes"

#: When each parameter was last stepped, on the clock of autograd's nodes, by the address of its memory.
_stepped_at: dict[int, int] = {}
_has_warned = False


def step(stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
    """Make a step that leaves the parameters' counts of writes as they were."""
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    versions = [parameter._version for parameter in parameters]
    if hasattr(torch._C._autograd, "_unsafe_set_version_counter"):
        result = stock(optimizer, *args, **kwargs)
        _set_versions(parameters, versions)
    else:
        result = _step_on_aliases(stock, optimizer, args, kwargs)
    if not _has_warned and is_eager():
        stepped = [it for it in parameters if it.grad is not None and it.layout is torch.strided]
        if _may_be_saved_in_a_graph(stepped):
            _note_the_time(stepped)
        elif _stepped_at:
            for parameter in stepped:
                _stepped_at.pop(_address(parameter), None)
    return result


def watch_backward_passes(changes: Changes) -> None:
    """Warn of the first backward pass that uses a stepped weight, whoever starts it."""

    def is_stale(*args: Any, **kwargs: Any) -> bool:
        if _has_warned or not _stepped_at or not is_eager():
            return False
        return _uses_stepped_weights(args[0] if args else kwargs.get("tensors", kwargs.get("outputs")))

    for name in "backward", "grad":
        changes.wrap(torch.autograd, name, when=is_stale, fix=_warn_and_go_on, notes_use=False)


def _warn_and_go_on(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    global _has_warned
    _has_warned = True
    usage.record(BEHAVIOUR)
    reporting.warn(
        f"{caller.place()}: an optimizer has stepped since the forward pass of this backward pass, so its "
        "gradients are wrong: they use the stepped weights. torch 1.4 did so too, and the era repeats it."
    )
    return stock(*args, **kwargs)


def _may_be_saved_in_a_graph(parameters: list[Any]) -> bool:
    """Count the references to the parameters, so that a usual training loop is spared the search of each graph.

    The Python object holds one, and the node that adds up the gradient another while the last loss lives. A saved
    parameter has a further one, which its layer's bias lacks. A saved view, such as `weight.t()`, shares the storage.
    """
    if not hasattr(torch.Tensor, "_use_count"):
        return True
    if {parameter._use_count() for parameter in parameters} not in ({1}, {2}, set()):
        return True
    return any(map(shares_its_storage, parameters))


def _note_the_time(parameters: list[Any]) -> None:
    with torch.enable_grad():
        newest_node = torch.ones((), requires_grad=True).view(()).grad_fn
    if hasattr(newest_node, "_sequence_nr"):
        _stepped_at.update(dict.fromkeys(map(_address, parameters), newest_node._sequence_nr()))


def _uses_stepped_weights(outputs: Any) -> bool:
    latest = max(_stepped_at.values())
    outputs = outputs if isinstance(outputs, (list, tuple)) else [outputs]
    waiting = [getattr(output, "grad_fn", None) for output in outputs]
    seen = {None}
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        waiting += [following for following, _ in node.next_functions]  # type: ignore[union-attr]
        made_at = node._sequence_nr()  # type: ignore[union-attr]
        if made_at < latest and any(made_at < _stepped_at.get(_address(it), 0) for it in _saved_tensors(node)):
            return True
    return False


def _saved_tensors(node: Any) -> list[Any]:
    try:
        saved = [getattr(node, name) for name in dir(node) if name.startswith("_saved_") or name == "saved_tensors"]
    except RuntimeError:  # They are freed or changed, which the backward pass will say.
        return []
    flat = [it for entry in saved for it in (entry if isinstance(entry, tuple) else [entry])]
    return [it for it in flat if isinstance(it, torch.Tensor) and it.layout is torch.strided]


def _address(tensor: Any) -> int:
    """Return where the memory starts that the tensor lies in, which is the same for each of its views."""
    return tensor.data_ptr() - tensor.storage_offset() * tensor.element_size()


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
