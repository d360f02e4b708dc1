"""Prints, as JSON, what each snippet and each training program gives on this interpreter. Runs on Python 3.7.

    python observe.py [training] [snippets] [examples]

The examples come on standard input, as a JSON list. This folder is a project, so under an era all of it is old code.
"""

import contextlib
import functools
import io
import json
import math
import operator
import os
import random
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image
from torch import nn, optim
from torch.utils import data
from torchvision import models, transforms


def ramp(*shape):
    return torch.arange(float(np.prod(shape))).view(shape)


def leaf(values):
    return torch.tensor(values, requires_grad=True)


def picture():
    return Image.fromarray((np.arange(192) * 37 % 251).reshape(8, 8, 3).astype("uint8"))


def drawn(*values):
    """The values, and the next number of each generator."""
    return values, torch.rand(1), random.random()


def fingerprint(values):
    flat = np.asarray(values, "float64").ravel()
    return float((flat * np.cos(np.arange(flat.size))).sum())


def weights(module):
    return drawn(sum(fingerprint(parameter.detach().numpy()) for parameter in module.parameters()))


def augmented(transform):
    return drawn([fingerprint(transform(picture())) for _ in range(6)])


def stepped(optimizer_class, **options):
    parameter = leaf([1.0, -2.0])
    optimizer = optimizer_class([parameter], lr=0.1, **options)
    for _ in range(3):
        optimizer.zero_grad()
        (parameter * parameter).sum().backward()
        optimizer.step()
    return parameter, optimizer


def rates(scheduler_class, *args, between=id, read=lambda scheduler: scheduler.optimizer.param_groups[0]["lr"]):
    scheduler = scheduler_class(optim.SGD([leaf([1.0])], 1.0, 0.9), *args)
    found = [read(scheduler)]
    for _ in range(5):
        between(scheduler)
        scheduler.optimizer.step()
        scheduler.step()
        found.append(read(scheduler))
    return [float(rate) for rate in found]


def first_items(iterators):
    for iterator in iterators:
        yield next(iterator)


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.view_as(x)

    @staticmethod
    def backward(ctx, gradient):
        return -gradient


class Draws(data.Dataset):
    def __init__(self, draw=lambda: random.random() + torch.rand(1).item()):
        self.draw = draw

    def __len__(self):
        return 4

    def __getitem__(self, index):
        return index + self.draw()


SNIPPET_NAMES = {
    **{module.__name__: module for module in (functools, io, math, operator)},
    **{"T": torch.tensor, "F": nn.functional, "D": torch.distributions, "init": nn.init, "models": models},
    **{"schedulers": optim.lr_scheduler, "transforms": transforms, "pd": pd},
}


def plain(value):
    """JSON that shows dtypes too."""
    if isinstance(value, (torch.Tensor, np.ndarray, np.generic)):
        return [str(value.dtype).replace("torch.", ""), plain(value.tolist())]
    if isinstance(value, Image.Image):
        return fingerprint(value)
    if isinstance(value, (list, tuple)) or type(value).__module__ == "torch.return_types":
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.6g}")
    return value if value is None or isinstance(value, (int, str)) else str(value)


def run_snippet(line, separator="; "):
    statements, _, last = line.strip().rpartition(separator)
    compile_code = compile
    if os.environ.get("COMPATSHIM_ERA"):
        from compatshim.era import compile_as_old as compile_code
    names = {**globals(), **SNIPPET_NAMES}
    exec(compile_code(f"{statements}\nresult = {last}", "<snippet>", "exec"), names)
    return names["result"]


def observed(run):
    random.seed(0), np.random.seed(0), torch.manual_seed(0)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return plain(run())
    except Exception as error:
        return {"raised": f"{type(error).__name__}: {error}"[:90]}


def runs_of(kind):
    if kind == "training":
        from training import PROGRAMS

        return PROGRAMS
    if kind == "examples":
        return {text: lambda text=text: repr(run_snippet(text, "\n")) for text in json.load(sys.stdin)}
    lines = Path(__file__).with_name("snippets.txt").read_text().splitlines()
    return {line: functools.partial(run_snippet, line) for line in lines if line and not line.startswith("#")}


def main(kinds):
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    print(json.dumps({kind: {name: observed(run) for name, run in runs_of(kind).items()} for kind in kinds}))


if __name__ == "__main__":
    main(sys.argv[1:])
