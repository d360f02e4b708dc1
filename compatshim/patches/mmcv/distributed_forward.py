from __future__ import annotations

import tempfile
from typing import Any

from compatshim import Changes, Patch


def scatter_and_run(self: Any, *inputs: Any, **kwargs: Any) -> Any:
    if self.device_ids:
        (inputs, *_), (kwargs, *_) = self.scatter(inputs, kwargs, self.device_ids)
    return self.module(*inputs, **kwargs)


def lacks_the_override(module: Any) -> bool:
    """torch 1.12 brought this method, and mmcv 1.6 its own version of it."""
    wrapper = module.MMDistributedDataParallel
    return hasattr(wrapper, "_run_ddp_forward") and "_run_ddp_forward" not in vars(wrapper)


def apply(changes: Changes, module: Any) -> None:
    changes.replace(module.MMDistributedDataParallel, "_run_ddp_forward", scatter_and_run)


def reproduce() -> None:
    import torch
    from mmcv.parallel import DataContainer, MMDistributedDataParallel

    class Echo(torch.nn.Linear):
        def forward(self, batch: Any) -> Any:
            return batch

    with tempfile.TemporaryDirectory() as folder:
        store = torch.distributed.FileStore(f"{folder}/store", 1)
        torch.distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
        model = MMDistributedDataParallel(Echo(1, 1))
        model.device_ids = [0]
        assert model(DataContainer([["name.png"]], cpu_only=True)) == ["name.png"]
        torch.distributed.destroy_process_group()


PATCH = Patch(
    "mmcv.distributed_forward",
    fault="torch's `DistributedDataParallel` no longer calls the `scatter` of mmcv 1's subclass, so in a distributed "
    "evaluation the model gets each `DataContainer` instead of its data.",
    fix="Calls it again.",
    remedy="Use mmcv 1.7.",
    link="https://github.com/open-mmlab/mmcv/blob/v1.7.2/mmcv/parallel/distributed.py",
    symptoms=[r"'DataContainer' object (is not (subscriptable|iterable)|has no attribute)"],
    target="mmcv.parallel.distributed",
    probe=lacks_the_override,
    apply=apply,
    reproducer=reproduce,
)
