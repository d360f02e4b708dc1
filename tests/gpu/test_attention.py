"""The stand-ins for flash-attn and xformers give plain attention's values and gradients, with the documented masks."""

import itertools
import math

import pytest
import torch

from compatshim.standins.flash_attn import _functions as flash
from compatshim.standins.flash_attn._layers import FlashAttention
from compatshim.standins.xformers import _masks as masks
from compatshim.standins.xformers._operators import memory_efficient_attention


@pytest.fixture
def draw(device):
    torch.manual_seed(0)
    dtype = torch.float32 if device == "cpu" else torch.float16
    return lambda *shape: torch.randn(*shape).to(device, dtype).requires_grad_()


def plain(q, k, v, sees=lambda i, j: True, bias=0.0, scale=None, cap=None):
    """`sees(query, key)` is the mask. A query that sees nothing gets zeros."""
    q, k, v = (it.double().repeat_interleave(q.size(2) // it.size(2), 2) for it in (q, k, v))
    seen = torch.tensor([[sees(i, j) for j in range(k.size(1))] for i in range(q.size(1))], device=q.device)
    scores = torch.einsum("bqhd,bkhd->bhqk", q, k) * (scale or q.size(-1) ** -0.5)
    weights = ((cap * (scores / cap).tanh() if cap else scores) + bias).exp() * seen
    return torch.einsum("bhqk,bkhd->bqhd", weights / weights.sum(-1, keepdim=True).clamp(min=1e-30), v)


def assert_same(ours, expected, *inputs):
    assert ours.shape == expected.shape and ours.dtype == inputs[0].dtype and ours.is_contiguous()
    weights = torch.randn_like(expected)
    results = [[it.double(), *torch.autograd.grad((it * weights).sum(), inputs)] for it in (ours, expected)]
    tolerance = 1e-4 if ours.dtype == torch.float32 else 2e-2
    torch.testing.assert_close(*results, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize(("queries", "keys"), [(5, 5), (2, 5), (5, 2)])
@pytest.mark.parametrize(("causal", "window"), list(itertools.product([False, True], [(-1, -1), (1, 2), (0, -1)])))
def test_flash_masks_line_up_with_the_last_key(draw, queries, keys, causal, window):
    q, k, v = draw(2, queries, 4, 8), draw(2, keys, 2, 8), draw(2, keys, 2, 8)
    before, after = (math.inf if it == -1 else it for it in window)

    def sees(i, j):
        return -before <= j - (i + keys - queries) <= (0 if causal else after)

    assert_same(flash.flash_attn_func(q, k, v, 0.0, 0.5, causal, window), plain(q, k, v, sees, scale=0.5), q, k, v)


def test_flash_slopes_and_cap(draw, device):
    qkv, slopes = draw(2, 5, 3, 2, 8), torch.tensor([0.5, 0.25], device=device)
    places = torch.arange(5, device=device)
    bias = -slopes[:, None, None] * (places - places[:, None]).abs()
    ours = flash.flash_attn_qkvpacked_func(qkv, softcap=2.0, alibi_slopes=slopes)
    assert_same(ours, plain(*qkv.unbind(2), bias=bias, cap=2.0), qkv)


@pytest.mark.parametrize(("name", "shift"), [("varlen", 2), ("unpadded", 0)])
def test_packed_sequences_keep_to_themselves(draw, device, name, shift):
    q, kv = draw(5, 2, 8), draw(7, 2, 2, 8)
    starts = [torch.tensor(it, dtype=torch.int32, device=device) for it in ([0, 2, 2, 5], [0, 2, 2, 7])]
    ours = getattr(flash, f"flash_attn_{name}_kvpacked_func")(q, kv, *starts, 3, 5, 0.0, causal=True)
    expected = plain(q[None], *kv[None].unbind(2), lambda i, j: j <= i if i < 2 else 2 <= j <= i + shift)
    assert_same(ours, expected[0], q, kv)


def test_padding_is_neither_seen_nor_filled(draw, device):
    qkv, kept = draw(1, 4, 3, 2, 8), [True, False, True, True]
    ours, _ = FlashAttention()(qkv, torch.tensor([kept], device=device))
    assert_same(ours, plain(*qkv.unbind(2), lambda i, j: kept[i] and kept[j]), qkv)


@pytest.mark.parametrize(
    ("mask", "sees"),
    [
        (None, lambda i, j: True),
        (masks.LowerTriangularMask(), lambda i, j: j <= i),
        (masks.BlockDiagonalMask.from_seqlens([1, 3], [2, 4]), lambda i, j: (i < 1) == (j < 2)),
        (
            masks.BlockDiagonalMask.from_seqlens([1, 3], [2, 4]).make_causal(),
            lambda i, j: j == 0 if i < 1 else 2 <= j <= i + 1,
        ),
    ],
)
def test_xformers_masks_described_and_stored(draw, device, mask, sees):
    q, k, v = draw(1, 4, 2, 8), draw(1, 6, 2, 8), draw(1, 6, 2, 16)
    stored = mask and mask.materialize((1, 2, 4, 6), q.dtype, device)
    for bias in mask, stored:
        assert_same(memory_efficient_attention(q, k, v, bias), plain(q, k, v, sees), q, k, v)


def test_xformers_without_an_axis_of_heads_and_with_a_learned_bias(draw):
    q, bias = draw(3, 4, 8), draw(3, 4, 4)
    ours = memory_efficient_attention(q, q, q, masks.LowerTriangularMask().add_bias(bias), scale=0.3)
    expected = plain(*[q[:, :, None]] * 3, lambda i, j: j <= i, bias[:, None], scale=0.3)
    assert_same(ours, expected[:, :, 0], q, bias)


def test_xformers_joins_and_splits_batches(draw):
    batches = [draw(2, 3, 8), draw(1, 5, 8)]
    mask, joined = masks.BlockDiagonalMask.from_tensor_list(batches)
    for batch, ours in zip(batches, mask.split(memory_efficient_attention(joined, joined, joined, mask))):
        torch.testing.assert_close(ours, memory_efficient_attention(batch, batch, batch), atol=1e-2, rtol=1e-2)
