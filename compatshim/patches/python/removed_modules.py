from __future__ import annotations

import sys

from compatshim import Changes, Patch

from ...standins._supply import names_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, _: Any) -> None:
    changes.supply_module("imp", lambda: names_of("python._imp"))
    changes.supply_module("imghdr", lambda: names_of("python._imghdr"))
    changes.supply_module("pipes", lambda: {"quote": __import__("shlex").quote})


def reproduce() -> None:
    import imp  # type: ignore[import-not-found,unused-ignore]
    import keyword

    assert imp.load_source("words", keyword.__file__).iskeyword("if") and "words" in sys.modules


PATCH = Patch(
    "python.removed_modules",
    fault="Python 3.12 removed `imp`, and 3.13 `imghdr` and `pipes`.",
    fix="Supplies `imp`, `imghdr` and `pipes.quote`.",
    remedy="Use `importlib`, Pillow's `Image.format` and `shlex.quote`.",
    link="https://docs.python.org/3/whatsnew/3.12.html#imp",
    symptoms=[r"No module named '(imp|imghdr|pipes)'"],
    releases=">=3.12",
    apply=apply,
    reproducer=reproduce,
)
