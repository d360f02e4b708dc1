import networkx as nx
import numpy as np
from running import judged_by


def graph(kind=nx.Graph):
    return kind([(0, 1, {"weight": 2}), (1, 2), (2, 0), (3, 4), (4, 4)])


@judged_by("2022")
def matrices():
    yield nx.to_numpy_matrix(graph()), nx.to_numpy_matrix(graph(), [1, 0], int), nx.adj_matrix(graph())
    yield nx.to_scipy_sparse_matrix(graph(nx.DiGraph), format="coo", weight=None)
    yield list(nx.from_numpy_matrix(np.matrix([[0, 3], [3, 0]])).edges(data=True))
    yield list(nx.from_scipy_sparse_matrix(nx.adj_matrix(graph())).edges(data="weight"))


@judged_by("2022")
def functions_of_2_8():
    for name in "a.gpickle", "a.gz":
        nx.write_gpickle(graph(), name)
        yield list(nx.readwrite.gpickle.read_gpickle(name).edges(data=True))
    yield nx.info(graph()), nx.info(graph(), 1), nx.graph_clique_number(graph()), list(nx.OrderedDiGraph([(2, 1)]))
    yield nx.d_separated(nx.DiGraph([(0, 1), (1, 2)]), {0}, {2}, {1})


@judged_by("2019")
def methods_of_2_3():
    grown = graph()
    grown.add_path([5, 6], colour=1)
    grown.add_cycle([7, 8, 9])
    grown.add_star([10, 11, 12])
    grown.node[0]["size"] = 3
    yield list(grown.edges(data=True)), grown.nodes[0], list(grown.selfloop_edges()), grown.number_of_selfloops()
    yield list(grown.nodes_with_selfloops()), [sorted(part) for part in nx.connected_component_subgraphs(graph())]
    for parts in nx.strongly_connected_component_subgraphs, nx.weakly_connected_component_subgraphs:
        yield sorted(sorted(part.edges) for part in parts(graph(nx.DiGraph)))


@judged_by("2019")
def links_and_ignored_keywords():
    data = {"nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1, "w": 2}], "multigraph": False}
    yield list(nx.node_link_graph(data).edges(data=True))
    places = {node: (node, 0.0) for node in graph()}
    yield len(nx.draw_networkx_nodes(graph(), places, with_labels=True).get_offsets())
    yield list(nx.draw_networkx_labels(graph(), places, node_size=3)), nx.draw(nx.path_graph(2), places, node_label=1)


@judged_by("2022")
def random_trees():
    return sorted(nx.random_tree(7, seed=1).edges), sorted(nx.random_tree(5, 2, nx.DiGraph).edges)
