"""The random streams of `multinomial`, of distributions and of the other draws. A GPU's streams are not imitated."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import (
    called_by_old_code,
    era_is_before,
    wrap_for_old_objects,
)

from ._tensors import both, is_eager

torch = deferred("torch", globals())


def is_on_cpu(weights: Any, options: Any) -> bool:
    is_usual = weights.device.type == "cpu" and weights.dim() in (1, 2) and weights.is_floating_point()
    return is_usual and weights.numel() > 0 and "out" not in options and is_eager()


def is_valid(weights: Any, needed: int) -> bool:
    """Otherwise today's `multinomial` is left to raise its error."""
    return bool((weights >= 0).all() and weights.isfinite().all() and ((weights > 0).sum(-1) >= needed).all())


def by_cumulative_sums(weights: Any, count: int, generator: Any) -> Any:
    """One uniform number for each draw, row after row; what is drawn is not put back."""
    rows = weights.detach().reshape(-1, weights.size(-1)).clone()
    uniform = torch.rand(len(rows), count, dtype=torch.float64, generator=generator, device="cpu")
    drawn = []
    for column in uniform.t():
        sums = rows.cumsum(1)
        drawn.append(torch.searchsorted((sums / sums[:, -1:]).double().contiguous(), column[:, None].contiguous()))
        rows.scatter_(1, drawn[-1], 0)
    return torch.cat(drawn, 1).view(*weights.shape[:-1], count)


def by_largest_keys(weights: Any, count: int, generator: Any) -> Any:
    return (torch.empty_like(weights).uniform_(generator=generator).log() / weights.detach()).topk(count)[1]


def old_multinomial(stock: Any, input: Any, num_samples: int, replacement: bool = False, **options: Any) -> Any:
    if (replacement and num_samples == 1) or (not replacement and era_is_before("torch", "1.6")):
        draw = by_cumulative_sums
    elif not replacement and era_is_before("torch", "1.8"):
        draw = by_largest_keys
    else:
        return None
    if num_samples < 1 or not (is_on_cpu(input, options) and is_valid(input, num_samples)):
        return None
    return partial(draw, input, num_samples, options.get("generator"))


def draw_indices(weights: Any, count: int, replacement: bool, **options: Any) -> Any:
    chosen = old_multinomial(torch.multinomial, weights, count, replacement, **options)
    return chosen() if chosen else torch.multinomial(weights, count, replacement, **options)


def sample_categories(stock: Any, distribution: Any, sample_shape: Any = ()) -> Any:
    shape, probs = distribution._extended_shape(torch.Size(sample_shape)), distribution.probs
    if era_is_before("torch", "1.5"):
        return draw_indices(probs.expand(*shape, probs.size(-1)).reshape(-1, probs.size(-1)), 1, True).reshape(shape)
    return draw_indices(probs.reshape(-1, probs.size(-1)), torch.Size(sample_shape).numel(), True).t().reshape(shape)


def multinomial_in_classes(changes: Changes, torch: Any) -> None:
    def weighted_indices(stock: Any, sampler: Any) -> Any:
        return iter(
            draw_indices(
                sampler.weights, sampler.num_samples, sampler.replacement, generator=sampler.generator
            ).tolist()
        )

    changes.wrap(torch.distributions.Categorical, "sample", when=called_by_old_code, fix=sample_categories)
    wrap_for_old_objects(changes, torch.utils.data.WeightedRandomSampler, "__iter__", weighted_indices)


def count_coin_flips(stock: Any, distribution: Any, sample_shape: Any = ()) -> Any:
    counts, probs = distribution.total_count[..., None], distribution.probs.detach()[..., None]
    most = max(int(counts.max()), 1)
    flips = torch.bernoulli(probs.expand(*distribution._extended_shape(torch.Size(sample_shape)), most))
    return (flips * (torch.arange(most, device=flips.device) < counts)).sum(-1)


def old_geometric(stock: Any, tensor: Any, p: float) -> Any:
    if tensor.device.type != "cpu" or not 0 < p < 1:
        return None
    uniform = partial(torch.rand, tensor.shape, dtype=torch.float64, device="cpu")
    return partial(lambda: tensor.copy_(((1 - uniform()).log() / math.log(p)).floor() + 1))


def is_wide(low: Any, high: Any) -> bool:
    """Tell whether the range took 32 random bits for a number then, and takes 64 today."""
    return isinstance(low, int) and isinstance(high, int) and 2**28 <= high - low < 2**32


def wide_integers(stock: Any, *args: Any, **options: Any) -> Any:
    """Take over a `randint` over a wide range, which is how old code draws a seed."""
    if "size" not in options:
        args, options["size"] = args[:-1], args[-1]
    if "high" not in options:
        args, options["high"] = args[:-1], args[-1]
    low, high = args[0] if args else options.pop("low", 0), options.pop("high")
    generator = options.pop("generator", None)
    if not is_wide(low, high) or "out" in options or options.get("requires_grad"):
        return None
    result = torch.empty(**{**options, "dtype": options.get("dtype") or torch.int64})
    return fill_with_wide_integers(stock, result, low, high, generator=generator)


