"""The common layers, transforms and loaders of PyG 1.7 to 2.2. A result is summed up in a few numbers."""
# ruff: noqa: B023, F401

import torch
import torch_geometric
import torch_geometric.transforms as T
from results import finish, note
from torch_geometric import nn, utils
from torch_geometric.data import Batch, Data
from torch_sparse import SparseTensor

loader = getattr(torch_geometric, "loader", torch_geometric.data)


def values(*shape, phase=0):
    return (torch.arange(torch.Size(shape).numel(), dtype=torch.float64) ** 1.5 + phase).sin().float().view(shape)


def summary(result):
    if isinstance(result, SparseTensor):
        result = result.to_dense()
    if isinstance(result, (tuple, list)):
        return [summary(part) for part in result]
    if isinstance(result, Data):
        return {key: summary(value) for key, value in result}
    if not isinstance(result, torch.Tensor):
        return result
    return [list(result.shape), (result.detach().double() * (2 + values(*result.shape))).abs().sum().item()]


def trained(layer, *rest):
    """The output for fixed weights, and the gradient of the input."""
    for phase, parameter in enumerate(layer.parameters()):
        parameter.data = values(*parameter.shape, phase=phase) / 2
    leaf = x.clone().requires_grad_()
    result = layer.eval()(leaf, *rest)
    out = result[0] if isinstance(result, tuple) else result
    return summary([result, torch.autograd.grad(out.square().sum(), leaf)])


def mlp(width):
    return torch.nn.Linear(width, 4)


x, pos, batch = values(12, 4), values(12, 3, phase=1), torch.tensor([0] * 6 + [1] * 6)
ring = torch.tensor([[0, 1, 2, 3, 4, 5, 0, 1], [1, 2, 3, 4, 5, 0, 3, 3]])
edges = utils.to_undirected(torch.cat([ring, ring[:, :7] + 6], 1))
adjacency = SparseTensor(row=edges[1], col=edges[0], sparse_sizes=(12, 12))
features, kinds = values(edges.size(1), 4, phase=2), edges.sum(0) % 2


def graph():
    return Data(x=x, edge_index=edges, pos=pos, y=batch)


for layer in (
    "GCNConv(4, 3); SAGEConv(4, 3); GraphConv(4, 3, aggr='max'); GATConv(4, 3, heads=2); GATv2Conv(4, 3); "
    "TransformerConv(4, 3); GINConv(mlp(4)); SGConv(4, 3, K=2); APPNP(2, 0.1); TAGConv(4, 3); ARMAConv(4, 3); "
    "GatedGraphConv(4, 2); AGNNConv(); EdgeConv(mlp(8)); ClusterGCNConv(4, 3); GENConv(4, 4); LEConv(4, 3); "
    "ResGatedGraphConv(4, 3); MFConv(4, 3); FiLMConv(4, 3); "
    "PNAConv(4, 4, ['mean', 'min', 'max', 'std'], ['identity', 'amplification'], torch.tensor([0, 0, 6, 4, 2]))"
).split("; "):
    for form, connections in ("edges", edges), ("adjacency", adjacency):
        note(f"{layer} on {form}", lambda: trained(eval(f"nn.{layer}"), connections))

for expression in (
    "nn.ChebConv(4, 3, 3), edges; nn.RGCNConv(4, 3, 2), edges, kinds; nn.GINEConv(mlp(4)), edges, features; "
    "nn.RGCNConv(4, 3, 2), SparseTensor(row=edges[1], col=edges[0], value=kinds); nn.CGConv(4, 4), edges, features; "
    "nn.NNConv(4, 1, mlp(4), aggr='mean'), edges, features; nn.DynamicEdgeConv(mlp(8), 3), batch; "
    "nn.PointNetConv(mlp(7)), pos, edges; nn.TopKPooling(4), edges, None, batch; nn.SAGPooling(4), edges, None, batch; "
    "nn.ASAPooling(4), edges, None, batch; nn.GraphUNet(4, 4, 3, 2), edges, batch; nn.Set2Set(4, 2), batch; "
    "nn.GlobalAttention(torch.nn.Linear(4, 1)), batch; nn.GraphNorm(4), batch; nn.InstanceNorm(4), batch; "
    "nn.LayerNorm(4), batch; nn.PairNorm(), batch"
).split("; "):
    note(expression, lambda: trained(*eval(expression.replace("PointNetConv", "PointConv"))))

for expression in (
    "nn.global_add_pool(x, batch); nn.global_mean_pool(x, batch); nn.global_max_pool(x, batch); "
    "nn.global_sort_pool(x, batch, 3); nn.knn_graph(pos, 2, batch); nn.radius_graph(pos, 1.5, batch).shape; "
    "nn.fps(pos, batch, 0.5, False); nn.knn_interpolate(x, pos, pos / 2, batch, batch); nn.graclus(edges).shape; "
    "nn.max_pool(nn.voxel_grid(pos, batch=batch, size=1.0), Batch(x=x, edge_index=edges, pos=pos, batch=batch)); "
    "utils.softmax(x, batch); utils.softmax(x, None, torch.tensor([0, 6, 12])); utils.to_dense_adj(edges, batch); "
    "utils.to_dense_batch(x, batch); utils.get_laplacian(edges, normalization='sym'); utils.is_undirected(edges); "
    "T.ToSparseTensor()(graph()); T.TwoHop()(graph()); T.KNNGraph(2)(graph()); T.SIGN(2)(graph()); "
    "T.LocalDegreeProfile()(graph()); T.GCNNorm()(graph()); T.LineGraph()(graph()).edge_index; "
    "next(iter(loader.DataLoader([graph(), graph()], 2))); "
    "next(iter(loader.DataLoader([T.ToSparseTensor()(graph())] * 2, 2))).to_data_list(); "
    "next(iter(loader.NeighborSampler(edges, sizes=[-1, -1], batch_size=2))); "
    "next(iter(loader.NeighborSampler(adjacency, sizes=[2], batch_size=3)))[2][0].nnz(); "
    "sum(it.num_nodes for it in (getattr(loader, 'RandomNodeLoader', None) or loader.RandomNodeSampler)(graph(), 2)); "
    "len(list(loader.GraphSAINTRandomWalkSampler(graph(), 2, 2, num_steps=3, log=False))); "
    "[it.shape for it in next(iter(nn.Node2Vec(edges, 4, 4, 2, p=0.5, q=2).loader(batch_size=3)))]"
).split("; "):
    note(expression, lambda: summary(eval(expression)))

if hasattr(loader, "NeighborLoader"):
    typed = torch_geometric.data.HeteroData(
        a={"x": x}, b={"x": pos}, a__to__b={"edge_index": edges}, b__to__a={"edge_index": edges}
    )
    note("NeighborLoader", lambda: summary(next(iter(loader.NeighborLoader(graph(), [-1, -1], batch_size=2)))))
    sampled = next(iter(loader.NeighborLoader(typed, [-1, -1], input_nodes=("a", torch.arange(2)), batch_size=2)))
    note("typed NeighborLoader", lambda: summary([*sampled.x_dict.values(), *sampled.edge_index_dict.values()]))
finish()
