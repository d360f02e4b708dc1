import torch
from running import judged_by


@judged_by("torch-1.8")
def helpers():
    from timm.data.transforms import _pil_interp
    from timm.models.layers.helpers import to_2tuple
    from timm.optim.optim_factory import add_weight_decay

    yield [int(_pil_interp(name)) for name in ("bicubic", "lanczos", "hamming", "random")], to_2tuple(3)
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Linear(3, 1))
    for group in add_weight_decay(model, 0.05, skip_list=["1.weight"]):
        yield group["weight_decay"], [list(weight.shape) for weight in group["params"]]


@judged_by("torch-1.8")
def optimizers():
    from timm.optim.adamw import AdamW
    from timm.optim.nadam import Nadam
    from timm.optim.radam import RAdam

    for kind in AdamW, Nadam, RAdam:
        weight = torch.tensor([1.0, -2.0], dtype=torch.float64, requires_grad=True)
        optimizer = kind([weight], lr=0.01, weight_decay=0.1)
        for _ in range(8):
            optimizer.zero_grad()
            (weight**3).sum().backward()
            optimizer.step()
        yield weight.detach()


@judged_by("torch-1.4")
def cosine_schedule():
    from timm.scheduler import CosineLRScheduler

    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule = CosineLRScheduler(
        optimizer, t_initial=4, t_mul=1.0, decay_rate=0.1, lr_min=0.01, warmup_t=2, cycle_limit=1
    )
    return [float(schedule._get_lr(epoch)[0]) for epoch in range(4)]
