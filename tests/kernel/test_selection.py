"""Which instruction set runs, and which calls torch.batch_norm_fast takes."""

import pytest
import torch
from kernel.exact import since, transposed
from support import python, release

import compatshim
from compatshim.kernel import instruction_set
from compatshim.kernel.cpu import _native


def test_the_best_instruction_set_is_the_default(monkeypatch):
    monkeypatch.delenv("COMPATSHIM_ISA", raising=False)
    assert instruction_set() == _native.instruction_sets()[-1]
    monkeypatch.setenv("COMPATSHIM_ISA", "avx512")
    assert instruction_set() == _native.instruction_sets()[-1]


@pytest.mark.parametrize("name", _native.instruction_sets())
def test_the_variable_caps_it(monkeypatch, name):
    monkeypatch.setenv("COMPATSHIM_ISA", f" {name.upper()} ")
    assert instruction_set() == name


def test_an_unknown_value_is_named_and_ignored():
    done = python("from compatshim.kernel import instruction_set as it; print(it())", COMPATSHIM_ISA="sse9")
    assert done.stdout.strip() == _native.instruction_sets()[-1]
    assert "COMPATSHIM_ISA" in done.stderr and "sse9" in done.stderr and "scalar" in done.stderr


@pytest.fixture
def fast():
    compatshim.enable("torch.batch_norm_fast")
    yield
    compatshim.disable("torch.batch_norm_fast")


def test_a_healthy_call_is_left_to_stock_by_default(kernel_calls):
    torch.nn.BatchNorm1d(64)(transposed(torch.float32, 4, 64, 500))
    assert not kernel_calls


@pytest.mark.parametrize("training", [False, True])
def test_the_fast_patch_takes_a_large_strided_call(fast, kernel_calls, training):
    norm, x = torch.nn.BatchNorm1d(64).train(training), transposed(torch.float32, 4, 64, 500)
    with compatshim.disabled("torch.batch_norm_fast"):
        want = norm(x)
    got = norm(x)
    got.sum().backward()
    assert kernel_calls == ["forward", "backward"]
    assert got.stride() == want.stride() and torch.allclose(got, want, atol=1e-5)


def test_it_leaves_tiny_calls_dense_evaluation_and_mistakes_to_stock(fast, kernel_calls):
    torch.nn.BatchNorm1d(5)(transposed())
    torch.nn.BatchNorm1d(64).eval()(torch.randn(4, 64, 5000))
    with pytest.raises(RuntimeError, match="64 elements not 63"):
        torch.nn.BatchNorm1d(63)(transposed(torch.float32, 4, 64, 500))
    assert not kernel_calls


@since(2, 1)
def test_a_model_still_compiles_whole_with_it(fast, kernel_calls):
    norm, x = torch.nn.BatchNorm1d(64).eval(), transposed(torch.float32, 4, 64, 500)
    got = torch.compile(norm, fullgraph=True, backend="aot_eager")(x)
    assert not kernel_calls
    assert torch.allclose(got, norm(x), atol=1e-5)


@pytest.mark.skipif(release(torch) > (1, 12), reason="later releases take CPU input")
def test_the_released_id_still_covers_sync_batch_norm():
    norm, x = torch.nn.SyncBatchNorm(1), torch.tensor([[1.0], [3.0]])
    assert torch.allclose(norm(x), x - 2, atol=1e-4)
    with compatshim.disabled("torch.batch_norm"), pytest.raises(ValueError, match="on GPU"):
        norm(x)
