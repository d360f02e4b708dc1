"""Calls whose results are recorded on a release that has the function, and repeated with the shim on one that lacks it.

`python cases.py GROUP FILE` records. This file also runs on Python 3.7 and torch 1.1.
"""

import io
import pickle
import sys
import warnings

import numpy as np
import torch
from torch import nn


def sample(*shape):
    return torch.from_numpy(np.random.RandomState(sum(shape) + len(shape)).randn(*shape))


def positive_definite(*shape):
    return sample(*shape) @ sample(*shape).transpose(-1, -2) + torch.eye(shape[-1], dtype=torch.float64)


def plain(value):
    """Values, shapes, dtypes and field names, in a form that any release can read."""
    if isinstance(value, torch.Tensor):
        return {"dtype": str(value.dtype), "shape": list(value.shape), "values": value.detach().reshape(-1).tolist()}
    if isinstance(value, (list, tuple)):
        fields = ["solution", "LU", "QR", "Q", "R", "eigenvalues", "eigenvectors"]
        return {
            **dict(enumerate(map(plain, value))),
            **{f: plain(getattr(value, f)) for f in fields if hasattr(value, f)},
        }
    return value


def plainly(name, args, kwargs):
    """A function of its own, so that a handler around it is no fallback."""
    return getattr(torch, name)(*args, **kwargs)


def call(name, *args, grad=None, method=True, **kwargs):
    """The function's result, the Tensor method's, and the inputs' gradients through `grad(result)`."""
    leaves = [arg.clone().requires_grad_(bool(grad)) if isinstance(arg, torch.Tensor) else arg for arg in args]
    try:
        result = plainly(name, leaves, kwargs)
    except Exception:
        return "refused"
    outcome = {"function": plain(result)}
    if method:
        outcome["method"] = plain(getattr(args[0], name)(*args[1:], **kwargs))
    if grad:
        output = grad(result)
        (output * sample(*output.shape)).sum().backward()
        outcome["gradients"] = plain([leaf.grad for leaf in leaves if isinstance(leaf, torch.Tensor)])
    return outcome


def whole(result):
    return result


def first(result):
    return result[0]


def lapack_names():
    a, b, batch = positive_definite(3, 3), sample(3, 2), positive_definite(2, 3, 3)
    upper = torch.from_numpy(np.linalg.cholesky(a.numpy()).T.copy())
    yield call("gesv", b, a, grad=first)
    yield call("gels", sample(4, 2), sample(4, 3))
    yield call("potrf", a)
    yield call("potrf", a, False)
    yield call("potri", upper)
    yield call("potrs", b, upper)
    yield call("trtrs", b, upper, transpose=True)
    yield call("btrifact", batch, method=False)  # The method returned the status too, against its docs.
    yield plain(tuple(torch.btrifact_with_info(batch)))
    yield call("btrisolve", sample(2, 3), *torch.btrifact(batch))
    yield call("btrisolve", sample(2, 3, 2), *torch.btrifact(batch))
    yield call("btriunpack", *torch.btrifact(batch), method=False)


def fourier():
    for dimensions in 1, 2, 3:
        for shape in (2, 3, 4, 6), (4, 3, 5):
            for normalized in False, True:
                yield call("fft", sample(*shape, 2), dimensions, normalized, grad=whole)
                yield call("ifft", sample(*shape, 2), dimensions, normalized=normalized, grad=whole)
                for onesided in True, False:
                    options = {"normalized": normalized, "onesided": onesided}
                    yield call("rfft", sample(*shape), dimensions, grad=whole, **options)
                    spectrum = torch.rfft(sample(*shape), dimensions, **options)
                    yield call("irfft", spectrum, dimensions, signal_sizes=shape[-dimensions:], grad=whole, **options)
    # Spectra that no real signal has, as torch-dct and learned filters make them.
    yield call("irfft", sample(3, 6, 2), 1, onesided=False, grad=whole)
    yield call("irfft", sample(3, 4, 2), 1, grad=whole)
    yield call("irfft", sample(3, 4, 2), 1, signal_sizes=[9])
    yield call("rfft", sample(4), 2)
    yield call("rfft", sample(2, 2, 2, 2), 4)
    yield call("ifft", sample(4, 3), 1)


