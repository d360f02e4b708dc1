import sys

from compatshim import Patch
from compatshim.kit import beside


def reproduce() -> None:
    import torch
    from torch._six import PY3, container_abcs, inf, int_classes, string_classes

    assert PY3 and torch.tensor([1.0, -4.0]).norm(inf).item() == 4.0
    assert isinstance(b"a", string_classes) and isinstance(1, int_classes) and isinstance({}, container_abcs.Mapping)


PATCH = Patch(
    "torch.six",
    fault="`torch._six` lost names from torch 1.8 on, and was removed in 2.0.",
    fix="Supplies the module with every name that it ever held.",
    remedy="Use `math.inf`, `str` and `collections.abc`.",
    link="https://github.com/pytorch/pytorch/pull/94709",
    releases=">=1.8",
    probe=lambda torch: not hasattr(sys.modules.get("torch._six"), "PY3"),
    rows=beside(__file__),
    reproducer=reproduce,
)
