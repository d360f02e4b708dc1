"""The calls that are tried: every public function and method of the running torch, on plausible arguments.

A call is source text, such as `torch.div(longs, 2)`, so that it can be replayed as old code. Runs on Python 3.7.
"""

import re

import torch

#: Each name that a call's text uses is made afresh for that call.
TENSORS = {
    "floats": lambda: torch.tensor([[0.5, -1.5, 2.5], [2.5, 0.25, 2.5]]),
    "shares": lambda: torch.tensor([[0.2, 0.7, 0.1], [0.5, 0.125, 0.375]]),
    "doubles": lambda: torch.tensor([[1.5, 2.0, -0.5], [3.0, 0.75, 1.0]], dtype=torch.float64),
    "longs": lambda: torch.tensor([[7, -7, 3], [2, 5, 5]]),
    "ints": lambda: torch.tensor([[2, 3, 4], [-2, 1, 3]], dtype=torch.int32),
    "octets": lambda: torch.tensor([[1, 0, 1], [0, 1, 1]], dtype=torch.uint8),
    "mask": lambda: torch.tensor([[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]]) > 0,
    "row": lambda: torch.tensor([0.75, 0.25, 0.5]),
    "column": lambda: torch.tensor([[0.25], [0.75]]),
    "pair": lambda: torch.tensor([1.0, 0.0]),
    "labels": lambda: torch.tensor([1, 0]),
    "places": lambda: torch.tensor([[0, 1, 0], [1, 0, 1]]),
    "scalar": lambda: torch.tensor(1.5),
    "count": lambda: torch.tensor(2),
    "single": lambda: torch.tensor([2.0]),
    "nothing": lambda: torch.zeros(0),
    "square": lambda: torch.tensor([[4.0, 1.0, 0.5], [1.0, 3.0, 0.25], [0.5, 0.25, 2.0]]),
    "turned": lambda: torch.tensor([[0.5, 0.75], [0.125, 0.25], [0.875, 0.375]]).t(),
    "series": lambda: torch.arange(24.0).sin().view(2, 3, 4),
    "images": lambda: torch.arange(150.0).sin().view(2, 3, 5, 5),
    "filters": lambda: torch.arange(24.0).cos().view(2, 3, 2, 2),
    "grid": lambda: torch.arange(16.0).cos().view(2, 2, 2, 2),
    "theta": lambda: torch.arange(12.0).cos().view(2, 2, 3),
}

MAIN = ["floats", "longs", "octets", "mask"]
SECOND = ["", "0", "1", "2", "-1", "0.5", "2.5", "floats", "longs", "octets", "mask", "scalar", "count", "row"]
OTHERS = """
shares | doubles | ints | row | scalar | nothing | square | turned | series | images | single | labels | scalar, 0
nothing, 0 | row, 0 | row, 2 | row, row | row, 2, True | shares, 2 | shares, 1 | shares, 4, True | shares, 0.5
turned, 2 | turned, 0.5 | turned, turned | turned, floats | floats, doubles | doubles, floats | ints, longs
longs, ints | floats, 1, True | floats, 0, 1 | floats, 1, 2 | floats, 2, 1 | floats, -1, 1 | floats, 3, 2
floats, 1, 0, 2 | longs, 0, 4 | longs, 0.5, 4.5 | longs, 0, scalar | floats, 0.5, 1.5 | floats, 1.5, 0.5 | floats, 2.0
floats, 1.0 | octets, 300 | floats, dim=1 | floats, dim=1, keepdim=True | floats, dim=(0, 1) | floats, dim=None
floats, dim=[] | floats, axis=1 | longs, dim=1 | mask, dim=1 | octets, dim=1 | series, dim=1 | series, 1
series, 1, 2 | series, 2, 0, 1 | series, -1 | series, 2 | floats, (3, 2) | floats, [1, 0] | floats, (1, 1)
floats, 2, floats | floats, 0.5, floats, shares | floats, floats, shares | floats, floats, 0.5 | longs, longs, ints
longs, longs, longs | floats, 0, labels | floats, 1, places | floats, 0, places, shares | floats, 0, places, 2
longs, 0, places, 2.5 | floats, 0, labels, shares | floats, 0, labels, 2 | floats, 0, places, row | floats, mask, 2
floats, octets, 2 | floats, mask, shares | longs, mask, 2.5 | floats, mask, scalar | floats, mask, single
mask, floats, shares | octets, floats, shares | floats, places | floats, labels | shares, labels | shares, pair
shares, shares | shares, places | shares, mask | shares, doubles | column, pair | pair, column | pair, labels
column, labels | pair, pair | shares, shares, reduction="sum" | shares, shares, reduction="none"
shares, shares, reduction="elementwise_mean" | floats, labels, reduction="none" | floats, labels, size_average=False
floats, labels, row | floats, labels, ignore_index=1 | floats, shares, pair | pair, pair, pair
floats, shares, shares | floats, square | square, square | square, row | row, square | floats, floats, square
square, 2 | square, True | square, False | square, row, row | row, square, row | labels, square | [floats, shares]
[floats, shares], 1 | [floats, longs] | [floats, nothing] | [row, row] | row, pair | [1, 2] | [1.5, 2] | 2 | 2, 3
(2, 3) | (2,), 1 | (2,), 1.5 | (2,), True | 0, 1 | 0, 5, 2 | 0, 1, 5 | 0, 1, 0.25 | 2.0 | 0, 5, (2,) | 5, (2,)
2.0, 3.0 | 0, 5.0, (2,) | 0, 1, 5.0 | images, 2 | images, 3, 2 | images, 2, 2, 1 | images, (2, 2)
images, (1, 1, 1, 1) | images, filters | images, grid | images, 0.5 | images, 0.5, True | images, size=7
images, scale_factor=2 | images, scale_factor=1.5 | images, scale_factor=0.7, mode="bilinear"
images, size=7, mode="bilinear" | images, size=(7.0, 7.0) | images, row, row
images, scale_factor=1.5, mode="bicubic" | theta, (2, 1, 3, 3) | theta, series | images, 2, ceil_mode=True
floats, p=1 | floats, torch.long | turned, torch.float64 | floats, dtype=torch.float64 | floats, out=shares
floats, floats, out=doubles
"""
CONSTRUCTIONS = ["", "1", "2", "3", "0.5", "3, 3", "3, 2, 2", "3, 2, 3, 2, 1", "scale_factor=1.5", "reduction='sum'"]
LAYER_INPUTS = "floats | series | images | labels | floats, labels | shares, shares | column, pair | shares, places"
DISTRIBUTIONS = (
    "shares | floats | 0.5 | row | shares, shares | 0.0, 1.0 | 2.0, 3.0 | floats, floats | row, square | 5, row"
)
DISTRIBUTION_USES = ["sample()", "sample((2,))", "rsample()", "entropy()", "log_prob(shares)", "log_prob(labels)"]

