"""Rows for the modules and the names in modules that a package lost."""

from __future__ import annotations

from collections import Counter
from typing import Iterator

from . import choices
from .recordings import Address, Recording, history, is_public
from .rows import Row, removed
from .successors import foreign_home, homes, last_loss, still_fits


def wanted_names(package: str) -> dict[str, set[str]]:
    """By module: the names that any release offered, private functions and classes included."""
    wanted: dict[str, set[str]] = {}
    for recording in history(package):
        for module, names in recording.modules.items():
            if choices.is_imported_by_users(module):
                wanted.setdefault(module, set())
                for name, thing in names.items():
                    address = Address(module, name)
                    is_meant = recording.offers(address) if is_public(name) else thing.home == module
                    if is_meant or choices.is_known(address):
                        wanted[module].add(name)
    return wanted


def last_with(package: str, address: Address, loss: int) -> Recording:
    return next(recording for recording in history(package)[:loss][::-1] if recording.get(address))


def constant(package: str, address: Address, loss: int) -> str | None:
    """Its value, if it always had the same. A switch, an empty container or a path was there to be set."""
    things = [thing for recording in history(package)[:loss] if (thing := recording.get(address))]
    value, *others = {thing.facts.get("value", "None") for thing in things}
    is_setting = value in ("None", "[]", "{}", "True", "False") or "'/" in value
    return None if others or is_setting or choices.DESCRIBES_INSTALLATION.search(address.name) else f"={value}"


def module_loss(package: str, module: str) -> int | None:
    recordings = history(package)
    steps = range(len(recordings) - 1, 0, -1)
    return next(
        (i for i in steps if recordings[i].lacks_module(module) and not recordings[i - 1].lacks_module(module)), None
    )


def whole_successor(package: str, module: str, loss: int, found: dict[str, list[Address]]) -> str | None:
    """The module that most of this one's definitions went to, under their own names."""
    recordings = history(package)
    old, newest = next(it for it in recordings[:loss][::-1] if module in it.modules), recordings[-1]
    defined = [name for name in found if (thing := old.get(Address(module, name))) and thing.kind != "literal"]
    places = [home for name in defined for home in found[name] if home.name == name and newest.get(home)]
    if module in old.packages:
        places = [it for it in places if it.module.replace("_", "").split(".")[-1] == module.split(".")[-1]]
    else:
        places = [it for it in places if newest.get(it).home == it.module]
    for candidate, votes in Counter(it.module for it in places).most_common(1):
        contents = newest.modules[candidate]
        is_most = votes >= 0.6 * sum(bool(found[name]) for name in defined) and votes >= 0.3 * len(defined)
        is_far_bigger = len(contents) > 4 * len(old.modules[module]) + 20
        lasts = not any(recording.lacks_module(candidate) for recording in recordings[loss:])
        # These changed too much to be recognised alone, and come along with the rest.
        others = [name for name in defined if name in contents and not found[name]]
        fits = all(still_fits(package, Address(module, name), loss, contents[name]) for name in others)
        is_refused = any(choices.is_refused(Address(module, name)) for name in contents)
        if is_most and lasts and fits and not is_far_bigger and not is_refused:
            return candidate
    return None


def successors_of(package: str, address: Address, loss: int, found: list[Address]) -> list[str]:
    """One for the newest release, then one for each stretch of earlier releases that lack the others."""
    if choices.is_refused(address):
        return []
    if fixed := constant(package, address, loss) or foreign_home(package, address, loss):
        return [fixed]
    if not found or not history(package)[-1].get(found[0]):
        return []
    chosen = found[:1]
    for index in range(len(history(package)) - 1, loss - 1, -1):
        recording = history(package)[index]
        if all(recording.lacks(it) for it in [address, *chosen]):
            chosen += homes(package, address, loss, index)[:1]
    heir = history(package)[-1].get(found[0])
    if heir.is_foreign and heir.name and not history(package)[-1].offers(found[0]):
        chosen.insert(0, Address(heir.home, heir.name))  # Lightning moved much into packages of its own.
    return list(map(str, chosen))


def rows_of_module(package: str, module: str, names: set[str], by_hand: set[Address]) -> Iterator[Row]:
    """Its name rows and removed names, and its module row if it has a successor as a whole."""
    recordings = history(package)
    losses = {name: last_loss(package, Address(module, name)) for name in sorted(names)}
    losses = {name: loss for name, loss in losses.items() if loss}
    found = {name: homes(package, Address(module, name), loss) for name, loss in losses.items()}
    gone = module_loss(package, module)
    parent, _, child = module.rpartition(".")
    whole = None
    if gone and Address(parent, child) not in by_hand:
        whole = whole_successor(package, module, gone, {name: found[name] for name in found if losses[name] <= gone})
    if whole:
        yield Row(parent, "module", child, recordings[gone].minor, whole)
    for name, loss in losses.items():
        address = Address(module, name)
        came_along = [whole and recording.get(Address(whole, name)) for recording in recordings[loss:]]
        if address in by_hand or all(came_along):
            continue
        successors = successors_of(package, address, loss, found[name])
        for successor in successors:
            yield Row(module, "name", name, recordings[loss].minor, successor)
        is_missing = not successors and not recordings[-1].get(address) and not came_along[-1]
        if is_missing and (is_public(f"{module}.{name}") or choices.is_known(address)):
            had = last_with(package, address, loss)
            yield removed(module, name, recordings[loss], had, had.get(address))


def shares_its_name(package: str, module: str) -> bool:
    """Whether its parent had a function of the same name, which importing the module would replace."""
    address = Address(*module.rpartition(".")[::2])
    return any((thing := recording.get(address)) and thing.kind != "module" for recording in history(package))


def name_rows(package: str, by_hand: list[Row]) -> list[Row]:
    recordings = history(package)
    taken = {Address(row.section, row.subject) for row in by_hand if row.kind in ("name", "module", "removed")}
    aliased = [f"{row.section}.{row.subject}." for row in by_hand if row.kind == "module" and row.successor != "-"]
    wanted = {
        module: names for module, names in wanted_names(package).items() if not f"{module}.".startswith(tuple(aliased))
    }
    wanted = {
        module: names
        for module, names in wanted.items()
        if not (module_loss(package, module) and shares_its_name(package, module))
    }
    rows = [row for module, names in wanted.items() for row in rows_of_module(package, module, names, taken)]

    # A lost module comes back if it, or one below it, has more to offer than constants.
    mends = [
        row for row in rows if row.kind != "removed" and not row.successor.startswith("=") and is_public(row.subject)
    ]
    alive = {row.section for row in mends + by_hand if row.kind != "removed"}
    alive |= {f"{row.section}.{row.subject}" for row in mends + by_hand if row.kind == "module"}
    alive = {module.rsplit(".", cut)[0] for module in alive for cut in range(module.count(".") + 1)}
    lost = {module: loss for module in wanted if (loss := module_loss(package, module))}
    dead = lost.keys() - alive
    rows = [row for row in rows if row.section not in dead]
    taken |= {Address(row.section, row.subject) for row in rows if row.kind == "module"}
    for module, loss in lost.items():
        parent, _, child = module.rpartition(".")
        if Address(parent, child) in taken or parent in dead:
            continue
        if module in alive:
            rows.append(Row(parent, "module", child, recordings[loss].minor, "-"))
        elif recordings[-1].lacks_module(module) and is_public(module):
            rows.append(removed(parent, child, recordings[loss], recordings[loss - 1]))
    modules = {(row.section, row.subject) for row in rows if row.kind == "module"}
    return [row for row in rows if row.kind == "module" or (row.section, row.subject) not in modules]
