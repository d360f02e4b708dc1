"""A graph network gets its input cast by `.to(dtype)`, as apex does it. PyG raises TypeError."""

import torch
from torch_geometric.data import Data
from torch_geometric.nn import SAGEConv

torch.manual_seed(0)
nodes = torch.arange(3000)
ring = Data(x=torch.randn(3000, 1), edge_index=torch.stack([nodes, nodes.roll(1)]))
neighbours_value = ring.x.roll(-1, 0)
model = SAGEConv(1, 1).to(torch.bfloat16)
optimizer = torch.optim.SGD(model.parameters(), lr=0.3)

for _ in range(30):
    graph = ring.to(torch.bfloat16)
    loss = (model(graph.x, graph.edge_index).float() - neighbours_value).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()

assert loss < 1e-3
print(f"each node predicts its neighbour, with a loss of {loss.item():.3f}")
