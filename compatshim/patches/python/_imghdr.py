"""The `imghdr` module: an image's format, from its first bytes."""

from __future__ import annotations

import os
import re
from typing import Any, Callable

__all__ = ["tests", "what"]

_SIGNATURES = {
    "jpeg": rb".{6}(JFIF|Exif)|\xff\xd8\xff\xdb",
    "png": rb"\x89PNG\r\n\x1a\n",
    "gif": rb"GIF8[79]a",
    "tiff": rb"MM|II",
    "rgb": rb"\x01\xda",
    "pbm": rb"P[14][ \t\n\r]",
    "pgm": rb"P[25][ \t\n\r]",
    "ppm": rb"P[36][ \t\n\r]",
    "rast": rb"\x59\xa6\x6a\x95",
    "xbm": rb"#define ",
    "bmp": rb"BM",
    "webp": rb"RIFF.{4}WEBP",
    "exr": rb"\x76\x2f\x31\x01",
}


def _by_signature(head: bytes, file: object) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


#: Programs append their own.
tests: list[Callable[[bytes, Any], str | None]] = [_by_signature]


def what(file: Any, h: bytes | None = None) -> str | None:
    if h is None and isinstance(file, (str, os.PathLike)):
        with open(file, "rb") as opened:
            return what(opened)
    if h is None:
        start = file.tell()
        h = file.read(32)
        file.seek(start)
    return next(filter(None, (test(h, file) for test in tests)), None)
