import pytest
import torch
import torch.utils.checkpoint
from kernel.exact import since, state, transposed
from support import release
from torch.autograd import gradcheck, gradgradcheck

from compatshim.functional import batch_norm

both_modes = pytest.mark.parametrize("training", [False, True])


def problem(training, dtype=torch.float64):
    """A function of the input, weight and bias, and values for them."""
    mean, var, weight, bias = state(3, torch.promote_types(dtype, torch.float32))
    operands = [it.requires_grad_() for it in (transposed(dtype, 2, 3, 4), weight, bias)]
    return lambda x, weight, bias: batch_norm(x, mean.clone(), var.clone(), weight, bias, training), operands


def gradients(out, operands, **options):
    return torch.autograd.grad(out, operands, torch.arange(out.numel()).view(out.shape).sin().to(out.dtype), **options)


@both_modes
def test_first_and_second_derivatives_match_finite_differences(training, kernel_calls):
    function, operands = problem(training)
    assert gradcheck(function, operands) and "backward" in kernel_calls
    assert gradgradcheck(function, operands)


@both_modes
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32], ids=str)
def test_a_differentiable_backward_gives_the_fused_gradients(training, dtype):
    function, operands = problem(training, dtype)
    fused = gradients(function(*operands), operands)
    for got, want in zip(gradients(function(*operands), operands, create_graph=True), fused):
        assert got.dtype == want.dtype
        assert torch.allclose(got.float(), want.float(), rtol=torch.finfo(got.dtype).eps, atol=1e-5)


@both_modes
def test_a_vectorized_jacobian(training):
    function, operands = problem(training)
    jacobian = torch.autograd.functional.jacobian
    for got, want in zip(jacobian(function, tuple(operands), vectorize=True), jacobian(function, tuple(operands))):
        assert torch.allclose(got, want)


@pytest.mark.parametrize("changed", [0, 1], ids=["input", "weight"])
def test_changing_a_saved_tensor_in_place_is_noticed(changed):
    function, operands = problem(True)
    out = function(*operands)
    operands[changed].detach().add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        out.sum().backward()


def test_the_output_may_be_changed_in_place():
    function, operands = problem(True)
    assert gradcheck(lambda *operands: function(*operands).relu_(), operands)


@pytest.mark.parametrize("shape", [(3, 5, 7), (3, 5, 7, 1, 1, 1)], ids=["fused", "plain"])
def test_updating_the_statistics_spares_an_earlier_graph(shape):
    mean, var, weight, _ = state(5)
    earlier = torch.nn.functional.batch_norm(transposed(), mean, var, weight.requires_grad_(), None, True)
    batch_norm(torch.randn(shape).double(), mean, var, training=True)
    earlier.sum().backward()
    assert weight.grad.abs().max() < 1e-4


def test_only_the_operands_and_a_few_numbers_per_channel_are_saved():
    function, (x, weight, bias) = problem(True, torch.bfloat16)
    node = function(x, weight, bias)
    assert [it.data_ptr() for it in node.grad_fn.saved_tensors] == [x.data_ptr(), weight.data_ptr()]
    assert sum(it.numel() for it in vars(node.grad_fn).values() if torch.is_tensor(it)) == 3 * x.size(1)


@pytest.mark.parametrize("mode", ["no_grad", pytest.param("inference_mode", marks=since(1, 9))])
def test_no_graph_is_built_when_none_is_wanted(mode, kernel_calls):
    function, operands = problem(True)
    with getattr(torch, mode)():
        out = function(*operands)
    assert kernel_calls == ["forward"] and not out.requires_grad
    assert torch.equal(out, function(*operands))


@since(1, 10)
def test_autocast_changes_nothing(kernel_calls):
    function, operands = problem(True, torch.bfloat16)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        got = gradients(function(*operands), operands)
    assert kernel_calls == ["forward", "backward"]
    assert all(map(torch.equal, got, gradients(function(*operands), operands)))


@pytest.mark.parametrize("reentrant", [True, pytest.param(False, marks=since(1, 11))])
def test_checkpointing_gives_the_same_gradients(reentrant):
    function, operands = problem(True)
    options = {"use_reentrant": reentrant} if release(torch) >= (1, 11) else {}
    torch.utils.checkpoint.checkpoint(function, *operands, **options).sin().sum().backward()
    want = torch.autograd.grad(function(*operands).sin().sum(), operands)
    assert all(torch.equal(operand.grad, gradient) for operand, gradient in zip(operands, want))


@since(1, 12)
def test_forward_mode_takes_the_plain_path(kernel_calls):
    function, (x, weight, bias) = problem(True)
    tangent, ad = torch.randn_like(x), torch.autograd.forward_ad
    with ad.dual_level():
        got = ad.unpack_dual(function(ad.make_dual(x, tangent), weight, bias)).tangent
    assert not kernel_calls
    want = (function(x + 1e-6 * tangent, weight, bias) - function(x - 1e-6 * tangent, weight, bias)) / 2e-6
    assert torch.allclose(got, want, atol=1e-6)
