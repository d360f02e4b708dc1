"""apex's loss scaling, master weights and LARC. The model has no matrix product, which old torch lacks in float16."""

import copy

import torch
from apex import amp, fp16_utils
from apex.parallel.LARC import LARC
from results import finish, note

X = torch.tensor([0.5, -1.25, 2.0])


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.tensor([1.0, -0.5, 0.25]))
        self.unused = torch.nn.Parameter(torch.ones(1))
        self.norm = torch.nn.BatchNorm1d(3)

    def forward(self, x):
        return (x * self.weight).float() * self.norm.weight + self.norm.bias


def sgd(model):
    return torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, weight_decay=0.1)


def weights(model):
    return {name: (str(it.dtype), it.float()) for name, it in model.named_parameters()}


def train(level, passes=1, delay=False, wrap=lambda it: it, **options):
    """The third step overflows."""
    model = Model()
    model, optimizer = amp.initialize(model, wrap(sgd(model)), opt_level=level, verbosity=0, **options)
    seen = []
    for step in range(8):
        optimizer.zero_grad()
        for number in range(passes):
            loss = (model(X + number) - 1).pow(2).mean() * (float("inf") if step == 2 and level in "O1 O2" else 1)
            with amp.scale_loss(loss, optimizer, delay_unscale=delay and number < passes - 1) as scaled:
                scaled.backward()
        torch.nn.utils.clip_grad_value_([it for it in amp.master_params(optimizer) if it.dtype == torch.float32], 2)
        optimizer.step()
        seen.append(amp.state_dict()["loss_scaler0"])
    saved = {name: str(it.dtype) for name, it in model.state_dict().items()}
    return seen, weights(model), [it.float() for it in amp.master_params(optimizer)], saved


def growth():
    model = Model()
    model, optimizer = amp.initialize(model, sgd(model), opt_level="O2", verbosity=0)
    amp.load_state_dict({"loss_scaler0": {"loss_scale": 4.0, "unskipped": 1999}})
    with amp.scale_loss(model(X).sum(), optimizer) as scaled:
        scaled.backward()
    return amp.state_dict()


def by_hand(**options):
    model = fp16_utils.convert_network(Model(), torch.float16)
    optimizer = fp16_utils.FP16_Optimizer(sgd(model), verbose=False, **options)
    seen = []
    for step in range(8):
        optimizer.zero_grad()
        optimizer.backward((model(X.half()) - 1).pow(2).mean())
        seen.append((optimizer.overflow, optimizer.loss_scale, float(optimizer.clip_master_grads(1.0))))
        optimizer.step()
        if step == 5:
            state = copy.deepcopy(optimizer.state_dict())
            optimizer = fp16_utils.FP16_Optimizer(sgd(model), verbose=False, **options)
            optimizer.load_state_dict(state)
    return seen, weights(model), sorted(state)


def copies(flat):
    model = Model().half()
    parameters, masters = fp16_utils.prep_param_lists(model, flat)
    for parameter in parameters:
        parameter.grad = parameter.detach() + 1
    fp16_utils.model_grads_to_master_grads(parameters, masters, flat)
    torch.optim.SGD(masters, 0.125).step()
    fp16_utils.master_params_to_model_params(parameters, masters, flat)
    return weights(model)


note("O0", lambda: train("O0"))
note("O0 scaled", lambda: train("O0", loss_scale="128.0", passes=2))
note("O2", lambda: train("O2"))
note("O2 accumulates", lambda: train("O2", passes=2, max_loss_scale=1024.0))
note("O2 delays", lambda: train("O2", passes=3, delay=True, max_loss_scale=1024.0, min_loss_scale=768.0))
note("O2 without masters", lambda: train("O2", master_weights=False, max_loss_scale=1024.0)[0])
note("O2 grows", growth)
note("O3", lambda: train("O3", keep_batchnorm_fp32=True)[0])
for clip in True, False:
    note(f"LARC {clip}", lambda clip=clip: train("O0", wrap=lambda it: LARC(it, 0.001, clip)))
note("fixed scale", lambda: by_hand(static_loss_scale=64.0))
note("dynamic scale", lambda: by_hand(dynamic_loss_scale=True, dynamic_loss_args={"scale_window": 3}))
for flat in True, False:
    note(f"copies {flat}", lambda flat=flat: copies(flat))
note("no such level", lambda: amp.initialize(Model(), opt_level="01"))
note("halved already", lambda: amp.initialize(Model().half(), opt_level="O2"))
note("wrapped already", lambda: amp.initialize(torch.nn.DataParallel(Model()), opt_level="O2"))
note("O1", lambda: train("O1", passes=2))  # Last: apex then keeps its wrappers on torch.
finish()
