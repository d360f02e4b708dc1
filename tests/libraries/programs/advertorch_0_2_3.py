# needs: advertorch==0.2.3
import torch
from advertorch.attacks import GradientSignAttack

model = torch.nn.Linear(2, 2, bias=False).requires_grad_(False)
model.weight.copy_(torch.eye(2))
moved = GradientSignAttack(model, eps=0.1).perturb(torch.tensor([[0.6, 0.4]]), torch.tensor([0]))
assert torch.allclose(moved, torch.tensor([[0.5, 0.5]]))
