"""The text that `compatshim install` stores. Later releases must go on reading format 1."""

from __future__ import annotations

import re

_BLOCK = """\
# >>> compatshim format 1 ({origin}) >>>
# Written by `compatshim install`; `compatshim uninstall` removes it.
try:
    __import__("compatshim")
except ModuleNotFoundError:
    pass
# <<< compatshim <<<
"""
# An editor may have changed the line ends since.
_OPENING = re.compile(rb"^# >>> compatshim format (\d+) \((.*)\) >>>\r?$", re.MULTILINE)
_CLOSING = re.compile(rb"^# <<< compatshim <<<(\r?\n|\Z)", re.MULTILINE)

#: The .pth file for an environment whose sitecustomize.py is shadowed. The name sorts after editable installs'.
PTH_NAME = "compatshim_always.pth"
PTH_TEXT = (
    b"# compatshim format 1. Written by `compatshim install`; `compatshim uninstall` removes it.\n"
    b"import sys; exec('try: import compatshim\\nexcept ModuleNotFoundError: pass', {})\n"
)
#: From Python 3.15 on, these two stand beside it and do its work, since such lines are being phased out (PEP 829).
START_FILES = {
    "compatshim_always.py": (
        b"# compatshim format 1. Written by `compatshim install`; `compatshim uninstall` removes it.\n"
        b"def start():\n    try:\n        import compatshim\n    except ModuleNotFoundError:\n        pass\n"
    ),
    "compatshim_always.start": b"compatshim_always:start\n",
}


class DamagedBlock(ValueError):
    pass


def is_in(text: bytes | None) -> bool:
    return without(text) != text


def added_to(text: bytes | None) -> bytes:
    """`text` is None where there is no file. The opening line records what removal needs to know."""
    if text is None:
        return _BLOCK.format(origin="new file").encode()
    if text and not text.endswith(b"\n"):
        return text + b"\n" + _BLOCK.format(origin="newline added").encode()
    return text + _BLOCK.format(origin="appended").encode()


def without(text: bytes | None) -> bytes | None:
    """The file as it was, with whatever others have added since; None if there was no file."""
    if text is None:
        return None
    opening = _OPENING.search(text)
    closing = _CLOSING.search(text, opening.end() if opening else 0)
    if not opening and not closing:
        return text
    if not opening or not closing:
        raise DamagedBlock("one of the compatshim block's two marker lines is missing; remove the rest by hand")
    if opening[1] != b"1":
        raise DamagedBlock(f"its block has format {opening[1].decode()}, from a newer compatshim; upgrade first")
    before, after = text[: opening.start()], text[closing.end() :]
    if opening[2] == b"newline added" and not after:
        before = before[:-1]
    if opening[2] == b"new file" and not before + after:
        return None
    return without(before + after)
