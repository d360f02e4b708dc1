# needs: fastai==1.0.61 fastprogress==1.0.3 pandas pytz python-dateutil six
# needs: matplotlib contourpy cycler fonttools kiwisolver pyparsing
import torch
from fastai.vision import DataBunch, Image, Learner, perspective_warp

image = Image(torch.linspace(0, 1, 48).reshape(3, 4, 4))
assert torch.allclose(perspective_warp(image.clone(), torch.zeros(8)).data, image.data, atol=1e-4)

torch.manual_seed(0)
x = torch.randn(64, 1)
pairs = torch.utils.data.TensorDataset(x, 3 * x)
learner = Learner(
    DataBunch.create(pairs, pairs, bs=16, num_workers=0), torch.nn.Linear(1, 1), loss_func=torch.nn.MSELoss()
)
learner.fit_one_cycle(20, 0.3)
assert abs(learner.model.weight.item() - 3) < 0.1
