from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.under_an_era import EraPatch, era_ends_before, run_as_old_code

from .._supply import names_of, needs_the_real

REAL = "https://github.com/NVIDIA/apex#installation"
#: On this day FusedAdam got today's arguments, and the first one moved to `contrib`.
NEW_ADAM = "2019-08-26"


def optimizers() -> dict[str, Any]:
    absent = {name: needs_the_real("apex", f"optimizers.{name}", REAL) for name in ("FusedAdagrad", "FusedNovoGrad")}
    return {**absent, **names_of("apex._optimizers"), **adam(), **names_of("apex._first_adam", "FP16_Optimizer")}


def adam() -> dict[str, Any]:
    return names_of("apex._first_adam" if era_ends_before(NEW_ADAM) else "apex._optimizers", "FusedAdam")


MODULES: dict[str, Any] = {
    "apex": dict,
    "apex.amp": lambda: {**names_of("apex._amp"), **names_of("apex._casts")},
    "apex.amp.scaler": lambda: names_of("apex._scaling", "LossScaler"),
    "apex.fp16_utils": lambda: names_of("apex._fp16_utils"),
    "apex.normalization": lambda: names_of("apex._normalization", "FusedLayerNorm FusedRMSNorm"),
    "apex.normalization.fused_layer_norm": lambda: names_of("apex._normalization", "FusedLayerNorm FusedRMSNorm"),
    "apex.optimizers": optimizers,
    "apex.optimizers.fused_adam": adam,
    "apex.optimizers.fused_lamb": lambda: names_of("apex._optimizers", "FusedLAMB"),
    "apex.optimizers.fused_sgd": lambda: names_of("apex._optimizers", "FusedSGD"),
    "apex.contrib": dict,
    "apex.contrib.optimizers": lambda: names_of("apex._first_adam"),
    "apex.parallel": lambda: names_of("apex._parallel"),
    "apex.parallel.distributed": lambda: names_of("apex._parallel", "DistributedDataParallel Reducer"),
    "apex.parallel.optimized_sync_batchnorm": lambda: names_of("apex._parallel", "SyncBatchNorm"),
    "apex.parallel.LARC": lambda: names_of("apex._optimizers", "LARC"),
}


def apply(changes: Changes, _: None) -> None:
    from .._for_old_code import supply_to_old_code

    supply_to_old_code(changes, MODULES, REAL)


def reproduce() -> None:
    run_as_old_code("""
        import torch
        from apex import amp

        model = torch.nn.Linear(1, 1, bias=False)
        optimizer = torch.optim.SGD(model.parameters(), 1.0)
        model, optimizer = amp.initialize(model, optimizer, opt_level="O0", loss_scale=8)
        with amp.scale_loss(model(torch.ones(1)).sum(), optimizer) as scaled:
            scaled.backward()
        assert model.weight.grad.item() == 1
    """)


PATCH = EraPatch(
    "apex.missing",
    fault="NVIDIA's apex is built by hand, and has dropped `amp`, `fp16_utils` and `parallel`.",
    fix="Where it is not installed, gives old code those three, the fused optimizers and layer norm in plain torch.",
    remedy="Use `torch.amp`, `torch.optim.AdamW`, `torch.nn.LayerNorm` and torch's own `DistributedDataParallel`.",
    link="https://nvidia.github.io/apex/amp.html",
    symptoms=[r"No module named 'apex['.]", r"cannot import name 'amp' from 'apex'|(?i:please install apex)"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
