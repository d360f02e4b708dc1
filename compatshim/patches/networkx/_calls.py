"""NetworkX calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from .drawing_keywords import taken_by


def node_link_graph(stock: Any, /, *args: Any, **options: Any) -> Any:
    return stock(*args, edges="links", **options)


def draw(stock: Any, /, *args: Any, **options: Any) -> Any:
    taken = taken_by(stock.__name__)
    return stock(*args, **{name: value for name, value in options.items() if name in taken})
