"""Arguments that a constructor took, and now refuses or reads in another way."""

from __future__ import annotations

from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.old_code import caller_is_old
from compatshim.era.wrapping import called_by_old_code

from . import _in_doubt

#: Its position among the arguments that each convolution hands to their common base.
_PADDING_MODE = 10


def allow_uneven_groups(changes: Changes, torch: Any) -> None:
    def is_uneven(layer: Any, num_groups: int, num_channels: int, *args: Any, **kwargs: Any) -> bool:
        return num_groups > 0 and num_channels % num_groups != 0 and caller_is_old()

    def construct(stock: Any, layer: Any, num_groups: int, *args: Any, **kwargs: Any) -> None:
        stock(layer, 1, *args, **kwargs)
        layer.num_groups = num_groups

    changes.wrap(torch.nn.GroupNorm, "__init__", when=is_uneven, fix=construct)


def allow_idle_prefetching(changes: Changes, torch: Any) -> None:
    def is_the_old_default(loader: Any, *args: Any, **kwargs: Any) -> bool:
        workers = args[5] if len(args) > 5 else kwargs.get("num_workers", 0)
        return workers == 0 and kwargs.get("prefetch_factor") == 2 and caller_is_old()

    def construct(stock: Any, *args: Any, prefetch_factor: int, **kwargs: Any) -> None:
        stock(*args, **kwargs)

    changes.wrap(torch.utils.data.DataLoader, "__init__", when=is_the_old_default, fix=construct)


def old_padding_modes(changes: Changes, torch: Any) -> None:
    def construct(stock: Any, layer: Any, *args: Any, **kwargs: Any) -> None:
        if len(args) > _PADDING_MODE and args[_PADDING_MODE] not in ("zeros", "circular"):
            args = (*args[:_PADDING_MODE], "zeros", *args[_PADDING_MODE + 1 :])
            changes.note_use()
        stock(layer, *args, **kwargs)
        if layer.padding_mode == "circular" and not isinstance(layer.padding, str):
            sides = [(0, 0) if total == 1 else (total - total // 2, total // 2) for total in reversed(layer.padding)]
            layer._reversed_padding_repeated_twice = [side for pair in sides for side in pair]
            changes.note_use()

    base = torch.nn.modules.conv._ConvNd
    changes.wrap(base, "__init__", when=called_by_old_code, fix=construct, notes_use=False)


PATCHES = [
    Behaviour(
        "torch.era.padding_modes",
        since="1.1",
        changed="1.5",
        in_doubt=_in_doubt.padding,
        then="A convolution shares its circular `padding` between the two sides, and any other mode means zeros.",
        now="A convolution pads each side by its circular `padding`, and can reflect and replicate.",
        example='nn.Conv1d(1, 1, 3, padding=2, padding_mode="circular")(torch.ones(1, 1, 5)).size(2)',
        old_value="5",
        remedy='Halve a circular padding, and write "zeros" for any other mode.',
        apply=old_padding_modes,
        finds=[Call("torch.nn.Conv?d", keyword="padding_mode")],
    ),
    Behaviour(
        "torch.era.uneven_groups",
        changed="1.12",
        then="A `GroupNorm` whose groups do not divide its channels fails only when it is called.",
        now="A `GroupNorm` whose groups do not divide its channels cannot be made.",
        example="nn.GroupNorm(2, 3).num_groups",
        old_value="2",
        remedy="Choose a divisor, or remove the unused layer.",
        apply=allow_uneven_groups,
        symptoms=[r"num_channels (\(\d+\) )?must be divisible by num_groups"],
    ),
    Behaviour(
        "torch.era.idle_prefetching",
        since="1.7",
        changed="2.0",
        then="A DataLoader without workers takes `prefetch_factor=2`, which was the default.",
        now="A DataLoader without workers refuses any `prefetch_factor`.",
        example="len(torch.utils.data.DataLoader([1], prefetch_factor=2))",
        old_value="1",
        remedy="Pass `prefetch_factor=None`.",
        apply=allow_idle_prefetching,
        symptoms=[r"prefetch_factor option could only be specified in multiprocessing"],
    ),
]