def solve():
    yield call("solve", sample(3, 2), sample(3, 3), grad=first)
    yield call(
        "solve", sample(3, 3), sample(3, 3, 3)
    )  # Not a batch of vectors, though the old gradient took it for one.
    yield call("solve", sample(2, 1, 3, 2), sample(4, 3, 3), grad=first)
    yield call("solve", sample(3), sample(3, 3))
    yield call("solve", sample(2, 1), torch.zeros(2, 2, dtype=torch.float64))


def decompositions():
    for upper in True, False:
        yield call("symeig", sample(2, 4, 4), upper=upper)
        yield call("symeig", sample(4, 4), True, upper, grad=first)
        yield call("symeig", sample(4, 4), True, upper, grad=lambda result: result[1] ** 2)
    yield call("eig", sample(5, 5))
    yield call("eig", sample(5, 5), True)
    yield call("eig", positive_definite(3, 3), eigenvectors=True, grad=first)
    yield call("eig", sample(2, 3, 3))
    for rows, columns in (5, 3), (3, 3), (2, 4):
        yield call("lstsq", sample(rows, 2), sample(rows, columns))
    yield call("lstsq", sample(4), sample(4, 2))
    yield call("lstsq", sample(4, 1), sample(3, 2))
    low_rank = sample(4, 2) @ sample(4, 2).t()
    for options in {}, {"tol": 3.0}, {"symmetric": True}:
        yield call("matrix_rank", low_rank, method=False, **options)
    out = torch.empty(0, dtype=torch.float64), torch.empty(0, dtype=torch.float64)
    yield plain([torch.symeig(sample(3, 3), True, out=out), out])


def short_time_fourier():
    window = torch.hamming_window(8, dtype=torch.float64)
    for options in {}, {"onesided": False}, {"normalized": True}:
        yield call("stft", sample(2, 32), 8, 2, window=window, grad=whole, **options)
        spectrum = torch.stft(sample(2, 32), 8, 2, window=window, **options)
        yield call("istft", spectrum, 8, 2, window=window, grad=whole, **options)
    yield call("istft", sample(2, 5, 9), 8)


def factorizations():
    for some in True, False:
        yield call("qr", sample(2, 4, 3), some, grad=first if some else None)
    for upper in True, False:
        yield call("cholesky", positive_definite(2, 3, 3), upper, grad=whole)
    yield call("cholesky", -positive_definite(3, 3))


def jit_names():
    names = {}
    exec("from torch.jit import *", names)
    yield sorted(names)


def grad_scaler():
    weight = torch.tensor([1.0, 2.0], requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.1)
    scaler = torch.amp.GradScaler("cpu", init_scale=4.0, growth_interval=2)
    for factor in 1, 1, float("inf"), 1, float("nan"), 1, 1:
        optimizer.zero_grad()
        scaler.scale((weight**2).sum() * factor).backward()
        scaler.step(optimizer)
        scaler.update()
        yield plain(weight), scaler.state_dict()
    for device in "cpu", "cuda", "mps":
        yield str(torch.get_autocast_dtype(device)), torch.is_autocast_enabled(device)


def numpy_names():
    yield [repr(getattr(np, name)) for name in "Inf Infinity infty PINF NINF NaN NAN PZERO NZERO".split()]
    scalar_types = (
        "bool8 bytes0 cfloat clongfloat complex complex_ float float_ int int0 longcomplex longfloat object object0 "
        "singlecomplex str str0 string_ uint0 unicode unicode_ void0"
    )
    yield [np.dtype(getattr(np, name)).str for name in scalar_types.split()]
    grid = np.array([[3, 1], [0, 2]])
    for name in "alltrue", "sometrue", "product", "cumproduct", "msort", "asfarray", "trapz", "row_stack", "mat":
        yield getattr(np, name)(grid).tolist(), getattr(np, name)(grid).dtype.str
    yield np.in1d(grid, [1, 2]).tolist(), np.round_(1.25, 1).item(), np.issubclass_(1, int)
    yield {kind: sorted({np.dtype(it).str for it in types}) for kind, types in np.sctypes.items()}


