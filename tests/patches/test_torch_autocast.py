import copy
import pickle

import pytest
import torch
from support import python, release

import compatshim  # noqa: F401

pytestmark = [
    pytest.mark.skipif(release(torch) < (1, 10), reason="torch.autocast came with 1.10"),
    pytest.mark.filterwarnings("ignore"),
]


def product_dtype():
    return torch.mm(torch.ones(1, 1), torch.ones(1, 1)).dtype


def test_bare_exits_unwind_in_order():
    outer, inner = torch.cpu.amp.autocast(), torch.autocast("cpu", enabled=False)
    outer.__enter__()
    inner.__enter__()
    inner.__exit__()
    assert product_dtype() == torch.bfloat16
    outer.__exit__()
    assert product_dtype() == torch.float32


def test_decorators_and_exceptions_behave_as_before():
    assert torch.autocast("cpu")(product_dtype)() == torch.bfloat16
    with pytest.raises(ZeroDivisionError), torch.autocast("cpu"):
        raise ZeroDivisionError
    assert product_dtype() == torch.float32


def test_a_disabled_block_for_another_device_leaves_the_cpu_alone():
    with torch.autocast("cpu"):
        with torch.autocast("mps", enabled=False):
            assert product_dtype() == torch.bfloat16
        assert product_dtype() == torch.bfloat16


def test_a_mistyped_device_still_raises():
    with pytest.raises(RuntimeError):
        torch.autocast("cdua", enabled=False)
    with pytest.raises(RuntimeError):
        torch.is_autocast_enabled("cdua")
    with pytest.raises(RuntimeError):
        torch.get_autocast_dtype("cdua")


def test_state_is_set_per_device():
    torch.set_autocast_enabled("cpu", True)
    try:
        assert product_dtype() == torch.bfloat16 and not torch.is_autocast_enabled()
    finally:
        torch.set_autocast_enabled("cpu", False)
        torch.clear_autocast_cache()
    assert torch.amp.is_autocast_available("cpu") and not torch.amp.is_autocast_available("meta")


def test_backward_runs_under_the_forward_pass_autocast():
    seen = []

    class Watch(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cpu")
        def forward(ctx, x):
            return x.clone()

        @staticmethod
        @torch.amp.custom_bwd(device_type="cpu")
        def backward(ctx, grad):
            seen.append(product_dtype())
            return grad

    for enabled in True, False:
        with torch.amp.autocast("cpu", enabled=enabled):
            out = Watch.apply(torch.ones((), requires_grad=True))
        out.backward()
    assert seen == [torch.bfloat16, torch.float32]


def test_every_import_form_of_amp_works_first():
    python("""
        import compatshim
        from torch.amp.grad_scaler import GradScaler, OptState
        from torch.amp.autocast_mode import autocast
        from torch.amp import custom_fwd
        import torch
        assert torch.amp.GradScaler is GradScaler and autocast is torch.autocast
    """)


def test_the_cuda_scaler_is_the_subclass():
    general, cuda = torch.amp.GradScaler, torch.cuda.amp.GradScaler
    assert isinstance(cuda(enabled=False), general) and not isinstance(general("cpu"), cuda)
    assert pickle.loads(pickle.dumps(general)) is general and b"compatshim" not in pickle.dumps(general)


def test_a_scaler_is_copied_whole_and_saved_without_the_shim():
    scaler = torch.amp.GradScaler("cpu", init_scale=4.0)
    assert copy.deepcopy(scaler).scale(torch.ones(())).item() == 4
    saved = pickle.dumps(scaler)
    assert b"compatshim" not in saved and pickle.loads(saved).state_dict() == scaler.state_dict()
