"""Reads what surface.py wrote."""

from __future__ import annotations

import functools
import json
from collections import defaultdict
from typing import Any, NamedTuple

from .record import record_missing, recording_path
from .releases import releases_of

POSITIONAL_ONLY, EITHER, STAR, KEYWORD_ONLY, DOUBLE_STAR = range(5)


class Address(NamedTuple):
    module: str
    name: str

    def __str__(self) -> str:
        return f"{self.module}:{self.name}"


class Parameter(NamedTuple):
    name: str
    kind: int
    default: str


def is_public(dotted: str) -> bool:
    return not any(part.startswith("_") for part in dotted.split("."))


class Thing:
    """One object of one release. Two addresses that held the same object give the same Thing."""

    def __init__(self, recording: Recording, facts: dict[str, Any]) -> None:
        self.recording, self.facts = recording, facts
        self.kind: str = facts["kind"]
        self.home: str = facts.get("home", "")
        self.name: str = facts.get("name", "")
        self.addresses: list[Address] = []

    @property
    def is_foreign(self) -> bool:
        return self.home.partition(".")[0] not in ("", self.recording.package)

    @functools.cached_property
    def bases(self) -> list[Thing]:
        return [self.recording.things[index] for index in self.facts.get("bases", ())]

    @functools.cached_property
    def own_members(self) -> dict[str, Thing]:
        return {name: self.recording.things[index] for name, index in self.facts.get("members", {}).items()}

    @functools.cached_property
    def members(self) -> dict[str, Thing]:
        return {name: member for owner in [*self.bases[::-1], self] for name, member in owner.own_members.items()}

    @functools.cached_property
    def words(self) -> frozenset[str]:
        """What its code names; for a class, what its methods do."""
        words = {*self.facts.get("words", ()), *self.own_members, *(base.name for base in self.bases[:1])}
        return frozenset(words.union(*(member.facts.get("words", ()) for member in self.own_members.values())))

    @property
    def called(self) -> dict[str, Any]:
        """The facts of the function that a call reaches."""
        if self.kind == "class":
            return self.members["__init__"].facts if "__init__" in self.members else {}
        return self.facts

    @functools.cached_property
    def parameters(self) -> list[Parameter] | None:
        """Without self. None if they are unknown."""
        if "parameters" not in self.called:
            return None
        parameters = [Parameter(*parameter) for parameter in self.called["parameters"]]
        return parameters[1:] if parameters and parameters[0].name in ("self", "cls") else parameters

    @property
    def positional(self) -> list[str]:
        return [parameter.name for parameter in self.parameters or () if parameter.kind <= EITHER]

    def takes(self, kind: int) -> bool:
        return any(parameter.kind == kind for parameter in self.parameters or ())


class Recording:
    def __init__(self, package: str, release: str) -> None:
        surface = json.loads(recording_path(package, release).read_text())
        self.package, self.release = package, release
        self.minor = ".".join(release.split(".")[:2])
        self.things = [Thing(self, facts) for facts in surface["objects"]]
        self.exported = {module: set(names) for module, names in surface["exported"].items()}
        self.packages, self.broken = set(surface["packages"]), set(surface["broken"])
        self.modules: dict[str, dict[str, Thing]] = {}
        #: By name, without leading underscores.
        self.called: dict[str, list[Address]] = defaultdict(list)
        for module, names in surface["modules"].items():
            self.modules[module] = {name: self.things[index] for name, index in names.items()}
            for name, thing in self.modules[module].items():
                if thing.facts.get("type") == "object":  # All the names that were not loaded share one placeholder.
                    thing = self.modules[module][name] = Thing(self, thing.facts)
                thing.addresses.append(Address(module, name))
                self.called[name.lstrip("_")].append(Address(module, name))

    def get(self, address: Address) -> Thing | None:
        return self.modules.get(address.module, {}).get(address.name)

    def lacks(self, address: Address) -> bool:
        """A module that did not import may well have the name."""
        return self.get(address) is None and address.module not in self.broken

    def lacks_module(self, module: str) -> bool:
        return module not in self.modules and module not in self.broken

    def offers(self, address: Address) -> bool:
        """Whether the module means to offer the name, and does not just use it."""
        thing = self.get(address)
        if thing is None:
            return False
        is_listed, in_package = address.name in self.exported.get(address.module, ()), address.module in self.packages
        if thing.home in ("__future__", "typing") or (thing.kind == "module" and thing.home == ".".join(address)):
            return False
        if thing.kind == "module" or (thing.is_foreign and not thing.home.startswith("lightning")):
            # SciPy's retired modules list all that they ever imported.
            return is_listed and in_package
        if thing.kind == "literal":
            return is_listed or (address.name.isupper() and address.module not in self.exported)
        return is_listed or in_package or f"{thing.home}.".startswith(f"{address.module}.")


@functools.cache
def history(package: str) -> list[Recording]:
    """Oldest first. A package's tables may need another's history, since `scipy.zeros` was NumPy's."""
    record_missing([package])
    return [Recording(package, release) for release in releases_of(package)]
