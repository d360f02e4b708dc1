from compatshim import Patch
from compatshim.kit import beside


def reproduce() -> None:
    import collections.abc

    assert all(getattr(collections, name) is getattr(collections.abc, name) for name in ("Iterable", "Mapping"))


PATCH = Patch(
    "python.collections_abc",
    fault="Python 3.10 removed `collections.Iterable`, `collections.Mapping` and the other aliases of the ABCs.",
    fix="Gives them back.",
    remedy="Import them from `collections.abc`.",
    link="https://docs.python.org/3/whatsnew/3.10.html#removed",
    releases=">=3.10",
    rows=beside(__file__),
    reproducer=reproduce,
)
