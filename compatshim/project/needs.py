"""What a project says that it needs."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from ..patches import known
from . import SetupError

_BUILD_LABEL = re.compile(r"(?<=\d)\+[\w.]+")  # As in torch==1.8.1+cu111.
_NEEDLESS_STAR = re.compile(r"([<>]=?\s*[\d.]*\d)\.\*")  # pip used to take >=5.1.*
_ARCHIVES = (".whl", ".zip", ".gz", ".tgz", ".tar", ".bz2", ".xz", ".zst", ".tbz", ".txz", ".tlz", ".lz", ".lzma")
_WHEEL = re.compile(r"/([A-Za-z][\w.]*)-(\d[\w.]*)[^/\s]*\.whl\b[^;]*(;.*)?")
_GIT_LINE = re.compile(r"(?:([\w.-]+)(?:\[.*\])?\s*@\s*)?git\+((?:https?|ssh|git|file)://\S+)")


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
        """Returns the one release that it allows. `==1.*` is a range."""
        return next((it.version for it in self.specifier if it.operator == "==" and "*" not in it.version), None)

    def applies_on(self, python: str, extra: str = "") -> bool:
        """Tells whether its marker holds on this platform, with that release of Python, such as 3.8."""
        here = {"python_version": python, "python_full_version": f"{python}.99", "extra": extra}
        return self.marker is None or self.marker.evaluate(here)

    def __str__(self) -> str:
        return f"{self.name}{self.specifier}"


class Origin(NamedTuple):
    """A dependency that is built from a git repository, or from a folder of the project."""

    name: str
    #: The repository's address, or the folder's path from the project.
    location: str
    source: str
    is_a_folder: bool = False
    revision: str = ""
    subdirectory: str = ""


class Unused(NamedTuple):
    """A line of the project's that is shown and not acted on."""

    text: str
    reason: str


class Needs:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.listed: list[Need] = []
        #: Versions for packages that something else asks for: from a lock, a constraints file or the code itself.
        self.constraints: list[Need] = []
        #: The same, from the README, scripts and Dockerfiles.
        self.hints: list[Need] = []
        #: What the README's own commands install.
        self.instructed: list[Need] = []
        self.origins: list[Origin] = []
        #: The repositories that the instructions install from.
        self.instructed_origins: list[Origin] = []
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
        if need := parse(text, source) or from_wheel_address(text, source):
            (self.listed if to is None else to).append(need)
        elif origin := from_git_line(text, source):
            self.origins.append(origin)
        elif "://" in text or text.startswith("git+"):
            self.skip(text, source, "an address is shown, not fetched; install it yourself if you trust it")
        else:
            self.skip(text, source, "this is no requirement")

    def skip(self, text: str, source: str, why: str) -> None:
        self.unused.append(Unused(without_passwords(text), f"{source}: {why}"))


def parse(text: str, source: str) -> Need | None:
    try:
        found = Requirement(_NEEDLESS_STAR.sub(r"\1", _BUILD_LABEL.sub("", text)))
    except InvalidRequirement:
        return None
    # uv would take a name such as x.whl for a file, and "===" takes any text.
    if found.url or found.name.endswith(_ARCHIVES):
        return None
    try:
        specifier = SpecifierSet(str(found.specifier).replace("===", "=="))
    except ValueError:
        return None
    written = canonicalize_name(found.name)
    facts = known.facts_of(written)
    if written in facts.nicknames:
        specifier = SpecifierSet()
    alias = "" if facts.name == written else written
    return Need(facts.name, specifier, source, frozenset(found.extras), found.marker, alias=alias)


def from_wheel_address(text: str, source: str) -> Need | None:
    """Returns the index's release of that name and version. An unknown name may be somebody else's there."""
    found = _WHEEL.search(unquote(text))
    need = parse(f"{found[1]}=={found[2]}{found[3] or ''}", source) if found else None
    return need if need and known.is_known(need.name) else None


def from_git_line(text: str, source: str) -> Origin | None:
    found = _GIT_LINE.match(text)
    if not found:
        return None
    address = urlsplit(found[2])
    path, _, revision = address.path.partition("@")
    options = {name: values[0] for name, values in parse_qs(address.fragment).items()}
    folder = options.get("subdirectory", "")
    last_part = re.sub(r"\.git$", "", path.rstrip("/").rpartition("/")[2])
    name = canonicalize_name(found[1] or options.get("egg", last_part).partition("[")[0])
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name) or not re.fullmatch(r"(\w[\w./+-]*)?", revision + folder):
        return None
    location = f"{address.scheme}://{address.netloc}{path}"
    return Origin(known.facts_of(name).name, location, source, revision=revision, subdirectory=folder)


def without_passwords(text: str) -> str:
    return re.sub(r"//[^/\s]*@", "//***@", text)
