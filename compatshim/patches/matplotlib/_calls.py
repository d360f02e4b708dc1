"""matplotlib calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from compatshim.kit import resolve

from .rebuilt import is_old_style


def figure_gca(stock: Any, figure: Any, **options: Any) -> Any:
    """The current axes if they have that projection, else new ones."""
    projection = "polar" if options.get("polar") else options.get("projection") or "rectilinear"
    if figure.axes and (stock(figure).name == projection or getattr(stock(figure), "projection", None) == projection):
        return stock(figure)
    return figure.add_subplot(1, 1, 1, **options)


def pyplot_gca(stock: Any, **options: Any) -> Any:
    return figure_gca(lambda figure: figure.gca(), resolve("matplotlib.pyplot").gcf(), **options)


def use_style(stock: Any, style: Any) -> Any:
    styles = style if isinstance(style, (list, tuple)) else [style]
    return stock([it.replace("seaborn", "seaborn-v0_8") if is_old_style(it) else it for it in styles])
