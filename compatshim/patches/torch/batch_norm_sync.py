from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch


def apply(changes: Changes, torch: Any) -> None:
    distributed = torch.distributed

    def is_alone_on_the_cpu(self: Any, input: Any) -> bool:
        return not (input.is_cuda or (distributed.is_available() and distributed.is_initialized()))

    def normalize_alone(_: Any, self: Any, input: Any) -> Any:
        return torch.nn.modules.batchnorm._BatchNorm.forward(self, input)

    changes.wrap(torch.nn.SyncBatchNorm, "forward", when=is_alone_on_the_cpu, fix=normalize_alone, raises=ValueError)


def reproduce() -> None:
    import torch

    norm = torch.nn.SyncBatchNorm(1, momentum=1.0)
    out = norm(torch.tensor([[1.0], [3.0]]))
    assert torch.allclose(out, torch.tensor([[-1.0], [1.0]]), atol=1e-4) and norm.running_mean.item() == 2


PATCH = Patch(
    "torch.batch_norm_sync",
    fault="Before torch 2.0 SyncBatchNorm refuses CPU input, even with no other process to share statistics with.",
    fix="Outside a process group it acts as a plain batch norm, as it does on newer releases.",
    remedy="Convert the model with `convert_sync_batchnorm` only for distributed training.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.SyncBatchNorm.html",
    symptoms=["SyncBatchNorm expected input tensor to be on GPU"],
    releases=">=1.8,<2",
    apply=apply,
    covered_by="torch.batch_norm",
    reproducer=reproduce,
)
