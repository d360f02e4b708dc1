from __future__ import annotations

import sys

from compatshim import Changes, Patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_set(population: Any, *_: Any, **__: Any) -> bool:
    if type(population) in (list, range):
        return False
    from collections.abc import Sequence, Set

    return isinstance(population, Set) and not isinstance(population, Sequence)


def mend(changes: Changes, random: Any) -> None:
    # The module's function is a method that was bound at its import, so both need a wrapper.
    changes.wrap(
        random,
        "sample",
        when=is_set,
        fix=lambda stock, population, *args, **kwargs: stock(tuple(population), *args, **kwargs),
        raises=TypeError,
    )
    changes.wrap(
        random.Random,
        "sample",
        when=lambda self, population, *_, **__: is_set(population),
        fix=lambda stock, self, population, *args, **kwargs: stock(self, tuple(population), *args, **kwargs),
        raises=TypeError,
    )
    stock_index = random._index

    def index(number: Any) -> int:
        """Convert a bound of randrange or randint. A wrapper around those would cost several times as much."""
        try:
            return stock_index(number)
        except TypeError:
            from compatshim.kit import caller

            is_whole = hasattr(number, "__float__") and float(number).is_integer()
            if not (is_whole and next(caller.frames()).f_code.co_name in ("randrange", "randint")):
                raise
            if caller.has_fallback(TypeError, "random"):
                raise
        changes.note_use()
        return int(number)

    if sys.version_info >= (3, 12):
        changes.replace(random, "_index", index)


def apply(changes: Changes, _: Any) -> None:
    changes.after_import("random", lambda random: mend(changes, random))


def reproduce() -> None:
    import random

    assert sorted(random.sample({1, 2}, 2)) == [1, 2]  # type: ignore[arg-type,unused-ignore]
    assert random.randint(2, 4 / 2) == 2  # type: ignore[arg-type]


PATCH = Patch(
    "python.random_arguments",
    fault="Since Python 3.11 `random.sample` refuses a set or a dict's keys, and since 3.12 `randint` and `randrange` "
    "refuse a whole number that is a float.",
    fix="Takes them, and draws what Python 3.10 drew.",
    remedy="Pass `sorted(population)`, and `int(bound)`.",
    link="https://docs.python.org/3/library/random.html#random.sample",
    symptoms=[r"Population must be a sequence\.", r"(?s)in randrange\b.*cannot be interpreted as an integer"],
    releases=">=3.11",
    apply=apply,
    reproducer=reproduce,
)