class Holder(nn.Module):
    def __init__(self, parameters):
        super().__init__()
        self.held = parameters

    def forward(self, x):
        return sum(x * it for it in (self.held.values() if isinstance(self.held, nn.ParameterDict) else self.held))


def modules():
    """Each with its inputs."""
    image, volume, sequence = sample(2, 2, 4, 4).float(), sample(1, 1, 2, 2, 2).float(), sample(3, 2, 4).float()
    yield nn.Sequential(nn.Conv2d(2, 2, 3, padding=1), nn.BatchNorm2d(2), nn.PReLU(), nn.AvgPool2d(2)), image
    yield nn.Sequential(nn.ConvTranspose2d(2, 2, 2), nn.InstanceNorm2d(2), nn.MaxPool2d(2), nn.GroupNorm(1, 2)), image
    yield nn.Sequential(nn.Upsample(scale_factor=2), nn.UpsamplingBilinear2d(scale_factor=2), nn.Dropout2d()), image
    yield nn.AvgPool3d(2), volume
    yield from ((nn.Conv2d(2, 2, 3, padding=pad, padding_mode="circular"), image) for pad in (2, (1, 2), (3, 0)))
    yield from ((nn.Upsample(scale_factor=1.6, mode=mode), image) for mode in ("nearest", "bilinear"))
    yield nn.Upsample(size=5), image
    yield from ((rnn(4, 3, 2), sequence) for rnn in (nn.RNN, nn.LSTM, nn.GRU))
    yield nn.MultiheadAttention(4, 2), sequence, sequence, sequence
    yield from ((table(5, 2), torch.tensor([[0, 3]])) for table in (nn.Embedding, nn.EmbeddingBag))
    yield nn.CrossEntropyLoss(), sequence[0], torch.tensor([1, 2])
    yield from ((loss(), sequence, sequence.abs()) for loss in (nn.KLDivLoss, nn.SmoothL1Loss))
    yield Holder(nn.ParameterList([nn.Parameter(torch.ones(4))])), sequence
    yield Holder(nn.ParameterDict({"gain": nn.Parameter(torch.ones(4))})), sequence
    if hasattr(nn, "GELU"):
        yield nn.Sequential(nn.GELU(), getattr(nn, "Hardswish", nn.ReLU)(), nn.LayerNorm(4)), sequence
        yield nn.Transformer(4, 2, 1, 1, 8), sequence, sequence


def pickled_modules():
    for module, *inputs in modules():
        saved = io.BytesIO()
        torch.save((module.eval(), inputs), saved)
        yield saved.getvalue(), plain(module(*inputs))


def pickled_transforms():
    """Each has only one outcome, since releases draw their random numbers differently."""
    from PIL import Image
    from torchvision import transforms

    image = Image.fromarray(np.arange(192, dtype=np.uint8).reshape(8, 8, 3))
    for transform in (
        transforms.Resize(5),
        transforms.Scale((3, 5), 3),
        transforms.CenterCrop(4),
        transforms.Pad(1),
        transforms.Grayscale(),
        transforms.RandomCrop(8),
        transforms.RandomResizedCrop(4, (1, 1), (1, 1)),
        transforms.RandomHorizontalFlip(1),
        transforms.RandomRotation((30, 30), 2),
        transforms.RandomAffine((90, 90), fillcolor=(7, 7, 7)),
        transforms.ColorJitter((2, 2)),
        transforms.RandomApply([transforms.Resize(2)], 1),
        transforms.RandomChoice([transforms.Pad(2)]),
    ):
        whole = transforms.Compose([transform, transforms.ToTensor(), transforms.Normalize([0.5], [0.5])])
        saved = io.BytesIO()
        torch.save((whole, [image]), saved)
        yield saved.getvalue(), plain(whole(image))


def record(group):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(globals()[group]())


if __name__ == "__main__":
    with open(sys.argv[2], "wb") as file:
        pickle.dump(record(sys.argv[1]), file, protocol=4)
