from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch
from compatshim.kit import at_first_use, beside, release
from compatshim.kit.operators import wrap_operator

#: For each operator: its function in _newer_calls.py, and the first release that is known not to need it.
OPERATORS = {
    "all": ("any_or_all", "2.2"),
    "any": ("any_or_all", "2.2"),
    "argsort": ("argsort", "2.0"),
    "ceil": ("rounding", "2.2"),
    "clamp": ("clamp", "1.11"),
    "clip": ("clamp", "1.11"),
    "equal": ("equal", "2.2"),
    "floor": ("rounding", "2.2"),
    "mean": ("reduction", "2.0"),
    "round": ("round", "2.2"),
    "squeeze": ("squeeze", "2.0"),
    "std": ("spread", "2.0"),
    "sum": ("reduction", "2.0"),
    "trunc": ("rounding", "2.2"),
    "var": ("spread", "2.0"),
}


def apply(changes: Changes, torch: Any) -> None:
    newer = at_first_use(f"{__package__}._newer_calls")

    def extend(owner: Any, name: str, form: str, since: str) -> None:
        if (release(torch.__version__) or ()) < (release(since) or ()):
            wrap_operator(changes, owner, name, when=newer(f"{form}_takes"), fix=newer(form), after_failure=True)

    for name, (form, since) in OPERATORS.items():
        for owner in torch, torch.Tensor:
            extend(owner, name, form, since)
    extend(torch, "where", "where", "1.12")
    extend(torch, "meshgrid", "meshgrid", "1.10")
    extend(torch.nn.functional, "gelu", "gelu", "1.12")
    if (release(torch.__version__) or ()) < (1, 10):
        smooth_labels(changes, torch.nn)
    bare = at_first_use(f"{__package__}._bare_decorator")
    when, fix = bare("is_bare_decorator"), bare("become_decorated")
    wrap_operator(changes, torch.no_grad, "__init__", when=when, fix=fix, after_failure=True)


def smooth_labels(changes: Changes, nn: Any) -> None:
    newer, loss = at_first_use(f"{__package__}._smoothed_loss"), nn.CrossEntropyLoss
    when, fix = newer("cross_entropy_takes"), newer("cross_entropy")
    wrap_operator(changes, nn.functional, "cross_entropy", when=when, fix=fix, after_failure=True)
    changes.wrap(loss, "__init__", when=newer("asks_to_smooth"), fix=newer("init_smoothing"), after_failure=True)
    changes.wrap(loss, "forward", when=lambda self, *_, **__: "_smooths" in vars(self), fix=newer("smoothed_loss"))


def reproduce() -> None:
    import torch

    mask = torch.tensor([[[False, True]], [[False, False]]])
    assert mask.any(dim=(1, 2)).tolist() == [True, False] and mask.squeeze((0, 1)).shape == (2, 2)
    assert mask.float().mean(dim=None).item() == 0.25


PATCH = Patch(
    "torch.newer_calls",
    fault="New code uses forms that old torch lacks: `any`, `all` and `squeeze` over several dimensions, `dim=None`, "
    "`correction`, `meshgrid(indexing=)`, `where` with a number, cross entropy with smoothing or soft targets, "
    "a bare `@torch.no_grad`, `mT`, `scaled_dot_product_attention` and their like.",
    fix="Computes each from the operators that this release has.",
    remedy="Use the older form, or a newer torch.",
    link="https://github.com/pytorch/pytorch/releases",
    symptoms=[
        r"\b(any|all|squeeze|std|var|argsort|round)\(\) (received an invalid combination|got an unexpected keyword)",
        r"(meshgrid|gelu)\(\) got an unexpected keyword argument '(indexing|approximate)'",
        r"(cross_entropy|__init__)\(\) got an unexpected keyword argument 'label_smoothing'",
        r"Please look up dimensions by name, got: name = None",
    ],
    releases="<2.2",
    apply=apply,
    rows=beside(__file__),
    reproducer=reproduce,
)
