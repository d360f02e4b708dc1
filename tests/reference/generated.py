"""Seeded random calls of everything that is rebuilt, aliased or mended by hand.

`python generated.py GROUP FILE` records a group's outcomes. It also runs on Python 3.7 and torch 1.1.
"""

import contextlib
import pickle
import random
import sys
import warnings

import numpy as np
import torch
import torch.nn.functional as F

CALLS_OF_EACH = 40
FLOATS = ["float32", "float64"]
choose = random.Random(0)


def pick(*options):
    return options[int(choose.random() * len(options))]  # The same on every Python.


def shape(*ranks, sizes=(1, 2, 3)):
    return [pick(*sizes) for _ in range(pick(*ranks))]


def tensor(size, dtype=None, low=-2.0, high=2.0):
    values = np.array([low + (high - low) * choose.random() for _ in range(int(np.prod(size)))]).reshape(size)
    dtype = dtype or pick(*FLOATS, *FLOATS, "int64")
    made = torch.from_numpy(np.array(values.round() if "int" in dtype else values)).to(getattr(torch, dtype))
    is_strided = len(size) > 1 and pick(True, False)
    return made.transpose(0, -1).contiguous().transpose(0, -1) if is_strided else made


def mask(size):
    return tensor(size, "uint8", 0, 1)


def square(batch, size, dtype):
    """Symmetric and well conditioned."""
    half = tensor([*batch, size, size], "float64")
    return (half @ half.transpose(-1, -2) + 2 * torch.eye(size, dtype=torch.float64)).to(getattr(torch, dtype))


def some(**options):
    return {name: pick(*values) for name, values in options.items() if pick(True, False)}


def solve():
    size, dtype = pick(1, 2, 3), pick(*FLOATS)
    b = tensor([*shape(0, 1, 2, sizes=(1, 3)), size, pick(1, 3)], pick(dtype, dtype, dtype, "float32"))
    yield "torch.solve", (b, square(shape(0, 1, 2, sizes=(1, 3)), size, dtype)), {}


def decompositions():
    size, dtype = pick(1, 2, 3), pick(*FLOATS, "int64")
    yield "torch.symeig", (square(shape(0, 1, 2), size, dtype),), some(eigenvectors=(True, False), upper=(True, False))
    yield "torch.eig", (tensor([size, pick(size, size, 2)], dtype),), some(eigenvectors=(True, False))
    yield "torch.lstsq", (tensor([size, *shape(0, 1)], dtype), tensor([size, pick(1, 2, 3)], pick(*FLOATS))), {}
    yield "torch.matrix_rank", (square(shape(0, 1), size, dtype),), some(tol=(0.5, 4.0, 3), symmetric=(True, False))


def factorizations():
    yield "torch.qr", (tensor(shape(1, 2, 3, sizes=(0, 1, 2, 3))),), some(some=(True, False))
    yield "torch.cholesky", (square(shape(0, 1), pick(1, 3), pick(*FLOATS, "int64")),), some(upper=(True, False))


def lapack_names():
    size, dtype = pick(1, 2, 3), pick(*FLOATS)
    a, b = square([], size, dtype), tensor([size, pick(1, 2)], dtype)
    yield "torch.gesv", (b, a), {}
    yield "torch.potrf", (a,), some(upper=(True, False))
    yield "torch.potrs", (b, a.triu()), {}
    yield "torch.trtrs", (b, a), some(upper=(True, False), transpose=(True, False), unitriangular=(True, False))
    yield "lambda x, one: one - (x > 0)", (tensor(shape(1, 2), "float32"), pick(1, 1.0)), {}


def fourier():
    options = some(normalized=(True, False))
    size, signal_ndim = shape(1, 2, 3, 4, sizes=(1, 2, 3, 4)), pick(1, 1, 2, 3)
    yield "torch.rfft", (tensor(size), signal_ndim), {**options, **some(onesided=(True, False))}
    for name in "torch.fft", "torch.ifft", "torch.Tensor.ifft":
        yield name, (tensor([*size, pick(2, 2, 2, 1)]), signal_ndim), options
    round_trip = (
        "lambda x, n, sizes, **options: torch.irfft(torch.rfft(x, n, **options), n, signal_sizes=sizes, **options)"
    )
    yield round_trip, (tensor(size), signal_ndim, pick(list, tuple, torch.Size)(size[-signal_ndim:])), options


