import torch
from running import judged_by


@judged_by("torch-1.12")
def pooling_helpers():
    from torch_geometric.nn.pool.topk_pool import filter_adj, topk

    kept = topk(torch.tensor([0.1, 0.9, 0.5, 0.7]), 0.75, torch.zeros(4, dtype=torch.long))
    return kept, filter_adj(torch.tensor([[0, 1, 3], [1, 2, 1]]), torch.tensor([1.0, 2.0, 3.0]), kept, 4)
