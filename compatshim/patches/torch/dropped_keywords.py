from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import accept_keywords, keyword_calls, same

DEVICE_TYPE = {"cuda": ("device_type", lambda cuda: "cuda" if cuda else "cpu")}
KEYWORDS: dict[str, dict[str, Any]] = {
    "torch.autograd.profiler:profile": {"use_cuda": ("use_device", lambda cuda: "cuda" if cuda else None)},
    "torch.nn.modules.container:ParameterList": {"parameters": ("values", same)},
    "torch.onnx:export": dict.fromkeys(
        ["_retain_param_name", "enable_onnx_checker", "example_outputs", "strip_doc_string", "use_external_data_format"]
    ),
    "torch.utils.cpp_extension:include_paths": DEVICE_TYPE,
    "torch.utils.cpp_extension:library_paths": DEVICE_TYPE,
}


def apply(changes: Changes, torch: Any) -> None:
    accept_keywords(changes, KEYWORDS)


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
    symptoms=[
        rf"unexpected keyword argument '(use_cuda|{'|'.join(KEYWORDS['torch.onnx:export'])})'",
        r"_paths\(\) got an unexpected keyword argument 'cuda'",
        r"ParameterList.__init__\(\) got an unexpected keyword argument 'parameters'",
    ],
    calls=keyword_calls(KEYWORDS),
    releases=">=1.12",
    apply=apply,
    reproducer=reproduce,
)
