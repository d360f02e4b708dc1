"""Picks the final error out of a log of any length."""

from __future__ import annotations

import io
import json
import re

_CHUNK = 1 << 20
#: The most of a traceback, and of its message, that is judged.
_BEFORE, _AFTER = 20_000, 3_000
_LONGEST_LINE = 1_000
_MOST_ERRORS = 20

_ERROR = re.compile(
    r"(?<=\w)(?:Error|NotFound|Conflict|InDoubt)(?::|$)|Exception(?::|$)|: error: "
    r"|\.error\.\w+: |Segmentation fault|SIGSEGV",
    re.MULTILINE,
)
_QUICK_SIGNS = (
    "Error",
    ": error: ",
    ".error.",
    "Exception",
    "NotFound",
    "Conflict",
    "InDoubt",
    "Segmentation",
    "SIGSEGV",
)
_DECORATION = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|^\[rank\d+\]: ?", re.MULTILINE)
_SOURCE_LINE = re.compile(r"\s(?:except|raise|class)\s")
_TRACEBACK = "Traceback (most recent call last)"
_CHAINED = re.compile(r"above exception")
#: These only say that another process failed, whose own error stands further up.
_REPORTS_ANOTHER = re.compile(
    r"ChildFailedError|CalledProcessError|Process(Raised|Exited)Exception|DataLoader worker \(pid"
)


def read_around_last_error(stream: io.BufferedReader) -> str:
    """Returns the last chunk that holds an error, with what leads up to it; the end of the log if none does."""
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="replace", newline="")
    window = last = ""
    while chunk := text.read(_CHUNK):
        overlap = window[-_CHUNK // 4 :]
        window = overlap + chunk
        recent = window[max(len(overlap) - _AFTER, 0) :]
        if any(sign in recent for sign in _QUICK_SIGNS) and _has_an_error(recent):
            last = window
    return last or window


def _has_an_error(text: str) -> bool:
    return any(is_an_error(line) for line in reversed(_lines(text)))


def _lines(text: str) -> list[str]:
    return _DECORATION.sub("", text).splitlines()


def is_an_error(line: str) -> bool:
    found = None if "Warning: " in line[:_LONGEST_LINE] else _ERROR.search(line, 0, _LONGEST_LINE)
    return found is not None and not _SOURCE_LINE.search(f" {line[: found.start()]}")


def final_errors(text: str) -> list[str]:
    """The last error with its traceback, and then those that caused it. Without any, the end of the text."""
    lines = [line[:_LONGEST_LINE] for line in _lines(text)]
    errors: list[str] = []
    end = len(lines)
    for _ in range(_MOST_ERRORS):
        at = next((index for index in range(end - 1, -1, -1) if is_an_error(lines[index])), None)
        if at is None:
            break
        start = _start_of_traceback(lines, at)
        lead_in = "\n".join(lines[max(start - 3, 0) : start])
        before = "\n".join(line for line in lines[start:at] if "Warning: " not in line)[-_BEFORE:]
        message = "\n".join(line for line in lines[at : min(end, at + 40)] if "Warning: " not in line)
        end = start
        if start and "Exception ignored" in lines[start - 1]:  # From a destructor, after the crash.
            continue
        errors.append(f"{before}\n{message[:_AFTER]}")
        is_a_traceback = _TRACEBACK in lines[start]
        if is_a_traceback and not _CHAINED.search(lead_in) and not _REPORTS_ANOTHER.search(lines[at]):
            break
    return errors or ["\n".join(lines[-200:])[-_BEFORE:]]


def _start_of_traceback(lines: list[str], at: int) -> int:
    """A pasted error may lack the heading; then it starts after the error before it."""
    for index in range(at - 1, max(at - 400, -1), -1):
        if _TRACEBACK in lines[index]:
            return index
        if is_an_error(lines[index]):
            return index + 1
    return max(at - 400, 0)
