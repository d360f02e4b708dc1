"""Two ranks that ask for nccl and a GPU each, with batches of different sizes."""

import os

import torch
from torch import distributed, nn


class Unwrapping(nn.parallel.DistributedDataParallel):
    """A subclass in the manner of mmcv's, which prepares its own batches."""

    def scatter(self, inputs, kwargs, device_ids):
        nn.parallel._functions._get_stream(device_ids[0])
        return [tuple(it["data"] for it in inputs)], [kwargs]

    def train_step(self, *inputs):
        self._sync_params()
        if self.device_ids:
            (inputs,), _ = self.scatter(inputs, {}, self.device_ids)
        return self.module(*inputs)


def main(rank):
    assert torch.cuda.is_available()
    torch.cuda.set_device(rank)
    distributed.init_process_group("nccl", "file://" + os.path.abspath("store"), rank=rank, world_size=2)
    torch.manual_seed(0)
    x, whole, shared = torch.randn(6, 3, 2), nn.BatchNorm1d(3), nn.SyncBatchNorm(3)
    mine = slice(0, 2) if rank else slice(2, 6)
    part = x[mine].clone().requires_grad_()
    model = nn.parallel.DistributedDataParallel(shared.cuda(rank), [rank])
    out, want = model(part.cuda(rank)), whole(x.requires_grad_())
    out.pow(3).sum().backward()
    want.pow(3).sum().backward()
    pairs = (out, want[mine]), (part.grad, x.grad[mine]), (shared.weight.grad * 2, whole.weight.grad)
    assert all(torch.allclose(*pair, atol=1e-4) for pair in [*pairs, (shared.running_var, whole.running_var)])
    unwrapping = Unwrapping(nn.BatchNorm1d(3).cuda(rank).eval(), [rank])
    unwrapping.module.running_mean += rank
    assert torch.allclose(unwrapping.train_step({"data": x}), x, atol=1e-4) and unwrapping(x).shape == x.shape
    distributed.barrier()
    distributed.destroy_process_group()
    os._exit(0)  # A gloo thread can abort Python's shutdown: pytorch/pytorch#190489.


if __name__ == "__main__":
    torch.multiprocessing.spawn(main, nprocs=2)
