from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import missing_name_errors

HOMES = {
    "_async": ["fork", "wait"],
    "_freeze": ["freeze", "optimize_for_inference"],
    "_fuser": ["set_fusion_strategy"],
    "_script": ["interface", "script", "script_method"],
    "_serialization": ["load", "save"],
    "_trace": ["trace", "trace_module"],
}


def apply(changes: Changes, torch: Any) -> None:
    jit = torch.jit
    missing = {name: home for home, names in HOMES.items() for name in names if name not in vars(jit)}
    for name, home in missing.items():
        changes.supply(jit, name, getattr(getattr(jit, home), name))
    changes.replace(jit, "__all__", [*jit.__all__, *(name for name in missing if name != "script_method")])
    changes.replace(jit, "__dir__", lambda: [*vars(jit), *missing])


def reproduce() -> None:
    import io

    import torch

    layer, x = torch.nn.Linear(3, 2).eval(), torch.arange(3.0).reshape(1, 3)
    saved = io.BytesIO()
    torch.jit.save(torch.jit.trace(layer, x), saved)
    saved.seek(0)
    for twin in torch.jit.load(saved), torch.jit.freeze(torch.jit.script(layer)):
        assert torch.allclose(torch.jit.wait(torch.jit.fork(twin, x)), x @ layer.weight.t() + layer.bias, atol=1e-6)


PATCH = Patch(
    "torch.jit_names",
    fault="`torch.jit.script`, `trace`, `load`, `save` and their siblings are gone, so PyG, timm and kornia "
    "no longer import.",
    fix="Gives the twelve public names back; their implementations are still in torch's private modules.",
    remedy="Move to `torch.compile` or `torch.export`.",
    link="https://docs.pytorch.org/docs/stable/jit.html",
    symptoms=missing_name_errors({"torch.jit": [name for names in HOMES.values() for name in names]}),
    releases=">=2.14",
    probe=lambda torch: not hasattr(torch.jit, "script"),
    apply=apply,
    reproducer=reproduce,
)
