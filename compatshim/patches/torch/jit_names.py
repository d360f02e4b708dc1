from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import beside, caller

ONCE_EXPORTED = (
    "fork freeze interface load optimize_for_inference save script set_fusion_strategy trace trace_module wait".split()
)


class Exports(list):  # type: ignore[type-arg]
    """Reads like the stock `__all__`. Only `import *` reads past its end, and finds the old names there."""

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int) and index >= len(self) and not caller.is_only_asking():
            importers_names = next(caller.frames()).f_locals
            for name in ONCE_EXPORTED:
                if name not in importers_names:
                    return name
        return super().__getitem__(index)

    def __reduce__(self) -> Any:
        return list, (list(self),)


def apply(changes: Changes, torch: Any) -> None:
    changes.replace(torch.jit, "__all__", Exports(torch.jit.__all__))


def reproduce() -> None:
    import io

    import torch

    layer, x = torch.nn.Linear(3, 2).eval(), torch.arange(3.0).reshape(1, 3)
    saved = io.BytesIO()
    torch.jit.save(torch.jit.trace(layer, x), saved)
    saved.seek(0)
    for copy in torch.jit.load(saved), torch.jit.freeze(torch.jit.script(layer)):
        assert torch.allclose(torch.jit.wait(torch.jit.fork(copy, x)), x @ layer.weight.t() + layer.bias, atol=1e-6)


PATCH = Patch(
    "torch.jit_names",
    fault="`torch.jit.script`, `trace`, `load`, `save` and their siblings are gone, so PyG, timm and kornia "
    "no longer import.",
    fix="Gives the twelve public names back; their implementations are still in torch's private modules.",
    remedy="Move to `torch.compile` or `torch.export`.",
    link="https://docs.pytorch.org/docs/stable/jit.html",
    releases=">=2.14",
    probe=lambda torch: not hasattr(torch.jit, "script"),
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
