from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch, Unavailable
from compatshim.kernel import instruction_set
from compatshim.kit.operators import wrap_operator


def apply(changes: Changes, torch: Any) -> None:
    from compatshim.kernel import routing
    from compatshim.kernel.context import is_tracing
    from compatshim.kernel.cpu.back_end import beats_stock
    from compatshim.kernel.cpu.payoff import LEAST_ELEMENTS

    ordinary = torch.Tensor

    def kernel_wins(
        input: Any,
        weight: Any,
        bias: Any,
        running_mean: Any,
        running_var: Any,
        training: bool,
        momentum: float,
        eps: float,
        cudnn_enabled: bool,
    ) -> object:
        # The type comes first: asking a fake tensor for its size would add guards.
        if type(input) is not ordinary or is_tracing() or input.numel() < LEAST_ELEMENTS:
            return False
        return beats_stock(input, training) and routing.back_end_for(
            input, weight, bias, running_mean, running_var, training, momentum, eps
        )

    def run_kernel(_: Any, *args: Any, **kwargs: Any) -> Any:
        return routing.batch_norm(*args, **kwargs)

    # No call with a tensor subclass or under a mode is taken, so they need no look of their own.
    wrap_operator(changes, torch, "batch_norm", when=kernel_wins, fix=run_kernel, raises=None, overridable=False)


def require_kernel(torch: Any) -> bool:
    if instruction_set() is None:
        raise Unavailable("the C++ kernel was not built")
    return True


def reproduce() -> None:
    import torch

    require_kernel(torch)
    torch.set_num_threads(1)  # The more threads, the larger a call must be for the kernel to take it.
    norm = torch.nn.BatchNorm1d(2, momentum=1.0)
    frames = torch.tensor([[1.0, 10.0], [3.0, 30.0]]).repeat(4, 8192, 1)
    out = norm(frames.transpose(1, 2))
    assert torch.allclose(out, torch.tensor([-1.0, 1.0]).repeat(8192), atol=1e-4)
    assert norm.running_mean.tolist() == [2.0, 20.0]
    assert out.grad_fn.name() == "FusedBatchNormBackward", "a transposed input went to stock torch's slow loop"


PATCH = Patch(
    "torch.batch_norm_fast",
    fault="On the CPU, batch norm of a transposed or sliced activation takes many times as long as copying it.",
    fix="Healthy calls go to the fused C++ kernel too, wherever it is the faster. Results differ from stock's in the "
    "last bits. Needs the compiled extension.",
    remedy="Call `compatshim.functional.batch_norm`, or pass the layer `x.contiguous()` for a part of the gain.",
    link="https://docs.pytorch.org/docs/stable/generated/torch.nn.functional.batch_norm.html",
    releases=">=1.8",
    probe=require_kernel,
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
