"""The stand-in's time over that of the compiled torch_scatter and torch_sparse, which must be installed."""

import statistics
import time
from typing import Any, Callable

import torch
import torch_scatter
import torch_sparse

from compatshim.standins.torch_scatter import _scatter, _segment_csr
from compatshim.standins.torch_sparse._tensor import SparseTensor

#: Nodes, edges and features.
GRAPHS = (2_708, 10_556, 16), (20_000, 200_000, 64)


def ratio(ours: Callable[[], Any], real: Callable[[], Any]) -> float:
    """Forward and backward, taking turns."""

    def seconds(call: Callable[[], Any]) -> float:
        start = time.process_time()
        call().sum().backward()
        return time.process_time() - start

    seconds(ours)
    # A short call needs many turns to stand out from the noise.
    turns = 9 if seconds(real) > 0.005 else 201
    return statistics.median(seconds(ours) / seconds(real) for _ in range(turns))


def measure(nodes: int, edges: int, features: int) -> "dict[str, float]":
    row, col = torch.randint(nodes, (2, edges))
    messages, x = (torch.randn(count, features, requires_grad=True) for count in (edges, nodes))
    ours, real = (kind(row, None, col, None, (nodes, nodes)) for kind in (SparseTensor, torch_sparse.SparseTensor))
    pointers = real.storage.rowptr()
    ratios = {
        f"scatter_{how}": ratio(
            lambda how=how: _scatter.scatter(messages, row, 0, None, nodes, how),
            lambda how=how: torch_scatter.scatter(messages, row, 0, None, nodes, how),
        )
        for how in ("add", "mean", "max")
    }
    ratios["segment_csr"] = ratio(
        lambda: _segment_csr.segment_csr(messages, pointers), lambda: torch_scatter.segment_csr(messages, pointers)
    )
    ratios["SparseTensor @ dense"] = ratio(lambda: ours @ x, lambda: real @ x)
    return ratios


def main() -> None:
    if not hasattr(torch_scatter, "__file__"):
        raise SystemExit("This needs the compiled torch_scatter and torch_sparse; see tests/missing/record.sh.")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    columns = [measure(*graph) for graph in GRAPHS]
    print(f"torch {torch.__version__}; the limit for scatter_add is 1.2x\n")
    print("| |", " | ".join(f"{edges:,} edges, {features} features" for _, edges, features in GRAPHS), "|")
    print("| --- " * (len(GRAPHS) + 1) + "|")
    for name in columns[0]:
        print(f"| `{name}` |", " | ".join(f"{column[name]:.2f}x" for column in columns), "|")


if __name__ == "__main__":
    main()
