"""Uses of optimizers, schedulers, loaders and pictures that are too long for a template. Runs on Python 3.6."""

import numpy as np
import torch
from torch import optim


def leaf(tensor):
    return tensor.detach().clone().requires_grad_()


def trained(name, start, **options):
    """Four steps, in two of which the second parameter gets no gradient."""
    first, second = leaf(start), leaf(start)
    optimizer = getattr(optim, name)([first, second], lr=0.1, **options)
    for step in range(4):
        optimizer.zero_grad()
        (first * (first if step % 2 else second)).sum().backward()
        optimizer.step()
    return first.data, second.data, first.grad, second.grad, optimizer.state[first].get("step")


def stepped_between(name, layer, input):
    """The gradients of a backward pass that comes after a step."""
    optimizer = getattr(optim, name)(layer.parameters(), lr=0.1)
    input = leaf(input)
    first, second = [layer(input * scale) for scale in (1, 2)]
    first[0].sum().backward()
    optimizer.step()
    second[0].sum().backward()
    return [input.grad, *[parameter.grad for parameter in layer.parameters()]]


def rates(name, *args, epochs=(None,) * 6, resumed_at=-1, warm_up=False):
    """The learning rate after each `step(epoch)`."""
    optimizer = optim.SGD([leaf(torch.ones(1))], 1.0, 0.9)
    group = optimizer.param_groups[0]
    if resumed_at >= 0:
        group["initial_lr"] = 1.0
    scheduler = getattr(optim.lr_scheduler, name)(optimizer, *args, last_epoch=resumed_at)
    found = [group["lr"]]
    for count, epoch in enumerate(epochs):
        if warm_up and count < 2:
            group["lr"] = 0.3
        optimizer.step()
        scheduler.step(epoch)
        found.append(group["lr"])
    return [float(rate) for rate in found]


def epochs(loader):
    return [list(loader) for _ in range(3)]


def seeded(seed):
    generator = torch.Generator()
    generator.manual_seed(seed)
    return generator


def picture(height, width):
    from PIL import Image

    return Image.fromarray((np.arange(height * width * 3) * 37 % 251).reshape(height, width, 3).astype("uint8"))


def frame(numbers, labels):
    import pandas as pd

    names = [f"w{label}" for label in labels.tolist()]
    return pd.DataFrame({"x": numbers.tolist(), "label": labels.tolist(), "name": names})


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.view_as(x)

    @staticmethod
    def backward(ctx, gradient):
        return -gradient
