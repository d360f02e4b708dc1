from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def pil_interp(method: str) -> Any:
    """Its successor refuses the names that this took as bilinear, such as "random"."""
    return resolve(f"PIL.Image:{method.upper() if method in ('bicubic', 'lanczos', 'hamming') else 'BILINEAR'}")


def add_weight_decay(model: Any, weight_decay: float = 1e-5, skip_list: Any = ()) -> Any:
    exempt: list[Any] = []
    decayed: list[Any] = []
    for name, weight in model.named_parameters():
        if weight.requires_grad:
            is_exempt = weight.ndim == 1 or name.endswith(".bias") or name in skip_list
            (exempt if is_exempt else decayed).append(weight)
    return [{"params": exempt, "weight_decay": 0.0}, {"params": decayed, "weight_decay": weight_decay}]


def only_default_scale(qk_scale: Any) -> None:
    if qk_scale:
        raise TypeError("timm has removed the keyword 'qk_scale'; set `block.attn.scale` after building the block")


def reproduce() -> None:
    assert resolve("timm.data.transforms")._pil_interp("bicubic") == 3


PATCH = Patch(
    "timm.renamed",
    fault="timm renamed `_pil_interp`, `add_weight_decay` and its own `AdamW`, `Nadam` and `RAdam`, which the heirs of "
    "Swin, MAE and BEiT import.",
    fix="Leads each to its successor.",
    remedy="Use `str_to_pil_interp`, `param_groups_weight_decay` and the optimizers that end in `Legacy`.",
    link="https://huggingface.co/docs/timm/changes",
    releases=">=0.5",
    rows=beside(__file__),
    reproducer=reproduce,
)
