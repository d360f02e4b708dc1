"""Old code whose right result no recording holds, under an era of torch 0.3. Prints what each check found, as JSON."""

import copy
import io
import json
import pickle
import warnings

import torch
import torch.nn.functional as F
from torch import nn
from torch.autograd import Variable


def target_network():
    online, target = nn.Linear(2, 1), nn.Linear(2, 1)
    expected = target(Variable(torch.ones(3, 2), volatile=True)).max(1)[0] * 0.9
    was_volatile, expected.volatile = expected.volatile, False
    F.smooth_l1_loss(online(torch.ones(3, 2))[:, 0], expected).backward()
    return was_volatile, online.weight.grad is not None, target.weight.grad is not None


def volatile_evaluation():
    x = Variable(torch.ones(4, 1, 2))
    x.volatile = True
    output, (hidden, _) = nn.LSTM(2, 2)(x)
    saved = pickle.dumps(copy.deepcopy(hidden))
    return output.requires_grad, hidden.volatile, type(output.data) is torch.Tensor, b"compatshim" in saved


def summed_loss():
    class Doubled(nn.MSELoss):
        def forward(self, input, target):
            return 2 * F.mse_loss(input, target, size_average=self.size_average)

    each = nn.L1Loss()
    each.reduce = False
    pair = torch.ones(3), torch.zeros(3)
    return each(*pair).tolist(), float(Doubled(size_average=False)(*pair).data.cpu().numpy()[0])


def hard_negatives():
    losses, positive = torch.arange(1.0, 5).view(4, 1), torch.eye(2) > 0
    chosen = losses.masked_select(positive).tolist()
    losses[positive] = 0
    return chosen, losses.view(-1).tolist()


def weight_dropout():
    rnn = nn.LSTM(2, 2)
    raw = nn.Parameter(rnn._parameters.pop("weight_hh_l0").data)
    for training in True, False, True:
        rnn.weight_hh_l0 = F.dropout(raw, 0.5, training)
        rnn(torch.ones(3, 1, 2))[0].sum().backward()
    return bool(raw.grad.any()), "weight_hh_l0" in rnn.state_dict()


def linked_view():
    result = torch.ones(2, 3).t().exp()
    row, flat = result[0], result.view(-1)
    flat[:2] = 7
    file = io.BytesIO()
    torch.save(flat, file)
    return row.tolist(), type(flat + 1) is torch.Tensor, b"compatshim" in file.getvalue()


def late_stale_pass():
    weight = nn.Parameter(torch.ones(4))
    optimizer = torch.optim.SGD([weight], 0.001)
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        for _ in range(60):
            (weight * weight).sum().backward()
            optimizer.step()
        before, early = len(seen), (weight[2:] * weight[2:]).sum()
        with torch.no_grad():
            optimizer.step()
        torch.autograd.backward(early)
    return before, [(it.category.__name__, "old_idioms.py" in str(it.message)) for it in seen]


def cudnn_gradients():
    found = []
    for convolve, name, options in (F.conv2d, "", {}), (F.conv_transpose2d, "_transpose", {"output_padding": 1}):
        x, weight = torch.randn(2, 4, 7, 7, requires_grad=True), torch.randn(4, 2, 3, 3, requires_grad=True)
        output = convolve(x, weight, None, 2, 1, groups=2, **options)
        incoming, geometry = torch.randn_like(output), [[1, 1], [2, 2], [1, 1], 2, False, False, False]
        expected = torch.autograd.grad(output, [x, weight], incoming)
        operator = torch._C._jit_get_operation(f"aten::cudnn_convolution{name}_backward_weight")
        found.append(torch.allclose(operator(weight.shape, incoming, x, *geometry), expected[1], atol=1e-4))
        if not name:
            operator = torch._C._jit_get_operation("aten::cudnn_convolution_backward_input")
            found.append(torch.allclose(operator(x.shape, incoming, weight, *geometry), expected[0], atol=1e-4))
    return found


def refused_store():
    try:
        x, values = torch.ones(2).numpy(), [1, 2, 3]
        x[:] = values
    except ValueError as error:
        return error.__context__ is None, error.__traceback__.tb_next is None


checks = target_network, volatile_evaluation, summed_loss, hard_negatives, weight_dropout, linked_view
print(json.dumps({check.__name__: check() for check in [*checks, late_stale_pass, cudnn_gradients, refused_store]}))
