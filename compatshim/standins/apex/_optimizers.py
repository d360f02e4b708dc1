"""The fused optimizers, by the formulas of their kernels, and LARC. Their saved state has apex's keys."""

from __future__ import annotations

from typing import Any, Iterable

import torch
from torch import Tensor

from compatshim.era.under_an_era import era_ends_before

from ._scaling import clear_gradients, master_params

__all__ = ["FusedAdam", "FusedLAMB", "FusedSGD"]

#: Before this day, LAMB clipped each group's gradients by themselves, and gave every parameter a trust ratio.
_NEW_LAMB = "2020-05-19"


class OptimizerWrapper:
    """Shows the state and the groups of `self.optimizer` as its own."""

    optimizer: Any

    @property
    def state(self) -> Any:
        return self.optimizer.state

    @state.setter
    def state(self, value: Any) -> None:
        self.optimizer.state = value

    @property
    def param_groups(self) -> Any:
        return self.optimizer.param_groups

    @param_groups.setter
    def param_groups(self, value: Any) -> None:
        self.optimizer.param_groups = value


def with_gradients(parameters: Iterable[Tensor]) -> list[Any]:
    return [it for it in parameters if it.grad is not None]


def norm_of(tensors: Iterable[Tensor]) -> Any:
    norms = [it.float().norm() for it in tensors]
    return torch.stack([it.to(norms[0].device) for it in norms]).norm() if norms else torch.zeros(())


def update_moments(state: dict[str, Any], gradient: Tensor, betas: Any, weight: float) -> tuple[Tensor, Tensor]:
    """Returns Adam's new moments in float32. `weight` is the gradient's share in the first."""
    if gradient.is_sparse:
        raise RuntimeError("the fused optimizers take no sparse gradients; use SparseAdam")
    first = state["exp_avg"].float().mul_(betas[0]).add_(gradient, alpha=weight)
    second = state["exp_avg_sq"].float().mul_(betas[1]).addcmul_(gradient, gradient, value=1 - betas[1])
    state["exp_avg"].copy_(first)
    state["exp_avg_sq"].copy_(second)
    return first, second


class _Fused(torch.optim.Optimizer):
    set_grad_none = True
    adam_w_mode = True

    def zero_grad(self, set_to_none: bool | None = None) -> None:
        clear_gradients(master_params(self), self.set_grad_none if set_to_none is None else set_to_none)

    def step(self, closure: Any = None) -> Any:
        loss = None if closure is None else closure()
        with torch.no_grad():
            self._update()
        return loss

    def _update(self) -> None:
        raise NotImplementedError

    def _adam_direction(self, group: dict[str, Any], parameter: Tensor, gradient: Tensor) -> Tensor:
        state, (beta1, beta2), decay = self.state[parameter], group["betas"], group["weight_decay"]
        if not state:
            state.update(exp_avg=torch.zeros_like(parameter), exp_avg_sq=torch.zeros_like(parameter))
        if not self.adam_w_mode:
            gradient = gradient.add(parameter, alpha=decay)
        weight = 1 - beta1 if group.get("grad_averaging", True) else 1
        first, second = update_moments(state, gradient, group["betas"], weight)
        if group["bias_correction"]:
            first, second = first / (1 - beta1 ** group["step"]), second / (1 - beta2 ** group["step"])
        direction = first / (second.sqrt() + group["eps"])
        return direction.add_(parameter, alpha=decay) if self.adam_w_mode else direction


def refuse_amsgrad(amsgrad: bool) -> None:
    if amsgrad:
        raise RuntimeError("the fused optimizers have no AMSGrad variant")


class FusedAdam(_Fused):
    """By default this is AdamW. Steps are counted by group, and not by parameter."""

    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-8,
        adam_w_mode: bool = True,
        weight_decay: float = 0.0,
        amsgrad: bool = False,
        set_grad_none: bool = True,
    ) -> None:
        refuse_amsgrad(amsgrad)
        defaults = {"lr": lr, "bias_correction": bias_correction, "betas": betas, "eps": eps}
        super().__init__(params, {**defaults, "weight_decay": weight_decay})
        self.adam_w_mode, self.set_grad_none = adam_w_mode, set_grad_none

    def _update(self) -> None:
        for group in self.param_groups:
            group["step"] = group.get("step", 0) + 1
            for parameter in with_gradients(group["params"]):
                parameter.sub_(self._adam_direction(group, parameter, parameter.grad.float()), alpha=group["lr"])


