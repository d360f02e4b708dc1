"""Removed NetworkX functions and methods."""

from __future__ import annotations

import pickle
from typing import Any, Iterator

import networkx as nx
from networkx.utils import open_file


def to_numpy_matrix(G: Any, *args: Any, **kwargs: Any) -> Any:
    import numpy as np

    return np.asmatrix(nx.to_numpy_array(G, *args, **kwargs))


def to_scipy_sparse_matrix(
    G: Any, nodelist: Any = None, dtype: Any = None, weight: Any = "weight", format: str = "csr"
) -> Any:
    from scipy import sparse

    return sparse.csr_matrix(nx.to_scipy_sparse_array(G, nodelist, dtype, weight)).asformat(format)


def adj_matrix(G: Any, nodelist: Any = None, dtype: Any = None, weight: Any = "weight") -> Any:
    return to_scipy_sparse_matrix(G, nodelist, dtype, weight)


def read_gpickle(path: Any) -> Any:
    """Like `pickle.load`, it runs what the file says."""
    return open_file(0, mode="rb")(lambda file: pickle.load(file))(path)


def write_gpickle(G: Any, path: Any, protocol: int = pickle.HIGHEST_PROTOCOL) -> None:
    open_file(0, mode="wb")(lambda file: pickle.dump(G, file, protocol))(path)


def _subgraphs(G: Any, components: Any, copy: bool) -> Iterator[Any]:
    return (G.subgraph(nodes).copy() if copy else G.subgraph(nodes) for nodes in components)


def connected_component_subgraphs(G: Any, copy: bool = True) -> Iterator[Any]:
    return _subgraphs(G, nx.connected_components(G), copy)


def strongly_connected_component_subgraphs(G: Any, copy: bool = True) -> Iterator[Any]:
    return _subgraphs(G, nx.strongly_connected_components(G), copy)


def weakly_connected_component_subgraphs(G: Any, copy: bool = True) -> Iterator[Any]:
    return _subgraphs(G, nx.weakly_connected_components(G), copy)


def graph_clique_number(G: Any, cliques: Any = None) -> int:
    return max(map(len, nx.find_cliques(G) if cliques is None else cliques), default=0)


def info(G: Any, n: Any = None) -> str:
    if n is None:
        return str(G)
    neighbours = " ".join(map(str, G.neighbors(n)))
    return f"Node {n} has the following properties:\nDegree: {G.degree(n)}\nNeighbors: {neighbours}"


def add_cycle(self: Any, nodes: Any, **attributes: Any) -> None:
    nx.add_cycle(self, nodes, **attributes)


def add_path(self: Any, nodes: Any, **attributes: Any) -> None:
    nx.add_path(self, nodes, **attributes)


def add_star(self: Any, nodes: Any, **attributes: Any) -> None:
    nx.add_star(self, nodes, **attributes)


def number_of_selfloops(self: Any) -> int:
    return nx.number_of_selfloops(self)


def random_tree(n: int, seed: Any = None, create_using: Any = None) -> Any:
    tree = nx.random_labeled_tree(n, seed=seed)
    if create_using is not None and nx.empty_graph(0, create_using).is_directed():
        return nx.from_edgelist(nx.dfs_edges(tree, source=0), create_using)
    return tree if create_using is None else nx.to_networkx_graph(tree, create_using)
