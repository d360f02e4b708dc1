"""Rows for the methods, keywords and positional arguments that surviving classes and functions lost."""

from __future__ import annotations

import ast
from typing import Iterator, NamedTuple

from . import choices
from .evidence import likeness, points_to, same_definition
from .recordings import DOUBLE_STAR, EITHER, KEYWORD_ONLY, STAR, Address, Thing, history, is_public
from .rows import Row, removed

#: The variables in which the libraries' decorators keep a renamed keyword's old and new name.
RENAMERS = [("old_arg_name", "new_arg_name"), ("old_name", "new_name"), ("old", "new"), ("deprecated_name", "new_name")]


class Subject(NamedTuple):
    """A function, class or method, with its version in each release that has it."""

    module: str
    name: str
    versions: list[Thing]


def best_addresses(package: str) -> dict[Thing, Address]:
    """For each of the newest release's public functions and classes, its oldest and then shortest address."""
    recordings = history(package)
    best = {}
    for thing in recordings[-1].things:
        public = [it for it in thing.addresses if is_public(".".join(it)) and choices.is_imported_by_users(it.module)]
        offered = [it for it in public if recordings[-1].offers(it)]
        is_copy_of_tensor = thing.facts.get("type") == "tensortype"
        if offered and thing.kind in ("class", "function") and not (thing.is_foreign or is_copy_of_tensor):
            best[thing] = min(
                offered,
                key=lambda it: (sum(r.lacks(it) for r in recordings), it.name != thing.name, len(it.module), it),
            )
    return best


def subjects(package: str) -> Iterator[Subject]:
    best = best_addresses(package)
    documented = {thing for thing, address in best.items() if not choices.is_base_only(address)}
    for thing, address in best.items():
        versions = [it for recording in history(package) if (it := recording.get(address)) and it.kind == thing.kind]
        if thing not in documented:
            continue
        yield Subject(*address, versions)
        # A method is listed under the most basic documented class that has it.
        bases = [base for base in thing.bases if base in documented or base.is_foreign]
        for name, member in thing.members.items():
            if (
                is_public(name)
                and member.kind != "class"
                and member.parameters
                and not any(base.members.get(name) is member for base in bases)
            ):
                methods = [it.members[name] for it in versions if name in it.members]
                yield Subject(address.module, f"{address.name}.{name}", methods)


def renamed_method(versions: list[Thing], name: str) -> str | None:
    """The member of the newest class that once was the same object, or that took over its body."""
    newest, last = versions[-1], next(it.members[name] for it in versions[::-1] if name in it.members)
    for old, new in zip(versions, versions[1:]):
        member = old.members.get(name)
        for other, heir in newest.members.items():
            if member and member.kind == heir.kind != "literal" and other in new.members and is_public(other):
                is_alias = old.members.get(other) is member and (last is member or points_to(last, other))
                took_over = other not in old.members and points_to(last, other)
                if is_alias or (took_over and same_definition(member, new.members[other], renamed=True)):
                    return other
    return None


def is_documented(thing: Thing) -> bool:
    offered = filter(thing.recording.offers, thing.addresses)
    return thing.is_foreign or any(is_public(".".join(it)) and not choices.is_base_only(it) for it in offered)


def method_rows(subject: Subject) -> Iterator[Row]:
    newest = subject.versions[-1]
    for old, new in zip(subject.versions, subject.versions[1:]):
        for name in old.members.keys() - new.members.keys() - newest.members.keys():
            holders = [base for base in old.bases if name in base.members and name not in old.own_members]
            if not is_public(name) or name.endswith("_request") or any(map(is_documented, holders)):
                continue
            if any(name in it.words for it in [newest, *newest.bases]) and old.members[name].kind != "function":
                continue  # Instances have it now.
            path = f"{subject.name}.{name}"
            heir = renamed_method(subject.versions, name)
            later = subject.versions[subject.versions.index(new) :]
            is_python = all(heir in it.members and it.members[heir].facts.get("type") == "function" for it in later)
            if is_python and not choices.is_refused(Address(subject.module, path)):
                yield Row(subject.module, "method", path, new.recording.minor, f".{heir}")
            else:
                yield removed(subject.module, path, new.recording, old.recording, old.members[name])


def forwarded_keywords(thing: Thing) -> dict[str, str]:
    """Old keyword -> new, where the library's own decorator passes the value on unchanged."""
    renames = {}
    for texts in thing.called.get("decorators", ()):
        settings = {name: ast.literal_eval(text) for name, text in texts.items()}
        renames.update(settings.get("kwarg_mapping") or {})
        if settings.get("mapping") is None and ("old_arg_name" not in settings or "mapping" in settings):
            renames.update(
                {settings[old]: settings[new] for old, new in RENAMERS if old in settings and new in settings}
            )
    return {old: new for old, new in renames.items() if isinstance(new, str)}


