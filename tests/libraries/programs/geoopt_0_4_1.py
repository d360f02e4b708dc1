# needs: geoopt==0.4.1
import geoopt
import torch

torch.manual_seed(0)
frame = geoopt.ManifoldParameter(torch.eye(3)[:, :2], manifold=geoopt.Stiefel(canonical=False))
optimizer = geoopt.optim.RiemannianSGD([frame], lr=0.1)
for _ in range(200):
    optimizer.zero_grad()
    (-(frame.t() @ torch.diag(torch.tensor([1.0, 2.0, 3.0])) @ frame).trace() + 0.01 * frame.sum()).backward()
    optimizer.step()
assert torch.allclose(frame.t() @ frame, torch.eye(2), atol=1e-4) and frame[0].abs().max() < 0.05
