"""Draws the two loss curves of `compare`: as text, and as an SVG or a PNG picture."""

from __future__ import annotations

import math
import struct
import zlib
from typing import Dict, List

Curves = Dict[str, List[float]]

PICTURE_FORMATS = ".svg", ".png"
_WIDTH, _HEIGHT, _MARGIN = 720, 400, 90
#: The old curve is drawn wider, so that it still shows where the new one lies on it.
_STYLES = {"old": ((0x99, 0xBB, 0xDD), 5), "new": ((0xCC, 0x44, 0x00), 1)}
#: Letters of 3 by 5 dots, an octal digit a row.
_FONT = dict(
    zip(
        "0123456789.-+delnopstw ",
        "75557 26227 71747 71717 55711 74717 74757 71111 75757 75717 00002 00700 02720 "
        "11757 25743 62227 06555 02552 65644 03216 27223 05577 00000".split(),
    )
)


class _Chart:
    def __init__(self, curves: Curves) -> None:
        finite = [loss for losses in curves.values() for loss in losses if math.isfinite(loss)] or [0.0]
        self.low, self.high = min(finite), max(finite)
        self.last_step = max(map(len, curves.values())) - 1
        self.curves = curves

    def points(self, name: str, width: int, height: int) -> list[tuple[int, int]]:
        """Returns the curve on a grid of that size, whose first row is the top one."""
        span = self.high - self.low or 1
        return [
            (round(step / max(self.last_step, 1) * (width - 1)), round((self.high - loss) / span * (height - 1)))
            for step, loss in enumerate(self.curves[name])
            if math.isfinite(loss)
        ]

    def lines_in_a_picture(self) -> list[tuple[list[tuple[int, int]], tuple[int, int, int], int]]:
        """Returns the points, the colour and the width of the axes, of each curve and of its sample in the legend."""
        bottom, right = _HEIGHT - 40, _WIDTH - 20
        lines = [([(_MARGIN, 40), (_MARGIN, bottom), (right, bottom)], (0, 0, 0), 1)]
        for at, (name, style) in enumerate(_STYLES.items()):
            points = [(_MARGIN + x, 40 + y) for x, y in self.points(name, right - _MARGIN, bottom - 40)]
            lines += [(points, *style), ([(_MARGIN + 100 * at, 20), (_MARGIN + 100 * at + 30, 20)], *style)]
        return lines

    def labels_in_a_picture(self) -> list[tuple[int, int, str]]:
        labels = [(8, 45, f"{self.high:.4g}"), (8, _HEIGHT - 40, f"{self.low:.4g}"), (8, _HEIGHT // 2, "loss")]
        labels += [(_MARGIN, _HEIGHT - 18, "step 0"), (_WIDTH - 50, _HEIGHT - 18, str(self.last_step))]
        return labels + [(_MARGIN + 100 * at + 38, 25, name) for at, name in enumerate(_STYLES)]


def as_text(curves: Curves, width: int, height: int = 10) -> list[str]:
    chart = _Chart(curves)
    width = max(2, min(width - 16, 3 * chart.last_step + 1, 72))
    old, new = (set(chart.points(name, width, height)) for name in ("old", "new"))
    marks = {**dict.fromkeys(old, "o"), **dict.fromkeys(new, "n"), **dict.fromkeys(old & new, "*")}
    labels = {0: f"{chart.high:.4g}", height - 1: f"{chart.low:.4g}"}
    rows = [f"{labels.get(y, ''):>11} |" + "".join(marks.get((x, y), " ") for x in range(width)) for y in range(height)]
    axis = [f"{'':11} +{'-' * width}", f"{'':11}  steps 0 to {chart.last_step}:  o old  n new  * both"]
    return [row.rstrip() for row in rows] + axis


def as_svg(curves: Curves) -> bytes:
    chart = _Chart(curves)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" font-family="sans-serif">']
    parts.append('<rect width="100%" height="100%" fill="white"/>')
    for points, colour, width in chart.lines_in_a_picture():
        path = " ".join(f"{x},{y}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="#{bytes(colour).hex()}" stroke-width="{width}"/>')
    parts += [f'<text x="{x}" y="{y}" font-size="14">{text}</text>' for x, y, text in chart.labels_in_a_picture()]
    return "\n".join([*parts, "</svg>\n"]).encode()


def as_png(curves: Curves) -> bytes:
    chart = _Chart(curves)
    rows = [bytearray(b"\xff" * 3 * _WIDTH) for _ in range(_HEIGHT)]

    def square(x: int, y: int, side: int, colour: tuple[int, int, int]) -> None:
        for row in rows[y : y + side]:
            row[3 * x : 3 * (x + side)] = bytes(colour) * side

    for points, colour, width in chart.lines_in_a_picture():
        for (x, y), (to_x, to_y) in zip(points, points[1:] + points[-1:]):
            length = max(abs(to_x - x), abs(to_y - y), 1)
            for at in range(length + 1):
                left, top = x + (to_x - x) * at // length, y + (to_y - y) * at // length
                square(left - width // 2, top - width // 2, width, colour)
    for x, y, text in chart.labels_in_a_picture():
        for at, letter in enumerate(text):
            for row, dots in enumerate(_FONT[letter]):
                for column, dot in enumerate(f"{int(dots):03b}"):
                    if dot == "1":
                        square(x + 8 * at + 2 * column, y - 10 + 2 * row, 2, (0, 0, 0))
    header = struct.pack(">IIBBBBB", _WIDTH, _HEIGHT, 8, 2, 0, 0, 0)  # 8 bits for each of red, green and blue.
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
