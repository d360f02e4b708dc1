"""torch.fx traces with stand-ins that have no dtype and no values, so no rule can judge a call while it does."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes
from compatshim.era import runtime
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred

torch = deferred("torch", globals())

ID = "torch.era.fx_graphs"


def record_old_call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Put the call into the graph as one of an OldFunction, which asks the rules each time that the graph runs."""
    tracer = proxies_in(args, kwargs)[0].tracer
    name = f"_old_function{len(vars(tracer.root))}"
    setattr(tracer.root, name, runtime.OldFunction(function))  # As fx stores a tensor that is a constant.
    return tracer.create_proxy(
        "call_method", "__call__", (tracer.create_proxy("get_attr", name, (), {}), *args), kwargs
    )


def proxies_in(args: Any, kwargs: Any) -> list[Any]:
    return [it for it in (*args, *kwargs.values()) if isinstance(it, torch.fx.Proxy)]


def if_traced(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    return partial(record_old_call, stock, *args, **kwargs) if proxies_in(args, kwargs) else None


def method_if_traced(name: str, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Take the holder for a tensor. Where it turns out to be something else, the graph raises a TypeError."""
    return if_traced(getattr(torch.Tensor, name), *args, **kwargs) if hasattr(torch.Tensor, name) else None


def entries_for_proxies() -> list[tuple[runtime.Table, str, runtime.RuleInForce]]:
    """List a rule for each place at which one of torch's behaviours has one."""
    proxy, entries = torch.fx.Proxy, []
    for table in runtime.operators, runtime.methods, runtime.functions:
        for key, rules in table.items():
            for rule in (it for it in rules if it.behaviour_id.startswith(("torch.", "torchvision."))):
                if table is runtime.functions:
                    entries.append((table, key, runtime.RuleInForce(ID, if_traced, rule.owner)))
                elif table is runtime.operators:
                    entries.append((table, key, runtime.RuleInForce(ID, if_traced, proxy)))
                elif rule.owner is torch.Tensor:
                    entries.append((table, key, runtime.RuleInForce(ID, partial(method_if_traced, key), proxy)))
    return entries


def trace(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    entries = entries_for_proxies()
    for table, key, entry in entries:
        table[key] = (entry, *table[key])
    try:
        return stock(*args, **kwargs)
    finally:
        for table, key, entry in entries:
            table[key] = tuple(other for other in table[key] if other is not entry)


def keep_the_era_in_graphs(changes: Changes, torch: Any) -> None:
    changes.after_import(
        "torch.fx", lambda fx: changes.wrap(fx.Tracer, "trace", when=lambda *a, **k: True, fix=trace, notes_use=False)
    )


PATCH = Behaviour(
    ID,
    changed="",
    then="A graph from `torch.fx` has the old meaning. Each call that may have changed is a node of its own kind.",
    now="`torch.fx` records old code with today's meaning.",
    example="import torch.fx\ndef halve(x): return x // 2\ntorch.fx.symbolic_trace(halve)(torch.tensor([-7])).tolist()",
    old_value="[-3]",
    remedy="Mend the lines that `scan` names before tracing.",
    apply=keep_the_era_in_graphs,
)