class FusedLAMB(_Fused):
    def __init__(
        self,
        params: Any,
        lr: float = 1e-3,
        bias_correction: bool = True,
        betas: Any = (0.9, 0.999),
        eps: float = 1e-6,
        weight_decay: float = 0.01,
        amsgrad: bool = False,
        adam_w_mode: bool = True,
        grad_averaging: bool = True,
        set_grad_none: bool = True,
        max_grad_norm: float = 1.0,
        use_nvlamb: bool = False,
    ) -> None:
        refuse_amsgrad(amsgrad)
        defaults = {"lr": lr, "bias_correction": bias_correction, "betas": betas, "eps": eps}
        defaults.update(weight_decay=weight_decay, grad_averaging=grad_averaging, max_grad_norm=max_grad_norm)
        super().__init__(params, defaults)
        self.adam_w_mode, self.set_grad_none, self.use_nvlamb = adam_w_mode, set_grad_none, use_nvlamb

    def _update(self) -> None:
        is_first_lamb = era_ends_before(_NEW_LAMB)
        norm, limit = norm_of(it.grad for it in with_gradients(master_params(self))), self.defaults["max_grad_norm"]
        for group in self.param_groups:
            group["step"] = group.get("step", 0) + 1
            parameters = with_gradients(group["params"])
            if is_first_lamb:
                norm, limit = norm_of(it.grad for it in parameters), group["max_grad_norm"]
            excess = (norm / limit).clamp(min=1)
            for parameter in parameters:
                direction = self._adam_direction(group, parameter, parameter.grad.float() / excess)
                if self.use_nvlamb or is_first_lamb or group["weight_decay"] != 0:
                    size, length = parameter.float().norm(), direction.norm()
                    direction *= torch.where((size != 0) & (length != 0), size / length, torch.ones_like(size))
                parameter.sub_(direction, alpha=group["lr"])


class FusedSGD(_Fused):
    def __init__(
        self,
        params: Any,
        lr: float,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        wd_after_momentum: bool = False,
        materialize_master_grads: bool = True,
        set_grad_none: bool = False,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("Nesterov momentum needs a momentum, and no dampening")
        defaults = {"lr": lr, "momentum": momentum, "dampening": dampening, "weight_decay": weight_decay}
        super().__init__(params, {**defaults, "nesterov": nesterov})
        self.wd_after_momentum, self.set_grad_none = wd_after_momentum, set_grad_none

    def _update(self) -> None:
        for group in self.param_groups:
            decay, momentum = group["weight_decay"], group["momentum"]
            for parameter in with_gradients(group["params"]):
                direction, state = parameter.grad.float(), self.state[parameter]
                if not self.wd_after_momentum:
                    direction = direction.add(parameter, alpha=decay)
                if momentum != 0:
                    velocity = direction
                    if "momentum_buffer" in state:
                        velocity = state["momentum_buffer"].float() * momentum + direction * (1 - group["dampening"])
                    state["momentum_buffer"] = velocity.to(parameter.dtype, copy=True)
                    direction = direction.add(velocity, alpha=momentum) if group["nesterov"] else velocity
                if self.wd_after_momentum:
                    direction = direction.add(parameter, alpha=decay)
                parameter.sub_(direction, alpha=group["lr"])


class LARC(OptimizerWrapper):
    """Scales each gradient by its layer's own learning rate, and takes the weight decay over from the optimizer."""

    def __init__(self, optimizer: Any, trust_coefficient: float = 0.02, clip: bool = True, eps: float = 1e-8) -> None:
        self.optim = self.optimizer = optimizer
        self.trust_coefficient, self.clip, self.eps = trust_coefficient, clip, eps

    def state_dict(self) -> Any:
        return self.optim.state_dict()

    def load_state_dict(self, state_dict: Any) -> None:
        self.optim.load_state_dict(state_dict)

    def zero_grad(self) -> None:
        clear_gradients(master_params(self), getattr(self.optim, "set_grad_none", False))

    def add_param_group(self, param_group: Any) -> None:
        self.optim.add_param_group(param_group)

    def step(self) -> None:
        decays = [group.get("weight_decay", 0) for group in self.param_groups]
        for group, decay in zip(self.param_groups, decays):
            group["weight_decay"] = 0
            for parameter in with_gradients(group["params"]):
                size, length = parameter.data.norm(), parameter.grad.data.norm()
                if size != 0 and length != 0:
                    rate = self.trust_coefficient * size / (length + size * decay + self.eps)
                    parameter.grad.data.add_(parameter.data, alpha=decay)
                    parameter.grad.data.mul_(min(rate / group["lr"], 1) if self.clip else rate)
        self.optim.step()
        for group, decay in zip(self.param_groups, decays):
            group["weight_decay"] = decay
