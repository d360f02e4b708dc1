"""Makes the tensors that a call is given, and keeps them so that the call's effects can be seen. Runs on Python 3.6."""

import random

import torch

INFINITY = float("inf")
#: For each kind of tensor, its dtype and how one value is drawn from a uniform number.
KINDS = {
    "floats": (torch.float32, lambda u: 4 * u - 2),
    "doubles": (torch.float64, lambda u: 4 * u - 2),
    "positives": (torch.float32, lambda u: u + 0.05),
    "tied": (torch.float32, lambda u: pick(u, [-1.0, 0.0, 0.0, 0.5, 1.0, 1.0, 2.0])),
    "extremes": (torch.float32, lambda u: pick(u, [-INFINITY, -1.0, 0.0, 1.0, INFINITY])),
    "gaps": (torch.float32, lambda u: pick(u, [float("nan"), -1.0, 0.0, 1.0, 1.0])),
    "shares": (torch.float32, lambda u: pick(u, [0.0, 1.0, 1e-12, 1e-9, 0.2, 0.5, 0.9])),
    "tiny": (torch.float32, lambda u: pick(u, [0.0, 1e-9, -1e-5, 1e-5, 1.0])),
    "longs": (torch.int64, lambda u: pick(u, [-9, -7, -2, -1, 1, 2, 3, 3, 8, 20])),
    "ints": (torch.int32, lambda u: pick(u, [-5, -1, 1, 2, 2, 7])),
    "labels": (torch.int64, lambda u: pick(u, [0, 0, 1, 2])),
    "octets": (torch.uint8, lambda u: pick(u, [0, 1])),
}
LAYOUTS = ["plain", "plain", "turned", "channels_last", "stepped", "turned_part"]


def pick(uniform, values):
    return values[int(uniform * len(values))]


def laid_out(values, layout):
    """The same values with other strides."""
    order = list(range(values.dim()))
    if layout == "plain" or not order or not values.numel():
        return values
    if layout == "channels_last":
        order = order[:1] + order[2:] + order[1:2]
    elif layout != "stepped":
        order.reverse()
    stored = values.permute(*order).contiguous()
    if layout in ("stepped", "turned_part"):
        stored = torch.stack([stored, stored], -1).select(-1, 0)
    return stored.permute(*[order.index(place) for place in range(len(order))])


class Arguments:
    """The tensors of one call. With `tracked`, each that holds floats is computed from a leaf of its own."""

    def __init__(self, tracked):
        self.tracked = tracked
        self.tensors, self.before, self.leaves = [], [], []

    def made(self, kind, seed, shape, layout):
        dtype, draw = KINDS[kind]
        generator = random.Random(seed)
        values = [draw(generator.random()) for _ in range(torch.zeros(shape).numel())]
        return self.kept(laid_out(self.with_history(torch.tensor(values, dtype=dtype).reshape(shape)), layout))

    def pooled(self, tensor):
        """For a tensor that has its layout already."""
        return self.kept(tensor.copy_(self.with_history(tensor.clone())) if self.tracked else tensor)

    def with_history(self, values):
        if not (self.tracked and values.dtype.is_floating_point):
            return values
        self.leaves.append(values.requires_grad_())
        return values.clone()

    def kept(self, tensor):
        self.tensors.append(tensor)
        self.before.append(repr(tensor.tolist()))
        return tensor
