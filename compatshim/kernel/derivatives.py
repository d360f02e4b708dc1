"""The kernel's backward pass in plain torch operations, so that it can be differentiated and transformed in turn."""

from __future__ import annotations

import torch


def gradients(
    grad_output: torch.Tensor,
    input: torch.Tensor,
    weight: torch.Tensor | None,
    saved: torch.Tensor,
    training: bool,
    eps: float,
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Those of the input, the weight and the bias, in working precision. Autograd casts each to its owner's dtype."""
    dtype = torch.promote_types(input.dtype, torch.float32)
    axes = [0, *range(2, input.dim())]
    per_channel = (-1,) + (1,) * (input.dim() - 2)
    count = input.numel() // input.shape[1]
    rounded_mean, rest_of_mean, inverse_std = (part.view(per_channel) for part in saved.to(dtype).view(-1, 3).t())

    centred = input.to(dtype) - rounded_mean - rest_of_mean
    if training:
        # The saved statistics are constants to autograd, but the batch's own depend on the input.
        centred = centred - centred.mean(axes, keepdim=True)
        inverse_std = (centred.square().mean(axes, keepdim=True) + eps).rsqrt()
    normalized = centred * inverse_std

    upstream = grad_output.to(dtype)
    grad_bias = upstream.sum(axes)
    grad_weight = (upstream * normalized).sum(axes)
    if training:
        upstream = upstream - (grad_bias.view(per_channel) + normalized * grad_weight.view(per_channel)) / count
    scale = inverse_std if weight is None else inverse_std * weight.to(dtype).view(per_channel)
    return upstream * scale, grad_weight, grad_bias
