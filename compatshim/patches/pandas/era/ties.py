"""The order of rows with equal keys, and of values with equal counts."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call, Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall
from compatshim.era.wrapping import era_is_before

from ...numpy.era.ties import for_the_old_sort

np = deferred("numpy", globals())
pd = deferred("pandas", globals())

_WORD = 2**32
#: A hash table grew once it was this full.
_FULLEST = 0.77


def old_order(keys: Any, ascending: bool, na_position: str = "last", turns_ties: bool = False) -> Any:
    """Return the positions that sorted a series or an index. A descending series once had its ties turned round."""
    is_missing = np.asarray(keys.isna())
    present, missing = np.flatnonzero(~is_missing), np.flatnonzero(is_missing)
    if not (ascending or turns_ties):
        present = present[::-1]
    is_categorical = isinstance(keys.dtype, pd.CategoricalDtype)
    values = np.asarray(keys.array.codes[present] if is_categorical else keys.array[present])
    order = present[for_the_old_sort(values).argsort()]
    order = order if ascending else order[::-1]
    return np.concatenate([missing, order] if na_position == "first" else [order, missing])


def in_old_order(stock: Any, table: Any, keys: Any, options: Any, turns_ties: bool = False) -> Any:
    """Choose a sort by keys without ties, so that pandas still handles `inplace` and its like."""
    if options.pop("kind", "quicksort") != "quicksort" or options.pop("axis", 0) not in (0, "index"):
        return None
    if not era_is_before("numpy", "2.0") or options.pop("level", None) is not None:
        return None
    if key := options.pop("key", None):
        keys = pd.Series(key(keys))
    ascending = np.ravel(options.pop("ascending", True)).item()
    order = old_order(keys, ascending, options.get("na_position", "last"), turns_ties)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return partial(stock, table, **options, key=lambda _: ranks)


def sort_a_series(stock: Any, series: Any, **options: Any) -> Any:
    return in_old_order(stock, series, series, options, turns_ties=era_is_before("pandas", "1.2"))


def sort_a_frame(stock: Any, frame: Any, by: Any, **options: Any) -> Any:
    names = by if isinstance(by, list) else [by]
    if len(names) != 1:  # Several columns always were sorted stably.
        return None
    keys = frame[names[0]] if names[0] in frame.columns else frame.index.get_level_values(names[0])
    return in_old_order(stock, frame, keys, {**options, "by": by}) if keys.ndim == 1 else None


def sort_by_index(stock: Any, table: Any, **options: Any) -> Any:
    index = table.index
    is_sorted = index.is_monotonic_increasing if options.get("ascending", True) else index.is_monotonic_decreasing
    return None if is_sorted or index.nlevels > 1 else in_old_order(stock, table, index, options)


def positions_of_a_series(stock: Any, series: Any, *args: Any, **kwargs: Any) -> Any:
    if args or kwargs or series.hasnans or not era_is_before("numpy", "2.0"):
        return None
    return partial(pd.Series, old_order(series, True), series.index, name=series.name)


def probing_step(hashed: int) -> int:
    """Return how far a key moved on in the hash table when its place was taken."""
    if era_is_before("pandas", "1.2"):
        return (hashed >> 3 ^ hashed << 3) | 1
    factor = 0x5BD1E995  # MurmurHash2 of one word.
    word = hashed * factor % _WORD
    mixed = ((0xC70F6907 ^ 4) * factor ^ (word ^ word >> 24) * factor) % _WORD
    mixed = (mixed ^ mixed >> 13) * factor % _WORD
    return (mixed ^ mixed >> 15) | 1


def in_hash_order(counts: Any, size: int) -> Any:
    """Order counted integers as a hash table of that size held them."""
    places: dict[int, int] = {}
    for position, key in enumerate(counts.index.tolist()):
        hashed = (key % 2**64 >> 33 ^ key ^ key << 11) % _WORD
        place = hashed % size
        while place in places:
            place = (place + probing_step(hashed)) % size
        places[place] = position
    return counts.iloc[[places[place] for place in sorted(places)]]


def count_values(
    stock: Any,
    series: Any,
    normalize: bool = False,
    sort: bool = True,
    ascending: bool = False,
    *args: Any,
    **kwargs: Any,
) -> Any:
    counts = stock(series, normalize, False, ascending, *args, **kwargs)
    if era_is_before("pandas", "1.3") and series.dtype.kind in "iu":
        size = max(4, 2 ** (len(series) - 1).bit_length())
        if len(counts) > size * _FULLEST:  # The table grew on the way, which is not imitated.
            return stock(series, normalize, sort, ascending, *args, **kwargs)
        counts = in_hash_order(counts, size)
    return counts.iloc[old_order(counts, ascending, turns_ties=era_is_before("pandas", "1.2"))] if sort else counts


def count_in_the_old_order(changes: Changes, pandas: Any) -> None:
    def is_known(series: Any, *args: Any, **kwargs: Any) -> bool:
        """Tell whether the old order can be given. That of text once changed from run to run."""
        has_a_known_start = series.dtype.kind in "iu" or not era_is_before("pandas", "1.3")
        has_bins = len(args) > 3 or kwargs.get("bins") is not None
        return has_a_known_start and not has_bins and era_is_before("numpy", "2.0") and caller_is_old()

    changes.wrap(pandas.Series, "value_counts", when=is_known, fix=count_values)


PATCHES = [
    Behaviour(
        "pandas.era.sort_ties",
        changed="2.2.2",
        then="`sort_values` by one key, `sort_index` and `argsort` leave equal keys in the order of NumPy's old sort.",
        now="With NumPy 2, the order of equal keys depends on the processor.",
        example="pd.Series(np.arange(14) * 7 % 3).sort_values().index.tolist()",
        old_value="[0, 3, 6, 9, 12, 1, 4, 7, 10, 13, 2, 5, 8, 11]",
        remedy='Pass `kind="stable"`, which gives a third order, but the same on every machine.',
        rules=[
            OnCall("pandas", "Series.sort_values", sort_a_series),
            OnCall("pandas", "DataFrame.sort_values", sort_a_frame),
            OnCall("pandas", "Series.sort_index DataFrame.sort_index", sort_by_index),
            OnCall("pandas", "Series.argsort", positions_of_a_series),
        ],
        finds=[Call("*.sort_values", without="kind")],
    ),
    Behaviour(
        "pandas.era.counts_order",
        changed="2.2.2",
        then="`value_counts` lists values with equal counts in the old order; before pandas 1.3, only for integers.",
        now="`value_counts` lists values with equal counts in another order, so a vocabulary gets other numbers.",
        example="pd.Series(range(18)).value_counts().index.tolist()",
        old_value="[0, 1, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 17]",
        remedy="Sort by the values as well as by the counts.",
        apply=count_in_the_old_order,
    ),
]
