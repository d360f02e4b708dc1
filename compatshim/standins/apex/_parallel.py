"""Data parallelism and synchronized batch norm, over `torch.distributed`."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch import Tensor, distributed, nn

__all__ = [
    "DistributedDataParallel",
    "Reducer",
    "SyncBatchNorm",
    "convert_syncbn_model",
    "create_syncbn_process_group",
]


def _in_one_message(tensors: list[Tensor], exchange: Callable[[Tensor], Tensor]) -> None:
    """Replaces the tensors' values by those that `exchange` gives for all of one dtype together."""
    for dtype in dict.fromkeys(it.dtype for it in tensors):
        alike = [it.data for it in tensors if it.dtype == dtype]
        flat = exchange(torch.cat([it.reshape(-1) for it in alike]))
        for tensor, values in zip(alike, flat.split([it.numel() for it in alike])):
            tensor.copy_(values.view_as(tensor))


def _from_rank_0(flat: Tensor) -> Tensor:
    distributed.broadcast(flat, 0)
    return flat


def _mean_of_ranks(flat: Tensor) -> Tensor:
    distributed.all_reduce(flat)
    return flat / distributed.get_world_size()


def _gradients(module: Any) -> list[Tensor]:
    return [it.grad for it in module.parameters() if it.grad is not None]


class Reducer:
    """Averages gradients over the ranks when it is told to."""

    def __init__(self, module_or_grads_list: Any) -> None:
        self._source = module_or_grads_list
        if isinstance(self._source, nn.Module):
            _in_one_message(list(self._source.parameters()), _from_rank_0)

    def reduce(self) -> None:
        is_module = isinstance(self._source, nn.Module)
        _in_one_message(_gradients(self._source) if is_module else list(self._source), _mean_of_ranks)


class DistributedDataParallel(nn.Module):
    """Averages the gradients at the end of each backward pass. Unlike torch's, it never shares buffers."""

    def __init__(
        self,
        module: Any,
        message_size: int = 10_000_000,
        delay_allreduce: bool = False,
        shared_param: None = None,
        allreduce_trigger_params: Any = None,
        retain_allreduce_buffers: bool = False,
        allreduce_always_fp32: bool = False,
        num_allreduce_streams: int = 1,
        allreduce_communicators: Any = None,
        gradient_average: bool = True,
        gradient_predivide_factor: float = 1.0,
    ) -> None:
        super().__init__()
        self.module, self.allreduce_always_fp32 = module, allreduce_always_fp32
        self.gradient_average, self.gradient_predivide_factor = gradient_average, gradient_predivide_factor
        self._disable_allreduce = self._has_new_gradients = False
        _in_one_message(list(module.parameters()), _from_rank_0)
        for parameter in module.parameters():
            if parameter.requires_grad:
                parameter.register_hook(self._on_gradient)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.module(*inputs, **kwargs)

    def enable_allreduce(self) -> None:
        self._disable_allreduce = False

    def disable_allreduce(self) -> None:
        self._disable_allreduce = True

    def _on_gradient(self, _: Tensor) -> None:
        if not self._disable_allreduce:
            self._has_new_gradients = True
            torch.autograd.Variable._execution_engine.queue_callback(self._after_backward)

    def _after_backward(self) -> None:
        if self._has_new_gradients:
            self._has_new_gradients = False
            _in_one_message(_gradients(self.module), self._reduced)

    def _reduced(self, flat: Tensor) -> Tensor:
        flat = (flat.float() if self.allreduce_always_fp32 else flat) / self.gradient_predivide_factor
        distributed.all_reduce(flat)
        return flat * (self.gradient_predivide_factor / distributed.get_world_size()) if self.gradient_average else flat


class SyncBatchNorm(nn.SyncBatchNorm):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        channel_last: bool = False,
        fuse_relu: bool = False,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, process_group)
        self.channel_last, self.fuse_relu = channel_last, fuse_relu
        self.ddp_gpu_size = 1  # torch 1.8 expects its own DistributedDataParallel to set this.

    def forward(self, input: Tensor, z: Tensor | None = None) -> Tensor:
        has_ranks = distributed.is_available() and distributed.is_initialized()
        normalize = nn.SyncBatchNorm.forward if has_ranks else nn.modules.batchnorm._BatchNorm.forward
        output = normalize(self, input.movedim(-1, 1)).movedim(1, -1) if self.channel_last else normalize(self, input)
        if z is not None:
            output = output + z
        return output.relu() if self.fuse_relu else output


def convert_syncbn_model(module: Any, process_group: Any = None, channel_last: bool = False) -> Any:
    """Returns the module with a SyncBatchNorm, which has new parameters, in the place of each batch norm."""
    if not isinstance(module, nn.modules.batchnorm._BatchNorm):
        for name, child in module.named_children():
            module.add_module(name, convert_syncbn_model(child, process_group, channel_last))
        return module
    settings = module.num_features, module.eps, module.momentum, module.affine, module.track_running_stats
    converted = SyncBatchNorm(*settings, process_group, channel_last)
    for name, buffer in module.named_buffers(recurse=False):
        setattr(converted, name, buffer)
    if module.affine:
        converted.weight.data, converted.bias.data = module.weight.data.clone(), module.bias.data.clone()
    return converted


def create_syncbn_process_group(group_size: int) -> Any:
    """Divides the ranks into groups of that size, and returns this rank's."""
    if group_size == 0:
        return None
    ranks = distributed.get_world_size()
    assert ranks % group_size == 0, f"{ranks} ranks do not divide into groups of {group_size}"
    groups = [distributed.new_group(list(range(first, first + group_size))) for first in range(0, ranks, group_size)]
    return groups[distributed.get_rank() // group_size]
