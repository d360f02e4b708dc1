"""Calls that torch once took, where tests/reference has no recording to compare with."""

import argparse

import pytest
import torch
from torch import nn

import compatshim

pytestmark = pytest.mark.filterwarnings("ignore")


class Weighted(torch.autograd.Function):
    def forward(self, x, weight):
        self.keep(x, weight)
        self.calls = getattr(self, "calls", 0) + 1
        return x * weight, x + 1

    def keep(self, *tensors):
        self.save_for_backward(*tensors)

    def backward(self, grad, other_grad):
        _, weight = self.saved_variables
        assert self.needs_input_grad == (True, False)
        return grad * weight + other_grad, None


class Inheriting(Weighted):
    def forward(self, *inputs):
        return super().forward(*inputs)


def test_each_call_of_an_instance_keeps_its_own_tensors():
    function, x = Inheriting(), torch.ones(1, requires_grad=True)
    sum(sum(function(x, torch.tensor([weight]))) for weight in (2.0, 5.0)).backward()
    assert (x.grad.item(), function.calls) == (9, 2)


class OldAttention(nn.MultiheadAttention):
    def forward(self, query, key, value, key_padding_mask=None, need_weights=True, attn_mask=None):
        return super().forward(query, key, value, key_padding_mask, need_weights, attn_mask)


class OldDecoderLayer(nn.TransformerDecoderLayer):
    def forward(self, tgt, memory, tgt_mask=None, memory_mask=None, tgt_key_padding_mask=None, **rest):
        return super().forward(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask)


class OlderDecoderLayer(nn.TransformerDecoderLayer):
    def forward(self, tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask):
        assert tgt_mask.dtype == torch.bool
        return super().forward(tgt, memory, tgt_mask)


class OldEncoder(nn.TransformerEncoder):
    def forward(self, src, mask=None, src_key_padding_mask=None):
        return super().forward(src, mask, src_key_padding_mask)


@pytest.mark.parametrize(
    ("part", "old_class"),
    [
        ("encoder", OldEncoder),
        ("encoder.layers.0.self_attn", OldAttention),
        ("decoder.layers.0.multihead_attn", OldAttention),
        ("decoder.layers.0", OldDecoderLayer),
        ("decoder.layers.0", OlderDecoderLayer),
    ],
)
def test_a_transformer_with_an_old_part_gives_the_same(part, old_class):
    model, x = nn.Transformer(4, 2, 1, 1, 4, dropout=0.0), torch.randn(3, 2, 4)
    mask = torch.ones(3, 3).triu(1).bool()
    want = model(x, x, tgt_mask=mask)
    dict(model.named_modules())[part].__class__ = old_class
    assert torch.allclose(model(x, x, tgt_mask=mask), want, atol=1e-5)


@pytest.mark.parametrize("given", ["--local-rank", "--local_rank"])
@pytest.mark.parametrize("known", [["--local-rank"], ["--local_rank"], ["--local-rank", "--local_rank"], []])
def test_the_launchers_rank_reaches_any_parser(given, known, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    parser = argparse.ArgumentParser()
    parser.add_argument(*known or ["--other"], dest="rank")
    arguments, rest = parser.parse_known_args([f"{given}=1"])
    assert (arguments.rank, rest) == (("1", []) if known else (None, [f"{given}=1"]))


def test_a_caller_with_a_fallback_gets_the_stock_error():
    def clamp(cells):
        try:
            return cells.clamp_(0.5, 1.5), "took it"
        except RuntimeError:
            return cells.clamp(0.5, 1.5), "fell back"

    with compatshim.disabled("*"):
        stock = clamp(torch.arange(3))[1]
    assert clamp(torch.arange(3))[1] == stock


def test_a_call_that_the_patch_cannot_judge_keeps_the_stock_error():
    with pytest.raises(IndexError, match="out of bounds"):
        torch.ones(2)[[5]] = 1
    with pytest.raises(RuntimeError):
        torch.meshgrid()
    with pytest.raises(TypeError, match="clamp_"):
        torch.clamp_("not a tensor", 1)


@pytest.mark.filterwarnings("ignore:.*[Bb]yte tensor")
def test_every_attention_layer_reads_a_uint8_padding_mask_as_a_bool_one():
    model = nn.Transformer(4, 2, 1, 1, 8, dropout=0.0)
    x, mask = torch.randn(3, 1, 4), torch.tensor([[False, False, True]])
    for call in (
        lambda mask: model(x, x, src_key_padding_mask=mask, memory_key_padding_mask=mask),
        lambda mask: model.encoder.layers[0](x, None, mask),
        lambda mask: model.encoder.layers[0].self_attn(x, x, x, mask)[0],
    ):
        assert torch.equal(call(mask.byte()), call(mask))
