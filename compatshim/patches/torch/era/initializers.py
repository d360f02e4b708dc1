"""The weights that a new layer starts from."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    called_by_old_code,
)

torch = deferred("torch", globals())


def uniform_scales(changes: Changes, torch: Any) -> None:
    def reset(stock: Any, layer: Any) -> None:
        stock(layer)
        if layer.affine:
            torch.nn.init.uniform_(layer.weight)

    changes.wrap(torch.nn.modules.batchnorm._NormBase, "reset_parameters", when=called_by_old_code, fix=reset)


def xavier_for_each_projection(changes: Changes, torch: Any) -> None:
    def is_as_of_old(layer: Any) -> bool:
        return layer._qkv_same_embed_dim and layer.bias_k is None and caller_is_old()

    def reset(stock: Any, layer: Any) -> None:
        for weight in (*layer.in_proj_weight.detach().chunk(3), layer.out_proj.weight):
            torch.nn.init.xavier_uniform_(weight)
        if layer.in_proj_bias is not None:
            torch.nn.init.zeros_(layer.in_proj_bias)
            torch.nn.init.zeros_(layer.out_proj.bias)

    changes.wrap(torch.nn.MultiheadAttention, "_reset_parameters", when=is_as_of_old, fix=reset)


def by_inverse_distribution(tensor: Any, mean: float, std: float, a: float, b: float, generator: Any) -> Any:
    low, high = (math.erf((bound - mean) / std / math.sqrt(2)) for bound in (a, b))
    with torch.no_grad():
        return (
            tensor.uniform_(low, high, generator=generator).erfinv_().mul_(std * math.sqrt(2)).add_(mean).clamp_(a, b)
        )


def truncated_normal(
    stock: Any, tensor: Any, mean: float = 0.0, std: float = 1.0, a: float = -2.0, b: float = 2.0, generator: Any = None
) -> Any:
    if tensor.dtype not in (torch.float32, torch.float64):  # In 16 bits the old method gives wrong values.
        return None
    return partial(by_inverse_distribution, tensor, mean, std, a, b, generator)


PATCHES = [
    Behaviour(
        "torch.era.batch_norm_scales",
        changed="1.2",
        then="The scales of batch and instance norms start uniform in [0, 1).",
        now="The scales of batch and instance norms start at 1.",
        example="torch.manual_seed(0)\nround(nn.BatchNorm2d(1).weight.item(), 3)",
        old_value="0.496",
        remedy="Call `nn.init.uniform_` on the weight.",
        apply=uniform_scales,
        finds=[Call("torch.nn.BatchNorm?d")],
    ),
    Behaviour(
        "torch.era.attention_weights",
        since="1.1",
        changed="1.2",
        then="`MultiheadAttention` gives each of its four projections Xavier weights.",
        now="`MultiheadAttention` initializes its three input projections as one.",
        example="torch.manual_seed(0)\nround(nn.MultiheadAttention(2, 1).in_proj_weight[0, 0].item(), 3)",
        old_value="-0.024",
        remedy="Initialize the projections yourself.",
        apply=xavier_for_each_projection,
        finds=[Call("torch.nn.MultiheadAttention")],
    ),
    Behaviour(
        "torch.era.trunc_normal_stream",
        changed="2.12",
        then="`trunc_normal_` transforms one uniform number for each value.",
        now="`trunc_normal_` draws normal numbers and rejects some, so a seed gives other weights.",
        example="torch.manual_seed(0)\nround(nn.init.trunc_normal_(torch.empty(1)).item(), 3)",
        old_value="-0.009",
        remedy="None is needed: the distribution is the same.",
        rules=[OnCall("torch.nn.init", "trunc_normal_", truncated_normal)],
        finds=[Call("torch.nn.init.trunc_normal_")],
    ),
]