def keywords_of(thing: Thing) -> set[str]:
    named = {it.name for it in thing.parameters or () if it.kind in (EITHER, KEYWORD_ONLY)}
    return named | forwarded_keywords(thing).keys()


def relabelled_keywords(old: Thing, new: Thing) -> dict[str, str]:
    """Old keyword -> new, for an optional parameter that kept its place and default while the body stayed the same."""
    pairs = zip(old.parameters or (), new.parameters or ())
    renames = {
        before.name: after.name
        for before, after in pairs
        if before.default
        and before[1:] == after[1:]
        and before.name not in keywords_of(new)
        and after.name not in keywords_of(old)
    }
    words = frozenset(renames.get(word, word) for word in old.called.get("words", ()))
    return renames if len(words) > 8 and likeness(words, frozenset(new.called.get("words", ()))) == 1 else {}


def renames_of(subject: Subject) -> dict[str, str]:
    renames: dict[str, str] = {}
    for old, new in zip(subject.versions, subject.versions[1:]):
        renames.update({**relabelled_keywords(old, new), **forwarded_keywords(old)})
    renames = {old: renames.get(new, new) for old, new in renames.items()}
    return {old: new for old, new in renames.items() if new in keywords_of(subject.versions[-1])}


def may_wrap(subject: Subject) -> bool:
    """A wrapper costs a little on each call, cannot be put on a compiled class, and adds a frame and references."""
    if any({"getrefcount", "_getframe", "currentframe"} & version.words for version in subject.versions):
        return False
    is_python = all(version.called.get("type", "function") == "function" for version in subject.versions)
    return is_python and bool(choices.WRAPPED.match(f"{subject.module}:{subject.name}"))


def keyword_rows(subject: Subject, renames: dict[str, str]) -> Iterator[Row]:
    newest = subject.versions[-1]
    for old, new in zip(subject.versions, subject.versions[1:]):
        if new.parameters is None or newest.parameters is None or (new.takes(STAR) and not new.positional):
            continue
        for keyword in keywords_of(old) - keywords_of(new) - keywords_of(newest):
            path = f"{subject.name}({keyword})"
            if keyword in renames and may_wrap(subject) and not choices.is_refused(Address(subject.module, path)):
                successor = f"{renames[keyword]} {choices.CONVERTERS.get((keyword, renames[keyword]), '')}"
                yield Row(subject.module, "keyword", path, new.recording.minor, successor.strip())
            elif keyword in renames and not choices.is_refused(Address(subject.module, path)):
                yield Row(subject.module, "removed", path, new.recording.minor, f"It is now `{renames[keyword]}`.")
            elif is_public(keyword) and not (newest.takes(DOUBLE_STAR) or newest.called.get("decorators")):
                yield removed(subject.module, path, new.recording, old.recording)


def positional_rows(subject: Subject, renames: dict[str, str]) -> Iterator[Row]:
    """Arguments that became keyword-only. A place counts only while every release gave it the same meaning."""
    newest = subject.versions[-1]
    if not may_wrap(subject) or newest.takes(STAR) or not newest.takes(KEYWORD_ONLY) or newest.called.get("decorators"):
        return
    orders = [[renames.get(name, name) for name in version.positional] for version in subject.versions]
    order = list(newest.positional)
    while True:
        meanings = {names[len(order)] for names in orders if len(names) > len(order)}
        if len(meanings) != 1 or not meanings <= keywords_of(newest) - set(order):
            break
        order += meanings
    if len(order) > len(newest.positional):
        # While a decorator only warns about the old call, the release still takes it.
        lenient = [it for it in subject.versions if len(it.positional) >= len(order) or it.called.get("decorators")]
        strict = subject.versions[subject.versions.index(lenient[-1]) + 1]
        # A value that needs converting keeps its old name, so that the keyword's own row converts it.
        old_names = {new: old for old, new in renames.items() if (old, new) in choices.CONVERTERS}
        names = ",".join(old_names.get(name, name) for name in order)
        yield Row(subject.module, "positional", subject.name, strict.recording.minor, names)


def at_their_homes(subject: Subject, rows: list[Row]) -> Iterator[Row]:
    """A package that loads its modules on demand would load them all if its own names were wrapped."""
    top = subject.name.partition(".")[0]
    for row in rows:
        if row.kind == "removed" or subject.module.partition(".")[0] not in choices.LOADED_ON_DEMAND:
            yield row
            continue
        recordings = history(subject.module.partition(".")[0])
        for recording in recordings[[it.minor for it in recordings].index(row.release) :]:
            thing = recording.get(Address(subject.module, top))
            if thing and recording.get(Address(thing.home, top)) is thing:
                yield row._replace(section=thing.home)


def call_rows(package: str) -> Iterator[Row]:
    for subject in subjects(package):
        renames = renames_of(subject)
        rows = [*method_rows(subject), *keyword_rows(subject, renames), *positional_rows(subject, renames)]
        yield from at_their_homes(subject, rows)
