# needs: piq==0.5.4 gudhi
import piq
import torch

torch.manual_seed(0)
image = torch.rand(1, 3, 64, 64)
assert abs(piq.fsim(image, image).item() - 1) < 1e-5
assert 0.5 < piq.fsim(image, (image + 0.1 * torch.randn_like(image)).clamp(0, 1)).item() < 0.999
