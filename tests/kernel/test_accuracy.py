"""Values on which a careless kernel loses digits."""

import pytest
import torch
from kernel.exact import DTYPES, check, state, transposed

from compatshim.functional import batch_norm

pytestmark = pytest.mark.usefixtures("every_instruction_set")
every_dtype = pytest.mark.parametrize("dtype", DTYPES, ids=str)
halves = pytest.mark.parametrize("dtype", DTYPES[:2], ids=str)


@pytest.fixture(params=["channels outermost", "channels innermost"])
def lay_out(request):
    if request.param == "channels outermost":
        return torch.Tensor.contiguous
    return lambda x: x.transpose(1, 2).contiguous().transpose(1, 2)


def check_training(x):
    check(x.requires_grad_(), *state(x.size(1), torch.float64), True, torch.randn(x.shape).to(x.dtype))


@pytest.mark.parametrize(
    "dtype, mean", [*((dtype, 1e4) for dtype in DTYPES), (torch.float32, 1e7), (torch.float64, 1e13)]
)
def test_a_large_mean_with_unit_spread(lay_out, dtype, mean):
    check_training(lay_out((torch.randn(4, 19, 700).double() + mean).to(dtype)))


def test_a_large_running_mean_that_float32_cannot_hold(lay_out):
    mean, *rest = state(19, torch.float64)
    check(lay_out(torch.randn(4, 19, 70) + 1e4), mean + 1e4, *rest, False)


@every_dtype
@pytest.mark.parametrize("rows, columns", [(7, 20), (37, 40), (70, 130)])
def test_the_short_rows_of_a_crop(dtype, rows, columns):
    check_training((torch.randn(3, 5, rows + 2, columns + 50) + 100).to(dtype)[:, :, 1:-1, 25:-25])


@every_dtype
def test_an_outlier_as_first_element(lay_out, dtype):
    x = torch.randn(4, 19, 700)
    x[0, :, 0] = 6e4
    check_training(lay_out(x.to(dtype)))


def test_outliers_wherever_the_kernel_samples_for_its_pivot(lay_out):
    x = torch.randn(6, 3, 6000)
    for sixths in (1, 3, 5):
        x[sixths, :, 1000 * sixths] = 1e6
    check_training(lay_out(x))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32], ids=str)
def test_values_whose_squares_overflow_float32(lay_out, dtype):
    check(lay_out((torch.randn(4, 19, 70) * 1e30).to(dtype)), None, None, None, None, True)


def test_millions_of_values_in_a_channel(lay_out):
    check(lay_out(torch.rand(2, 2, 1_000_003) + 100), *state(2), True)


@every_dtype
def test_a_constant_channel_gives_exactly_its_bias(lay_out, dtype):
    bias = torch.arange(19.0)
    out = batch_norm(lay_out(torch.full([4, 19, 70], 1234.567).to(dtype)), None, None, None, bias, True)
    assert torch.equal(out.float(), bias.view(-1, 1).expand(4, 19, 70))


@halves
@pytest.mark.parametrize("factor", [1.0, 1.5, 1.25, 0.5, 2**-7 + 1, 3.0])
def test_every_16_bit_value_rounds_to_nearest_even(dtype, factor):
    """The products are exact in float32, and take in ties, subnormals, overflow, infinities and NaNs."""
    x = torch.arange(-(2**15), 2**15).to(torch.int16).view(dtype).view(1, 1, -1)
    got = batch_norm(x, torch.zeros(1), torch.ones(1), torch.tensor([factor]), eps=0).float()
    want = (x.float() * factor).to(dtype).float()
    assert ((got == want) | (got.isnan() & want.isnan())).all()


@halves
def test_running_statistics_are_rounded_once(dtype):
    step = torch.finfo(dtype).eps
    x = torch.tensor([1 + step / 2 + 1e-12, 1 + step / 2, 1 + 3 * step / 2 - 1e-12], dtype=torch.float64)
    mean, var = torch.zeros(3, dtype=dtype), torch.ones(3, dtype=dtype)
    batch_norm(x.expand(2, 3), mean, var, training=True, momentum=1.0)
    assert mean.tolist() == [1 + step, 1, 1 + step]


@every_dtype
@pytest.mark.parametrize("bad", [float("nan"), float("inf"), -float("inf")])
@pytest.mark.parametrize("place", [(0, 1, 0), (1, 1, 20), (2, 1, 40)])
def test_nan_and_infinity_stay_in_their_channel(lay_out, dtype, bad, place):
    x = torch.randn(3, 19, 41).to(dtype)
    x[place] = bad
    mean, var, _, _ = state(19)
    out = batch_norm(lay_out(x), mean, var).double()
    assert str(out[place].item()) == str(bad) and out.isfinite().sum() == out.numel() - 1
    out = batch_norm(lay_out(x), mean, var, training=True).double()
    assert out[:, 1].isnan().all() and out.isfinite().sum() == 3 * 18 * 41
    assert var[1].isnan() and mean.isfinite().sum() == var.isfinite().sum() == 18


def test_a_nan_weight_with_a_full_payload_gives_nan_in_bfloat16():
    weight = torch.tensor([0x7FFFFFFF, -1], dtype=torch.int32).view(torch.float32)
    out = batch_norm(transposed(torch.bfloat16, channels=2), None, None, weight, training=True)
    assert out.float().isnan().all()


@pytest.mark.parametrize("shape", [(0, 5, 7), (3, 5, 0)])
@pytest.mark.parametrize("training", [False, True])
def test_an_empty_batch_changes_nothing(shape, training):
    mean, var, weight, bias = state(5, torch.float64)
    before = mean.clone(), var.clone()
    out = batch_norm(torch.empty(shape, dtype=torch.bfloat16), mean, var, weight.requires_grad_(), bias, training)
    assert out.shape == shape and out.dtype == torch.bfloat16
    assert torch.equal(mean, before[0]) and torch.equal(var, before[1])
    out.float().sum().backward()
    assert weight.grad.tolist() == [0] * 5


@pytest.mark.parametrize("strides", [(2**31 + 8, 40, 1), (2**31 + 8, 1, 40), (40, 2**31 + 8, 1)])
def test_offsets_beyond_32_bits(strides):
    # Only the few pages that are written ever take memory.
    x = torch.empty(2**31 + 4096, dtype=torch.bfloat16).as_strided([2 if it > 40 else 33 for it in strides], strides)
    x.copy_(torch.randn(x.shape))
    check_training(x)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("channels, frames", [(64, 96), (126, 190), (94, 1100)])
def test_blocks_that_are_transposed_in_registers(every_instruction_set, dtype, channels, frames):
    """The input lies crosswise to the output, and the upstream gradient to the input's."""
    x, upstream = transposed(dtype, 2, channels, frames), (torch.randn(2, channels, frames) / 64).to(dtype)
    check(x.requires_grad_(), *state(channels), True, upstream)
    check(upstream.requires_grad_(), *state(channels), True, x.detach() / 64)
