from __future__ import annotations

import sys
from typing import Any

from compatshim import Changes, Patch

PARTS = "data", "datasets", "vocab"


def apply(changes: Changes, torchtext: Any) -> None:
    changes.supply_module("torchtext.legacy", lambda: {it: getattr(torchtext, it) for it in PARTS}, package=True)

    def alias(legacy: Any) -> None:
        """The very modules get a second name, so that each class exists once."""
        for name, module in sys.modules.copy().items():
            package, _, rest = name.partition(".")
            if package == "torchtext" and rest.partition(".")[0] in PARTS:
                second_name = f"torchtext.legacy.{rest}"
                sys.modules[second_name] = module
                changes.on_undo(lambda second_name=second_name: sys.modules.pop(second_name, None))  # type: ignore[misc]

    changes.after_import("torchtext.legacy", alias)


def reproduce() -> None:
    from torchtext.legacy.data import Field

    assert Field(lower=True).preprocess("Old Code") == ["old", "code"]


PATCH = Patch(
    "torchtext.legacy",
    fault="torchtext 0.9 to 0.11 had `Field` and its iterators in `torchtext.legacy`. They are compiled against one "
    "release of torch each, so 0.6 is installed in their place, and has no such module.",
    fix="Supplies `torchtext.legacy`, with the installed release's `data`, `datasets` and `vocab`.",
    remedy="Drop `.legacy` from the imports.",
    link="https://github.com/pytorch/text/releases/tag/v0.9.0-rc5",
    symptoms=[r"No module named 'torchtext\.legacy'|'legacy' from 'torchtext'|'torchtext' has no attribute 'legacy'"],
    releases="<0.9",
    apply=apply,
    reproducer=reproduce,
)
