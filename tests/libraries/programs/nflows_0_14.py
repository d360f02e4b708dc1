# needs: nflows==0.14 matplotlib contourpy cycler fonttools kiwisolver pyparsing python-dateutil six
import torch
from nflows.transforms import NaiveLinear

torch.manual_seed(0)
flow, x = NaiveLinear(3), torch.randn(4, 3)
y, log_determinant = flow(x)
assert torch.allclose(flow.inverse(y)[0], x, atol=1e-5) and log_determinant.abs().max() < 1e-5
