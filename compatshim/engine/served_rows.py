"""Puts a table's rows into effect. A row that cannot be served is reported once, and fails alone."""

from __future__ import annotations

import sys

from . import reporting, supplies
from .changes import Changes
from .layers import MISSING
from .rows import NOTHING, Row, Table, resolve
from .supplies import SuppliedLoader, Supply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable


class ServedTable:
    def __init__(self, changes: Changes, target: str, path: str) -> None:
        self.changes, self.patch_id, self.target = changes, changes._patch_id, target
        self.table = Table(path)
        #: The rows that have been looked up, by module and name.
        self.supplies: dict[tuple[str, str], Supply] = {}

    def start(self) -> None:
        self.changes._add_modules(self.module_spec)
        for name in self.table.sections:
            self.changes.after_import(name, lambda module, name=name: self.attach(name, module))  # type: ignore[misc]

    def attach(self, name: str, module: Any) -> None:
        """Names wait for a look-up that misses. Methods and arguments have to be in place before their use."""
        text = self.table.sections[name]
        if "name" in text or "module" in text:
            self.changes._add_names(module, lambda attribute: self.supply(name, attribute))
        if "__path__" not in vars(module) and self.rows_of_kind(name, "module"):
            self.changes._add_names(module, self.path_for_imports)
        for row in self.rows_of_kind(name, "method"):
            self.attempt(row, lambda row: self.supply_method(module, row))
        signatures: dict[str, list[Row]] = {}
        for row in self.rows_of_kind(name, "keyword") + self.rows_of_kind(name, "positional"):
            if row.is_due(self.target):
                signatures.setdefault(row.subject.partition("(")[0], []).append(row)
        for rows in signatures.values():
            from .old_arguments import accept

            self.attempt(rows[0], lambda _, rows=rows: accept(self.changes, module, rows))  # type: ignore[misc]

    def path_for_imports(self, attribute: str) -> Supply | None:
        """A package that has become a plain module needs a `__path__` while one of its old modules is imported."""
        if attribute != "__path__":
            return None
        from . import caller

        return Supply(self.patch_id, list) if caller.function() == "_find_and_load_unlocked" else None

    def rows_of_kind(self, module: str, kind: str) -> list[Row]:
        rows = [self.parse(module, line) for line in self.table.lines(module, kind) if line.startswith(kind)]
        return [row for row in rows if row]

    def parse(self, module: str, line: str) -> Row | None:
        try:
            return Row(module, line)
        except ValueError as error:
            reporting.failure(f"{self.patch_id} has a row that cannot be read", error)
            return None

    def attempt(self, row: Row, step: Callable[[Row], Any]) -> Any:
        try:
            return step(row)
        except Exception as error:
            if row.is_due(self.target):  # On an earlier release the successor need not exist.
                reporting.failure(f"{self.patch_id} cannot serve {row.name}", error)
            return MISSING

    def rows_for(self, module: str, name: str) -> list[Row]:
        lines = [line for line in self.table.lines(module, name) if line.split(None, 2)[1:2] == [name]]
        return [row for line in lines if (row := self.parse(module, line))]

    def supply(self, module: str, name: str) -> Supply | None:
        if (module, name) not in self.supplies:
            rows = [row for row in self.rows_for(module, name) if row.kind in ("name", "module")]
            if not rows:
                return None
            self.supplies[module, name] = Supply(self.patch_id, lambda: self.attribute(rows), rows[0])
        return self.supplies[module, name]

    def attribute(self, rows: list[Row]) -> Any:
        names = [row for row in rows if row.kind == "name"]
        return self.successor(names) if names else supplies.submodule(rows[0].name)

    def successor(self, rows: list[Row]) -> Any:
        """Something that has moved more than once has a row for each address."""
        for row in rows[:-1]:
            try:
                return resolve(row.successor)
            except (AttributeError, ImportError):
                continue
        return self.attempt(rows[-1], lambda row: resolve(row.successor))

    def supply_method(self, module: Any, row: Row) -> None:
        owner, name = row.locate(module)
        if owner is None:
            return

        def successor(row: Row) -> Any:
            return _OtherAttribute(row.successor[1:]) if row.successor.startswith(".") else resolve(row.successor)

        self.changes._supply_attribute(owner, name, Supply(self.patch_id, lambda: self.attempt(row, successor), row))

    def module_spec(self, name: str) -> ModuleSpec | None:
        parent, _, child = name.rpartition(".")
        rows = [row for row in self.rows_for(parent, child) if row.kind == "module"]
        if not rows:
            return None
        loader = SuppliedLoader(Supply(self.patch_id, lambda: self.fill(rows), rows[0]))
        return loader.spec(name, is_package=bool(self.rows_of_kind(name, "module")))

    def fill(self, rows: list[Row]) -> dict[str, Any]:
        """An old module holds nothing itself: its successor answers for the names that have no row."""
        row = rows[0]
        successor = None if row.successor == NOTHING else self.successor(rows)
        if successor is MISSING:
            raise ModuleNotFoundError(f"No module named {row.name!r}", name=row.name)

        def find(name: str) -> Supply | None:
            if name == "__all__":
                return Supply(self.patch_id, lambda: self.public_names(row.name, successor), row)
            if name.startswith("__") or self.supply(row.name, name):
                return None
            return Supply(self.patch_id, lambda: _read(successor, name), row)

        self.changes._add_names(sys.modules[row.name], find)
        return {}

    def public_names(self, module: str, successor: Any) -> list[str]:
        inherited = getattr(successor, "__all__", None) or [name for name in dir(successor) if name[0] != "_"]
        own = [row.subject for row in self.rows_of_kind(module, "name") if row.subject[0] != "_"]
        return list(dict.fromkeys([*inherited, *own]))


def _read(module: Any, name: str) -> Any:
    try:
        return getattr(module, name)
    except AttributeError:
        return MISSING


class _OtherAttribute:
    """Reads another attribute of the same object, so that a subclass's override of it counts."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return getattr(owner if instance is None else instance, self.name)
