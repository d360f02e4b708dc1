"""matplotlib calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from compatshim.kit import resolve

from .old_calls import SAVING_KEYWORDS, is_a_loose_count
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


def savefig(stock: Any, figure: Any, *args: Any, **options: Any) -> Any:
    """Unknown keywords were ignored, but for the frame's and JPEG's."""
    kept = {name: value for name, value in options.items() if name in SAVING_KEYWORDS}
    format = options.get("format") or str(args[0] if args else options["fname"]).rpartition(".")[2]
    if format.lower() in ("jpg", "jpeg"):
        for_pillow = {name: options[name] for name in options.keys() & {"optimize", "progressive", "quality"}}
        kept["pil_kwargs"] = {**for_pillow, **(options.get("pil_kwargs") or {})}
    if format.lower() in ("ps", "eps") and options.get("papertype"):
        kept["papertype"] = options["papertype"]
    had_a_frame = figure.get_frameon()
    figure.set_frameon(had_a_frame if options.get("frameon") is None else options["frameon"])
    try:
        return stock(figure, *args, **kept)
    finally:
        figure.set_frameon(had_a_frame)


def colorbar(
    stock: Any, figure: Any, mappable: Any, cax: None = None, ax: None = None, *args: Any, **options: Any
) -> Any:
    return stock(figure, mappable, None, figure.gca(), *args, **options)


def subplot_place(stock: Any, figure: Any, args: Any) -> Any:
    return stock(figure, [int(it) if is_a_loose_count(it) else it for it in args])


def add_subplot(stock: Any, figure: Any, place: Any, **options: Any) -> Any:
    return stock(figure, int(place), **options)


def set_ticklabels(stock: Any, axis: Any, labels: Any, *args: Any, **options: Any) -> Any:
    count = len(axis.get_major_locator().locs)
    return stock(axis, [*labels, *[""] * count][:count], *args, **options)


def set_data(stock: Any, line: Any, data: Any) -> Any:
    return stock(line, [data])
