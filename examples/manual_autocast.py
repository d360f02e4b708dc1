"""A trainer enters and leaves autocast by hand, as accelerate 0.5.1 does. Since torch 1.11 leaving raises."""

import torch

torch.manual_seed(0)
model = torch.nn.Linear(1, 1, bias=False)
optimizer = torch.optim.SGD(model.parameters(), lr=0.2)
x = torch.randn(64, 1)

for _ in range(40):
    autocast = torch.autocast("cpu")
    autocast.__enter__()
    prediction = model(x)
    autocast.__exit__()
    optimizer.zero_grad()
    (prediction.float() - 3 * x).square().mean().backward()
    optimizer.step()

assert abs(model.weight.item() - 3) < 0.05
print(f"fitted y = {model.weight.item():.1f} x")
