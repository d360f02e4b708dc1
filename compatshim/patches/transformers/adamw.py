from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    weight = resolve("torch").ones(1, requires_grad=True)
    optimizer = resolve("transformers").AdamW([weight], lr=0.5, eps=0.0)
    weight.sum().backward()
    optimizer.step()
    assert abs(weight.item() - 0.5) < 1e-6


PATCH = Patch(
    "transformers.adamw",
    fault="transformers 4.50 removed its `AdamW`. torch's has other defaults, and other arithmetic.",
    fix="Rebuilds it as it was.",
    remedy="Use `torch.optim.AdamW(..., eps=1e-6, weight_decay=0.0)`, which is close but not equal.",
    link="https://github.com/huggingface/transformers/releases/tag/v4.50.0",
    releases=">=4.50",
    rows=beside(__file__),
    reproducer=reproduce,
)
