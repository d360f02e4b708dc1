"""Names, versions and requirements, on packaging."""

from __future__ import annotations

import re
from typing import Any, Iterator

import packaging.markers
import packaging.requirements
import packaging.version

__all__ = (
    "Requirement RequirementParseError evaluate_marker parse_requirements parse_version safe_extra safe_name "
    "safe_version to_filename yield_lines"
).split()

parse_version = packaging.version.Version
RequirementParseError = packaging.requirements.InvalidRequirement


def safe_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", name)


def safe_version(version: str) -> str:
    try:
        return str(parse_version(version))
    except packaging.version.InvalidVersion:
        return safe_name(version.replace(" ", "."))


def safe_extra(extra: str) -> str:
    return re.sub(r"[^A-Za-z0-9.-]+", "_", extra).lower()


def to_filename(name: str) -> str:
    return name.replace("-", "_")


def evaluate_marker(text: str, extra: object = None) -> bool:
    return packaging.markers.Marker(text).evaluate()


def yield_lines(text: Any) -> Iterator[str]:
    """The lines that are neither blank nor comments, of a string, a file or any nesting of such."""
    if isinstance(text, str):
        yield from (line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#"))
    else:
        for part in text:
            yield from yield_lines(part)


class Requirement(packaging.requirements.Requirement):
    def __init__(self, requirement_string: str) -> None:
        super().__init__(requirement_string)
        self.unsafe_name, self.project_name = self.name, safe_name(self.name)
        self.key = self.project_name.lower()
        self.specs = [(clause.operator, clause.version) for clause in self.specifier]
        self.extras = tuple(map(safe_extra, self.extras))  # type: ignore[assignment]

    @staticmethod
    def parse(s: str) -> Requirement:
        (only,) = parse_requirements(s)
        return only

    def _identity(self) -> tuple[object, ...]:
        return self.key, self.url, self.specifier, frozenset(self.extras), str(self.marker)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Requirement) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __contains__(self, item: Any) -> bool:
        """For a distribution or a version."""
        if hasattr(item, "key"):
            return item.key == self.key and item.version in self
        return self.specifier.contains(item, prereleases=True)

    def __repr__(self) -> str:
        return f"Requirement.parse({str(self)!r})"


def parse_requirements(strs: Any) -> Iterator[Requirement]:
    pending = ""
    for line in yield_lines(strs):
        line = pending + line.partition(" #")[0]
        pending = line[:-1].strip() if line.endswith("\\") else ""
        if not pending:
            yield Requirement(line)
