from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch, Unavailable
from compatshim.engine import settings


class NeedsDevice(Patch):
    def why_off(self) -> str | None:
        return None if settings.DEVICE else "set COMPATSHIM_DEVICE=cpu, or use `compatshim run --device cpu`"

    def trial_variables(self) -> dict[str, str]:
        return {"COMPATSHIM_DEVICE": "cpu"}


def apply(changes: Changes, torch: Any) -> None:
    from compatshim import device

    device.apply(changes, torch)


def reproduce() -> None:
    import torch

    if torch.cuda.is_available():
        raise Unavailable("this machine has a GPU")
    model = torch.nn.Linear(2, 1, bias=False).cuda()
    torch.nn.init.ones_(model.weight)
    out = model(torch.cuda.FloatTensor([1, 2]) + torch.ones(2, device="cuda:0"))
    assert out.tolist() == [5.0] and out.device == torch.device("cuda")


PATCH = NeedsDevice(
    "torch.cuda_redirect",
    fault="The program names CUDA outright, and this machine has no GPU that torch can use.",
    fix="With COMPATSHIM_DEVICE, every request for CUDA goes to that device, and the project's own code is told that "
    "there is one GPU. On the CPU, the first use of 16 bits switches on `torch.half_on_cpu`.",
    remedy='Choose the device once, with `"cuda" if torch.cuda.is_available() else "cpu"`, and pass it on.',
    link="https://docs.pytorch.org/docs/stable/notes/cuda.html#device-agnostic-code",
    symptoms=[
        r"Torch not compiled with CUDA enabled",
        r"Found no NVIDIA driver on your system",
        r"No CUDA GPUs are available",
        r"Attempting to deserialize object on a CUDA device",
        r"type torch\.cuda\.\w+Tensor not available",
        r"module 'torch\._C' has no attribute '_cuda_setDevice'",
        r"ProcessGroupNCCL is only supported with GPUs|Distributed package doesn't have NCCL built in",
    ],
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
