import importlib
import io
import pickle

import pytest
import torch
from support import names_in_rows, python, release

import compatshim  # noqa: F401


@pytest.mark.parametrize(("module", "name"), names_in_rows("torch.moved_names"))
def test_every_moved_name_resolves(module, name):
    assert getattr(importlib.import_module(module), name) is not None


@pytest.mark.parametrize(
    "first", ["import torch._six", "from torch._six import PY3", "from torch import _six", "import torch; torch._six"]
)
def test_every_way_to_reach_six_works_first(first):
    python(f"import compatshim; {first}; import torch; assert torch._six.int_classes is int")


def test_six_builds_a_class_with_a_metaclass():
    from torch._six import with_metaclass

    class Meta(type):
        pass

    class Built(with_metaclass(Meta, dict)):
        pass

    assert type(Built) is Meta and Built.__bases__ == (dict,)


def test_a_name_that_never_existed_still_raises():
    with pytest.raises(AttributeError, match=r"module 'torch\.utils\.data\.dataset' has no attribute 'U_co'"):
        torch.utils.data.dataset.U_co  # noqa: B018
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("torch._seven")


def test_star_imports_gain_only_the_jit_names_and_overwrite_nothing():
    names = {"load": "mine"}
    exec("from torch.autograd.gradcheck import *; from torch.jit import *", names)
    assert names["script"] is torch.jit.script
    assert ("zero_gradients" in names) == (release(torch) < (1, 9))
    assert names["load"] == "mine" or "load" in getattr(torch.jit, "__all__", ["load"])


def test_subtracting_a_mask_is_mended_only_from_one():
    mask = torch.tensor([True, False])
    inverted, filled = (1 - mask).float(), torch.ones(2).masked_fill(1.0 - ~mask, 0)
    assert inverted.tolist() == filled.tolist() == [0, 1]
    assert (1 - torch.tensor([3])).tolist() == [-2]
    for mistake in lambda: (1 - mask) * -10000, lambda: 2 - mask, lambda: mask - 1, lambda: mask - mask:
        with pytest.raises(RuntimeError):
            mistake()


@pytest.mark.filterwarnings("ignore")
def test_a_rebuilt_result_is_saved_without_the_shim():
    assert b"compatshim" not in pickle.dumps(torch.rfft(torch.ones(2), 1))
    if release(torch) >= (2, 0):
        assert b"compatshim" not in pickle.dumps(torch.symeig(torch.eye(2)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(release(torch) < (2, 3), reason="older TorchScript has no hook for this")
def test_scripted_functions_can_call_the_rebuilt_maths():
    @torch.jit.script
    def round_trip(a):
        return torch.irfft(torch.rfft(torch.solve(a, 2 * a)[0], 2), 2, signal_sizes=[2, 2])

    assert torch.allclose(round_trip(torch.eye(2)), torch.eye(2) / 2)


@pytest.mark.skipif(release(torch) >= (1, 13), reason="this release has weights_only")
def test_weights_only_true_keeps_failing_where_it_cannot_be_honoured():
    saved = io.BytesIO()
    torch.save(1, saved)
    saved.seek(0)
    with pytest.raises(TypeError, match="weights_only"):
        torch.load(saved, weights_only=True)


@pytest.mark.skipif(release(torch) < (2, 1), reason="the faults must be there")
def test_on_an_untried_release_the_probes_decide():
    program = """
        import torch
        torch.__version__ = "9.0.0.dev20300101"
        torch.Tensor.__rsub__ = lambda self, other: ~self
        import compatshim
        states = {it.id: it.state for it in compatshim.status()}
        print(*(states[f"torch.{what}"] for what in ("one_minus_mask", "byte_masks", "stft_real_layout")))
    """
    assert python(program).stdout == "skipped applied applied\n"
