"""Calls that the kernel must leave to plain torch operations."""

import itertools
import warnings

import pytest
import torch
import torch.fx
from kernel.exact import DTYPES, since, spaced, state, transposed
from support import python

from compatshim.functional import batch_norm
from compatshim.kernel import plain


class Norm(torch.nn.Module):
    """Float16 state, for a float32 input."""

    def __init__(self):
        super().__init__()
        for name, value in zip(["mean", "var", "weight", "bias"], state(5, torch.float16)):
            self.register_buffer(name, value)

    def forward(self, x):
        return batch_norm(x, self.mean, self.var, self.weight, self.bias, self.training)


def twins(training):
    first, second = Norm().train(training), Norm().train(training)
    second.load_state_dict(first.state_dict())
    return first, second


@pytest.mark.parametrize("training", [False, True])
def test_every_mix_of_dtypes_agrees_with_the_kernel(training):
    nhwc = torch.randn(4, 3, 6, 8)
    views = nhwc[..., :5].permute(0, 3, 1, 2), nhwc[..., :5].contiguous().permute(0, 3, 1, 2), transposed()
    for view, dtype, state_dtype in itertools.product(views, DTYPES, DTYPES):
        x = torch.empty_strided(view.shape, view.stride(), dtype=dtype).copy_(view)
        ours = state(5, state_dtype)
        theirs = [spaced(it, 2) for it in ours]
        want = batch_norm(x, *ours, training)
        got = plain.batch_norm(x, *theirs[2:], *theirs[:2], training, 0.1, 1e-5, False)
        assert got.stride() == want.stride()
        for left, right in [(got, want), *zip(theirs, ours)]:
            assert left.dtype == right.dtype
            assert torch.allclose(left.double(), right.double(), rtol=torch.finfo(left.dtype).eps, atol=1e-5)


def trace(module, x):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return torch.jit.trace(module, x, check_trace=False)


TOOLS = [
    pytest.param(trace, id="trace"),
    pytest.param(
        lambda module, x: torch.compile(module, fullgraph=True, backend="aot_eager"), id="compile", marks=since(2, 1)
    ),
    pytest.param(lambda module, x: torch.export.export(module, (x,)).module(), id="export", marks=since(2, 3)),
]


@pytest.mark.parametrize("capture", TOOLS)
@pytest.mark.parametrize("training", [False, True])
def test_a_captured_graph_computes_and_updates_the_same(capture, training, kernel_calls):
    captured, eager = twins(training)
    captured = capture(captured, transposed())
    eager.load_state_dict({name.rpartition(".")[2]: value for name, value in captured.state_dict().items()})
    x = transposed() + 5
    got = captured(x)
    assert not kernel_calls
    assert torch.allclose(got, eager(x), atol=1e-5)
    assert torch.allclose(captured.mean.float(), eager.mean.float(), atol=2e-3)


def test_fx_records_one_call():
    module, x = Norm().eval(), transposed()
    traced = torch.fx.symbolic_trace(module)
    assert [node.target for node in traced.graph.nodes if node.op == "call_function"] == [batch_norm]
    assert torch.equal(traced(x), module(x))


@since(2, 0)
@pytest.mark.parametrize("training", [False, True])
def test_func_grad(training, kernel_calls):
    (transformed, eager), x = twins(training), transposed()
    buffers = dict(transformed.named_buffers())
    got = torch.func.grad(lambda x, it: torch.func.functional_call(transformed, it, x).sin().sum())(x, buffers)
    assert not kernel_calls
    assert torch.allclose(got, *torch.autograd.grad(eager(x.requires_grad_()).sin().sum(), x), atol=1e-5)
    assert torch.allclose(transformed.mean.float(), eager.mean.float(), atol=2e-3)


@since(2, 0)
def test_vmap_over_channels_last_batches():
    module, batches = Norm().eval(), torch.randn(2, 3, 4, 6, 8)[..., :5].permute(0, 1, 4, 2, 3)
    assert torch.allclose(torch.func.vmap(module)(batches), torch.stack(list(map(module, batches))), atol=1e-5)


@since(2, 0)
def test_fake_and_meta_tensors():
    with torch._subclasses.FakeTensorMode():
        fake = Norm()(transposed(torch.bfloat16))
    for out in fake, Norm().to("meta")(transposed(torch.bfloat16).to("meta")):
        assert (out.shape, out.dtype, out.is_contiguous()) == ((3, 5, 7), torch.bfloat16, True)


def test_a_subclass_keeps_its_class(kernel_calls):
    class Tagged(torch.Tensor):
        pass

    module, x = Norm().eval(), transposed()
    out = module(x.as_subclass(Tagged))
    assert type(out) is Tagged and not kernel_calls
    assert torch.allclose(out, module(x), atol=1e-5)


@since(1, 10)
def test_a_lazily_negated_view():
    module, x = Norm().eval(), torch.randn(3, 5, dtype=torch.complex64).conj().imag
    assert x.is_neg() and torch.allclose(module(x), module(x.resolve_neg()), atol=1e-5)


def test_without_the_extension_and_with_the_shim_off():
    python(
        """
        import sys
        sys.modules["compatshim.kernel.cpu._native"] = None
        from compatshim.kernel import instruction_set
        assert instruction_set() is None and "torch" not in sys.modules

        import torch
        from compatshim.functional import batch_norm
        mean, var = torch.zeros(1).half(), torch.ones(1).double()
        out = batch_norm(torch.tensor([[1.0], [3.0]]).bfloat16(), mean, var, training=True, momentum=1.0)
        assert (out.tolist(), mean.item(), var.item()) == ([[-1], [1]], 2, 2)
        """,
        COMPATSHIM=0,
    )
