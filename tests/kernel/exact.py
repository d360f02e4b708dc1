"""Batch norm from its definition, in float64, and the rounding error that a result may have against it."""

import pytest
import torch
from support import release

from compatshim.functional import batch_norm

DTYPES = torch.float16, torch.bfloat16, torch.float32, torch.float64
MOMENTUM, EPS = 0.25, 1e-5
# What the arithmetic may lose, relative to each term. Only float64 sums in no wider type.
WORKING_ERROR = {**dict.fromkeys(DTYPES, 16 * 2**-23), torch.float64: 1024 * 2**-52}


def since(*first):
    return pytest.mark.skipif(release(torch) < first, reason=f"needs torch {first}")


def state(channels, dtype=torch.float32):
    """The running mean, running variance, weight and bias."""
    return [(torch.rand(channels) + 0.5).to(dtype) * sign for sign in (1, 1, -1, 1)]


def spaced(vector, stride):
    return torch.empty_strided(vector.shape, [stride], dtype=vector.dtype).copy_(vector)


def transposed(dtype=torch.float32, batch=3, channels=5, frames=7):
    return torch.randn(batch, frames, channels).to(dtype).transpose(1, 2)


def assert_rounds(got, want, terms, working_dtype):
    """`got` is `want` rounded to its dtype, but for a few roundings of terms of this size on the way."""
    info = torch.finfo(got.dtype)
    slack = WORKING_ERROR[working_dtype] * terms
    allowed = info.eps / 2 * want.abs().clamp(min=info.tiny) + slack
    error = (got.detach().double() - want).abs()
    assert got.shape == want.shape
    assert (error <= allowed).all(), f"{(error / allowed).max().item():.3g} times the allowed error"


def check(x, mean, var, weight, bias, training, upstream=None):
    """Runs the kernel, and compares its output, statistics and gradients with the definition."""
    axes = [0, *range(2, x.dim())]
    count = x.numel() // x.size(1)

    def wide(vector, absent):
        vector = torch.full([x.size(1)], absent) if vector is None else vector.detach()
        return vector.double().clone().view(-1, *[1] * (x.dim() - 2))

    def average(values):
        return values.mean(axes, keepdim=True)[0]

    old_mean, old_var, scale, shift = wide(mean, 0), wide(var, 1), wide(weight, 1), wide(bias, 0)
    values = x.detach().double().contiguous()
    centre = average(values) if training else old_mean
    centred = values - centre
    if training:
        centred -= average(centred)
    variance = average(centred**2) if training else old_var
    inverse_std = (variance + EPS).rsqrt()
    normal = centred * inverse_std
    reach = normal.abs() + 1

    out = batch_norm(x, mean, var, weight, bias, training, MOMENTUM, EPS)
    assert out.dtype == x.dtype
    assert_rounds(out, normal * scale + shift, reach * scale.abs() + shift.abs(), x.dtype)
    if mean is not None and training:
        for got, old, new, size in (
            (mean, old_mean, centre, centre.abs() + variance.sqrt()),
            (var, old_var, variance * count / (count - 1), 2 * variance),
        ):
            want = (1 - MOMENTUM) * old + MOMENTUM * new
            assert_rounds(got, want.flatten(), (old.abs() + size).flatten(), x.dtype)
    elif mean is not None:
        assert torch.equal(wide(mean, 0), old_mean) and torch.equal(wide(var, 0), old_var)
    if upstream is None or not out.requires_grad:
        return out

    g = upstream.double().contiguous()
    sizes = average(g.abs()), average(g.abs() * reach)
    slope = g - average(g) - normal * average(g * normal) if training else g
    expected = [
        (x, slope * scale * inverse_std, (g.abs() + sizes[0] + reach * sizes[1]) * scale.abs() * inverse_std),
        (weight, count * average(g * normal).flatten(), count * sizes[1].flatten()),
        (bias, count * average(g).flatten(), count * sizes[0].flatten()),
    ]
    expected = [row for row in expected if row[0] is not None and row[0].requires_grad]
    for got, (owner, want, terms) in zip(torch.autograd.grad(out, [row[0] for row in expected], upstream), expected):
        assert got.dtype == owner.dtype
        assert_rounds(got, want, terms, x.dtype)
    return out
