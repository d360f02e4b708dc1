from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import beside


def take_a_flag_by_position(changes: Changes, cpp_extension: Any) -> None:
    """`device_type` stands where `cuda` stood. It takes True for an unknown device, and leaves CUDA's paths out."""
    for name in "include_paths", "library_paths":
        if getattr(cpp_extension, name).__code__.co_varnames[0] == "device_type":
            changes.wrap(cpp_extension, name, when=lambda cuda, /: cuda is True, fix=lambda stock, _: stock("cuda"))


def apply(changes: Changes, torch: Any) -> None:
    changes.after_import("torch.utils.cpp_extension", lambda module: take_a_flag_by_position(changes, module))


def reproduce() -> None:
    import torch

    weight = torch.nn.Parameter(torch.ones(1))
    assert torch.nn.ParameterList(parameters=[weight])[0] is weight
    with torch.autograd.profiler.profile(use_cuda=False, enabled=False):
        assert (weight * 2).item() == 2


PATCH = Patch(
    "torch.dropped_keywords",
    fault="Keywords were renamed or dropped: the profiler's `use_cuda`, `ParameterList(parameters=)`, "
    "`include_paths(cuda=)`, and ONNX export's `example_outputs` and its like.",
    fix="Translates each to its successor, or drops it where it has no effect any more.",
    remedy="Use `use_device`, `values` and `device_type`; leave the ONNX keywords out.",
    link="https://github.com/pytorch/pytorch/releases",
    releases=">=1.11",
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
