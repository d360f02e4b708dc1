"""Old code under torch's own tools, under the era torch-1.4. Prints what each check found, as JSON."""

import copy
import io
import json
import operator
import pickle
import warnings
from functools import partial

import cloudpickle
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


def rounded(x):
    x.floor_divide_(2)
    return x


def bounded(x):
    return x.clamp(0.5, 2.5)


def inverted(x):
    return 9 / x


def filled(x):
    return torch.full([2], 1) + x


def tied(x):
    return x.argmax()


class Halving(nn.Module):
    def forward(self, x):
        if x.dim() > 0:
            x = torch.div(halve(x), x.max() // 4 + 1).div(1)
        return x


@torch.jit.script
class Halver:
    def __init__(self):
        self.divisor = 2

    def halve(self, x):
        return x / self.divisor


def with_a_class(x):
    return Halver().halve(x)


class Stage(nn.Module):
    def __init__(self, operation):
        super().__init__()
        self.kept = operation

    def forward(self, *inputs):
        return self.kept(*inputs)


class Straight(nn.Module):
    def forward(self, x):
        return torch.div(x / 2, 1).div(2) + (-x // x.size(0)).clamp(-1.5, 9) + F.relu(x.view(-1)).max(0)[1]


def warnings_of(run):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        run()
    return [str(it.message) for it in seen if it.category.__name__ == "CompatShimWarning"]


def compiled():
    model, arguments = Model(), (torch.randn(2, 1, 4), torch.tensor([1, 5]))
    runs = model, torch.compile(model, backend="eager", fullgraph=True)
    return [[torch.as_tensor(it).tolist() for it in run(*arguments)] for run in runs]


def outcome(function, *arguments):
    try:
        return function(*arguments).tolist()
    except Exception as error:
        return str(error).strip().splitlines()[-1]


def scripted():
    whole, found = torch.tensor([7, -7]), {}
    for function in halve, rounded, bounded, inverted, with_a_class, Halving(), Halving():
        script, file = torch.jit.script(function), io.BytesIO()
        torch.jit.save(script, file)
        runs = function, script, torch.jit.load(io.BytesIO(file.getvalue()))
        name = getattr(function, "__name__", "module")
        found[name] = [[outcome(run, x.clone()) for run in runs] for x in (whole, whole.float())]
    found["filled"] = outcome(torch.jit.script(filled), whole), filled.__code__.co_firstlineno + 1
    return found, warnings_of(lambda: torch.jit.script(tied))


def fx():
    x, graph = torch.tensor([7, 7]), torch.fx.symbolic_trace(Straight())
    data = pickle.dumps(graph)
    runs = Straight(), graph, copy.deepcopy(graph), pickle.loads(data), torch.fx.Interpreter(graph).run
    return [run(x).tolist() for run in runs], b"compatshim" in data


def stored():
    seven = torch.tensor([7])
    stages = [Stage(torch.div), Stage(torch.Tensor.div), Stage(operator.truediv), Stage(partial(torch.div))]
    stages += [copy.deepcopy(it) for it in stages] + [pickle.loads(pickle.dumps(it)) for it in stages]
    results = [stage(seven, 2) for stage in stages]
    bound, table = seven.div, {"divide": torch.div}
    results += [bound(2), Stage(seven.div)(2), Stage(seven.__truediv__)(2), table["divide"](seven, 2)]
    results += [getattr(seven, "div")(2), *map(seven.div, [2]), torch.vmap(torch.div)(seven, torch.tensor([2]))]  # noqa: B009
    handed_on = transforms.Lambda(partial(torch.div, other=2))
    results += [it(seven) for it in (handed_on, copy.deepcopy(handed_on), pickle.loads(pickle.dumps(handed_on)))]
    results.append(torch.compile(stages[0], backend="eager", fullgraph=True)(seven, 2))
    return [it.item() for it in results]


def by_value():
    data = cloudpickle.dumps(Halving())
    return data.hex(), pickle.loads(data)(torch.tensor([7])).tolist()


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


checks = compiled, scripted, fx, stored, by_value, traced, pickled, stepped, library, mistakes, probes
print(json.dumps({check.__name__: check() for check in checks}))
