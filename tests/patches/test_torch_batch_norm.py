import copy
import itertools

import pytest
import torch
from torch import nn

import compatshim

DTYPES = torch.float16, torch.bfloat16, torch.float32, torch.float64
LAYOUTS = {
    "contiguous": lambda x: x,
    "channels last": lambda x: x.movedim(1, -1).contiguous().movedim(-1, 1),
    "transposed": lambda x: x.transpose(0, -1).contiguous().transpose(0, -1),
}
KINDS = [(nn.BatchNorm1d, (9, 6)), (nn.BatchNorm1d, (4, 6, 7)), (nn.BatchNorm2d, (4, 6, 5, 3))]
KINDS += [(nn.BatchNorm3d, (3, 6, 2, 3, 4)), (nn.SyncBatchNorm, (4, 6, 5, 3))]
if hasattr(nn, "LazyBatchNorm2d"):
    KINDS.append((lambda _: nn.LazyBatchNorm2d(), (4, 6, 5, 3)))


def step(norm, x, upstream):
    x = x.detach().requires_grad_()
    out = norm(x)
    out.backward(upstream)
    return out, x.grad, norm.weight.grad, norm.bias.grad, norm.running_mean, norm.running_var


@pytest.mark.filterwarnings("ignore:Lazy modules")
@pytest.mark.parametrize(("kind", "shape"), KINDS)
def test_all_96_combinations_follow_float64(kind, shape):
    torch.manual_seed(0)
    for x_type, p_type, layout, training in itertools.product(DTYPES, DTYPES, LAYOUTS, (True, False)):
        x, upstream = LAYOUTS[layout]((torch.randn(shape) + 1).to(x_type)), torch.randn(shape).to(x_type)
        exact = {2: nn.BatchNorm1d, 3: nn.BatchNorm1d, 4: nn.BatchNorm2d, 5: nn.BatchNorm3d}[len(shape)](6)
        want = step(exact.double().train(training), x.double().contiguous(), upstream.double())
        got = step(kind(6).to(p_type).train(training), x, upstream)
        assert [it.dtype for it in got] == [x_type] * 2 + [p_type] * 4
        tolerance = max(4 * torch.finfo(x_type).eps, 4 * torch.finfo(p_type).eps, 1e-5)
        for value, right in zip(got, want):
            assert (value.double() - right).abs().max() <= tolerance * max(1, right.abs().max()), (
                x_type,
                p_type,
                layout,
            )


def test_a_call_that_stock_torch_handles_keeps_its_bits_and_any_other_works():
    torch.manual_seed(0)
    choices = [*DTYPES[:3], None]
    cases = itertools.product(DTYPES, choices, choices, LAYOUTS, [(5, 4), (2, 4, 3, 3)], (1, 2), (True, False))
    for x_type, weight_type, statistic_type, layout, shape, stride, training in cases:
        if statistic_type is None and not training:
            continue
        x = LAYOUTS[layout](torch.randn(shape).to(x_type))
        kinds = [weight_type] * 2 + [statistic_type] * 2
        rest = [kind and (torch.rand(4 * stride) + 0.5).to(kind)[::stride] for kind in kinds]
        twins = copy.deepcopy(rest)
        out = torch.batch_norm(x, *rest, training, 0.1, 1e-5, False)
        try:
            want = torch._C._VariableFunctions.batch_norm(x, *twins, training, 0.1, 1e-5, False)
        except RuntimeError:
            assert out.dtype == x_type and out.double().isfinite().all()
        else:
            assert torch.equal(out.double(), want.double()) and out.stride() == want.stride()


@pytest.mark.parametrize(
    "x", [torch.ones(4, 3, dtype=torch.int64), torch.ones(4, 5).half(), torch.ones(4, 5).double()], ids=str
)
def test_a_real_mistake_raises_and_changes_no_statistic(x):
    norm = nn.BatchNorm1d(3)
    with pytest.raises(RuntimeError):
        norm(x)
    assert norm.running_mean.tolist() == [0, 0, 0]


def test_probing_draws_no_random_numbers():
    before = torch.get_rng_state()
    nn.BatchNorm3d(2, affine=False).half()(torch.ones(2, 2, 2, 2, 2, dtype=torch.float64))
    assert torch.equal(before, torch.get_rng_state())


def test_the_fault_returns_while_disabled():
    norm, x = nn.BatchNorm1d(2).half(), torch.tensor([[1.0, 2.0], [3.0, 6.0]])
    with compatshim.disabled("torch.batch_norm*"), pytest.raises(RuntimeError):
        norm(x)
    assert torch.allclose(norm(x), torch.tensor([[-1.0, -1.0], [1.0, 1.0]]), atol=1e-4)
