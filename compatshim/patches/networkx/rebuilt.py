from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    nx = resolve("networkx")
    graph = nx.Graph([(0, 1), (2, 3)])
    assert [list(part) for part in nx.connected_component_subgraphs(graph)] == [[0, 1], [2, 3]]
    assert graph.node[0] == {}


PATCH = Patch(
    "networkx.rebuilt",
    fault="NetworkX removed `G.node`, `to_numpy_matrix`, `to_scipy_sparse_matrix`, `read_gpickle`, "
    "`connected_component_subgraphs`, `info` and more.",
    fix="Rebuilds them. Those that gave a matrix still do, so `*` stays a matrix product.",
    remedy="Use `G.nodes`, `to_numpy_array`, `to_scipy_sparse_array`, `pickle` and `G.subgraph`.",
    link="https://networkx.org/documentation/stable/release/migration_guide_from_2.x_to_3.0.html",
    releases=">=2.4",
    rows=beside(__file__),
    reproducer=reproduce,
)
