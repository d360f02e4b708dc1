"""The inputs, and the ways to normalize them."""

from __future__ import annotations

import functools
from typing import Any, Callable

import torch

from compatshim import functional
from compatshim.kernel.plain import stock_batch_norm

DTYPES = {"bfloat16": torch.bfloat16, "float16": torch.float16, "float32": torch.float32}
EVAL, TRAIN, BOTH = MODES = "eval", "training forward", "forward and backward"
COPY, STOCK, INDUCTOR, CONTIGUOUS, KERNEL, FAST = (
    "copy",
    "stock",
    "Inductor",
    "`.contiguous()` first",
    "kernel",
    "fast patch",
)

# The shape to allocate, and the view to take of it.
STRIDED = {
    "(B,T,C) transposed": ((16, 800, 256), lambda x: x.transpose(1, 2)),
    "H and W swapped": ((16, 64, 56, 56), lambda x: x.transpose(2, 3)),
    "channel slice": ((16, 128, 56, 56), lambda x: x[:, 32:96]),
}
# The kernel is never tuned to these.
UNTUNED = {
    "other (B,T,C)": ((24, 437, 320), lambda x: x.transpose(1, 2)),
    "other H and W": ((12, 96, 47, 61), lambda x: x.transpose(2, 3)),
    "other slice": ((20, 120, 45, 45), lambda x: x[:, 17:97]),
}
DENSE = {
    "contiguous": ((16, 64, 56, 56), lambda x: x),
    "channels-last": ((16, 56, 56, 64), lambda x: x.permute(0, 3, 1, 2)),
    "(N,C)": ((12800, 256), lambda x: x),
}
CROPPED = {"cropped": ((16, 64, 80, 80), lambda x: x[:, :, 10:66, 10:66])}
TINY = {"tiny": ((2, 10, 8), lambda x: x.transpose(1, 2))}
LAYOUTS = {**STRIDED, **UNTUNED, **CROPPED, **DENSE, **TINY}


def make_input(layout: str, dtype: str, scale: int) -> torch.Tensor:
    (batch, *rest), view = LAYOUTS[layout]
    return view(torch.randn(batch, *rest).to(DTYPES[dtype]).repeat(scale, *[1] * len(rest)))


def stock(x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool) -> Any:
    return stock_batch_norm(x, weight, bias, mean, var, training, 0.1, 1e-5, False)


def patched(x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool) -> Any:
    return torch.batch_norm(x, weight, bias, mean, var, training, 0.1, 1e-5, False)


def contiguous_first(x: Any, *rest: Any) -> Any:
    return stock(x.contiguous(), *rest)


def float32_first(x: Any, *rest: Any) -> Any:
    return stock(x.to(torch.float32, memory_format=torch.contiguous_format), *rest).to(x.dtype)


@functools.lru_cache(maxsize=None)
def compiled() -> Callable[..., Any]:
    import torch._dynamo.config

    torch._dynamo.config.cache_size_limit = 100
    return torch.compile(stock, dynamic=False, fullgraph=True)


def works(call: Callable[[], object]) -> bool:
    try:
        call()
    except RuntimeError:
        return False
    return True


def rivals(x: torch.Tensor, mode: str, inductor: bool) -> dict[str, Callable[[], object]]:
    """A call for each way that this release of torch can do. The parameters are float32."""
    training = mode != EVAL
    mean, var, weight, bias = (torch.rand(x.size(1)) + 0.5 for _ in range(4))
    copy = x.as_strided([x.numel()], [1]).clone
    upstream = functional.batch_norm(x, mean, var) if mode == BOTH else None
    x, weight, bias = leaves = [it.detach().requires_grad_(training) for it in (x, weight, bias)]

    def call(way: Callable[..., Any]) -> object:
        out = way(x, mean, var, weight, bias, training)
        return torch.autograd.grad(out, leaves, upstream) if mode == BOTH else out

    ways = {KERNEL: functional.batch_norm, FAST: patched}
    if works(lambda: call(stock)):
        ways[STOCK] = stock
    ways[CONTIGUOUS] = contiguous_first if works(lambda: call(contiguous_first)) else float32_first
    if inductor:
        ways[INDUCTOR] = compiled()
        call(compiled())
    return {COPY: copy, **{name: functools.partial(call, way) for name, way in ways.items()}}
