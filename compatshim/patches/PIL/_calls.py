"""Pillow calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from .reversed_boxes import corners_of


def rectangle(stock: Any, draw: Any, xy: Any, fill: Any = None, outline: Any = None, width: int = 1) -> None:
    x0, y0, x1, y1 = map(int, corners_of(xy))
    (left, right), (top, bottom) = sorted((x0, x1)), sorted((y0, y1))
    stock(draw, (left, top, right, bottom), fill, outline, width if x0 <= x1 else min(width, 1))
    if x0 <= x1 or width < 2 or (outline is None and fill is not None) or (outline is not None and outline == fill):
        return
    # The sides grew from x0 to the right and from x1 to the left, which here is outwards.
    for step in range(width):
        for y in top + step, bottom - step:
            draw.line((left, y, right, y), outline)
        for x in left - step, right + step:
            if top + width <= bottom - width:
                draw.line((x, top + width, x, bottom - width), outline)
