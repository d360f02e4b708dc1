"""DataParallel as on a machine with one GPU, and distributed training over gloo."""

from __future__ import annotations

from typing import Any

import torch
import torch.distributed as distributed
from torch import nn

from compatshim import Changes
from compatshim.kit import always

from . import project, target
from .target import usable_device
from .wrapping import answer, do_nothing, edit_arguments


def apply(changes: Changes) -> None:
    _run_data_parallel_on_one_device(changes)
    if not distributed.is_available():
        return
    answer(changes, distributed, "is_nccl_available", lambda: True, when=project.is_asking)
    for name in "init_process_group", "new_group":
        edit_arguments(changes, distributed, name, _over_gloo)
    edit_arguments(changes, distributed, "barrier", _without("device_ids"))
    parallel = nn.parallel.DistributedDataParallel
    edit_arguments(changes, parallel, "__init__", _without("device_ids", "output_device"))
    changes.wrap(parallel, "__init__", when=_scatters_by_itself, fix=_keep_one_device_id)
    # All that this does today is to refuse a SyncBatchNorm on the CPU.
    answer(changes, parallel, "_passing_sync_batchnorm_handle", do_nothing)
    changes.wrap(nn.SyncBatchNorm, "forward", when=always, fix=_sync_batch_norm)


def _run_data_parallel_on_one_device(changes: Changes) -> None:
    parallel = nn.parallel
    answer(changes, nn.DataParallel, "__init__", _hold_module)
    changes.wrap(nn.DataParallel, "forward", when=_came_from_a_gpu, fix=_forward_on_target)
    # Without the shim, no devices is what makes it call its module directly.
    changes.replace(nn.DataParallel, "__getstate__", lambda self: {**_state_of(self), "device_ids": []})
    changes.replace(parallel._functions, "_streams", [None])  # torch makes room for as many as it finds GPUs.
    answer(changes, parallel._functions.Scatter, "apply", _scatter)
    answer(changes, parallel._functions.Gather, "apply", _gather)
    answer(changes, parallel, "data_parallel", _call_module)
    answer(changes, parallel, "replicate", lambda network, devices, detach=False: [network for _ in devices])
    answer(changes, parallel, "parallel_apply", _call_in_turn)


def _hold_module(self: Any, module: Any, device_ids: Any = None, output_device: Any = None, dim: int = 0) -> None:
    nn.Module.__init__(self)
    self.module, self.dim = module.to(usable_device()), dim
    _use_one_device(self)


def _use_one_device(self: Any) -> None:
    self.device_ids, self.output_device = [0], 0
    self.src_device_obj = torch.empty(0, device=usable_device()).device  # With the index that tensors report.


def _came_from_a_gpu(self: Any, /, *_: Any, **__: Any) -> bool:
    return bool(self.device_ids) and (len(self.device_ids) > 1 or self.src_device_obj.type != target.device().type)


def _forward_on_target(stock: Any, self: Any, /, *args: Any, **kwargs: Any) -> Any:
    _use_one_device(self)
    return stock(self, *args, **kwargs)


def _state_of(self: Any) -> dict[str, Any]:
    return getattr(super(nn.DataParallel, self), "__getstate__", self.__dict__.copy)()


def _scatter(*args: Any) -> tuple[Any, ...]:
    devices, chunk_sizes, dim, tensor = args[-4:]
    tensor = tensor.to(usable_device())
    if len(devices) == 1:
        return (tensor,)
    return tuple(tensor.split(list(chunk_sizes), dim) if chunk_sizes else tensor.chunk(len(devices), dim))


def _gather(*args: Any) -> Any:
    _, dim, *tensors = args[1:] if isinstance(args[0], type) else args
    return torch.cat([torch.atleast_1d(tensor) for tensor in tensors], dim)


def _call_module(
    module: Any, inputs: Any, device_ids: Any = None, output_device: Any = None, dim: int = 0, module_kwargs: Any = None
) -> Any:
    inputs = inputs if isinstance(inputs, tuple) else () if inputs is None else (inputs,)
    scattered, keywords = nn.parallel.scatter_gather.scatter_kwargs(inputs, module_kwargs, [0], dim)
    return module(*scattered[0], **keywords[0]) if scattered else module()


def _call_in_turn(modules: Any, inputs: Any, kwargs_tup: Any = None, devices: Any = None) -> list[Any]:
    calls = zip(modules, inputs, kwargs_tup or [{}] * len(modules))
    return [module(*(args if isinstance(args, (list, tuple)) else [args]), **kwargs) for module, args, kwargs in calls]


def _scatters_by_itself(self: Any, /, *_: Any, **__: Any) -> bool:
    return type(self).scatter is not nn.parallel.DistributedDataParallel.scatter


def _keep_one_device_id(stock: Any, self: Any, module: Any, device_ids: Any = None, *args: Any, **kwargs: Any) -> None:
    """Such a subclass, as mmcv's, unwraps its batches only if it has a device."""
    stock(self, module, None, *args, **kwargs)
    if device_ids:
        self.device_ids, self.output_device = [0], 0


def _without(*names: str) -> Any:
    def edit(arguments: dict[str, Any]) -> None:
        arguments.update({name: None for name in names if name in arguments})

    return edit


def _over_gloo(arguments: dict[str, Any]) -> None:
    if "nccl" in str(arguments.get("backend")).lower():
        arguments["backend"] = "gloo"
        _without("pg_options")(arguments)
    _without("device_id")(arguments)


class _SumOfRanks(torch.autograd.Function):
    """torch has deprecated its own differentiable sum, and older releases lack the successor."""

    @staticmethod
    def forward(ctx: Any, values: Any, group: Any) -> Any:
        ctx.group, total = group, values.clone(memory_format=torch.contiguous_format)
        distributed.all_reduce(total, group=group)
        return total

    @staticmethod
    def backward(ctx: Any, gradient: Any) -> tuple[Any, None]:
        return _SumOfRanks.apply(gradient, ctx.group), None


def _sync_batch_norm(stock: Any, self: Any, input: Any) -> Any:
    """torch shares the statistics between ranks on a GPU only."""
    group = self.process_group or distributed.group.WORLD
    if not (self.training and distributed.is_initialized() and distributed.get_world_size(group) > 1):
        return nn.modules.batchnorm._BatchNorm.forward(self, input)
    self._check_input_dim(input)
    axes, per_channel = [0, *range(2, input.dim())], [-1] + [1] * (input.dim() - 2)
    values = input.to(torch.promote_types(input.dtype, torch.float32))
    count = torch.tensor(input.numel() // input.shape[1])
    distributed.all_reduce(count, group=group)
    mean = _SumOfRanks.apply(values.sum(axes), group) / count
    centred = values - mean.view(per_channel)
    variance = _SumOfRanks.apply(centred.square().sum(axes), group) / count
    if self.track_running_stats:
        with torch.no_grad():
            self.num_batches_tracked += 1
            step = 1 / float(self.num_batches_tracked) if self.momentum is None else self.momentum
            self.running_mean += step * (mean - self.running_mean)
            self.running_var += step * (variance * count / (count - 1) - self.running_var)
    output = centred * (variance + self.eps).rsqrt().view(per_channel)
    if self.affine:
        output = output * self.weight.view(per_channel) + self.bias.view(per_channel)
    return output.to(input.dtype)
