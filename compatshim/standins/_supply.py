"""Serves our own modules in the place of a package that is not installed."""

from __future__ import annotations

import sys

from ..engine.catalogue import own_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Mapping, NoReturn

    from compatshim import Changes

    Contents = Callable[[], Mapping[str, Any]]


def supply_package(
    changes: Changes, name: str, contents: Contents, submodules: Mapping[str, Contents], real: str
) -> None:
    """`real` is what to install for the rest of the package."""

    def refuse(attribute: str) -> NoReturn:
        raise AttributeError(f"module {name!r} has no attribute {attribute!r}: it {advice(name, _pip(real))}")

    def whole_package() -> Mapping[str, Any]:
        # These come first, as in a real package: a pickle names a class by its own module, and a function may
        # take the place of the submodule that it is named after.
        vars(sys.modules[name])["__getattr__"] = refuse
        for submodule, its_contents in submodules.items():
            changes.supply_module(f"{name}.{submodule}", its_contents)
            __import__(f"{name}.{submodule}")
        return contents()

    changes.supply_module(name, whole_package, package=True)


def names_of(module: str, names: str = "") -> dict[str, Any]:
    """Returns those names of one of our modules, such as "torch_scatter._scatter"; by default, its `__all__`."""
    source = own_module(module)
    return {name: getattr(source, name) for name in names.split() or source.__all__}


def needs_the_real(package: str, what: str, real: str = "") -> Callable[..., NoReturn]:
    """Returns a function that can be imported, and says how to get the real package when it is called."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise NotImplementedError(f"{package}.{what} {advice(package, real or _pip(package.replace('_', '-')))}")

    return refuse


def advice(package: str, real: str) -> str:
    return f"is not part of compatshim's stand-in for {package}. Install the real package: {real}"


def _pip(requirement: str) -> str:
    return f"pip install '{requirement}'"
