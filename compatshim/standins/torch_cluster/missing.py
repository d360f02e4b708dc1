from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._supply import names_of, supply_package

SUBMODULES = {
    "fps": lambda: names_of("torch_cluster._points", "fps"),
    "grid": lambda: names_of("torch_cluster._points", "grid_cluster"),
    "knn": lambda: names_of("torch_cluster._points", "knn knn_graph"),
    "nearest": lambda: names_of("torch_cluster._points", "nearest"),
    "radius": lambda: names_of("torch_cluster._points", "radius radius_graph"),
    "graclus": lambda: names_of("torch_cluster._graphs", "graclus_cluster"),
    "rw": lambda: names_of("torch_cluster._graphs", "random_walk"),
}


def contents(changes: Changes) -> dict[str, Any]:
    import torch

    from ._graphs import walk

    changes.replace(torch.ops.torch_cluster, "random_walk", walk)
    names = {**names_of("torch_cluster._points"), **names_of("torch_cluster._graphs")}
    return {**names, "__all__": list(names), "__version__": "1.6.3"}


def apply(changes: Changes, _: None) -> None:
    supply_package(changes, "torch_cluster", lambda: contents(changes), SUBMODULES, real="torch-cluster")


def reproduce() -> None:
    import torch
    import torch_cluster

    assert torch_cluster.knn_graph(torch.tensor([0.0, 1.0, 5.0]), 1).tolist() == [[1, 0, 1], [0, 1, 2]]


PATCH = Patch(
    "torch_cluster.missing",
    fault="`torch_cluster` is compiled against one release of torch, and has no wheel for most.",
    fix="Where it is not installed, supplies its searches, samplers and walks in plain torch. A search compares all "
    "pairs of points in a cloud.",
    remedy="Compile torch-cluster.",
    link="https://github.com/rusty1s/pytorch_cluster#installation",
    symptoms=[r"No module named 'torch_cluster"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
