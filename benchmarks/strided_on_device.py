"""Batch norm on strided input, in copies of that input: python benchmarks/strided_on_device.py [cuda|cpu]

On a GPU, torch's own operator goes to cuDNN where it can. A back end of our own is worth writing only if the plain
path takes more than 1.5 copies.
"""

import functools
import sys
import timeit

import torch

from compatshim import functional
from compatshim.kernel.plain import stock_batch_norm

LAYOUTS = {
    "(B,T,C) transposed": ((64, 800, 256), lambda x: x.transpose(1, 2)),
    "H and W swapped": ((64, 64, 56, 56), lambda x: x.transpose(2, 3)),
    "channel slice": ((64, 128, 56, 56), lambda x: x[:, 32:96]),
}


def stock(x, mean, var, weight, bias, training):
    return stock_batch_norm(x, weight, bias, mean, var, training, 0.1, 1e-5, True)


def seconds(call, device: str, count: int = 5) -> float:
    """The least time for a call, in a few runs of calls in a row. The first run compiles."""

    def one_run() -> None:
        for _ in range(count):
            call()
        if device != "cpu":
            torch.cuda.synchronize()

    return min(timeit.repeat(one_run, number=1, repeat=3 if device == "cpu" else 50)) / count


def main(device: str = "cuda") -> None:
    dtype = torch.bfloat16 if device == "cpu" else torch.float16
    ways = {"torch": stock, "compatshim": functional.batch_norm, "Inductor": torch.compile(stock, dynamic=False)}
    print(f"torch {torch.__version__} on {'the CPU' if device == 'cpu' else torch.cuda.get_device_name()}, {dtype}")
    print(f"{'':30}", *(f"{name:>11}" for name in ways))
    for layout, (shape, view) in LAYOUTS.items():
        x = view(torch.randn(shape, device=device).to(dtype))
        vectors = [torch.ones(x.size(1), device=device) for _ in range(4)]
        copy = seconds(x.contiguous().clone, device)
        for training in False, True:
            ratios = [seconds(functools.partial(way, x, *vectors, training), device) / copy for way in ways.values()]
            print(f"{layout:20}{'training' if training else 'eval':10}", *(f"{it:11.2f}" for it in ratios), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
