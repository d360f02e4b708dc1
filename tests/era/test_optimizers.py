"""Optimizers that old code has made."""

import json

import pytest
from support import run, stack_python

pytest.importorskip("torch", minversion="2.6")

# A size without a remainder, which each instruction set would round in its own way.
ADAM = """
import zlib
import numpy as np
import torch

for name in "Adam", "AdamW":
    for options in {}, {"amsgrad": True, "weight_decay": 0.1}, {"betas": (0.3, 0.9), "eps": 1e-3}:
        draw = np.random.RandomState(0).randn
        weight = torch.tensor(draw(1024).astype("float32"), requires_grad=True)
        optimizer = eval("torch.optim.%s([weight], 0.01, **options)" % name)
        for _ in range(20):
            weight.grad = torch.tensor(draw(1024).astype("float32"))
            optimizer.step()
        print(zlib.crc32(weight.detach().numpy().tobytes()))
"""

STALE = """
import json
import torch
from torch import nn
from compatshim.patches.torch.era import _stale_graphs

def warns(layer, later_loss, is_stale=True):
    _stale_graphs._has_warned = False
    optimizer, x = torch.optim.SGD(layer.parameters(), 0.1), torch.ones(2, 2, 2, requires_grad=True)
    for _ in range(3):
        later = later_loss(layer, x) if is_stale else None
        layer.requires_grad_(True)
        layer(x).sum().backward()
        optimizer.step()
        (later if is_stale else later_loss(layer, x)).backward()
    return _stale_graphs._has_warned

losses = [
    lambda layer, x: layer(x).sum(),
    lambda layer, x: layer.requires_grad_(False)(x).sum(),
    lambda layer, x: (layer.weight.detach() * x.sum()).sum(),
]
layers = [lambda: nn.Linear(2, 2), lambda: nn.Conv1d(2, 2, 1), lambda: nn.BatchNorm1d(2)]
print(json.dumps([[warns(new(), loss, is_stale) for new in layers for loss in losses] for is_stale in (True, False)]))
"""


def test_adam_gives_the_bits_of_the_real_old_release(project):
    program = project.write("train.py", ADAM)
    old = run(stack_python("torch-1.4"), program).stdout.split()
    assert project.says("train.py") == old != project.says("train.py", COMPATSHIM_ERA="none")


def test_a_stepped_weight_is_noticed_however_the_graph_holds_it(project):
    project.write("train.py", STALE)
    assert json.loads(project.python("train.py").stdout) == [[True] * 9, [False] * 9]
