"""A model with a scripted activation, as timm and kornia have them. torch 2.16 has no torch.jit.script."""

import torch


@torch.jit.script
def swish(x):
    return x * x.sigmoid()


torch.manual_seed(0)
hidden, output = torch.nn.Linear(2, 8), torch.nn.Linear(8, 1)
optimizer = torch.optim.Adam([*hidden.parameters(), *output.parameters()], lr=0.05)
x, xor = torch.tensor([[0.0, 0], [0, 1], [1, 0], [1, 1]]), torch.tensor([0.0, 1, 1, 0])

for _ in range(200):
    prediction = output(swish(hidden(x))).flatten()
    optimizer.zero_grad()
    (prediction - xor).square().mean().backward()
    optimizer.step()

assert torch.equal(prediction.round(), xor)
print("XOR is", prediction.round().int().tolist())
