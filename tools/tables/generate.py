"""Writes a package's moves.rows, the patch that serves it, and removed.rows."""

from __future__ import annotations

import fnmatch
import re

from compatshim import Call
from compatshim.engine import catalogue
from compatshim.kit import release

from . import calls, choices, names, rows
from .recordings import Address, history
from .releases import DISTRIBUTIONS, MOVES_ONLY
from .rows import MARK, PATCHES, Row

PATCH_FILE = """{mark}
from compatshim import Patch
from compatshim.kit import beside, release, resolve


def reproduce() -> None:
    old = resolve("{old}")
    if (release(resolve("{package}:__version__")) or ()) >= {numbers}:
        assert old == resolve("{new}")


PATCH = Patch(
    "{package}.moves",
    fault="{distribution} has moved or renamed things that old code uses, or changed how they are called.",
    fix="Leads each old form to the same definition in the installed release.",
    remedy="Use the successor that `compatshim scan` names.",
    link="https://pypi.org/project/{distribution}/#history",
    releases=">={release}",
    rows=beside(__file__),
    reproducer=reproduce,
)
"""


def is_mended_by_hand(row: Row, by_hand: list[Row], declared: list[Call]) -> bool:
    """A callable has several addresses, so those rows are matched by their subject alone."""
    if row.kind in ("name", "module") or not ("." in row.subject or "(" in row.subject or row.kind == "positional"):
        return False
    if any(it.subject == row.subject for it in by_hand if it.kind not in ("name", "module")):
        return True
    function, _, keyword = f"{row.section}.{row.subject}".rstrip(")").partition("(")
    return any(keyword and call.keyword == keyword and fnmatch.fnmatch(function, call.name) for call in declared)


def error_for(row: Row) -> str:
    """What Python says of a name or a method that is missing."""
    owner, _, name = row.subject.rpartition(".")
    return (
        f"'{owner}' object has no attribute '{name}'" if owner else f"module '{row.section}' has no attribute '{name}'"
    )


def still_wanted(package: str, found: list[Row]) -> list[Row]:
    """Without the rows that handwritten patches have made needless, and those that choices.py rules out."""
    by_hand = rows.handwritten(package)
    patches = list(catalogue.own_patches(package, eras=False))
    declared = [call for patch in patches for call in patch.calls]
    symptoms = [re.compile(symptom) for patch in patches for symptom in patch.symptoms]
    taken = {(row.section, row.subject) for row in by_hand}
    return [
        row
        for row in found
        if (row.section, row.subject) not in taken
        and not is_mended_by_hand(row, by_hand, declared)
        and not (row.kind == "removed" and any(it.search(error_for(row)) for it in symptoms))
        and not choices.UNLISTED.fullmatch(f"{row.section}.{row.subject}")
    ]


def prune_tables(package: str) -> None:
    """The last step of `write_tables`, on the tables as they are. It needs no recordings."""
    for path in PATCHES / package / "moves.rows", PATCHES / package / "removed.rows":
        if path.exists():
            rows.write(path, still_wanted(package, rows.read(path)))


def example(package: str, mends: list[Row]) -> tuple[str, str, str]:
    """The release, old address and successor of the earliest move that every later release shows."""
    moves = [(row.release, row.section, row.subject, row.successor) for row in mends if row.kind == "name"]
    for row in mends:
        if row.kind == "module" and row.successor != "-":
            old = f"{row.section}.{row.subject}"
            had = next(it for it in history(package)[::-1] if old in it.modules)
            defined = [name for name, thing in had.modules[old].items() if thing.home in (old, row.successor)]
            kept = [name for name in defined if name in history(package)[-1].modules[row.successor]]
            moves += [(row.release, old, name, f"{row.successor}:{name}") for name in kept]
    # Its release becomes the patch's gate, so an early private name beats a later public one.
    moves.sort(key=lambda it: (release(it[0]), it[2][0] == "_", it[3][0] == "=", it))
    for since, module, name, successor in moves:
        later = [it for it in history(package) if release(it.release) >= release(since)]
        is_gone = all(name not in it.modules.get(module, ()) for it in later)
        stays = successor[1:].isdigit() or all(it.get(Address(*successor.partition(":")[::2])) for it in later)
        if is_gone and stays:
            return since, f"{module}:{name}", successor
    raise LookupError(f"{package} has no move that could serve as its reproducer")


def write_tables(package: str) -> None:
    found = names.name_rows(package, rows.handwritten(package))
    for row in calls.call_rows(package):
        if package in MOVES_ONLY and row.kind == "method":
            row = row._replace(kind="removed", successor=f"It is now `{row.successor[1:]}`.")
        found.append(row)
    found = still_wanted(package, found)
    mends = [row for row in found if row.kind != "removed"]
    folder = PATCHES / package
    rows.write(folder / "removed.rows", [row for row in found if row.kind == "removed"])
    for stale in folder.glob("moves.*"):
        stale.unlink()
    if mends:
        since, old, new = example(package, mends)
        rows.write(folder / "moves.rows", mends)
        write_patch(package, since, old, new)


def write_patch(package: str, since: str, old: str, new: str) -> None:
    facts = {"package": package, "distribution": DISTRIBUTIONS[package], "release": since, "old": old, "new": new}
    text = PATCH_FILE.format(mark=MARK, numbers=release(since), **facts)
    (PATCHES / package / "moves.py").write_text(text, encoding="utf-8")