MODULES = ["torch", "torch.nn.functional", "torch.nn.init", "torch.fft", "torch.linalg", "torch.special"]
#: These change the process, touch files or devices, or return memory that was never written.
LEFT_OUT = re.compile(
    r"set_|.*(seed|rng|cuda|cudnn|miopen|mkldnn|fbgemm|quantize|empty|autocast|memory|_ptr|storage|hook|thread)"
    r"|(save|load|fork|wait|compile|new|resize|resize_|resize_as|resize_as_|backward|from_file|typename|xpu|ipu)$"
    r"|use_|init_|parse_|import_|merge_type|as_strided|clear_|prepare_|[A-Z]|.*(_impl|_update_stats)$|native_"
)


def split(text):
    return [part.strip() for part in re.split(r"[|\n]", text) if part.strip()]


def argument_lists():
    return [", ".join(filter(None, [first, second])) for first in MAIN for second in SECOND] + split(OTHERS)


def public_callables(owner):
    names = [name for name in sorted(dir(owner)) if not name.startswith("_") and not LEFT_OUT.match(name)]
    return [name for name in names if callable(getattr(owner, name, None))]


def classes(module):
    return [name for name in sorted(dir(module)) if isinstance(getattr(module, name), type)]


def calls():
    """The text of every call to try."""
    lists = argument_lists()
    for path in MODULES:
        module = torch
        for part in path.split(".")[1:]:
            module = getattr(module, part, None)
        if isinstance(module, type(torch)):
            for name in public_callables(module):
                yield from (f"{path}.{name}({arguments})" for arguments in lists)
    split_lists = [arguments.partition(", ") for arguments in lists]
    on_tensors = [(first, rest) for first, _, rest in split_lists if first in TENSORS]
    for name in public_callables(torch.Tensor):
        yield from (f"{first}.{name}({rest})" for first, rest in on_tensors)
    operands = [*MAIN, "doubles", "ints", "turned", "scalar", "count", "2", "-2", "0.5", "2.5"]
    for symbol in "+ - * / // % ** & | ^ < >= == !=".split():
        pairs = [(left, right) for left in operands for right in operands if left in TENSORS or right in TENSORS]
        yield from (f"({left}) {symbol} ({right})" for left, right in pairs)
    for operand in operands[:9]:
        yield from (f"{symbol}{operand}" for symbol in "-~")
        yield from (f"floats[{operand}]", f"float({operand})", f"int({operand})")
    for name in classes(torch.nn):
        if not name.startswith(("Parameter", "Uninitialized", "DataParallel")):
            for arguments in CONSTRUCTIONS:
                yield from (f"torch.nn.{name}({arguments})({inputs})" for inputs in split(LAYER_INPUTS))
    for name in classes(torch.distributions):
        for arguments in split(DISTRIBUTIONS):
            yield from (f"torch.distributions.{name}({arguments}).{use}" for use in DISTRIBUTION_USES)
