from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def check_forward_input(self: Any, input: Any) -> None:
    if input.size(1) != self.input_size:
        raise RuntimeError(f"input has {input.size(1)} features, but input_size is {self.input_size}")


def check_forward_hidden(self: Any, input: Any, hx: Any, hidden_label: str = "") -> None:
    expected = input.size(0), self.hidden_size
    if (hx.size(0), hx.size(1)) != expected:
        raise RuntimeError(f"hidden{hidden_label} has shape {tuple(hx.shape)}, but {expected} was expected")


def is_better(self: Any, a: float, best: float) -> bool:
    return self._is_better(a, best)


def apply(changes: Changes, torch: Any) -> None:
    changes.supply(torch.utils.data.dataloader._BaseDataLoaderIter, "next", lambda self: next(self))
    changes.supply(torch.nn.RNNCellBase, "check_forward_input", check_forward_input)
    changes.supply(torch.nn.RNNCellBase, "check_forward_hidden", check_forward_hidden)
    changes.supply(torch.optim.lr_scheduler.ReduceLROnPlateau, "is_better", is_better)


def reproduce() -> None:
    import torch

    batches = iter(torch.utils.data.DataLoader([1, 2, 3, 4], batch_size=2))
    assert batches.next().tolist() == [1, 2] and next(batches).tolist() == [3, 4]
    assert torch.nn.GRUCell(3, 2).check_forward_input(torch.ones(1, 3)) is None


PATCH = Patch(
    "torch.removed_methods",
    fault="The DataLoader iterator lost `.next()`, RNN cells their `check_forward_*` methods, and ReduceLROnPlateau "
    "`is_better`.",
    fix="Supplies those that this release lacks.",
    remedy="Call `next(iterator)`; drop the RNN cells' checks.",
    link="https://github.com/pytorch/pytorch/releases",
    symptoms=[
        r"DataLoaderIter' object has no attribute 'next'",
        r"object has no attribute '(check_forward_input|check_forward_hidden|is_better)'",
    ],
    releases=">=1.9",
    probe=lambda torch: not hasattr(torch.nn.RNNCellBase, "check_forward_input"),
    apply=apply,
    reproducer=reproduce,
)
