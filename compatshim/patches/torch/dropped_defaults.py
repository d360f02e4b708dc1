from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit.operators import wrap_operator


def lacks_steps(*args: Any, **kwargs: Any) -> bool:
    return len(args) < 3 and kwargs.get("steps") is None


def with_100_steps(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
    return stock(*args, **{**kwargs, "steps": 100})


def apply(changes: Changes, torch: Any) -> None:
    for name in "linspace", "logspace":
        wrap_operator(changes, torch, name, when=lacks_steps, fix=with_100_steps, after_failure=True)
    wrap_operator(
        changes,
        torch,
        "frobenius_norm",
        when=lambda *args, **kwargs: len(args) == 1 and not kwargs,
        fix=lambda _, input: torch.linalg.vector_norm(input),
        after_failure=True,
    )


def reproduce() -> None:
    import torch

    assert torch.linspace(0, 99).tolist() == list(range(100))
    assert torch.frobenius_norm(torch.tensor([[3.0], [4.0]])).item() == 5


PATCH = Patch(
    "torch.dropped_defaults",
    fault="`linspace` and `logspace` now demand `steps`, and `frobenius_norm` demands `dim`.",
    fix="Takes 100 steps, and all dimensions, as before.",
    remedy="Pass `steps=100`; use `torch.linalg.vector_norm`.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.linspace.html",
    symptoms=[
        r"(lin|log)space\(\) (missing 1 required|received an invalid combination of arguments - got \(\w+, \w+\))",
        r"frobenius_norm\(\) missing 1 required positional argument",
    ],
    releases=">=1.11",
    apply=apply,
    reproducer=reproduce,
)
