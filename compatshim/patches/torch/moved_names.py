from compatshim import Patch
from compatshim.kit import beside


def reproduce() -> None:
    import torch
    from torch._jit_internal import weak_module
    from torch.autograd.gradcheck import zero_gradients
    from torch.cuda.amp.grad_scaler import OptState, _refresh_per_optimizer_state
    from torch.nn.modules.module import ModuleAttributeError
    from torch.utils.data.dataset import T_co

    x = torch.ones(2, requires_grad=True)
    x.sum().backward()
    zero_gradients([x])
    assert x.grad.tolist() == [0.0, 0.0]
    assert _refresh_per_optimizer_state()["stage"] is OptState.READY
    assert weak_module(torch.nn.Linear) is torch.nn.Linear
    assert T_co.__covariant__ and issubclass(ModuleAttributeError, AttributeError)


PATCH = Patch(
    "torch.moved_names",
    fault="Names that old code imports have moved or gone: `zero_gradients`, `T_co`, the GradScaler helpers, "
    "`_LinearWithBias`, `set_deterministic` and others.",
    fix="Supplies each at its old place, where this release lacks it.",
    remedy="Import the name from its new place, or define it yourself.",
    link="https://github.com/pytorch/pytorch/releases",
    releases=">=1.8",
    rows=beside(__file__),
    reproducer=reproduce,
)
