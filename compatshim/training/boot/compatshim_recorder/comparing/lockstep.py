"""Keeps the new run in step with the old one, and reports how far apart they were before each correction.

After each backward pass the old run hands over its weights and gradients, and the new run takes them on. Rounding
therefore cannot grow from step to step, and what remains is a real difference.
"""

import sys
import threading
import weakref
from typing import Any, Dict, List

from .. import hooks, journal, steps
from . import handover, summaries
from .project import current_place

#: Of the calls of models between two backward passes, only the first are compared.
_MOST_CALLS = 16


class _Observer:
    def __init__(self, plan: Dict[str, Any]) -> None:
        self.plan = plan
        #: The outermost modules that have been called, and the optimizers, in the order of their first use.
        self.models: List[Any] = []
        self.optimizers: List[Any] = []
        self.calls: List[Dict[str, Any]] = []
        self.thread = threading.local()
        #: The old run's weights at the step before, to tell how large the update was.
        self.earlier: Dict[str, Any] = {}

    def attach(self, torch: Any) -> None:
        hooks.wrap(torch.nn.Module, "__call__", self.call_module)
        hooks.wrap(torch.optim.Optimizer, "add_param_group", self.add_param_group)

    def add_param_group(self, stock: Any, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        _remember(self.optimizers, optimizer)
        return stock(optimizer, *args, **kwargs)

    def call_module(*args: Any, **kwargs: Any) -> Any:  # The keywords may have any name.
        self, stock, module, args = args[0], args[1], args[2], args[3:]
        if getattr(self.thread, "is_in_a_model", False) or next(module.parameters(), None) is None:
            return stock(module, *args, **kwargs)
        _remember(self.models, module)
        call: Dict[str, Any] = {"place": current_place(self.plan["project"]), "input": [], "output": []}
        is_compared = len(self.calls) < _MOST_CALLS
        if is_compared:
            self.calls.append(call)
            with steps.not_timed():
                call["input"] = _summaries([*args, *kwargs.values()])
        self.thread.is_in_a_model = True
        try:
            result = stock(module, *args, **kwargs)
        finally:
            self.thread.is_in_a_model = False
        if is_compared:
            with steps.not_timed():
                call["output"] = _summaries(result)
        return result

    def after_backward(self, step: int, loss: float) -> None:
        tensors = self.tensors()
        name = f"{steps.rank()}-{step}"
        gaps = None
        if self.plan["role"] == "lead":
            dense = {key: _dense(tensor) for key, tensor in tensors.items()}
            handover.send(self.plan["folder"], name, dense, self.plan["most_bytes"])
        else:
            gaps = self.follow(name, tensors)
        groups = [group for it in _alive(self.optimizers) for group in vars(it).get("param_groups", [])]
        rates = [float(group.get("lr") or 0) for group in groups]
        place = current_place(self.plan["project"])
        journal.note("seen", rank=steps.rank(), step=step, calls=self.calls, rates=rates, gaps=gaps, place=place)
        self.calls = []

    def tensors(self) -> Dict[str, Any]:
        """Returns each weight, buffer and gradient, under "kind name". Both sides give the same names."""
        named = []
        for number, reference in enumerate(self.models):
            model = reference()
            if model is not None:
                prefix = f"{type(model).__name__}#{number}."
                named += [("weight", prefix + name, it) for name, it in model.named_parameters()]
                named += [("buffer", prefix + name, it) for name, it in model.named_buffers()]
        for number, optimizer in enumerate(_alive(self.optimizers)):
            parameters = [it for group in vars(optimizer).get("param_groups", []) for it in group["params"]]
            named += [("weight", f"parameter {at} of optimizer {number}", it) for at, it in enumerate(parameters)]
        tensors, seen = {}, set()
        for kind, name, tensor in named:
            if id(tensor) not in seen and tensor.is_floating_point() and not tensor.is_sparse:
                seen.add(id(tensor))
                tensors[f"{kind} {name}"] = tensor
                if kind == "weight" and tensor.is_leaf and tensor.grad is not None:
                    tensors["gradient " + name] = tensor.grad
        return tensors

    def follow(self, name: str, tensors: Dict[str, Any]) -> Dict[str, List[float]]:
        """Returns the norms of each difference, of the old tensor, and of its change since the step before."""
        gaps = {}
        for key, old in handover.receive(self.plan["folder"], name):
            kind, _, weight = key.partition(" ")
            own = tensors.get(key)
            if own is None and kind == "gradient" and "weight " + weight in tensors:
                own = old * 0
            if own is None or own.shape != old.shape:
                continue
            change = 0.0
            if kind == "weight":
                change = _norm(old - self.earlier[key]) if key in self.earlier else -1
                self.earlier[key] = old
            gaps[key] = [_norm(_dense(own).to(old.dtype) - old), _norm(old), change]
            if not own.is_sparse and gaps[key][0]:
                own.data.copy_(old)
        for key in tensors.keys() - gaps.keys():
            if key.startswith("gradient ") and "weight " + key.partition(" ")[2] in gaps:
                gaps[key] = [_norm(_dense(tensors[key])), 0, 0]
        return gaps


def watch(plan: Dict[str, Any]) -> None:
    observer = _Observer(plan)
    hooks.after_import("torch", observer.attach)
    steps.listeners.append(observer.after_backward)


def _remember(references: List[Any], thing: Any) -> None:
    if not any(reference() is thing for reference in references):
        references.append(weakref.ref(thing))


def _alive(references: List[Any]) -> List[Any]:
    return [thing for thing in (reference() for reference in references) if thing is not None]


def _summaries(value: Any) -> List[summaries.Part]:
    return [part for tensor in summaries.tensors_in(value) for part in summaries.summary(tensor)]


def _dense(tensor: Any) -> Any:
    return tensor.detach().to_dense() if tensor.is_sparse else tensor.detach()


def _norm(tensor: Any) -> float:
    """Leaves out what is not finite, as in a mask of -inf. The loss shows where that matters."""
    norm = float(tensor.norm())
    return norm if norm < float("inf") else float(tensor[sys.modules["torch"].isfinite(tensor)].double().norm())
