"""`distutils.version`."""

from __future__ import annotations

import operator
import re
from typing import Any, Callable

__all__ = ["LooseVersion", "StrictVersion", "Version"]


def _comparison(compare: Callable[[Any, Any], bool]) -> Any:
    def method(self: Version, other: Any) -> Any:
        other = type(self)(other) if isinstance(other, str) else other
        is_same_kind = isinstance(other, Version) and type(other)._rank is type(self)._rank
        return compare(self._rank(), other._rank()) if is_same_kind else NotImplemented

    return method


class Version:
    def __init__(self, vstring: str | None = None) -> None:
        if vstring:
            self.parse(vstring)

    def parse(self, vstring: str) -> None:
        raise NotImplementedError

    def _rank(self) -> Any:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__} ('{self}')"

    __eq__ = _comparison(operator.eq)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __hash__ = None  # type: ignore[assignment]


class LooseVersion(Version):
    """A list of the numbers and words in the text. Comparing a number with a word raises TypeError."""

    def parse(self, vstring: str) -> None:
        self.vstring = vstring
        parts = [part for part in re.split(r"(\d+|[a-z]+)|\.", vstring) if part]
        self.version = [int(part) if part.isdecimal() else part for part in parts]

    def _rank(self) -> Any:
        return self.version

    def __str__(self) -> str:
        return self.vstring


class StrictVersion(Version):
    """Two or three numbers, and perhaps a pre-release such as b2."""

    def parse(self, vstring: str) -> None:
        match = re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?", vstring, re.ASCII)
        if not match:
            raise ValueError(f"invalid version number '{vstring}'")
        self.version = int(match[1]), int(match[2]), int(match[3] or 0)
        self.prerelease = (match[4], int(match[5])) if match[4] else None

    def _rank(self) -> Any:
        return self.version, self.prerelease is None, self.prerelease

    def __str__(self) -> str:
        numbers = self.version if self.version[2] else self.version[:2]
        return ".".join(map(str, numbers)) + "".join(map(str, self.prerelease or ()))
