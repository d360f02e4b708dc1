from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def has_links(data: Any, *args: Any, **options: Any) -> bool:
    return "links" in data and "edges" not in data and "edges" not in options


def reproduce() -> None:
    nx = resolve("networkx")
    data = {"nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1}], "multigraph": False}
    assert list(nx.node_link_graph(data).edges) == [(0, 1)]


PATCH = Patch(
    "networkx.node_links",
    fault="Since NetworkX 3.6, `node_link_graph` no longer reads the files that call their edges 'links'.",
    fix="Reads them.",
    remedy="Pass `edges='links'`.",
    link="https://networkx.org/documentation/stable/release/index.html",
    releases=">=3.6",
    reproducer=reproduce,
    **declare(
        [OldCall("networkx.readwrite.json_graph:node_link_graph", "3.6", "node_link_graph", when=has_links)],
        r"(?s)in node_link_graph\n.*KeyError: 'edges'",
    ),
)
