"""What a project says that it needs."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..patches import tables
from . import SetupError

_BUILD_LABEL = re.compile(r"(?<=\d)\+[\w.]+")  # As in torch==1.8.1+cu111.
_NEEDLESS_STAR = re.compile(r"([<>]=?\s*[\d.]*\d)\.\*")  # pip used to take >=5.1.*


class Need(NamedTuple):
    """Only parsed names and versions are kept, so no text of the project's can reach uv as an option."""

    name: str
    specifier: SpecifierSet
    #: Such as "requirements.txt:3", or the distribution that requires it.
    source: str
    extras: frozenset[str] = frozenset()
    marker: Marker | None = None
    #: Setup goes on without it, if it cannot be had.
    optional: bool = False
    #: The name in the project's file, if the table gave it another.
    alias: str = ""

    @property
    def pin(self) -> str | None:
        return next((it.version for it in self.specifier if it.operator in ("==", "===")), None)

    def __str__(self) -> str:
        return f"{self.name}{self.specifier}"


class Unused(NamedTuple):
    """A line of the project's that is shown and not acted on."""

    text: str
    reason: str


class Needs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.listed: list[Need] = []
        #: Versions for packages that something else asks for: from a constraints file, the README or an assert.
        self.hints: list[Need] = []
        #: Conda's names, which may mean another package on PyPI.
        self.conda: list[Need] = []
        #: The distributions that the project's instructions install with pip.
        self.named: set[str] = set()
        self.unused: list[Unused] = []
        self.files: list[str] = []
        #: Where the project's own packages lie, if it is meant to be installed.
        self.import_root: Path | None = None

    def read(self, file: Path) -> str:
        try:
            data = file.read_bytes()
        except OSError as error:
            raise SetupError(f"cannot read {file}: {error.strerror}") from None
        return "\n".join(data.decode(json.detect_encoding(data), errors="replace").splitlines())

    def label(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def add(self, text: str, source: str, to: list[Need] | None = None) -> None:
        if need := parse(text, source):
            (self.listed if to is None else to).append(need)
        elif "://" in text or text.startswith("git+"):
            self.skip(text, source, "an address is shown, not fetched; install it yourself if you trust it")
        else:
            self.skip(text, source, "this is no requirement")

    def skip(self, text: str, source: str, why: str) -> None:
        self.unused.append(Unused(re.sub(r"//[^/\s]*@", "//***@", text), f"{source}: {why}"))


def parse(text: str, source: str) -> Need | None:
    try:
        found = Requirement(_NEEDLESS_STAR.sub(r"\1", _BUILD_LABEL.sub("", text)))
    except InvalidRequirement:
        return None
    # uv would take a name such as x.whl for a file, and "===" takes any text.
    if found.url or found.name.endswith(tables.ARCHIVES):
        return None
    try:
        specifier = SpecifierSet(str(found.specifier).replace("===", "=="))
    except ValueError:
        return None
    written = canonicalize_name(found.name)
    name = tables.RENAMED.get(written, written)
    if written in tables.OTHER_VERSION_NUMBERS:
        specifier = SpecifierSet()
    return Need(name, specifier, source, frozenset(found.extras), found.marker, alias=written * (name != written))
