"""What can be done about a fault, as data. The commands print these, and `setup` and `try` apply them."""

from __future__ import annotations

from dataclasses import dataclass


class Action:
    pass


@dataclass(frozen=True)
class Install(Action):
    """Install a release that meets this requirement."""

    requirement: str


@dataclass(frozen=True)
class Move(Action):
    """Take the nearest other release of an installed distribution."""

    name: str
    later: bool = True


@dataclass(frozen=True)
class MatchTorch(Action):
    """Install the release of a distribution that was built for the installed torch."""

    name: str


@dataclass(frozen=True)
class Setting(Action):
    """Give a setting, such as `device`, this value."""

    name: str
    value: str


@dataclass(frozen=True)
class Launch(Action):
    """Start the program under torch's launcher."""


@dataclass(frozen=True)
class Build(Action):
    """Build the compiled code of the project and of its dependencies."""


@dataclass(frozen=True)
class SetUp(Action):
    """Let `setup` choose the releases, around this torch if one is named."""

    torch: str = ""
