"""Adam with decoupled weight decay, as transformers had it."""

from __future__ import annotations

from typing import Any

import torch


class AdamW(torch.optim.Optimizer):
    """Epsilon is added before the bias is corrected, and the weights decay after the step."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.0,
        correct_bias: bool = True,
        no_deprecation_warning: bool = False,
    ) -> None:
        if lr < 0 or eps < 0 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"lr and eps must not be negative, and betas lie in [0, 1); got {lr}, {eps} and {betas}")
        defaults = {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, "correct_bias": correct_bias}
        super().__init__(params, defaults)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    _update(weight, self.state[weight], group)
        return loss


def _update(weight: Any, state: dict[str, Any], group: dict[str, Any]) -> None:
    if weight.grad.is_sparse:
        raise RuntimeError("AdamW takes no sparse gradients; use SparseAdam")
    if not state:
        state.update(step=0, exp_avg=torch.zeros_like(weight), exp_avg_sq=torch.zeros_like(weight))
    state["step"] += 1
    (first, second), rate, steps = group["betas"], group["lr"], state["step"]
    mean = state["exp_avg"].mul_(first).add_(weight.grad, alpha=1 - first)
    square = state["exp_avg_sq"].mul_(second).addcmul_(weight.grad, weight.grad, value=1 - second)
    stride = rate * (1 - second**steps) ** 0.5 / (1 - first**steps) if group["correct_bias"] else rate
    weight.addcdiv_(mean, square.sqrt().add_(group["eps"]), value=-stride)
    if group["weight_decay"] > 0:
        weight.add_(weight, alpha=-rate * group["weight_decay"])
