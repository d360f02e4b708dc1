from __future__ import annotations

from compatshim import Patch, Unavailable
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PARTS = ("nodes", "edges", "labels", "edge_labels")


def parameters_of(*names: str) -> set[str]:
    import inspect

    return {it for name in names for it in inspect.signature(resolve(f"networkx:{name}")).parameters}


def taken_by(name: str) -> set[str]:
    if name == "draw_networkx":
        return parameters_of(name, *(f"{name}_{part}" for part in PARTS[:3]))
    return parameters_of(name)


def passes_unknown_keywords(name: str) -> Any:
    return lambda G, *args, **options: hasattr(G, "__iter__") and not options.keys() <= taken_by(name)


def reproduce() -> None:
    try:
        axes = resolve("matplotlib.figure").Figure().add_subplot()
    except ImportError:
        raise Unavailable("matplotlib is not installed") from None
    nx = resolve("networkx")
    drawn = nx.draw_networkx_nodes(nx.path_graph(2), {0: (0, 0), 1: (1, 1)}, ax=axes, with_labels=False)
    assert len(drawn.get_offsets()) == 2


OLD_CALLS = [
    OldCall(f"networkx:{name}", "2.5", "draw", when=passes_unknown_keywords(name))
    for name in ["draw_networkx", *(f"draw_networkx_{part}" for part in PARTS)]
]

PATCH = Patch(
    "networkx.drawing_keywords",
    fault="Since NetworkX 2.5, the drawing functions refuse the keywords that they once ignored.",
    fix="Ignores them.",
    remedy="Drop the keyword.",
    link="https://networkx.org/documentation/stable/release/release_2.5.html",
    releases=">=2.5",
    reproducer=reproduce,
    **declare(OLD_CALLS, r"draw_networkx\w*\(\) got an unexpected keyword argument|Received invalid argument\(s\):"),
)
