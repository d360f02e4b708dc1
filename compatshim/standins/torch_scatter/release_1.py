from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Unavailable
from compatshim.era.under_an_era import EraPatch, era_ends_before, run_as_old_code
from compatshim.kit import release

from .fill_value import as_release_1

RELEASE_2 = "2020-02-04"
CHANGED = {"_scatter": "add max mean min mul", "_composite": "log_softmax logsumexp softmax std"}


def is_called_by_code_of_the_time(*_: Any, **__: Any) -> bool:
    """PyG moved to release 2 with its own 1.4."""
    from compatshim.engine import caller
    from compatshim.era.old_code import is_old_frame

    if not era_ends_before(RELEASE_2):
        return False
    frame = next(caller.frames())
    if caller.package_of(frame) == "torch_geometric":
        return (release(sys.modules["torch_geometric"].__version__) or (2,)) < (1, 4)
    return is_old_frame(frame)


def apply(changes: Changes, _: None) -> None:
    def wrap(functions: Any) -> None:
        for name in CHANGED[functions.__name__.rpartition(".")[2]].split():
            changes.wrap(functions, f"scatter_{name}", when=is_called_by_code_of_the_time, fix=as_release_1)

    for module in CHANGED:
        changes.after_import(f"{__package__}.{module}", wrap)


def reproduce() -> None:
    from importlib.util import find_spec

    if "torch_scatter" not in sys.modules and find_spec("torch_scatter"):
        raise Unavailable("the real torch_scatter is installed")
    run_as_old_code("""
        import torch, torch_scatter

        values, positions = torch_scatter.scatter_max(torch.tensor([-3.0, 2.0, 2.0]), torch.tensor([0, 2, 2]))
        assert (values.tolist(), positions.tolist()) == ([0, 0, 2], [-1, -1, 2])
    """)


PATCH = EraPatch(
    "torch_scatter.release_1",
    fault="torch_scatter 2 changed what an empty slot holds, which of equal values wins, and where a maximum starts.",
    fix=f"Under an era before {RELEASE_2}, the stand-in gives old code the results of that day's release.",
    remedy="Use `Tensor.scatter_reduce` on a tensor that holds the starting value.",
    link="https://github.com/rusty1s/pytorch_scatter/releases",
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
