import torch
import transformers
from running import judged_by


@judged_by("torch-2.3")
def adamw():
    for options in {}, {"weight_decay": 0.3, "eps": 0.01}, {"correct_bias": False, "betas": (0.5, 0.6)}:
        weight = torch.tensor([1.0, -2.0], dtype=torch.float64, requires_grad=True)
        optimizer = transformers.AdamW([weight], lr=0.1, **options)
        for _ in range(3):
            optimizer.zero_grad()
            (weight**3).sum().backward()
            optimizer.step()
        yield weight.detach(), optimizer.state_dict()["state"]


@judged_by("torch-2.3")
def helpers():
    from transformers import processing_utils, top_k_top_p_filtering  # noqa: F401
    from transformers.modeling_utils import find_pruneable_heads_and_indices

    heads, kept = find_pruneable_heads_and_indices([0, 1, 3], 4, 2, {1})
    yield sorted(heads), kept
    for options in {"top_k": 2}, {"top_p": 0.6, "filter_value": -9.0}, {}:
        yield top_k_top_p_filtering(torch.tensor([[0.0, 2.0, 1.0, 1.5]]), **options)
