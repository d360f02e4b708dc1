"""The size of text as Pillow 9 measured it: the width of the ink, and the height from the top of the line."""

from __future__ import annotations

from typing import Any

from PIL import Image


def outline_size(
    self: Any, text: Any, direction: Any = None, features: Any = None, language: Any = None, stroke_width: int = 0
) -> tuple[int, int]:
    left, _, right, bottom = self.getbbox(text, "L", direction, features, language)
    return right - left + 2 * stroke_width, bottom + 2 * stroke_width


def box_size(self: Any, text: Any, *args: Any, **kwargs: Any) -> tuple[int, int]:
    return self.getbbox(text)[2:]


def transposed_size(self: Any, text: Any, *args: Any, **kwargs: Any) -> tuple[int, int]:
    size = self.font.getsize(text)
    return size[::-1] if self.orientation in (Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_270) else size


def getoffset(self: Any, text: Any) -> tuple[int, int]:
    return self.getbbox(text)[:2]


def _lines(text: Any) -> list[Any]:
    return text.split("\n" if isinstance(text, str) else b"\n")


def getsize_multiline(
    self: Any,
    text: Any,
    direction: Any = None,
    spacing: int = 4,
    features: Any = None,
    language: Any = None,
    stroke_width: int = 0,
) -> tuple[int, int]:
    widths = [self.getsize(line, direction, features, language, stroke_width)[0] for line in _lines(text)]
    line_height = self.getsize("A", stroke_width=stroke_width)[1]
    return max(widths), len(widths) * (line_height + spacing) - spacing


def multiline_textsize(
    self: Any, text: Any, font: Any = None, spacing: int = 4, direction: Any = None, *args: Any, **kwargs: Any
) -> tuple[int, int]:
    return getsize_multiline(font or self.getfont(), text, direction, spacing, *args, **kwargs)


def textsize(self: Any, text: Any, font: Any = None, spacing: int = 4, *args: Any, **kwargs: Any) -> tuple[int, int]:
    if len(_lines(text)) > 1:
        return multiline_textsize(self, text, font, spacing, *args, **kwargs)
    return (font or self.getfont()).getsize(text, *args, **kwargs)
