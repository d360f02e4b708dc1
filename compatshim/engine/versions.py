"""The version detector, and the gate that it feeds."""

from __future__ import annotations

import re
import sys
from typing import Any

from .activation import INTERPRETER
from .declaration import Patch, Unavailable

_NUMBER = r"\d+(?:\.\d+)*"


def detect(target: str) -> str | None:
    """The version that the imported package gives for itself."""
    if target == INTERPRETER:
        return "{}.{}.{}".format(*sys.version_info)
    version = getattr(sys.modules.get(target.partition(".")[0]), "__version__", None)
    return None if version is None else str(version)


def release(version: str | None) -> tuple[int, ...] | None:
    """The release that a build belongs to: 2.1.0a0+32f93b1 is (2, 1, 0). None if there is no telling."""
    found = re.match(rf"\s*v?({_NUMBER})(?:$|[.+_-]|a|b|rc)", version or "")
    if not found:
        return None
    numbers = tuple(map(int, found.group(1).split(".")))
    return numbers + (0,) * (3 - len(numbers))


def satisfies(numbers: tuple[int, ...], specifier: str) -> bool:
    # Plain bounds are compared here: importing packaging would add a sixth to `import numpy`.
    bounds = [re.fullmatch(rf"\s*(>=|<)\s*({_NUMBER})\s*", clause) for clause in specifier.split(",")]
    if all(bounds):
        return all((numbers >= (release(bound[2]) or ())) == (bound[1] == ">=") for bound in bounds if bound)
    from packaging.specifiers import SpecifierSet

    return SpecifierSet(specifier).contains(".".join(map(str, numbers)))


def gate(patch: Patch, module: Any) -> tuple[bool, str]:
    """Whether this release needs the patch, and why."""
    version = None if patch.early else detect(patch.target)
    subject = f"{patch.target} {version}" if version else patch.target
    numbers = release(version)
    if patch.releases and not patch.early:
        if numbers is None and patch.probe is None:
            return False, f"cannot tell whether {subject} is {patch.releases}"
        if numbers is not None and not satisfies(numbers, patch.releases):
            return False, f"{subject} is not {patch.releases}"
    try:
        if patch.probe is not None and not patch.probe(module):
            return False, f"{subject} does not have the fault"
    except Unavailable as missing:
        return False, str(missing)
    return True, f"{subject} has the fault"
