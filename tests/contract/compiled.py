"""Compiles a healthy use of each callable of torch that a default patch wraps, and prints what came of it as JSON."""

import json
import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch._dynamo.utils import counters

torch.manual_seed(0)
X = torch.rand(2, 4, 4)
PARAMETERS = nn.ParameterList([nn.Parameter(torch.ones(4)) for _ in range(3)])
TRANSFORMER = nn.Transformer(4, 2, 1, 1, 4, dropout=0.0, batch_first=True)
WEIGHT = torch.ones(4, requires_grad=True)
OPTIMIZER = torch.optim.Adam([WEIGHT])
SCHEDULER = torch.optim.lr_scheduler.StepLR(OPTIMIZER, 1)
CAUSAL = nn.Transformer.generate_square_subsequent_mask(4)


def assignment(x):
    x = x.clone()
    x[0] = 1
    x[x > 0.5] = 0
    rows = (torch.tensor([0]),)
    return torch.index_put_(torch.index_put(x.index_put(rows, x[1]).index_put_(rows, x[0]), rows, x[1]), rows, x[1])


def masks(x):
    x = torch.Tensor.__rsub__(x, 1)
    y = torch.masked_fill((1 - x).masked_fill(x > 0.5, 0).masked_fill_(x < 0.1, 1), x > 0.9, 2)
    return torch.masked_scatter(y.masked_scatter(x > 0.5, x).masked_scatter_(x < 0.2, x), x > 0.7, x)


def clamps(x):
    y = (x * 2).clamp_(0, 1).clamp_min_(0.1).clamp_max_(0.9).clip_(max=0.8)
    return torch.clip_(torch.clamp_max_(torch.clamp_min_(torch.clamp_(y, 0), 0.2), 0.7), 0.3)


def reductions(x):
    y = (x * 3).ceil() + (x * 3).floor() + (x * 3).round() + (x * 3).trunc() + x.clamp(0, 1) + x.clip(0, 1)
    y = y + x.mean() + x.sum() + x.std() + x.var() + (x > 0).all() + (x > 0).any() + x.argsort() + x[None].squeeze(0)
    return y + F.gelu(torch.where(x > 0.5, x, y)) + F.cross_entropy(x, x) + torch.meshgrid(x[0, 0], x[0, 1])[0]


def norms(x):
    y = F.instance_norm(F.layer_norm(F.group_norm(F.conv1d(x, torch.ones(4, 4, 1)), 2), [4]))
    return torch.batch_norm(y, None, None, None, None, True, 0.1, 1e-5, False)


def losses(x):
    ranking = F.margin_ranking_loss(x, -x, x) + F.triplet_margin_loss(x, -x, 2 * x)
    return F.binary_cross_entropy(x, x) + F.kl_div(x, x, reduction="sum") + ranking


def autocast(x):
    with torch.autocast("cpu", enabled=not torch.is_autocast_enabled()):
        return (x @ x).float()


def spectra(x):
    window = torch.ones(4)
    return (
        torch.istft(torch.stft(x[0], 4, window=window, return_complex=True), 4, window=window) + torch.fft.fft(x).real
    )


def asking(x):
    try:
        x = torch.btrifact(x)
    except AttributeError:
        x = x + 1
    x = x + hasattr(torch, "rfft") + hasattr(x, "rfft") + (getattr(torch, "gesv", None) is None)
    return x + isinstance(SCHEDULER, torch.optim.lr_scheduler.LRScheduler)


class Asking(nn.Module):
    def forward(self, x):
        return x + hasattr(torch, "irfft")


class Subclass(nn.TransformerEncoderLayer):
    def forward(self, x):
        return super().forward(x) + nn.TransformerEncoderLayer.forward(self, x)


PROGRAMS = {
    **{it.__name__: it for it in (assignment, masks, clamps, reductions, norms, losses, autocast, spectra, asking)},
    "asking in a module": Asking(),
    "a subclass": Subclass(4, 2, 4, dropout=0.0),
    "parameter list": lambda x: x + sum(PARAMETERS[1:]),
    "transformer": lambda x: TRANSFORMER(x, x, tgt_mask=CAUSAL, tgt_is_causal=True),
    "transformer alone": TRANSFORMER.encoder.layers[0],
    "factories": lambda x: x + torch.linspace(0, 1, 4) + torch.logspace(0, 1, 4) + torch.frobenius_norm(x, [0, 1]),
    "initializers": lambda x: nn.init.trunc_normal_(x.clone()) + nn.init.orthogonal_(x.clone()),
    "selection": lambda x: x.masked_select(x > 0.5).sum() + torch.masked_select(x, x > 0.5).sum(),
}


def outcome(program):
    """One that stock torch cannot compile must fail in the same way."""
    counters.clear()
    torch.manual_seed(0)
    compiled = torch.compile(program, fullgraph=True, backend="aot_eager")
    try:
        with torch.no_grad():
            values = [compiled(X) for _ in range(2)][-1].tolist()
    except Exception as error:
        return type(error).__name__ if torch.__version__ >= "2.1" else "fails"  # 2.0 crashes on a missing name.
    return {"values": values, "counts": dict(counters["stats"])}


def is_cacheable():
    from torch._functorch._aot_autograd.autograd_cache import check_node_safe

    def check(graph, inputs):
        for node in graph.graph.nodes:
            check_node_safe(node)
        return graph

    torch._dynamo.reset()
    torch.compile(lambda x: losses(x) + norms(masks(x)), fullgraph=True, backend=check)(X)
    return True


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = {name: outcome(program) for name, program in PROGRAMS.items()}
    print(json.dumps({**results, "cacheable": torch.__version__ < "2.6" or is_cacheable()}))
