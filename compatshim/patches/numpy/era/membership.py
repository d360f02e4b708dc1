from __future__ import annotations

from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.wrapping import era_is_before, for_old_code
from compatshim.kit import release


def assumes_unique(first: Any, second: Any, assume_unique: bool = False, *args: Any, **options: Any) -> bool:
    return bool(assume_unique) and options.get("kind") is None and era_is_before("numpy", "1.24")


def by_sorting(stock: Any, /, *args: Any, **options: Any) -> Any:
    return stock(*args, **{**options, "kind": "sort"})


def apply(changes: Changes, numpy: Any) -> None:
    for name in vars(numpy).keys() & {"in1d", "isin"}:
        changes.wrap(numpy, name, when=for_old_code(assumes_unique), fix=by_sorting)


PATCH = Behaviour(
    "numpy.era.membership_by_sorting",
    changed="",
    then="Before NumPy 1.24, with `assume_unique`, `isin` and `in1d` take a value that repeats for a member.",
    now="`isin` looks integers up in a table, and ignores `assume_unique`.",
    example="np.isin([50, 50], np.arange(40), assume_unique=True).tolist()",
    old_value="[True, False]",
    remedy='Pass `kind="sort"` for the old result, or leave `assume_unique` out for the right one.',
    apply=apply,
    probe=lambda numpy: (release(numpy.__version__) or ()) >= (1, 24),
    link="https://numpy.org/doc/stable/release/1.24.0-notes.html",
)
