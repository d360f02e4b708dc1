"""The FusedAdam of 2018 and its FP16_Optimizer, with which BERT was first fine-tuned in torch."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from ._fp16_utils import flattened, master_params_to_model_params
from ._optimizers import OptimizerWrapper, refuse_amsgrad, update_moments, with_gradients
from ._scaling import are_finite, clear_gradients

__all__ = ["FP16_Optimizer", "FusedAdam"]


class FusedAdam(torch.optim.Optimizer):
    """Corrects the bias in the step's size, which so reaches the weight decay. FP16_Optimizer does the clipping."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-8,
        eps_inside_sqrt: bool = False,
        weight_decay: float = 0.0,
        max_grad_norm: float = 0.0,
        amsgrad: bool = False,
    ) -> None:
        refuse_amsgrad(amsgrad)
        defaults = {"lr": lr, "bias_correction": bias_correction, "betas": betas, "eps": eps}
        super().__init__(params, {**defaults, "weight_decay": weight_decay, "max_grad_norm": max_grad_norm})
        self.eps_inside_sqrt = eps_inside_sqrt

    def step(self, closure: Any = None, *, grad_norms: Any = None) -> Any:
        loss = None if closure is None else closure()
        for number, group in enumerate(self.param_groups):
            excess = 1.0
            if group["max_grad_norm"] > 0:
                if grad_norms is None:
                    raise TypeError("FusedAdam's max_grad_norm works only inside FP16_Optimizer")
                excess = max((grad_norms[number] + 1e-6) / group["max_grad_norm"], 1.0)
            for parameter in with_gradients(group["params"]):
                self._update(group, self.state[parameter], parameter.data, parameter.grad.data.float() / excess)
        return loss

    def _update(self, group: dict[str, Any], state: dict[str, Any], values: Tensor, gradient: Tensor) -> None:
        if not state:
            state.update(step=0, exp_avg=torch.zeros_like(values), exp_avg_sq=torch.zeros_like(values))
        state["step"] += 1
        (beta1, beta2), rate = group["betas"], group["lr"]
        first, second = update_moments(state, gradient, group["betas"], 1 - beta1)
        spread = (second + group["eps"]).sqrt() if self.eps_inside_sqrt else second.sqrt() + group["eps"]
        if group["bias_correction"]:
            rate *= math.sqrt(1 - beta2 ** state["step"]) / (1 - beta1 ** state["step"])
        values.sub_((first / spread).add_(values, alpha=group["weight_decay"]), alpha=rate)


class FP16_Optimizer(OptimizerWrapper):
    """Keeps one flat float32 copy of each group's weights."""

    _SAVED = "dynamic_loss_scale", "cur_scale", "cur_iter", "last_overflow_iter", "scale_factor", "scale_window"

    def __init__(
        self,
        init_optimizer: Any,
        static_loss_scale: float = 1.0,
        dynamic_loss_scale: bool = False,
        dynamic_loss_args: None = None,
        verbose: bool = True,
    ) -> None:
        if dynamic_loss_args is not None:
            raise SystemError("this FP16_Optimizer takes no dynamic_loss_args")
        self.optimizer, self.dynamic_loss_scale = init_optimizer, dynamic_loss_scale
        self.fp16_groups = [group["params"] for group in self.param_groups]
        self.fp32_groups_flat = [flattened(group).requires_grad_() for group in self.fp16_groups]
        for group, flat in zip(self.param_groups, self.fp32_groups_flat):
            group["params"] = [flat]
        self.cur_scale = 2.0**16 if dynamic_loss_scale else static_loss_scale
        self.cur_iter, self.last_overflow_iter, self.scale_factor, self.scale_window = 0, -1, 2, 1000

    def zero_grad(self, set_grads_to_None: bool = True) -> None:
        for group in self.fp16_groups:
            clear_gradients(group, set_grads_to_None)

    def backward(self, loss: Tensor) -> None:
        (loss.float() * self.cur_scale).backward()

    def step(self, closure: None = None) -> None:
        for group, flat in zip(self.fp16_groups, self.fp32_groups_flat):
            flat.grad = flattened(torch.zeros_like(it) if it.grad is None else it.grad for it in group) / self.cur_scale
        gradients: list[Any] = [flat.grad for flat in self.fp32_groups_flat]
        if are_finite(gradients):
            self.optimizer.step(grad_norms=[float(it.norm()) for it in gradients])
            for group, flat in zip(self.fp16_groups, self.fp32_groups_flat):
                master_params_to_model_params(group, [flat], flat_master=True)
            if self.dynamic_loss_scale and (self.cur_iter - self.last_overflow_iter) % self.scale_window == 0:
                self.cur_scale *= self.scale_factor
        else:
            print(f"Gradient overflow at the loss scale {self.cur_scale}: step {self.cur_iter} is skipped")
            if self.dynamic_loss_scale:
                self.cur_scale = max(self.cur_scale / self.scale_factor, 1)
                self.last_overflow_iter = self.cur_iter
        self.cur_iter += 1

    def state_dict(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self._SAVED}
        return {**state, "optimizer_state_dict": self.optimizer.state_dict(), "fp32_groups_flat": self.fp32_groups_flat}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update({name: state_dict[name] for name in self._SAVED if name in state_dict})
        self.optimizer.load_state_dict(state_dict["optimizer_state_dict"])
        for flat, saved in zip(self.fp32_groups_flat, state_dict["fp32_groups_flat"]):
            flat.data.copy_(saved.data)
