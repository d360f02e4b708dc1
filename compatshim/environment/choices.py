"""What the user has asked for and what running has shown, beyond the project's own files. The lock remembers it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Rejected(NamedTuple):
    """A release that was tried here, and does not work."""

    version: str
    reason: str
    #: Whether to go on to later releases, or back to earlier ones.
    later: bool = True


@dataclass(frozen=True)
class Choices:
    torch: str = ""
    python: str = ""
    build: bool = False
    #: Whether that includes extensions which the script is unlikely to need. It is not remembered.
    build_all: bool = True
    #: The requirements of --with, and the names of --without.
    added: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    #: Requirements that a failure or a build has shown, each with the reason.
    learned: dict[str, str] = field(default_factory=dict)
    rejected: dict[str, Rejected] = field(default_factory=dict)
    #: As in compatshim.json, but for what the plan decides.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Whether `try` starts the program under torch's launcher. It is not remembered.
    launch: bool = False
