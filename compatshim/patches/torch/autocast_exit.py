from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def demands_arguments(autocast: type) -> bool:
    import inspect

    parameters = list(inspect.signature(autocast.__exit__).parameters.values())[1:]  # type: ignore[attr-defined]
    return any(it.default is it.empty and it.kind is it.POSITIONAL_OR_KEYWORD for it in parameters)


def apply(changes: Changes, torch: Any) -> None:
    # The cpu and cuda subclasses repeat the signature, as do those that a device's plugin has added.
    classes = [torch.autocast]
    for autocast in classes:
        classes += [subclass for subclass in autocast.__subclasses__() if subclass.__module__.startswith("torch.")]
        if "__exit__" in vars(autocast):
            changes.wrap(
                autocast,
                "__exit__",
                when=lambda self, *exception, **named: not exception and not named,
                fix=lambda stock, self: stock(self, None, None, None),
                raises=TypeError,
            )


def reproduce() -> None:
    import torch

    makers = [torch.cuda.amp.autocast]
    if hasattr(torch, "autocast"):
        makers += [torch.cpu.amp.autocast, lambda: torch.autocast("cpu")]
    ones = torch.ones(2, 2)
    for make in makers:
        context = make()
        context.__enter__()
        assert not context.__exit__()
        assert torch.mm(ones, ones).dtype == torch.float32 and not torch.is_autocast_enabled()


PATCH = Patch(
    "torch.autocast_exit",
    fault="`autocast.__exit__` demands three arguments, and code such as accelerate 0.5.1 passes none.",
    fix="A bare `__exit__()` leaves the block as if no exception had occurred, on every autocast class.",
    remedy="Use a `with` block, or call `__exit__(None, None, None)`.",
    link="https://github.com/pytorch/pytorch/releases/tag/v1.11.0",
    symptoms=[r"__exit__\(\) missing 3 required positional arguments: 'exc_type', 'exc_val', and 'exc_tb'"],
    releases=">=1.11",
    probe=lambda torch: demands_arguments(torch.autocast),
    apply=apply,
    reproducer=reproduce,
)