def short_time_fourier():
    options = some(hop_length=(1, 2), center=(True, False), normalized=(True, False), onesided=(True, False))
    yield "torch.stft", (tensor([*shape(0, 1), 12]), pick(4, 5)), options
    yield "torch.istft", (tensor([*shape(0, 1), 3, 4, 2]), 4), some(hop_length=(1, 2), normalized=(True, False))


def masks_and_labels():
    size = shape(1, 2, 3)
    x, fitting = tensor(size), mask([pick(n, n, 1) for n in size[pick(0, 0, 1) :]])
    yield "lambda x, *rest: x.masked_fill_(*rest)", (x.clone(), fitting, pick(1, 2.0, torch.tensor(3))), {}
    yield "torch.masked_select", (x, fitting), {}
    yield "lambda x, mask, source: x.masked_scatter(mask, source)", (x, fitting, torch.ones(27, dtype=x.dtype)), {}
    yield (
        "F.kl_div",
        (tensor(size, pick(*FLOATS)), tensor(size, pick("int64", "int32"), 0, 1)),
        some(reduction=("none",)),
    )
    index = pick(mask(size), mask(size[:1]), (Ellipsis, mask(size[-1:])), mask(size).numpy(), mask([4]))
    yield "lambda x, index, value: [x.__setitem__(index, value), x]", (x.clone(), index, pick(0, torch.tensor(2))), {}


def refused_calls():
    size = shape(1, 2)
    bounds = [pick(-1.5, 0, torch.tensor(-0.5)), pick(1.9, 1, torch.tensor(1.5, dtype=torch.float64))]
    integers = tensor(size, pick("int64", "int32", "int8"))
    yield "torch.Tensor.clamp_", (integers.clone(), *bounds), {}
    yield "torch.Tensor.clamp_", (integers,), {"max": bounds[1]}
    target = tensor(pick(size, size[::-1], [*size, 1], [int(np.prod(size))], [5]), "float32", 0, pick(1, 1.3))
    options = some(reduction=("none", "sum"), weight=(tensor(list(target.shape), "float32", 0, 1),))
    yield "F.binary_cross_entropy", (tensor(size, "float32", 0.1, 0.9), target), options
    yield "F.margin_ranking_loss", [tensor(shape(1, 2, sizes=(1, 3)), "float32") for _ in range(3)], some(margin=(0.5,))
    images, kernels = tensor([1, 2, 4, 4], "float32"), tensor([2, 2, pick(1, 2), 2], "float32")
    yield "F.conv1d", (images, kernels), some(stride=(2, (1,), (1, 2)), padding=(1, (1,)))
    yield "F.instance_norm", (tensor([2, 2, 1, 1], "float64"),), some(bias=(tensor([2], "float64"),))
    yield pick("torch.linspace", "torch.logspace"), (pick(0, -1.0), 1), some(dtype=(torch.float64,))
    yield "torch.Tensor.retain_grad", (integers,), {}
    yield "torch.frobenius_norm", (tensor(shape(1, 2), pick(*FLOATS)),), {}


