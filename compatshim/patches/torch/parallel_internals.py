from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def specify_gpu_count(self: Any, gpu_size: int) -> None:
    if gpu_size > 1:
        raise ValueError("SyncBatchNorm needs one process for each GPU")
    self.ddp_gpu_size = gpu_size


def sync_buffers(self: Any) -> None:
    """With one device in each process, which is all that torch still allows, only the buffers were sent."""
    if self.will_sync_module_buffers():
        self._sync_buffers()


def apply(changes: Changes, torch: Any) -> None:
    parallel = torch.nn.parallel
    changes.supply(torch.nn.SyncBatchNorm, "_specify_ddp_gpu_num", specify_gpu_count)
    changes.supply(parallel.DistributedDataParallel, "_sync_params", sync_buffers)
    changes.supply(parallel.DistributedDataParallel, "_use_replicated_tensor_module", False)
    if parallel._functions._get_stream.__annotations__.get("device") is not int:
        changes.wrap(
            parallel._functions,
            "_get_stream",
            when=lambda device: isinstance(device, int),
            fix=lambda stock, device: None if device == -1 else stock(torch.device("cuda", device)),
        )


def reproduce() -> None:
    import torch

    layer = torch.nn.SyncBatchNorm(2)
    layer._specify_ddp_gpu_num(1)
    assert layer.ddp_gpu_size == 1 and torch.nn.parallel._functions._get_stream(-1) is None


PATCH = Patch(
    "torch.parallel_internals",
    fault="Toolboxes such as mmcv 1 call private parts of `SyncBatchNorm` and `DistributedDataParallel` that are gone, "
    "and pass a GPU's number to `_get_stream`.",
    fix="Supplies `_specify_ddp_gpu_num`, `_sync_params` and `_use_replicated_tensor_module`, and takes the number.",
    remedy="Drop the call of `_specify_ddp_gpu_num`, and call `_sync_buffers` in the place of `_sync_params`.",
    link="https://github.com/pytorch/pytorch/blob/v1.8.1/torch/nn/parallel/distributed.py",
    symptoms=[r"has no attribute '(_specify_ddp_gpu_num|_sync_params|_use_replicated_tensor_module)'"],
    releases=">=1.9",
    apply=apply,
    reproducer=reproduce,
)
