"""Follows a name that a release lost to the addresses where its definition lives on."""

from __future__ import annotations

import functools
import sys

from .evidence import arguments_keep_their_meaning, is_not_replaced, points_to, same_definition
from .recordings import Address, Recording, Thing, history, is_public
from .releases import DISTRIBUTIONS


def last_loss(package: str, address: Address) -> int | None:
    """The index of the release that lost the name, the last time that one did."""
    had, loss = False, None
    for index, recording in enumerate(history(package)):
        if had and recording.lacks(address):
            had, loss = False, index
        had = had or recording.get(address) is not None
    return loss


def heirs_in(new: Recording, old: Thing, name: str, hints: set[str]) -> list[Address]:
    """The addresses at which the release `new` has the object that an earlier release called `name`."""
    if old.kind in ("literal", "module") or old.facts.get("type") == "object":
        return []
    aliases = [it for it in old.addresses if old.recording.offers(it)]
    kept = [it for it in aliases if (heir := new.get(it)) and is_not_replaced(old, heir)]
    moved = []
    for spelling in sorted({name.lstrip("_"), *hints}):
        for address in new.called.get(spelling, ()):
            # What stood beside the old definition is a sibling, such as a 2-D twin, unless the old one forwards to it.
            is_new = old.recording.get(address) in (None, old) or spelling in hints
            if is_new and same_definition(old, new.get(address), renamed=spelling != name.lstrip("_")):
                moved.append(address)
    return kept + moved


@functools.cache
def successors(package: str, address: Address, loss: int) -> tuple[Address, ...]:
    """Where the name's definition is in the release that lost it, which is history(package)[loss]."""
    recordings = history(package)
    versions = [(index, thing) for index in range(loss) if (thing := recordings[index].get(address))]
    last = versions[-1][1]
    # A name usually spends its last releases as a stub that warns and forwards, so older bodies count as well.
    hints = {word for word in [*last.words, last.facts.get("advice", "").rpartition(".")[2]] if word[:1].isalpha()}
    hints = hints if len(last.words) < 40 else {last.facts.get("advice", "").rpartition(".")[2]}
    hints = hints if is_public(address.name) else set()
    for index, thing in reversed(versions):
        found = set()
        for heir in heirs_in(recordings[index + 1], thing, address.name, hints):
            same_name = heir.name.lstrip("_") == address.name.lstrip("_")
            if heir == address or not (thing is last or same_name or points_to(last, heir.name)):
                continue
            for it in [heir] if index + 1 == loss else follow(package, heir, index + 1, loss - 1):
                if recordings[loss].get(it):
                    found.add(it)
                else:  # It moved on in the same release.
                    found.update(heirs_in(recordings[loss], recordings[loss - 1].get(it), it.name, set()))
        if found:
            # A module that only uses the name may come to mean something else by it.
            aliases = {alias for it in found for alias in recordings[loss].get(it).addresses}
            return tuple(sorted(set(filter(recordings[loss].offers, aliases)) or found))
    return ()


@functools.cache
def follow(package: str, address: Address, start: int, end: int) -> tuple[Address, ...]:
    """Where what release number `start` has at this address is in release number `end`."""
    recordings = history(package)
    for index in range(start + 1, end + 1):
        if recordings[index].lacks(address):
            heirs = successors(package, address, index)
            return tuple(sorted({it for heir in heirs for it in follow(package, heir, index, end)}))
    return (address,) if recordings[end].get(address) else ()


def homes(package: str, address: Address, loss: int, latest: int | None = None) -> list[Address]:
    """Its addresses, best first, in the newest release that has the definition, up to number `latest`."""
    recordings = history(package)
    heirs = successors(package, address, loss)
    for end in range(latest or len(recordings) - 1, loss - 1, -1):
        newest = recordings[end]
        things = {newest.get(it) for heir in heirs for it in follow(package, heir, loss, end)}
        things = {thing for thing in things if still_fits(package, address, loss, thing)}

        def rank(it: Address, end: int = end) -> tuple[object, ...]:
            gaps = sum(recording.lacks(it) for recording in recordings[loss:end])
            meant = recordings[end].offers(it)
            return not meant, gaps, it.name != address.name, not is_public(".".join(it)), len(str(it)), it

        if things:
            return sorted({it for thing in things for it in thing.addresses if it != address}, key=rank)
    return []


def still_fits(package: str, address: Address, loss: int, heir: Thing) -> bool:
    """An heir may have changed its signature since. The old name is given only to one that some old call fits."""
    versions = [thing for recording in history(package)[:loss] if (thing := recording.get(address))]
    return any(
        arguments_keep_their_meaning(old, heir) or is_relabelling(old, heir) for old in versions if not is_stub(old)
    ) or all(map(is_stub, versions))


def is_stub(thing: Thing) -> bool:
    return thing.parameters is not None and not thing.positional and len(thing.parameters) == 2


def is_relabelling(old: Thing, new: Thing) -> bool:
    """Parameters got other names, but none moved."""
    before, after = old.positional, new.positional
    moved = any(name in after and after.index(name) != place for place, name in enumerate(before))
    required = [sum(not it.default for it in thing.parameters or ()) for thing in (old, new)]
    return not moved and required[0] == required[1]


def foreign_home(package: str, address: Address, loss: int) -> str | None:
    """The address of what the package only passed on from another: `scipy.zeros` was NumPy's."""
    versions = [thing for recording in history(package)[:loss] if (thing := recording.get(address))]
    first = versions[0]
    owner = first.home.partition(".")[0] or ("numpy" if address.module == "scipy" else package)
    if owner == package or len({thing.name for thing in versions if thing.name}) > 1:
        return None
    if owner in sys.stdlib_module_names:
        if first.kind == "module":
            return first.home
        exists = hasattr(sys.modules.get(first.home), first.name) and all(it.is_foreign for it in versions)
        return f"{first.home}:{first.name}" if exists else None
    for recording in history(owner) if owner in DISTRIBUTIONS else ():
        for candidate in sorted(recording.called.get(address.name, ()), key=lambda it: len(it.module)):
            thing = recording.get(candidate)
            is_same = all(thing.facts.get(key) == first.facts.get(key) for key in ("home", "name", "type", "value"))
            if is_same and is_public(".".join(candidate)):
                newest, lost = history(owner)[-1], last_loss(owner, candidate)
                heirs = [candidate] if newest.get(candidate) or not lost else homes(owner, candidate, lost)
                return str(heirs[0]) if heirs and newest.get(heirs[0]) else None
    return None
