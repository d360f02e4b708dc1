from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._supply import names_of, supply_package

FAMILIES = "scatter", "segment_coo", "segment_csr", "composite"


def contents() -> dict[str, Any]:
    functions = {name: it for family in FAMILIES for name, it in names_of(f"torch_scatter._{family}").items()}
    functions.update(names_of("torch_scatter._release_1", "scatter_div scatter_sub"))  # Release 2 removed them.
    return {**functions, "__all__": list(functions), "__version__": "2.1.2"}


def apply(changes: Changes, _: None) -> None:
    submodules: dict[str, Any] = {it: lambda it=it: names_of(f"torch_scatter._{it}") for it in FAMILIES}
    submodules["utils"] = lambda: names_of("torch_scatter._scatter", "broadcast")
    supply_package(changes, "torch_scatter", contents, submodules, real="torch-scatter")


def reproduce() -> None:
    import torch
    import torch_scatter

    source, index = torch.tensor([1.0, 2.0, -3.0]), torch.tensor([0, 0, 1])
    assert torch_scatter.scatter_add(source, index, dim_size=3).tolist() == [3, -3, 0]
    assert [it.tolist() for it in torch_scatter.scatter_max(source, index, dim_size=3)] == [[2, -3, 0], [1, 2, 3]]


PATCH = Patch(
    "torch_scatter.missing",
    fault="`torch_scatter` is compiled against one release of torch, and has no wheel for most.",
    fix="Where it is not installed, supplies all its functions in plain torch.",
    remedy="Use `Tensor.scatter_reduce` or `torch_geometric.utils.scatter`, or compile torch-scatter.",
    link="https://github.com/rusty1s/pytorch_scatter#installation",
    symptoms=[r"No module named 'torch_scatter"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