def fill_with_wide_integers(stock: Any, tensor: Any, *bounds: int, generator: Any = None) -> Any:
    low, high = (0, *bounds)[-2:]
    if not is_wide(low, high) or tensor.device.type != "cpu" or tensor.dtype not in (torch.int64, torch.int32):
        return None
    if high - 1 > torch.iinfo(tensor.dtype).max:
        return None
    return partial(lambda: tensor.copy_(thirty_two_bits(tensor.shape, generator) % (high - low) + low))


def thirty_two_bits(size: Any, generator: Any) -> Any:
    """No call gives all the bits of a draw, so each is made twice: for its low bits, and modulo an odd number."""
    generator = generator or torch.default_generator
    state = generator.get_state()
    low_bits = torch.randint(2**27, size, generator=generator)
    generator.set_state(state)
    residue = torch.randint(33, size, generator=generator)
    return low_bits + 2**27 * ((residue - low_bits) * pow(2**27, -1, 33) % 33)


def validate_only_on_request(changes: Changes, torch: Any) -> None:
    distribution = torch.distributions.Distribution
    requested: list[bool] = []

    def construct(stock: Any, self: Any, *args: Any, **kwargs: Any) -> None:
        self._validate_args = False  # An argument that is given overrides it.
        stock(self, *args, **kwargs)

    def set_default(stock: Any, value: bool) -> None:
        stock(value)
        requested[:] = [value]

    changes.wrap(distribution, "__init__", when=lambda *a, **k: not any(requested) and caller_is_old(), fix=construct)
    changes.wrap(distribution, "set_default_validate_args", when=called_by_old_code, fix=set_default, notes_use=False)


SEEDED = "torch.manual_seed(0)\n"

PATCHES = [
    Behaviour(
        "torch.era.binomial_stream",
        changed="1.6",
        then="`Binomial` counts coin flips.",
        now="`Binomial` has a sampler of its own, so a seed gives other numbers.",
        example=SEEDED + "torch.distributions.Binomial(5, torch.tensor([0.3, 0.6])).sample().tolist()",
        old_value="[2.0, 2.0]",
        remedy="None is needed: the distribution is the same.",
        apply=lambda changes, torch: changes.wrap(
            torch.distributions.Binomial, "sample", when=called_by_old_code, fix=count_coin_flips
        ),
        finds=[Call("torch.distributions*.Binomial")],
    ),
    Behaviour(
        "torch.era.geometric_probability",
        changed="1.6",
        changes_values=True,
        then="On the CPU, the `p` of `geometric_` is the probability of failure.",
        now="The `p` of `geometric_` is the probability of success.",
        example=SEEDED + "torch.empty(4).geometric_(0.3).tolist()",
        old_value="[3.0, 2.0, 1.0, 3.0]",
        remedy="Pass `1 - p`.",
        rules=[OnCall("torch", "Tensor.geometric_", old_geometric)],
        finds=[Call("*.geometric_")],
    ),
    Behaviour(
        "torch.era.unvalidated_distributions",
        changed="1.8",
        then="A distribution checks its arguments only on request.",
        now="A distribution refuses parameters and values outside its support, such as grey pixels for a Bernoulli.",
        example="round(torch.distributions.Bernoulli(torch.tensor(0.5)).log_prob(torch.tensor(0.3)).item(), 3)",
        old_value="-0.693",
        remedy="Pass `validate_args=False`.",
        apply=validate_only_on_request,
        symptoms=[r"Expected (value argument|parameter \w+) \(.*\) (to be within the support|of distribution)"],
    ),
    Behaviour(
        "torch.era.multinomial_stream",
        changed="2.0",
        then="`multinomial`, `Categorical` and `WeightedRandomSampler` draw as the era's release did.",
        now="`multinomial` draws one exponential number for each category, so a seed gives other samples.",
        example=SEEDED + "torch.distributions.Categorical(torch.ones(4, 9)).sample().tolist()",
        old_value="[8, 6, 4, 8]",
        remedy="None is needed: the distribution is the same.",
        rules=[OnCall("torch", both("multinomial"), old_multinomial)],
        apply=multinomial_in_classes,
        finds=[
            Call("torch.multinomial"),
            Call("*.multinomial", keyword="num_samples"),
            Call("torch.distributions*Categorical"),
        ],
    ),
    Behaviour(
        "torch.era.wide_randint_stream",
        changed="2.7",
        then="`randint` and `random_` take 32 random bits for a number, up to a range of 2**32.",
        now="`randint` takes 64 random bits for a number from a range of 2**28 on, so a seed gives other numbers.",
        example=SEEDED + "torch.randint(2**31, (2,)).tolist()",
        old_value="[209652396, 398764591]",
        remedy="None is needed: today's numbers are more even.",
        rules=[OnCall("torch", "randint", wide_integers), OnCall("torch", "Tensor.random_", fill_with_wide_integers)],
    ),
]
