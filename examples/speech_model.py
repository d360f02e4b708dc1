"""A speech model trains under bfloat16 autocast. On torch 1.12 its BatchNorm hits an internal assert."""

import torch
from torch import nn

torch.manual_seed(0)
project, norm, classify = nn.Linear(8, 16), nn.BatchNorm1d(16), nn.Conv1d(16, 2, 1)
optimizer = torch.optim.Adam(nn.ModuleList([project, norm, classify]).parameters(), lr=0.05)
frames = torch.randn(16, 20, 8)
voiced = (frames[..., 0] > 0).long()

for _ in range(60):
    with torch.autocast("cpu", dtype=torch.bfloat16):
        scores = classify(norm(project(frames).transpose(1, 2)))
    optimizer.zero_grad()
    nn.functional.cross_entropy(scores.float(), voiced).backward()
    optimizer.step()

accuracy = (scores.float().argmax(1) == voiced).float().mean()
assert accuracy > 0.95
print(f"frame accuracy {accuracy:.0%}")
