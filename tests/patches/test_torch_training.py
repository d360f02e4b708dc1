"""Schedulers, optimizers, samplers and initializers."""

import copy

import pytest
import torch
from support import release
from torch.optim import lr_scheduler

import compatshim

pytestmark = pytest.mark.filterwarnings("ignore")


def sgd():
    return torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1.0, momentum=0.5)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("CosineAnnealingLR", [4]),
        ("CosineAnnealingWarmRestarts", [2]),
        ("CyclicLR", [0.1, 1.0]),
        ("ExponentialLR", [0.5]),
        ("LambdaLR", [lambda epoch: 1 / (epoch + 1)]),
        ("MultiStepLR", [[1]]),
        ("MultiplicativeLR", [lambda epoch: 0.5]),
        ("OneCycleLR", [1.0, 10]),
        ("StepLR", [1]),
    ],
)
def test_verbose_changes_no_rate(name, args):
    def rates(**options):
        scheduler = getattr(lr_scheduler, name)(sgd(), *args, **options)
        assert isinstance(scheduler, lr_scheduler._LRScheduler) and isinstance(scheduler, lr_scheduler.LRScheduler)
        return [scheduler.step() or scheduler.get_last_lr() for _ in range(3)]

    assert rates(verbose=True) == rates()


def test_a_subclass_reads_verbose_and_prints(capsys):
    class Loud(lr_scheduler._LRScheduler):
        def get_lr(self):
            self.print_lr(self.verbose, 7, 0.5)
            return [0.5]

    Loud(sgd())
    assert capsys.readouterr().out == ""
    Loud(sgd(), -1, True)
    assert "Adjusting learning rate of group 7 to 5.0000e-01." in capsys.readouterr().out


def test_a_plateau_subclass_decides_what_is_better():
    class Stubborn(lr_scheduler.ReduceLROnPlateau):
        def is_better(self, a, best):
            return super().is_better(a + 10, best)

    scheduler = Stubborn(sgd(), factor=0.5, patience=0)
    for loss in 5.0, 4.0, 3.0:
        scheduler.step(loss)
    assert scheduler.optimizer.param_groups[0]["lr"] == 0.25


def test_the_old_base_changes_no_class():
    class Both(lr_scheduler.StepLR, lr_scheduler._LRScheduler):
        pass

    scheduler = Both(sgd(), 1)
    assert scheduler.__class__ is Both and copy.copy(scheduler).__class__ is Both
    if release(torch) >= (2, 0):
        assert type("Reversed", (lr_scheduler._LRScheduler, lr_scheduler.StepLR), {})(sgd(), 1).step_size == 1


def test_other_wrong_arguments_still_raise():
    for args, kwargs in (
        ((1,), {"verbos": True}),
        ((1, 0.5, -1, False, 3), {}),
        ((1, 0.5, -1, False), {"verbose": True}),
    ):
        with pytest.raises(TypeError):
            lr_scheduler.StepLR(sgd(), *args, **kwargs)
    with pytest.raises(ValueError, match="beta"):
        torch.optim.Adam([torch.zeros(1)], betas=(0, 1))


class Wrapper(torch.optim.Optimizer):
    def __init__(self, inner):
        self.inner, self.param_groups, self.state = inner, inner.param_groups, inner.state


@pytest.mark.skipif(release(torch) < (2, 1), reason="state_dict hooks came with 2.1")
def test_optimizers_without_init_share_no_hooks_and_show_no_new_attributes():
    hooked, other = Wrapper(sgd()), Wrapper(sgd())
    hooked.register_state_dict_post_hook(lambda _, state: {"hooked": True})
    assert hooked.state_dict() == {"hooked": True} and "param_groups" in other.state_dict()
    assert not hasattr(other, "defaults")


@pytest.mark.skipif(release(torch) < (2, 1), reason="state_dict hooks came with 2.1")
def test_a_forwarding_wrapper_still_reaches_its_inner_hooks():
    class Forwarding(Wrapper):
        def __getattr__(self, name):
            return getattr(self.inner, name)

    inner = sgd()
    Forwarding(inner).register_state_dict_post_hook(lambda _, state: {"hooked": True})
    assert inner.state_dict() == {"hooked": True} and Forwarding(inner).defaults["lr"] == 1.0


@pytest.mark.skipif("__init__" in vars(torch.utils.data.Sampler) and release(torch) < (2, 13), reason="not patched")
def test_a_sampler_still_initializes_its_other_bases():
    class Sized:
        def __init__(self, size):
            self.size = size

    class Both(torch.utils.data.Sampler, Sized):
        pass

    assert Both(3).size == 3
    with pytest.raises(TypeError):
        torch.utils.data.Sampler(1, 2)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_16_bit_orthogonal_matrix_is_the_rounded_float32_one(dtype):
    torch.manual_seed(0)
    want = torch.nn.init.orthogonal_(torch.empty(4, 3, 2), gain=2).to(dtype)
    torch.manual_seed(0)
    assert torch.nn.init.orthogonal_(torch.empty(4, 3, 2, dtype=dtype), gain=2).tolist() == want.tolist()
    with pytest.raises(ValueError, match="2 or more dimensions"):
        torch.nn.init.orthogonal_(torch.empty(4, dtype=dtype))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_trunc_normal_keeps_within_tight_bounds(dtype):
    torch.manual_seed(0)
    values = torch.nn.init.trunc_normal_(torch.empty(100_000, dtype=dtype), 1.0, 1.0, -1.0, 3.0).double()
    assert values.min() >= -1 and values.max() <= 3 and abs(values.std() - 0.8796) < 0.01


def test_float32_initializers_and_fresh_modules_are_untouched():
    def made():
        torch.manual_seed(0)
        weights = [
            fill(torch.empty(3, 3)).tolist() for fill in (torch.nn.init.trunc_normal_, torch.nn.init.orthogonal_)
        ]
        model = torch.nn.Sequential(torch.nn.Transformer(4, 2, 1, 1, 4), torch.nn.Upsample(2), torch.nn.GRU(2, 2))
        return weights, [sorted(vars(module)) for module in copy.deepcopy(model).modules()]

    with compatshim.disabled("*"):
        stock = made()
    assert made() == stock
