"""The version detector, and the gate that it feeds."""

from __future__ import annotations

import sys

from . import state
from .declaration import Patch, Unavailable


def detect(target: str) -> str | None:
    """The version that the imported package gives for itself."""
    name = target.partition(".")[0]
    if name == state.INTERPRETER:
        return "{}.{}.{}".format(*sys.version_info)
    attribute = state.packages[name].version if name in state.packages else "__version__"
    version = getattr(sys.modules.get(name), attribute, None)
    return None if version is None else str(version)


def release(version: str | None) -> tuple[int, ...] | None:
    """The release that a build belongs to: 2.1.0a0+32f93b1 is (2, 1, 0). None if there is no telling."""
    text = (version or "").strip().lstrip("v")
    suffix = text.lstrip("0123456789.")
    digits = text[: len(text) - len(suffix)]
    parts = digits.rstrip(".").split(".")
    is_build_label = not suffix or digits.endswith(".") or suffix.startswith(("+", "_", "-", "a", "b", "rc"))
    if not (all(parts) and is_build_label):
        return None
    return tuple(map(int, parts)) + (0,) * (3 - len(parts))


def satisfies(numbers: tuple[int, ...], specifier: str) -> bool:
    # Plain bounds are compared here: importing packaging would add a sixth to `import numpy`.
    for clause in specifier.replace(" ", "").split(","):
        bound = clause.lstrip("<>=")
        operator = clause[: len(clause) - len(bound)]
        if operator in (">=", "<") and bound.replace(".", "").isdigit():
            holds = (numbers >= (release(bound) or ())) == (operator == ">=")
        else:
            from packaging.specifiers import SpecifierSet

            holds = SpecifierSet(clause).contains(".".join(map(str, numbers)))
        if not holds:
            return False
    return True


def gate(patch: Patch, module: object) -> tuple[bool, str]:
    """Whether this release needs the patch, and why."""
    has_run = not (patch.early or patch.if_missing)
    version = detect(patch.target) if has_run else None
    subject = f"{patch.target} {version}" if version else patch.target
    numbers = release(version)
    if patch.releases and has_run:
        if numbers is None and patch.probe is None:
            return False, f"cannot tell whether {subject} is {patch.releases}"
        if numbers is not None and not satisfies(numbers, patch.releases):
            return False, f"{subject} is not {patch.releases}"
    try:
        if patch.probe is not None and not patch.probe(module):
            return False, f"{subject} does not have the fault"
    except Unavailable as missing:
        return False, str(missing)
    return True, f"{subject} is not installed" if patch.if_missing else f"{subject} has the fault"
