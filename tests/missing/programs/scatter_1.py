"""torch_scatter before release 2, on ties, empty slots, negative values and integers. Runs on Python 3.7."""

import torch
import torch_scatter
from results import finish, note

VALUES = torch.tensor([[-3.0, -1.0, 2.0, 2.0, 0.0, -40.0], [5.0, -2.0, 1.0, 1.0, 7.0, 3.0]])
INDEX = torch.tensor([0, 0, 2, 2, 3, 5])


def with_gradient(name, **options):
    source = VALUES.clone().requires_grad_()
    result = getattr(torch_scatter, name)(source, INDEX, **options)
    values = result[0] if isinstance(result, tuple) else result
    values.backward(torch.arange(1.0, values.numel() + 1).view_as(values))
    return result, source.grad


def into_out(name):
    out = torch.tensor([2.0] * 6).repeat(2, 1)
    return getattr(torch_scatter, name)(VALUES, INDEX, 1, out), out


for name in ["scatter_" + it for it in "add sub mul div mean max min".split()]:
    note(name, lambda name=name: with_gradient(name))
    note(name + " filled", lambda name=name: with_gradient(name, fill_value=2, dim_size=7))
    note(name + " out", lambda name=name: into_out(name))
    note(name + " rows", lambda name=name: getattr(torch_scatter, name)(VALUES.t().contiguous(), INDEX, 0))
for name in "scatter_add", "scatter_mean", "scatter_max", "scatter_min", "scatter_mul":
    note(name + " integers", lambda name=name: getattr(torch_scatter, name)(torch.tensor([-4, -1, 2, 3, 0, 9]), INDEX))
for unbiased in True, False:
    note(f"std {unbiased}", lambda unbiased=unbiased: torch_scatter.scatter_std(VALUES, INDEX, unbiased=unbiased))
if torch.__version__ >= "1.3":
    WIDE = INDEX.repeat(2, 1)
    note("logsumexp", lambda: torch_scatter.scatter_logsumexp(VALUES, WIDE))
    note("softmax", lambda: torch_scatter.composite.scatter_softmax(VALUES, WIDE))
    note("log_softmax", lambda: torch_scatter.composite.scatter_log_softmax(VALUES, WIDE))
    note("wide index", lambda: torch_scatter.scatter_add(VALUES[:1], WIDE))
finish()
