from __future__ import annotations

from typing import Any, Iterable, TypeVar

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names


def zero_gradients(x: Any) -> None:
    import torch

    if isinstance(x, torch.Tensor):
        if x.grad is not None:
            x.grad.detach_().zero_()
    elif isinstance(x, Iterable):
        for item in x:
            zero_gradients(item)


def moved_to(module: str, names: str, prefix: str = "") -> dict[str, At]:
    return {name: At(f"{module}:{prefix}{name}") for name in names.split()}


TYPE_VARIABLES = {"T": TypeVar("T"), "T_co": TypeVar("T_co", covariant=True)}
SIX = {"container_abcs": At("collections.abc"), "int_classes": int, "string_classes": (str, bytes)}
LINEAR_WITH_BIAS = {"_LinearWithBias": At("torch.nn.modules.linear:NonDynamicallyQuantizableLinear")}
NAMES: dict[str, dict[str, Any]] = {
    "torch": {
        "Assert": At("torch:_assert"),
        "is_deterministic": At("torch:are_deterministic_algorithms_enabled"),
        "set_deterministic": At("torch:use_deterministic_algorithms"),
    },
    "torch._utils": {"_accumulate": At("itertools:accumulate")},
    "torch.autograd.gradcheck": {"zero_gradients": zero_gradients},
    "torch.autograd.profiler": {
        **moved_to("torch.autograd.profiler_util", "FormattedTimesMixin FunctionEventAvg Interval Kernel StringTable"),
        **moved_to("torch.autograd.profiler_util", "build_table format_memory format_time format_time_share", "_"),
    },
    "torch.cuda.amp.autocast_mode": moved_to("torch.cuda.amp.common", "amp_definitely_not_available"),
    "torch.cuda.amp.grad_scaler": {
        **moved_to("torch.amp.grad_scaler", "OptState _MultiDeviceReplicator _refresh_per_optimizer_state"),
        **moved_to("torch.cuda.amp.common", "amp_definitely_not_available"),
    },
    "torch.distributed.distributed_c10d": {"_get_global_rank": At("torch.distributed:get_global_rank")},
    "torch.functional": moved_to("torch", "lu_unpack"),
    "torch.hub": {
        "_download_url_to_file": At("torch.hub:download_url_to_file"),
        "import_module": At("torch.hub:_import_module"),
    },
    "torch.nn.functional": {"_infer_size": At("torch._C:_infer_size"), "_pad": At("torch.nn.functional:pad")},
    "torch.nn.modules.activation": LINEAR_WITH_BIAS,
    "torch.nn.modules.linear": LINEAR_WITH_BIAS,
    "torch.nn.modules.module": {"ModuleAttributeError": AttributeError},
    "torch.nn.utils.clip_grad": moved_to("math", "inf"),
    "torch.nn.utils.spectral_norm": moved_to("torch.nn.functional", "normalize"),
    "torch.optim.adamw": moved_to("torch.optim.optimizer", "Optimizer"),
    "torch.optim.lr_scheduler": {"SAVE_STATE_WARNING": "Save and load the optimizer's state with the scheduler's."},
    "torch.optim.sgd": moved_to("torch.optim.optimizer", "required"),
    "torch.optim.swa_utils": moved_to("torch.optim.lr_scheduler", "_LRScheduler"),
    "torch.testing": moved_to(
        "torch.testing._internal.common_dtype",
        "all_types all_types_and all_types_and_complex all_types_and_complex_and all_types_and_half complex_types "
        "floating_and_complex_types floating_and_complex_types_and floating_types floating_types_and "
        "floating_types_and_half get_all_complex_dtypes get_all_dtypes get_all_fp_dtypes get_all_int_dtypes "
        "integral_types integral_types_and",
    ),
    "torch.utils.data._utils.collate": SIX,
    "torch.utils.data.dataloader": {**TYPE_VARIABLES, **SIX},
    "torch.utils.data.dataset": {**TYPE_VARIABLES, "_accumulate": At("itertools:accumulate")},
    "torch.utils.data.distributed": {"T_co": TYPE_VARIABLES["T_co"]},
    "torch.utils.data.sampler": {"T_co": TYPE_VARIABLES["T_co"], "Tensor": At("torch:Tensor")},
}


def apply(changes: Changes, torch: Any) -> None:
    supply_names(changes, NAMES)


def reproduce() -> None:
    import torch
    from torch.autograd.gradcheck import zero_gradients
    from torch.cuda.amp.grad_scaler import OptState, _refresh_per_optimizer_state
    from torch.nn.modules.module import ModuleAttributeError
    from torch.utils.data.dataset import T_co

    x = torch.ones(2, requires_grad=True)
    x.sum().backward()
    zero_gradients([x])
    assert x.grad.tolist() == [0.0, 0.0]
    assert _refresh_per_optimizer_state()["stage"] is OptState.READY
    assert T_co.__covariant__ and issubclass(ModuleAttributeError, AttributeError)


PATCH = Patch(
    "torch.moved_names",
    fault="Names that old code imports have moved or gone: `zero_gradients`, `T_co`, the GradScaler helpers, "
    "`_LinearWithBias`, `set_deterministic` and others.",
    fix="Supplies each at its old place, where this release lacks it.",
    remedy="Import the name from its new place, or define it yourself.",
    link="https://github.com/pytorch/pytorch/releases",
    symptoms=missing_name_errors(NAMES),
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
