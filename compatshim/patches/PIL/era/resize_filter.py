"""Pillow's default filter."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.rules import OnCall

NEAREST = 0


def nearest(stock: Any, image: Any, size: Any, *args: Any, **kwargs: Any) -> Any:
    return None if args or "resample" in kwargs else partial(stock, image, size, NEAREST, **kwargs)


def resizes_without_a_filter(node: Any, source: Any) -> bool:
    is_method = source.matches(node, Call("*.resize", without="resample")) and not source.imports(
        source.name(node.func).partition(".")[0]
    )
    return is_method and len(node.args) == 1


PATCH = Behaviour(
    "PIL.era.resize_filter",
    changed="7.0",
    changes_values=True,
    then="`Image.resize` takes the nearest pixel, which keeps the labels of a mask.",
    now="`Image.resize` is bicubic, and blends the labels of a mask.",
    example='from PIL import Image\nlist(Image.frombytes("L", (2, 1), bytes([0, 90])).resize((4, 1)).tobytes())',
    old_value="[0, 0, 90, 90]",
    remedy="Pass `Image.NEAREST`.",
    rules=[OnCall("PIL.Image", "Image.resize", nearest)],
    finds=[resizes_without_a_filter],
)
