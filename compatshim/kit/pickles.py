"""Brings modules that an older release pickled up to date as they are loaded."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Mapping

if TYPE_CHECKING:
    from ..engine.changes import Changes

    #: From a module's saved state to the attributes that must be added or replaced.
    Upgrade = Callable[[Mapping[str, Any]], Mapping[str, Any]]


def upgrade_on_unpickle(changes: Changes, upgrades: Mapping[type, Upgrade]) -> None:
    """Each upgrade serves a subclass of `torch.nn.Module` and its subclasses, and must leave a current state alone."""

    def changed(module: Any, state: Any) -> dict[str, Any]:
        classes = [cls for cls in type(module).__mro__ if cls in upgrades] if isinstance(state, dict) else []
        found = {name: value for cls in reversed(classes) for name, value in upgrades[cls](state).items()}
        # A subclass may serve the name itself, as a property or a constant.
        return {name: value for name, value in found.items() if name in state or not hasattr(type(module), name)}

    def set_state(stock: Any, module: Any, state: dict[str, Any]) -> None:
        stock(module, {**state, **changed(module, state)})

    # Where a class has a __setstate__ of its own, that may fill in other values first.
    for holder in {next(base for base in cls.__mro__ if "__setstate__" in vars(base)) for cls in upgrades}:
        changes.wrap(holder, "__setstate__", when=changed, fix=set_state)


def gained(cls: type, **old_values: Any) -> Upgrade:
    """Adds attributes that the class has gained. Each value keeps the old behaviour, or is a function of the state."""

    def upgrade(state: Mapping[str, Any]) -> dict[str, Any]:
        held = {*state, *state.get("_parameters", ()), *state.get("_buffers", ()), *state.get("_modules", ())}
        absent = {name: value for name, value in old_values.items() if name not in held and _uses(cls, name)}
        return {name: value(state) if callable(value) else value for name, value in absent.items()}

    return upgrade


def _uses(cls: type, attribute: str) -> bool:
    """Whether this release's class uses the attribute, so that a copy of a fresh module gains nothing."""
    import inspect

    methods = (inspect.unwrap(member) for member in vars(cls).values() if inspect.isfunction(member))
    return any(attribute in method.__code__.co_names for method in methods)
