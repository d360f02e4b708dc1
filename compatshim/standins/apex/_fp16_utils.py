"""Mixed precision by hand, from before `amp`."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor, nn

from compatshim.era.under_an_era import era_ends_before

from ._optimizers import OptimizerWrapper
from ._scaling import LossScaler, MasterWeights, clear_gradients, master_params

__all__ = [
    "BN_convert_float",
    "FP16Model",
    "FP16_Optimizer",
    "clip_grad_norm",
    "convert_module",
    "convert_network",
    "master_params_to_model_params",
    "model_grads_to_master_grads",
    "network_to_half",
    "prep_param_lists",
    "to_python_float",
    "tofp16",
]

clip_grad_norm = nn.utils.clip_grad_norm_
#: Until this day, the dynamic scale of FP16_Optimizer had these defaults.
_NEW_SCALER = "2019-03-06"
_FIRST_SCALER = {"init_scale": 2.0**32, "scale_window": 1000, "min_loss_scale": 1.0, "max_loss_scale": math.inf}


def to_python_float(t: Any) -> Any:
    return t.item() if hasattr(t, "item") else t[0]


def _stays_float32(module: Any) -> bool:
    return isinstance(module, nn.modules.batchnorm._BatchNorm) and module.affine


def BN_convert_float(module: Any) -> Any:
    for part in module.modules():
        if _stays_float32(part):
            part.float()
    return module


def convert_module(module: Any, dtype: Any) -> None:
    """Casts the module's own tensors, and not its children's."""
    parameters = list(module.parameters(recurse=False))
    gradients = [it.grad for it in parameters if it.grad is not None]
    for tensor in (*parameters, *gradients, *module.buffers(recurse=False)):
        if tensor.is_floating_point():
            tensor.data = tensor.data.to(dtype)


def convert_network(network: Any, dtype: Any) -> Any:
    for module in network.modules():
        if not _stays_float32(module):
            convert_module(module, dtype)
        if isinstance(module, nn.RNNBase):
            module.flatten_parameters()
    return network


class tofp16(nn.Module):
    def forward(self, input: Tensor) -> Tensor:
        return input.half()


def network_to_half(network: Any) -> Any:
    return nn.Sequential(tofp16(), BN_convert_float(network.half()))


class FP16Model(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = convert_network(network, torch.float16)

    def forward(self, *inputs: Tensor) -> Any:
        return self.network(*(it.half() for it in inputs))


def flattened(tensors: Any) -> Tensor:
    return torch.cat([it.detach().reshape(-1) for it in tensors]).float()


def prep_param_lists(model: Any, flat_master: bool = False) -> tuple[list[Tensor], list[Tensor]]:
    """Returns the trained parameters, and float32 copies of them."""
    parameters = [it for it in model.parameters() if it.requires_grad]
    if flat_master:
        return parameters, [nn.Parameter(flattened(parameters))]
    return parameters, [it.detach().float().clone().requires_grad_() for it in parameters]


def model_grads_to_master_grads(model_params: Any, master_params: Any, flat_master: bool = False) -> None:
    if flat_master:
        master_params[0].grad = flattened(it.grad for it in model_params)
        return
    for parameter, master in zip(model_params, master_params):
        master.grad = None if parameter.grad is None else parameter.grad.detach().to(master.dtype, copy=True)


def master_params_to_model_params(model_params: Any, master_params: Any, flat_master: bool = False) -> None:
    masters = master_params[0].split([it.numel() for it in model_params]) if flat_master else master_params
    for parameter, master in zip(model_params, masters):
        parameter.data.copy_(master.data.view_as(parameter))


class FP16_Optimizer(OptimizerWrapper):
    """Steps float32 copies of a float16 model's weights, and scales the loss."""

    def __init__(
        self,
        init_optimizer: Any,
        static_loss_scale: float = 1.0,
        dynamic_loss_scale: bool = False,
        dynamic_loss_args: dict[str, Any] | None = None,
        verbose: bool = True,
    ) -> None:
        self.optimizer, self.dynamic_loss_scale, self.overflow = init_optimizer, dynamic_loss_scale, False
        self._masters = MasterWeights()
        self._masters.take_over(init_optimizer)
        copies = {master for _, master in self._masters.pairs}
        self.fp32_from_fp16_groups = [[it for it in group["params"] if it in copies] for group in self.param_groups]
        defaults = _FIRST_SCALER if era_ends_before(_NEW_SCALER) else {}
        options: dict[str, Any] = {**defaults, **(dynamic_loss_args or {})}
        self.loss_scaler = LossScaler("dynamic" if dynamic_loss_scale else static_loss_scale, **options)

    @property
    def loss_scale(self) -> float:
        return self.loss_scaler.loss_scale()

    @loss_scale.setter
    def loss_scale(self, value: float) -> None:
        self.loss_scaler._loss_scale = value

    def zero_grad(self, set_grads_to_None: bool = False) -> None:
        halves = [parameter for parameter, _ in self._masters.pairs]
        clear_gradients([*master_params(self), *halves], set_grads_to_None)

    def backward(self, loss: Tensor, update_master_grads: bool = True, retain_graph: bool = False) -> None:
        (loss.float() * self.loss_scale).backward(retain_graph=retain_graph)
        if update_master_grads:
            self.update_master_grads()

    def update_master_grads(self) -> None:
        sources = {master: parameter for parameter, master in self._masters.pairs}
        gradients = []
        for stepped in master_params(self):
            if (scaled := sources.get(stepped, stepped).grad) is not None:
                stepped.grad = scaled.to(stepped.dtype) * (1 / self.loss_scale)
                gradients.append(scaled)
        self.overflow = self.loss_scaler.update(gradients)

    def clip_master_grads(self, max_norm: float, norm_type: float = 2) -> Any:
        return -1 if self.overflow else clip_grad_norm(list(master_params(self)), max_norm, norm_type)

    def step(self, closure: Any = None) -> Any:
        def evaluate() -> Any:
            self._masters.copy_to_model()
            loss = closure()
            while self.overflow:
                loss = closure()
            return loss

        if self.overflow:
            print(f"Gradient overflow: the step is skipped, and the loss scale is now {self.loss_scale}")
            return None
        result = self.optimizer.step() if closure is None else self.optimizer.step(evaluate)
        self._masters.copy_to_model()
        return result

    def state_dict(self) -> dict[str, Any]:
        return {
            "loss_scaler": self.loss_scaler,
            "dynamic_loss_scale": self.dynamic_loss_scale,
            "overflow": self.overflow,
            "first_closure_call_this_step": True,
            "optimizer_state_dict": self.optimizer.state_dict(),
            "fp32_from_fp16": self.fp32_from_fp16_groups,
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.loss_scaler, self.overflow = state_dict["loss_scaler"], state_dict["overflow"]
        self.dynamic_loss_scale = state_dict["dynamic_loss_scale"]
        self.optimizer.load_state_dict(state_dict["optimizer_state_dict"])
        for group, saved_group in zip(self.fp32_from_fp16_groups, state_dict["fp32_from_fp16"]):
            for master, saved in zip(group, saved_group):
                master.data.copy_(saved.data)
