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
