"""The fused norms. Like apex's they are no `nn.LayerNorm`, which matters to code that initializes layers by class."""

from __future__ import annotations

import numbers
from typing import Any

import torch
from torch import Tensor, nn


class FusedRMSNorm(nn.Module):
    def __init__(self, normalized_shape: Any, eps: float = 1e-5, elementwise_affine: bool = True) -> None:
        super().__init__()
        _set_up(self, normalized_shape, eps, elementwise_affine)

    def reset_parameters(self) -> None:
        if self.elementwise_affine:
            nn.init.ones_(self.weight)

    def forward(self, input: Tensor) -> Tensor:
        axes = list(range(-len(self.normalized_shape), 0))
        wide = input.to(torch.promote_types(input.dtype, torch.float32))
        output = (wide * torch.rsqrt(wide.pow(2).mean(axes, keepdim=True) + self.eps)).to(input.dtype)
        return output if self.weight is None else output * self.weight


class FusedLayerNorm(nn.Module):
    def __init__(self, normalized_shape: Any, eps: float = 1e-5, elementwise_affine: bool = True) -> None:
        super().__init__()
        _set_up(self, normalized_shape, eps, elementwise_affine)
        self.bias = nn.Parameter(torch.zeros(self.normalized_shape)) if elementwise_affine else None

    def reset_parameters(self) -> None:
        if self.elementwise_affine:
            nn.init.ones_(self.weight)
            nn.init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


def _set_up(layer: Any, shape: Any, eps: float, elementwise_affine: bool) -> None:
    layer.normalized_shape = torch.Size([shape] if isinstance(shape, numbers.Integral) else shape)
    layer.eps, layer.elementwise_affine = eps, elementwise_affine
    layer.weight = nn.Parameter(torch.ones(layer.normalized_shape)) if elementwise_affine else None
