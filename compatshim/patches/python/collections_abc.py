from __future__ import annotations

from typing import Any

from compatshim import Changes, Patch

from .._tables import At, missing_name_errors, supply_names

ALIASES = (
    "AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable Collection Container Coroutine "
    "Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping MutableSequence "
    "MutableSet Reversible Sequence Set Sized ValuesView"
)
NAMES = {"collections": {name: At(f"collections.abc:{name}") for name in ALIASES.split()}}


def apply(changes: Changes, _: Any) -> None:
    supply_names(changes, NAMES)


def reproduce() -> None:
    import collections.abc

    assert all(getattr(collections, name) is getattr(collections.abc, name) for name in ("Iterable", "Mapping"))


PATCH = Patch(
    "python.collections_abc",
    fault="Python 3.10 removed `collections.Iterable`, `collections.Mapping` and the other aliases of the ABCs.",
    fix="Gives them back.",
    remedy="Import them from `collections.abc`.",
    link="https://docs.python.org/3/whatsnew/3.10.html#removed",
    symptoms=missing_name_errors(NAMES),
    releases=">=3.10",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
