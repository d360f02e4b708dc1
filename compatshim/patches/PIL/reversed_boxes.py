from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def corners_of(xy: Any) -> list[Any]:
    return [*xy[0], *xy[1]] if len(xy) == 2 else list(xy)


def is_reversed(draw: Any, xy: Any, *args: Any, **options: Any) -> bool:
    left, top, right, bottom = corners_of(xy)
    return bool(right < left or bottom < top)


def reproduce() -> None:
    image = resolve("PIL.Image").new("L", (4, 4))
    resolve("PIL.ImageDraw").Draw(image).rectangle([2, 3, 1, 1], fill=1)
    assert image.getbbox() == (1, 1, 3, 4)


PATCH = Patch(
    "PIL.reversed_boxes",
    fault="Since Pillow 9.5, `rectangle` refuses a box whose second corner lies left of or above its first.",
    fix="Draws the same pixels as before.",
    remedy="Sort the corners.",
    link="https://pillow.readthedocs.io/en/stable/reference/ImageDraw.html#PIL.ImageDraw.ImageDraw.rectangle",
    releases=">=9.5",
    reproducer=reproduce,
    **declare(
        [OldCall("PIL.ImageDraw:ImageDraw.rectangle", "9.5", "rectangle", when=is_reversed)],
        r"[xy]1 must be greater than or equal to [xy]0",
    ),
)
