from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch


def apply(changes: Changes, torch: Any) -> None:
    import inspect

    unknown = {"weights_only", "mmap"} - inspect.signature(torch.load).parameters.keys()

    # Only "off" can be honoured: weights_only=True promises a safety that this release cannot give.
    def is_idle(keyword: str, value: Any) -> bool:
        return keyword in unknown and (value is False or value is None)

    changes.wrap(
        torch,
        "load",
        when=lambda *args, **kwargs: any(is_idle(*item) for item in kwargs.items()),
        fix=lambda stock, /, *args, **kwargs: stock(*args, **{k: v for k, v in kwargs.items() if not is_idle(k, v)}),
        raises=TypeError,
    )


def reproduce() -> None:
    import io

    import torch

    saved = io.BytesIO()
    torch.save({"w": torch.arange(3.0)}, saved)
    saved.seek(0)
    assert torch.load(saved, weights_only=False, mmap=False)["w"].tolist() == [0.0, 1.0, 2.0]


PATCH = Patch(
    "torch.load_keywords",
    fault="`torch.load` refuses `weights_only=False` before torch 1.13, and `mmap=False` before 2.1.",
    fix="Accepts them as False. As True they keep failing, because the release cannot do what they ask.",
    remedy="Leave the keyword out.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.load.html",
    symptoms=[r"'(weights_only|mmap)' is an invalid keyword argument for (Unpickler|load)\(\)"],
    calls=[Call("torch.load", keyword="weights_only"), Call("torch.load", keyword="mmap")],
    releases="<2.1",
    apply=apply,
    reproducer=reproduce,
)
