from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare


def reproduce() -> None:
    torch = resolve("torch")
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    resolve("timm.scheduler").CosineLRScheduler(optimizer, 2, t_mul=1.0, cycle_limit=1).step(1)
    assert optimizer.param_groups[0]["lr"] == 0.5


PATCH = Patch(
    "timm.cosine_schedule",
    fault="timm renamed `t_mul` and `decay_rate` of `CosineLRScheduler`, which Swin and its heirs pass.",
    fix="Translates them for a schedule of one cycle. Later cycles follow another rule now, so those still raise.",
    remedy="Use `cycle_mul` and `cycle_decay`.",
    link="https://huggingface.co/docs/timm/reference/schedulers",
    releases=">=0.5",
    reproducer=reproduce,
    **declare(
        [OldCall("timm.scheduler.cosine_lr:CosineLRScheduler.__init__", "0.5", "cosine", keywords="t_mul decay_rate")]
    ),
)
