"""What the names in a piece of code stand for."""

from __future__ import annotations

from typing import NamedTuple

from .model import Check, Guard, Name


class Binding(NamedTuple):
    #: None for anything that is not a dependency's.
    name: Name | None = None
    #: Set if the value depends on a check, or is the result of one.
    guard: Guard | None = None
    #: Set if the value can be worked out from versions alone.
    value: Check | None = None


UNKNOWN = Binding()


class Class(NamedTuple):
    """A class whose only base is a dependency's, so that `super()` is known."""

    identifier: str
    base: Name


class Scope:
    def __init__(self, parent: Scope | None = None, *, is_class: bool = False, within: Class | None = None) -> None:
        self.parent, self.is_class = parent, is_class
        self.within = within
        self.bindings: dict[str, Binding] = {}
        #: The names that `global` gives to the module.
        self.shared: set[str] = set()

    def inner(self) -> Scope:
        """For a function or a comprehension, which does not see a class's names."""
        parent = self
        while parent.is_class and parent.parent:
            parent = parent.parent
        return Scope(parent, within=self.within)

    def look_up(self, identifier: str) -> Binding:
        scope: Scope | None = self
        while scope is not None:
            if identifier in scope.bindings:
                return scope.bindings[identifier]
            scope = scope.parent
        return UNKNOWN

    def bind(self, identifier: str, binding: Binding, in_branch: bool = False, guard: Guard | None = None) -> None:
        """In a branch, a second meaning does not replace the first: either may hold."""
        scope = self
        while identifier in self.shared and scope.parent:
            scope = scope.parent
        earlier = scope.bindings.get(identifier) if in_branch or guard else None
        if earlier and earlier.name != binding.name:
            binding = Binding(earlier.name or binding.name, guard) if guard else UNKNOWN
        elif in_branch or guard:
            binding = binding._replace(value=None) if identifier in scope.bindings else binding
        scope.bindings[identifier] = binding
