"""Old code under torch's own tools, under the era torch-1.4. Prints what each check found, as JSON."""

import copy
import io
import json
import pickle
import warnings

import current
import torch
import torch.nn.functional as F
from torch import nn
from torchvision import transforms


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 4), nn.ReLU(), nn.Upsample(scale_factor=1.5, mode="linear"))
        self.resize = F.interpolate

    def forward(self, x, labels, function=torch.div):
        y = self.resize(self.layers(x), scale_factor=0.7).clamp(min=0)
        first, second = y.chunk(2, -1)
        for i in range(2):
            first = F.relu(first * y.shape[0] / (i + 1)) + torch.max(first, second)
        scores = torch.full((2, 3), 1)
        scores[:, 0] += first.transpose(1, 2).clone().view(2, -1).max(1)[0]
        loss = F.cross_entropy(scores, labels / 2) + float(len(labels)) + y.max()
        return loss, -labels // 2, function(labels, 2), torch.zeros(3).argmax(), torch.__version__ >= "1.5"


def halve(x):
    doubled = x * 2
    return doubled / 4


def warnings_of(run):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        run()
    return [str(it.message) for it in seen if it.category.__name__ == "CompatShimWarning"]


def compiled():
    model, arguments = Model(), (torch.randn(2, 1, 4), torch.tensor([1, 5]))
    runs = model, torch.compile(model, backend="eager", fullgraph=True)
    return [[torch.as_tensor(it).tolist() for it in run(*arguments)] for run in runs]


def scripted():
    return warnings_of(lambda: torch.jit.script(halve)), halve.__code__.co_firstlineno + 2


def traced():
    layers = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Dropout(), transforms.RandomHorizontalFlip(0)).eval()
    x = torch.randn(1, 2, 2)
    graphs = torch.jit.script(layers), torch.jit.trace(layers[:3], x), torch.fx.symbolic_trace(layers[:3])
    return [graph(x).equal(layers(x)) for graph in graphs]


def pickled():
    model = Model()
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(2, 1, 4), torch.tensor([1, 5]))[0].backward()
    optimizer.step()
    loader = torch.utils.data.DataLoader([1, 2], shuffle=True)
    things = [model, optimizer, torch.optim.lr_scheduler.StepLR(optimizer, 1).state_dict(), loader, torch.__version__]
    things += [transforms.Lambda(F.interpolate), transforms.ColorJitter(0.1), torch.distributions.Normal(0.0, 1.0)]
    file = io.BytesIO()
    torch.save(copy.deepcopy(things), file)
    return [b"compatshim" in data for data in (file.getvalue(), pickle.dumps(things))]


def stepping(between_passes):
    actor, critic = nn.Linear(2, 2), nn.Linear(2, 1)
    optimizer = torch.optim.SGD(critic.parameters(), 0.1)
    for _ in range(3):
        action = actor(torch.ones(2))
        early = critic(action)
        critic(action.detach()).backward()
        optimizer.step()
        (early if between_passes else critic(action)).backward()


def stepped():
    return [warnings_of(lambda: stepping(False)), warnings_of(lambda: stepping(True))]


def library():
    parameter = nn.Parameter(torch.ones(1))
    parameter.sum().backward()
    return current.observations(torch.optim.SGD([parameter], 0.1), parameter)


def mistakes():
    found = []
    for mistake in lambda: torch.ones(2, 3).t().view(-1), lambda: torch.ones(1).div(), lambda: torch.tensor([1]) / 0:
        try:
            mistake()
        except Exception as error:
            found.append([type(error).__name__, error.__traceback__.tb_next.tb_next is None])
    return found


def probes():
    return hasattr(torch, "rfft"), hasattr(torch, "compile"), hasattr(torch, "never_existed")


checks = compiled, scripted, traced, pickled, stepped, library, mistakes, probes
print(json.dumps({check.__name__: check() for check in checks}))
