"""A wrapped operator must pass for the original wherever torch or a user looks."""

import copy
import inspect
import pickle
import warnings

import pytest
import torch
from support import python

import compatshim


def test_handler_tables_from_before_and_after_activation_are_both_asked():
    python("""
        import torch

        def subclass(handles):
            class Marked(torch.Tensor):
                @classmethod
                def __torch_function__(cls, func, types, args=(), kwargs=None):
                    return "overridden" if handles(func) else super().__torch_function__(func, types, args, kwargs)
            return Marked

        before = {torch.batch_norm: None}
        kinds = [subclass(before.__contains__), subclass(lambda func: func is torch.batch_norm)]
        import compatshim
        kinds.append(subclass({torch.batch_norm: None}.__contains__))
        for kind in kinds:
            x = torch.ones(2, 1).as_subclass(kind)
            assert torch.batch_norm(x, None, None, None, None, True, 0.1, 1e-5, False) == "overridden"
    """)


def test_a_plain_subclass_gets_the_fix_and_keeps_its_class():
    class Tagged(torch.Tensor):
        pass

    x, half = torch.tensor([[1.0], [3.0]]).as_subclass(Tagged), torch.ones(1).half()
    out = torch.batch_norm(x, half, half, None, None, True, 0.1, 0.0, False)
    assert type(out) is Tagged and out.tolist() == [[0.0], [2.0]]


def test_it_looks_like_the_builtin():
    class Holder:
        function = torch.batch_norm

    builtin = torch._C._VariableFunctions.batch_norm
    assert torch.batch_norm is not builtin and torch.batch_norm == builtin
    assert Holder().function is torch.batch_norm and inspect.isbuiltin(torch.batch_norm)
    assert (torch.batch_norm.__name__, repr(torch.batch_norm)) == ("batch_norm", repr(builtin))
    assert copy.deepcopy(torch.batch_norm) is torch.batch_norm


@pytest.mark.parametrize("name", ["batch_norm", "layer_norm", "stft", "load", "masked_fill"])
def test_it_pickles_as_without_the_shim(name):
    with compatshim.disabled("*"):
        stock = pickle.dumps(getattr(torch, name))
    assert pickle.dumps(getattr(torch, name)) == stock


def test_warnings_stay_on_their_line():
    def warned():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.ones(1).expand(2).masked_fill_(torch.ones(2, dtype=torch.bool), 0)  # From C++.
            torch.cuda.amp.autocast()  # From Python, with a stack level.
            getattr(torch, "has_cuda", None)  # From the module's __getattr__.
        return [(it.category, str(it.message), it.filename, it.lineno) for it in caught]

    with compatshim.disabled("*"):
        stock = warned()
    assert stock and warned() == stock
