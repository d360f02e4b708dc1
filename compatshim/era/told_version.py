"""The behaviour, alike for each package, that tells old code the version of its time."""

from __future__ import annotations

from functools import partial

from ..engine import versions
from . import dates, session
from .behaviour import EXAMPLE_ERA, Behaviour
from .rules import OnCall, OnRead, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence


def version_behaviour(package: str, distribution: str, more: Sequence[tuple[str, str]] = ()) -> Behaviour:
    """`more` lists other (module, name) places that hold the version."""

    def told(found: Any) -> Any:
        assert session.era is not None
        version = session.era.version(package)
        # From 1.10 on, torch's version is a string that compares as a version does.
        return type(found)(version) if package == "torch" and not session.era.is_before("torch", "1.10") else version

    def told_by_metadata(stock: Any, name: str) -> Any:
        return partial(str, told("")) if name.lower().replace("_", "-") == distribution else None

    def is_newer(module: Any) -> bool:
        installed = versions.release(versions.detect(package)) or ()
        return session.era is None or installed[:2] > dates.numbers(session.era.version(package))[:2]

    def reads_it(node: Any, source: Any) -> bool:
        return bool(source.name(node) == f"{package}.__version__")

    rules: list[Rule] = [OnRead(module, name, told) for module, name in [(package, "__version__"), *more]]
    return Behaviour(
        f"{package}.era.version",
        changed="",
        then=f"`{package}.__version__` and `importlib.metadata.version` give the release of the era.",
        now=f"Checks of {package}'s version fail, or take a branch that was written for another release.",
        example=f"import {package}\nstr({package}.__version__)",
        old_value=repr(dates.parse_era(EXAMPLE_ERA).version(package)),
        remedy="Remove the check, or compare parsed versions.",
        rules=[*rules, OnCall("importlib.metadata", "version", told_by_metadata)],
        probe=is_newer,
        finds=[reads_it],
    )
