from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def find_pruneable_heads_and_indices(heads: Any, n_heads: int, head_size: int, already_pruned_heads: Any) -> Any:
    """`heads` count from the model as it was built, and `n_heads` is how many are left."""
    heads = set(heads) - already_pruned_heads
    dropped = {head - sum(earlier < head for earlier in already_pruned_heads) for head in heads}
    kept = [place for place in range(n_heads * head_size) if place // head_size not in dropped]
    return heads, resolve("torch").tensor(kept).long()


def top_k_top_p_filtering(
    logits: Any, top_k: int = 0, top_p: float = 1.0, filter_value: float = -float("inf"), min_tokens_to_keep: int = 1
) -> Any:
    if top_k > 0:
        logits = resolve("transformers:TopKLogitsWarper")(top_k, filter_value, min_tokens_to_keep)(None, logits)
    if 0 <= top_p <= 1:
        logits = resolve("transformers:TopPLogitsWarper")(top_p, filter_value, min_tokens_to_keep)(None, logits)
    return logits


def reproduce() -> None:
    logits = resolve("torch").tensor([[1.0, 2.0]])
    assert resolve("transformers").top_k_top_p_filtering(logits, top_k=1, filter_value=0).tolist() == [[0, 2]]


PATCH = Patch(
    "transformers.helpers",
    fault="transformers removed helpers that copies of its models import, such as `BertLayerNorm`, "
    "`find_pruneable_heads_and_indices` and `top_k_top_p_filtering`.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `nn.LayerNorm` and the classes `TopKLogitsWarper` and `TopPLogitsWarper`; drop the pruning of heads.",
    link="https://github.com/huggingface/transformers/releases",
    symptoms=[r"module transformers has no attribute top_k_top_p_filtering"],
    releases=">=4.39",
    rows=beside(__file__),
    reproducer=reproduce,
)
