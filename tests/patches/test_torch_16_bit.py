"""torch.mixed_norms and the opt-in torch.half_on_cpu."""

import copy

import pytest
import torch
import torch.nn.functional as F
from support import release
from torch import nn

import compatshim

both_dtypes = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])


@pytest.fixture(scope="class")
def half_on_cpu():
    compatshim.enable("torch.half_on_cpu")
    yield
    compatshim.disable("torch.half_on_cpu")


def assert_follows_float32(function, exact, x, dtype, tolerance=8):
    x = x.to(dtype).requires_grad_()
    wide = x.detach().float().requires_grad_()
    out, want = function(x), exact(wide)
    upstream = torch.randn(want.shape).to(dtype)
    out.backward(upstream)
    want.backward(upstream.float())
    assert out.dtype == x.grad.dtype == dtype
    for got, right in (out, want), (x.grad, wide.grad):
        assert (got.float() - right).norm() <= tolerance * torch.finfo(dtype).eps * max(1, right.norm())


@both_dtypes
@pytest.mark.parametrize(
    "norm",
    [
        nn.LayerNorm(8),
        nn.LayerNorm((5, 8), elementwise_affine=False),
        nn.GroupNorm(2, 4),
        nn.InstanceNorm2d(4),
        nn.InstanceNorm2d(4, affine=True, track_running_stats=True),
    ],
    ids=repr,
)
def test_norms_with_float32_parameters(norm, dtype):
    torch.manual_seed(0)
    norm, exact = copy.deepcopy(norm), copy.deepcopy(norm)
    assert_follows_float32(norm, exact, torch.randn(3, 4, 5, 8) * 2 + 1, dtype)
    for got, want in zip(norm.buffers(), exact.buffers()):
        assert got.dtype == want.dtype and torch.allclose(got, want, atol=2e-2)


@pytest.mark.skipif(release(torch) != (1, 12), reason="only here does forward work and backward fail")
def test_a_forward_pass_that_worked_keeps_its_bits():
    torch.manual_seed(0)
    norm, x = nn.LayerNorm(64), torch.randn(64, 64).bfloat16()
    with compatshim.disabled("*"):
        stock = norm(x)
    assert torch.equal(norm(x), stock)


class Residual(nn.Sequential):
    def forward(self, x):
        out = super().forward(x)
        out += x
        return F.relu(out, inplace=True)


def resnet():
    block = Residual(nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(inplace=True), nn.Conv2d(8, 8, 1))
    stem = nn.Conv2d(3, 8, 3, stride=2), nn.BatchNorm2d(8), nn.ReLU(inplace=True), nn.MaxPool2d(2)
    return nn.Sequential(*stem, block, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5), nn.LogSoftmax(1))


def transformer():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, 32, dropout=0.0, activation="gelu"), 2)


@pytest.mark.usefixtures("half_on_cpu")
class TestHalfOnCpu:
    @both_dtypes
    @pytest.mark.parametrize("training", [True, False])
    @pytest.mark.parametrize(("build", "shape"), [(resnet, (4, 3, 17, 17)), (transformer, (5, 2, 16))])
    def test_whole_models(self, build, shape, training, dtype):
        torch.manual_seed(0)
        model = build().to(dtype).train(training)
        assert_follows_float32(model, copy.deepcopy(model).float(), torch.randn(shape), dtype, tolerance=40)
        with torch.no_grad():
            assert model(torch.randn(shape).to(dtype)).dtype == dtype

    @both_dtypes
    @pytest.mark.filterwarnings("ignore")
    @pytest.mark.parametrize(
        "function",
        [
            lambda x: F.avg_pool3d(x[None], 2),
            lambda x: F.adaptive_max_pool3d(x[None], 2),
            lambda x: F.adaptive_avg_pool3d(x[None], 2),
            lambda x: F.max_pool1d(x[0], 2),
            lambda x: F.interpolate(x, size=3, mode="bicubic"),
            lambda x: F.interpolate(x[None], scale_factor=2, mode="trilinear"),
            lambda x: F.interpolate(
                x, size=3, mode="bilinear", **({"antialias": True} if release(torch) > (1, 10) else {})
            ),
            lambda x: F.grid_sample(x, x[..., :2].detach().tanh()),
            lambda x: F.pad(x, (1, 1, 1, 1), mode="reflect"),
            lambda x: F.cross_entropy(x[0, 0], torch.tensor([0, 1, 2, 3])),
            lambda x: torch.einsum("abij,abjk->abik", x, x) @ x,
            lambda x: torch.cdist(x[0], x[1]),
            lambda x: (x**2 + 1).sqrt_().log().softmax(-1).topk(2).values,
        ],
    )
    def test_operators(self, function, dtype):
        torch.manual_seed(0)
        assert_follows_float32(function, function, torch.randn(2, 2, 4, 4), dtype)

    @both_dtypes
    def test_a_training_step_with_dropout_repeats_from_its_seed(self, dtype):
        def trained():
            torch.manual_seed(0)
            model = nn.Sequential(nn.Linear(4, 8), nn.Dropout(), nn.Linear(8, 1)).to(dtype)
            optimizer = torch.optim.Adam(model.parameters(), eps=1e-3)
            F.mse_loss(model(torch.ones(3, 4, dtype=dtype)), torch.ones(3, 1, dtype=dtype)).backward()
            optimizer.step()
            return model[0].weight.tolist()

        assert trained() == trained()  # Only the first run probes.

    def test_mixed_dtypes_still_raise(self):
        with pytest.raises(RuntimeError):
            nn.Linear(2, 2)(torch.ones(1, 2).half())
