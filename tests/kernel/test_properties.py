"""Generated shapes, strides and dtypes against float64, on each instruction set that this CPU has."""

import math
import os

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from kernel.exact import DTYPES, check, spaced, state

from compatshim.functional import batch_norm
from compatshim.kernel.plain import stock_batch_norm

seeded = settings(
    max_examples=int(os.environ.get("KERNEL_TEST_EXAMPLES", 80)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# On both sides of the widths of a square, a pack, a cache line and a tile.
SIZES = 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, 130, 257, 1025, 2100
MAX_ELEMENTS = 100_000


@st.composite
def shapes(draw):
    sizes = []
    for _ in range(draw(st.integers(2, 5))):
        sizes.append(draw(st.sampled_from([size for size in SIZES if size * math.prod(sizes) <= MAX_ELEMENTS])))
    return draw(st.permutations(sizes))


@st.composite
def views(draw, shape, dtype, centre=0, spread=3):
    """Axes in any order; a few of them padded, stepped, broadcast or overlapping the next."""
    strides, span = [0] * len(shape), 1
    for axis in draw(st.permutations(range(len(shape)))):
        kind = draw(st.sampled_from(["dense"] * 7 + ["padded", "stepped", "broadcast", "overlapping"]))
        if kind == "stepped":
            span *= draw(st.integers(2, 3))
        if kind != "broadcast":
            strides[axis] = span
            span *= {"padded": shape[axis] + 3, "overlapping": (shape[axis] + 1) // 2}.get(kind, shape[axis])
    offset = draw(st.integers(0, 3))
    # The storage ends with the view, so that a sanitizer sees any read past it.
    length = offset + 1 + sum((size - 1) * stride for size, stride in zip(shape, strides))
    return (torch.randn(length) * spread + centre).to(dtype).as_strided(shape, strides, offset)


@st.composite
def vectors(draw, values, optional):
    if optional and draw(st.integers(0, 3)) == 0:
        return None
    return spaced(values.to(draw(st.sampled_from(DTYPES))), draw(st.integers(1, 3)))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@seeded
@given(data=st.data(), shape=shapes(), training=st.booleans(), threads=st.sampled_from([1, 1, 2, 3]))
def test_output_statistics_and_gradients_follow_float64(every_instruction_set, dtype, data, shape, training, threads):
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    training = training and math.prod(shape) > shape[1]
    x = data.draw(views(shape, dtype, centre=data.draw(st.sampled_from([0, 2, -300]))))
    mean, var, weight, bias = (data.draw(vectors(it, index > 1)) for index, it in enumerate(state(shape[1])))
    if training and data.draw(st.integers(0, 3)) == 0:
        mean = var = None
    for operand in (x, weight, bias):
        if operand is not None:
            operand.requires_grad_(data.draw(st.integers(0, 3)) > 0)
    # Small enough that no sum of it overflows float16.
    upstream = data.draw(views(shape, dtype, spread=2**-10))
    check(x, mean, var, weight, bias, training, upstream)


@seeded
@given(data=st.data(), shape=st.lists(st.integers(1, 4), min_size=2, max_size=5), training=st.booleans())
def test_the_output_is_laid_out_as_stock_lays_it_out(data, shape, training):
    training = training and math.prod(shape) > shape[1]
    x = data.draw(views(shape, torch.float32))
    mean, var, weight, bias = state(shape[1])
    want = stock_batch_norm(x, weight, bias, mean, var, training, 0.1, 1e-5, False)
    got = batch_norm(x, mean, var, weight, bias, training)
    assert all(size == 1 or ours == theirs for size, ours, theirs in zip(shape, got.stride(), want.stride()))
