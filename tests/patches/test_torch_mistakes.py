"""With no era, a mistake in today's code raises although an old release gave a number for it."""

import pytest
import torch
import torch.nn.functional as F
from support import release
from torch import nn

import compatshim  # noqa: F401

HALVES = torch.full((2, 3), 0.5)


class NoAttention(nn.TransformerEncoderLayer):
    def _sa_block(self, x, attn_mask, key_padding_mask):
        return x


MISTAKES = [
    ((1, 8), lambda: (1.0 - (HALVES > 0)) * -10000),
    ((1, 8), lambda: (1 - (HALVES > 0)).to("cpu") - 1),
    ((2, 1), lambda: F.binary_cross_entropy(HALVES, HALVES * 510)),
    ((1, 8), lambda: F.binary_cross_entropy(HALVES, torch.full((2, 3), 255))),
    ((1, 8), lambda: F.binary_cross_entropy(HALVES, HALVES.t())),
    ((2, 1), lambda: F.kl_div(HALVES, torch.tensor([2, 0, 1]), reduction="sum")),
    ((1, 12), lambda: F.margin_ranking_loss(HALVES[:, :1], HALVES[:, :1], torch.ones(2))),
    ((1, 12), lambda: torch.arange(3).clamp_(min=1e-6)),
    ((1, 8), lambda: nn.InstanceNorm2d(2)(torch.ones(1, 2, 1, 1))),
    ((1, 11), lambda: torch.linspace(0, 1)),
    ((2, 0), lambda: torch.stft(torch.ones(16), 4, window=torch.ones(4)).abs()),
    ((2, 0), lambda: NoAttention(4, 2)(torch.ones(3, 1, 4), is_causal=True)),
]


@pytest.mark.parametrize("mistake", [mistake for refused_since, mistake in MISTAKES if release(torch) >= refused_since])
def test_it_raises(mistake):
    with pytest.raises((RuntimeError, TypeError, ValueError)):
        mistake()


def test_a_library_older_than_bool_masks_may_compute_with_an_inverted_one():
    names = {"__name__": "torchgeometry.core", "mask": torch.tensor([True, False])}
    assert eval("(1 - mask) * (1 - mask)", names).tolist() == [0, 1]