def newer_calls():
    size = shape(2, 3)
    x, dims = tensor(size, pick(*FLOATS)), pick((0,), (0, 1), [-1, 0], (0, 0), (5,), None)
    keepdim = some(keepdim=(True, False))
    yield pick("torch.any", "torch.Tensor.all"), (pick(x > 0, mask(size)),), {"dim": dims, **keepdim}
    yield pick("torch.sum", "torch.mean"), (x,), {"dim": None, **keepdim}
    yield pick("torch.std", "torch.var"), (x,), {"correction": pick(0, 1), **some(dim=(0, (0, 1), None)), **keepdim}
    yield "torch.squeeze", (x, dims or (0,)), {}
    yield "torch.round", (x * 30,), {"decimals": pick(-1, 0, 1)}
    yield "torch.where", (x > 0, pick(x, 1, 2.5), pick(x, 0.5, x.long())), {}
    yield "torch.meshgrid", [tensor(shape(1), "float32") for _ in range(pick(1, 2, 3))], {"indexing": pick("ij", "xy")}
    yield "F.gelu", (x,), {"approximate": pick("tanh", "none", "other")}
    yield "torch.isin", (tensor(size, "int64"), pick(1, tensor([2], "int64"))), some(invert=(True, False))
    yield "torch.nanmean", (x.sqrt(),), {**some(dim=(0, (0, 1))), **keepdim}
    yield "lambda x: [x.mT, x.mH, torch.concatenate([x, x], axis=1)]", (x,), {}
    yield pick("torch.floor", "torch.Tensor.ceil", "torch.round", "torch.trunc"), (tensor(size, "int64"),), {}
    yield "torch.clamp", (x,), some(min=(tensor(size[-1:]),), max=(tensor(size),))
    yield "torch.equal", (x.round(), pick(x.round().long(), x.long()[0])), {}
    scores, labels = tensor([2, 3, *shape(0, 1)], "float32"), pick("hard", "soft")
    labels = scores.softmax(1).flip(0) if labels == "soft" else scores.flip(0).argmax(1)
    options = some(weight=(tensor([3], "float32", 0.5),), reduction=("none", "sum"), label_smoothing=(0.0, 0.2))
    yield (
        "F.cross_entropy",
        (scores, labels),
        {**options, **({} if labels.dim() == scores.dim() else {"ignore_index": 1})},
    )
    yield "lambda *given, **options: torch.nn.CrossEntropyLoss(**options)(*given)", (scores, labels), options
    method = "lambda x: type('Net', (), {'run': torch.no_grad(lambda self, x: (x * 2).requires_grad)})().run(x)"
    yield method, (x.clone().requires_grad_(),), {}
    options = pick({}, {"is_causal": True}, {"attn_mask": tensor([2, 3], "float32") > 0}, {"scale": 0.5})
    query, key, value = (tensor([2, length, 4], "float32") for length in (2, 3, 3))
    yield "F.scaled_dot_product_attention", (query, key, value), options
    mark = pick("disable", "disable()", "allow_in_graph", "assume_constant_result")
    question = pick("is_compiling", "is_dynamo_compiling")
    yield f"lambda x: torch.compiler.{mark}(lambda x: x + torch.compiler.{question}())(x)", (x,), {}


def numpy_names():
    values = tensor(shape(0, 1, 2)).numpy()
    given = pick(values, values.tolist(), np.matrix(values), np.ma.array(values), range(3), {1: 2}, "ab", (1, 0), 3)
    for name in "alen asscalar asfarray msort alltrue sometrue product cumproduct round_ trapz row_stack mat".split():
        yield f"np.{name}", (given,), {}
    yield "np.asfarray", (given, pick(int, "float32", complex, np.float16)), {}
    yield "np.in1d", (given, pick([0, 1], {1}, 3)), some(invert=(True, False))


def plain(value):
    if isinstance(value, torch.Tensor):
        return str(value.dtype), list(value.shape), value.detach().double().reshape(-1).tolist()
    if isinstance(value, (np.ndarray, np.generic)):
        return f"{type(value).__name__.rstrip('_')} {value.dtype}", list(value.shape), repr(value.tolist())
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else repr(value)


def outcome(function, args, kwargs, autocast):
    try:
        with torch.autocast("cpu") if autocast else contextlib.ExitStack():
            result = call(function, args, kwargs)
    except Exception:
        return None
    if "eig" in function:  # An eigenvector's sign is arbitrary.
        result = result[0], result[1].abs()
    return plain(result)


def call(function, args, kwargs):
    """A function of its own, so that the handler around it is no fallback."""
    return eval(function, {"torch": torch, "F": F, "np": np})(*args, **kwargs)


def record(group):
    choose.seed(0)
    outcomes = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(CALLS_OF_EACH):
            for function, args, kwargs in globals()[group]():
                autocast = group in ("decompositions", "factorizations", "short_time_fourier") and pick(0, 0, 0, 1)
                description = f"{function}{[plain(it)[:2] for it in args]} {kwargs} autocast={bool(autocast)}"
                outcomes.append((description, outcome(function, args, kwargs, autocast)))
    return outcomes


if __name__ == "__main__":
    with open(sys.argv[2], "wb") as file:
        pickle.dump(record(sys.argv[1]), file, protocol=4)
