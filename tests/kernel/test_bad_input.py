import inspect

import pytest
import torch
import torch.nn.functional as F
from kernel.exact import state, transposed

from compatshim.functional import batch_norm
from compatshim.kernel.cpu import _native
from compatshim.kernel.cpu.memory import describe

MISTAKES = {
    "integer input": {"input": torch.ones(3, 5, 7, dtype=torch.int64)},
    "no channel axis": {"input": torch.ones(5)},
    "one value per channel": {"input": torch.ones(1, 5)},
    "short weight": {"weight": torch.ones(4)},
    "long bias": {"bias": torch.ones(6)},
    "short variance": {"running_var": torch.ones(4)},
    "no statistics in evaluation": {"running_mean": None, "running_var": None, "training": False},
    "statistics that want a gradient": {"running_var": torch.ones(5, requires_grad=True)},
    "no momentum": {"momentum": None},
}


def valid_call():
    return dict(zip(["running_mean", "running_var", "weight", "bias"], state(5)), input=transposed(), training=True)


def test_the_signature_is_torchs():
    ours, theirs = (inspect.signature(it).parameters.values() for it in (batch_norm, F.batch_norm))
    assert [(it.name, it.default) for it in ours] == [(it.name, it.default) for it in theirs]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_torchs_own_exception_and_changes_nothing(mistake):
    with pytest.raises(Exception) as stock:
        F.batch_norm(**{**valid_call(), **MISTAKES[mistake]})
    call = valid_call()
    before = call["running_mean"].clone()
    with pytest.raises(stock.type):
        batch_norm(**{**call, **MISTAKES[mistake]})
    assert torch.equal(call["running_mean"], before)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("eps", [0.0, -1e-9])
def test_eps_is_refused_where_this_release_refuses_it(training, eps):
    def refuses(function):
        try:
            function(**{**valid_call(), "training": training, "eps": eps})
        except ValueError:
            return True
        return False

    assert refuses(batch_norm) == refuses(F.batch_norm)


def test_a_view_of_a_storage_that_has_shrunk():
    x = torch.randn(3, 5, 7)
    (x.untyped_storage() if hasattr(x, "untyped_storage") else x.storage()).resize_(8)
    with pytest.raises(RuntimeError, match="input reaches beyond its storage"):
        batch_norm(x, *state(5))


FIELDS = "address", "dtype", "sizes", "strides", "offset", "bytes"


@pytest.mark.parametrize(
    "operand, field, value, message",
    [
        ("input", "bytes", 3 * 5 * 7 * 4 - 1, "input reaches beyond its storage"),
        ("input", "offset", 1, "input reaches beyond its storage"),
        ("input", "address", 0, "input reaches beyond its storage"),
        ("input", "strides", (35, -7, 1), "input has a negative stride"),
        ("input", "strides", (2**62, 2**62, 1), "input is too large"),
        ("input", "sizes", (3, 0, 7), "input is empty"),
        ("input", "sizes", (3, 5), "a stride for each"),
        ("input", "dtype", 4, "unknown dtype"),
        ("output", "dtype", 0, "output does not have the input's dtype"),
        ("output", "sizes", (3, 7, 5), "output does not have the input's sizes"),
        ("output", "strides", (0, 7, 1), "output has gaps or overlaps"),
        ("weight", "sizes", (4,), "weight should be a vector of 5 elements"),
        ("running_var", "strides", (2,), "running_var reaches beyond its storage"),
        ("saved", "sizes", (5,), "saved should be a vector of 15 elements"),
    ],
)
def test_the_extension_checks_every_operand_before_it_writes(operand, field, value, message):
    tensors = {"input": transposed(), **{name: torch.zeros(5) for name in ("weight", "bias", "mean", "running_var")}}
    tensors.update(output=torch.zeros(3, 5, 7), saved=torch.zeros(15, dtype=torch.float64))
    described = {name: describe(tensor) for name, tensor in tensors.items()}
    described[operand] = tuple({**dict(zip(FIELDS, described[operand])), field: value}.values())
    with pytest.raises((RuntimeError, ValueError), match=message):
        _native.forward("scalar", 1, *described.values(), True, 0.1, 1e-5)
    assert not any(tensors[name].any() for name in ("mean", "running_var", "output", "saved"))
