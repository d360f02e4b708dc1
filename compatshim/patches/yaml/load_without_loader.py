from __future__ import annotations

from compatshim import Call, Changes, Patch
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, yaml: Any) -> None:
    for name in "load", "load_all":
        changes.wrap(
            yaml,
            name,
            when=lambda stream, Loader=None: Loader is None,
            # In PyYAML 6 this loader has no tag that calls a function or imports a module.
            fix=lambda stock, stream, Loader=None: stock(stream, yaml.FullLoader),
            raises=TypeError,
        )


def reproduce() -> None:
    assert resolve("yaml").load("size: !!python/tuple [2, 3]") == {"size": (2, 3)}


PATCH = Patch(
    "yaml.load_without_loader",
    fault="Since PyYAML 6, `yaml.load` and `load_all` demand a Loader.",
    fix="Without one they use FullLoader, as PyYAML 5.4 did. It reads tuples, and refuses tags that call a function.",
    remedy="Call `yaml.safe_load`.",
    link="https://github.com/yaml/pyyaml/blob/main/CHANGES",
    symptoms=[r"\bload(_all)?\(\) missing 1 required positional argument: 'Loader'"],
    calls=[Call("yaml.load", without="Loader"), Call("yaml.load_all", without="Loader")],
    releases=">=6",
    apply=apply,
    reproducer=reproduce,
)
