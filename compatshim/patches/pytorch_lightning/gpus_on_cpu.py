from __future__ import annotations

from compatshim import Changes, Unavailable
from compatshim.engine import settings
from compatshim.kit import resolve
from compatshim.patches.torch.cuda_redirect import NeedsDevice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

ONLY_FOR_GPUS = ("gpus", "auto_select_gpus", "log_gpu_memory")
SYMPTOMS = [
    r"Device should be GPU|No supported gpu backend found|But your machine only has: \[\]",
    r"(GPU|CUDA)Accelerator`? can ?not run on your system",
]


def for_the_cpu(trainer_class: type, arguments: dict[str, Any]) -> dict[str, Any]:
    import inspect

    default = getattr(inspect.signature(trainer_class).parameters.get("accelerator"), "default", None)
    takes_a_gpu = arguments.get("accelerator", default) in ("gpu", "cuda", "auto")
    if not takes_a_gpu and arguments.get("gpus") in (None, 0, "0", []):
        return arguments
    changed = {name: value for name, value in arguments.items() if name not in ONLY_FOR_GPUS}
    if takes_a_gpu:
        changed.update(accelerator="cpu", devices=1)
    if str(changed.get("precision")) in ("16", "16-mixed"):  # On the CPU, Lightning refuses it or takes bfloat16.
        changed["precision"] = 32
    return changed


def apply(changes: Changes, lightning: Any) -> None:
    trainer_class = lightning.Trainer

    def start(stock: Any, *args: Any, **kwargs: Any) -> Any:
        return stock(*args, **for_the_cpu(trainer_class, kwargs))

    changes.wrap(trainer_class, "__init__", when=lambda *args, **kwargs: settings.DEVICE == "cpu", fix=start)


def check(package: str) -> None:
    if resolve("torch").cuda.is_available() and not settings.DEVICE:
        raise Unavailable("this machine has a GPU")
    lightning = resolve(package)
    gpu = {"gpus": 1} if lightning.__version__ < "1.7" else {"accelerator": "gpu", "devices": [0]}
    assert "GPU" not in type(getattr(lightning.Trainer(logger=False, **gpu), "accelerator", None)).__name__


def declare(id: str, target: str, symptoms: Sequence[str] = ()) -> NeedsDevice:
    return NeedsDevice(
        id,
        target=target,
        fault="A Lightning `Trainer` that is asked for GPUs refuses any other device.",
        fix="With COMPATSHIM_DEVICE=cpu it gets one CPU process instead, in float32 where it was asked for float16.",
        remedy='Pass `accelerator="auto"`.',
        link="https://lightning.ai/docs/pytorch/stable/extensions/accelerator.html",
        symptoms=symptoms,
        releases=">=0.7",
        apply=apply,
        reproducer=lambda: check(target),
    )


PATCH = declare("pytorch_lightning.gpus_on_cpu", "pytorch_lightning", SYMPTOMS)
