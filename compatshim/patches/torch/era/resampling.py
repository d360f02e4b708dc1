"""The defaults of resampling."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import called_by_old_code, era_is_before, run_forward_as_old_code

from . import _in_doubt

torch = deferred("torch", globals())


def aligning_corners(position: int) -> Any:
    def action(stock: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) > position or kwargs.get("align_corners") is not None:
            return None
        return partial(stock, *args, **{**kwargs, "align_corners": True})

    return action


def is_fractional(scale_factor: Any) -> bool:
    factors = scale_factor if isinstance(scale_factor, (list, tuple)) else [scale_factor]
    return any(isinstance(factor, float) and factor != int(factor) for factor in factors)


def recompute(stock: Any, input: Any, size: Any = None, scale_factor: Any = None, *args: Any, **kwargs: Any) -> Any:
    if not is_fractional(scale_factor) or len(args) > 2 or kwargs.get("recompute_scale_factor") is not None:
        return None
    kwargs = {**kwargs, "recompute_scale_factor": True}
    return partial(torch.nn.functional.interpolate, input, size, scale_factor, *args, **kwargs)


def recompute_in_layers(changes: Changes, torch: Any) -> None:
    def construct(stock: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
        stock(layer, *args, **kwargs)
        if is_fractional(layer.scale_factor) and getattr(layer, "recompute_scale_factor", False) is None:
            layer.recompute_scale_factor = True
            changes.note_use()

    changes.wrap(torch.nn.Upsample, "__init__", when=called_by_old_code, fix=construct, notes_use=False)


def first_pixel_alone(
    stock: Any, input: Any, size: Any = None, scale_factor: Any = None, mode: str = "nearest", *args: Any, **kwargs: Any
) -> Any:
    """Take over a linear resampling to a side of one pixel."""
    if not mode.endswith("linear"):
        return None
    given = scale_factor if size is None else size
    sides = given if isinstance(given, (list, tuple)) else [given] * (input.dim() - 2)
    if size is None:
        sides = [int(old * factor) for old, factor in zip(input.shape[2:], sides)]
    if not any(side == 1 and old > 1 for old, side in zip(input.shape[2:], sides)):
        return None
    if size is None and min(sides) != max(sides) and not era_is_before("torch", "1.6"):
        return None  # The other sides were sampled at the exact factor.
    first = input[(..., *[slice(1) if side == 1 else slice(None) for side in sides])]
    align_corners = args[0] if args else kwargs.get("align_corners")
    return partial(torch.nn.functional.interpolate, first, sides, None, mode, align_corners)


def scales_by_a_fraction(node: Any, source: Any) -> bool:
    names = ["torch.nn.functional.interpolate", "torch.nn.functional.upsample", "torch.nn.Upsample"]
    if not any(
        source.matches(node, Call(it, keyword="scale_factor", without="recompute_scale_factor")) for it in names
    ):
        return False
    factor = source.constant(source.keyword(node, "scale_factor"))
    return factor is None or is_fractional(factor)


PATCHES = [
    Behaviour(
        "torch.era.align_corners",
        changed="1.4",
        changes_values=True,
        then="`grid_sample` and `affine_grid` align corners.",
        now="`grid_sample` and `affine_grid` default to `align_corners=False`.",
        example="F.affine_grid(torch.eye(3)[None, :2], (1, 1, 2, 2))[0, 0, 0].tolist()",
        old_value="[-1.0, -1.0]",
        remedy="Pass `align_corners=True`.",
        rules=[
            OnCall("torch.nn.functional", "grid_sample", aligning_corners(4)),
            OnCall("torch.nn.functional", "affine_grid", aligning_corners(2)),
        ],
        finds=[Call(f"torch.nn.functional.{name}", without="align_corners") for name in ("grid_sample", "affine_grid")],
    ),
    Behaviour(
        "torch.era.recompute_scale_factor",
        changed="1.6",
        in_doubt=_in_doubt.upsampling,
        then="`interpolate` and `Upsample` use a fractional `scale_factor` only to find the size.",
        now="`interpolate` and `Upsample` sample at the exact `scale_factor`.",
        example="F.interpolate(torch.arange(5.0)[None, None], scale_factor=0.7).flatten().tolist()",
        old_value="[0.0, 1.0, 3.0]",
        remedy="Pass `recompute_scale_factor=True`.",
        rules=[OnCall("torch.nn.functional", "interpolate upsample", recompute)],
        apply=recompute_in_layers,
        finds=[scales_by_a_fraction],
    ),
    Behaviour(
        "torch.era.single_pixel",
        changed="1.10",
        changes_values=True,
        then="A linear resampling to a side of one pixel takes the first pixel.",
        now="A linear resampling to a side of one pixel takes the centre.",
        example='F.interpolate(torch.arange(3.0)[None, None], size=1, mode="linear").item()',
        old_value="0.0",
        remedy="Pass `align_corners=True`.",
        rules=[OnCall("torch.nn.functional", "interpolate upsample", first_pixel_alone)],
        apply=lambda changes, torch: run_forward_as_old_code(changes, torch.nn.Upsample),
    ),
]
