"""Reads tables of mechanical changes. docs/writing-a-patch.md gives the format."""

from __future__ import annotations

import os
import sys

from . import versions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

KINDS = ("name", "module", "method", "keyword", "positional", "removed")
#: As a successor: there is none.
NOTHING = "-"


def beside(file: str, *names: str) -> list[str]:
    """The tables of these names in a file's folder; by default the one named after the file. Pass `__file__`."""
    return [os.path.join(os.path.dirname(file), name) for name in names] or [os.path.splitext(file)[0] + ".rows"]


def resolve(address: str) -> Any:
    """The object at "module" or "module:attribute.path", or the Python literal after "="."""
    if address.startswith("="):
        import ast

        return ast.literal_eval(address[1:])
    module, _, attributes = address.partition(":")
    __import__(module)
    found = sys.modules[module]
    for attribute in attributes.split(".") if attributes else ():
        found = getattr(found, attribute)
    return found


class Row:
    """One change.

    kind       one of KINDS
    module     where the old form was
    subject    a name, "Class.name" or "callable(keyword)"
    release    the first release without the old form, or "<" and the first one with the new form
    successor  what stands for it now; its meaning depends on the kind
    """

    def __init__(self, module: str, line: str) -> None:
        fields = line.split(None, 3)
        if len(fields) < 4 or fields[0] not in KINDS or versions.release(fields[2].lstrip("<")) is None:
            raise ValueError(f"a row is `kind subject release successor`; [{module}] has {line.strip()!r}")
        self.module = module
        self.kind, self.subject, self.release = fields[:3]
        self.successor = fields[3].strip()

    @property
    def name(self) -> str:
        """The old form in full, such as "numpy.percentile(interpolation)"."""
        return f"{self.module}.{self.subject}"

    @property
    def releases(self) -> str:
        """A specifier for the releases that lack the form."""
        return self.release if self.release.startswith("<") else f">={self.release}"

    @property
    def keyword(self) -> str:
        return self.subject.partition("(")[2].rstrip(")")

    @property
    def last_release(self) -> tuple[str, str] | None:
        """The distribution and the release that still had a `removed` name, if the row ends with them."""
        words = self.successor.split()
        name, _, version = words[-3].partition("==") if words[-2:] == ["has", "it."] else ("", "", "")
        return (name, version) if version else None

    def locate(self, module: Any) -> tuple[Any, str]:
        """The module or class that holds the subject, and its name there. None if this release lacks the class."""
        *path, name = self.subject.partition("(")[0].split(".")
        owner = module
        for part in path:
            owner = getattr(owner, part, None)
        return owner, name

    def is_due(self, target: str) -> bool:
        """Whether the imported release of `target` is one of those."""
        numbers = versions.release(versions.detect(target))
        return numbers is not None and versions.satisfies(numbers, self.releases)

    def __repr__(self) -> str:
        return f"<Row {self.kind} {self.name}>"


class Table:
    """Kept as text, and cut only into sections: the cost of an import must not grow with the number of rows."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            text = "\n" + file.read().decode().lstrip("\ufeff")
        self.sections: dict[str, str] = {}
        for section in text.split("\n[")[1:]:
            module, _, lines = section.partition("]")
            self.sections[module] = self.sections.get(module, "") + lines + "\n"

    def lines(self, module: str, word: str = "") -> Iterator[str]:
        """The rows of a section that hold `word`, unparsed."""
        text = self.sections.get(module, "")
        position = 0
        while position < len(text) and (found := text.find(word, position)) >= 0:
            position = text.index("\n", found) + 1
            line = text[text.rfind("\n", 0, found) + 1 : position].strip()
            if line and not line.startswith("#"):
                yield line

    def __iter__(self) -> Iterator[Row]:
        return (Row(module, line) for module in self.sections for line in self.lines(module))
