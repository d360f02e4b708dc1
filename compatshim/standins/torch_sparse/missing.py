from __future__ import annotations

import contextlib
import sys
from typing import Any

from compatshim import Changes, Patch

from .._supply import names_of, needs_the_real, supply_package

#: Compiled code that has no counterpart here: METIS, and the samplers of PyG's rarer loaders.
ABSENT_FUNCTIONS = "partition", "reverse_cuthill_mckee"
ABSENT_OPERATORS = "ego_k_hop_sample_adj", "hetero_temporal_neighbor_sample", "hgt_sample", "partition"
SUBMODULES = {
    "storage": lambda: names_of("torch_sparse._storage"),
    # TorchScript looks for a class's source in the file of its module.
    "tensor": lambda: names_of("torch_sparse._tensor", "SparseTensor __file__"),
    "matmul": lambda: names_of("torch_sparse._arithmetic", "matmul spmm spspmm"),
    "mul": lambda: names_of("torch_sparse._arithmetic", "mul mul_ mul_nnz mul_nnz_"),
    "diag": lambda: names_of("torch_sparse._structure", "fill_diag get_diag remove_diag set_diag"),
}


def contents(changes: Changes) -> dict[str, Any]:
    import torch

    operators = {name: needs_the_real("torch_sparse", name) for name in ABSENT_OPERATORS}
    operators.update(names_of("torch_sparse._ranges", "ind2ptr ptr2ind"))
    operators.update(names_of("torch_sparse._sampling", "hetero_neighbor_sample neighbor_sample"))
    for name, operator in operators.items():
        changes.replace(torch.ops.torch_sparse, name, operator)

    names: dict[str, Any] = {name: needs_the_real("torch_sparse", name) for name in ABSENT_FUNCTIONS}
    for module in "storage", "tensor", "structure", "arithmetic", "coordinates":
        names.update(names_of(f"torch_sparse._{module}"))
    names.update(names_of("torch_sparse._sampling", "random_walk saint_subgraph sample sample_adj"))
    return {**names, "__all__": list(names), "__version__": "0.6.18"}


def bring_torch_cluster(_: object) -> bool:
    """Old PyG guards its imports of torch_cluster, but has no fallback: the layers that need it only raise."""
    from compatshim.engine.supplies import is_supplied

    has_fallbacks = hasattr(sys.modules.get("torch_geometric.typing"), "WITH_TORCH_SPARSE")  # Since 2.3.
    if is_supplied(sys.modules.get("torch_sparse")) and not has_fallbacks:
        with contextlib.suppress(ImportError):
            __import__("torch_cluster")
    return False


def apply(changes: Changes, _: None) -> None:
    supply_package(changes, "torch_sparse", lambda: contents(changes), SUBMODULES, real="torch-sparse")
    changes.before_import("torch_geometric.nn.conv", bring_torch_cluster)


def reproduce() -> None:
    import torch
    import torch_sparse

    matrix = torch_sparse.SparseTensor(
        row=torch.tensor([1, 0]), col=torch.tensor([0, 1]), value=torch.tensor([2.0, 3.0])
    )
    assert (matrix @ torch.tensor([[1.0], [10.0]])).tolist() == [[30.0], [2.0]]


PATCH = Patch(
    "torch_sparse.missing",
    fault="`torch_sparse` is compiled against one release of torch, and has no wheel for most. PyG before 2.3 cannot "
    "be imported without it.",
    fix="Where it is not installed, supplies `SparseTensor`, the functions on it and the neighbour samplers in plain "
    "torch. METIS and the rarer samplers raise an error that names the real package.",
    remedy="Use PyG 2.3 or later, which needs no compiled package, or compile torch-sparse.",
    link="https://github.com/rusty1s/pytorch_sparse#installation",
    symptoms=[r"No module named 'torch_sparse"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
