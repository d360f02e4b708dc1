from __future__ import annotations

from compatshim import Changes, Patch

from ...standins._supply import names_of, supply_package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Old setuptools carried its own packaging, which libraries took from any of these places.
VENDOR_FOLDERS = "extern", "_vendor"
PACKAGING_MODULES = "markers", "requirements", "specifiers", "utils", "version"


def packaging_names() -> dict[str, Any]:
    return {"packaging": __import__("packaging", fromlist=PACKAGING_MODULES)}


def contents() -> dict[str, Any]:
    names = names_of("pkg_resources._stand_in")
    return {**names, **packaging_names(), "__all__": list(names)}


def vendor_folder(name: str) -> dict[str, Any]:
    import sys

    packaging = packaging_names()["packaging"]
    sys.modules[f"pkg_resources.{name}.packaging"] = packaging
    for module in PACKAGING_MODULES:
        sys.modules[f"pkg_resources.{name}.packaging.{module}"] = getattr(packaging, module)
    return {"packaging": packaging}


def apply(changes: Changes, _: None) -> None:
    submodules: dict[str, Any] = {name: lambda name=name: vendor_folder(name) for name in VENDOR_FOLDERS}
    supply_package(changes, "pkg_resources", contents, submodules, real="setuptools<81")


def reproduce() -> None:
    import pkg_resources

    assert pkg_resources.parse_version("1.10") > pkg_resources.parse_version("1.9")
    assert pkg_resources.get_distribution("wrapt>=1").project_name == "wrapt"


PATCH = Patch(
    "pkg_resources.missing",
    fault="setuptools 82 removed `pkg_resources`, and since Python 3.12 a new environment has no setuptools at all.",
    fix="Where it is not installed, supplies what libraries ask for as they are imported: versions, simple "
    "requirements, entry points and data files.",
    remedy="Use `importlib.metadata`, `importlib.resources` and `packaging`.",
    link="https://setuptools.pypa.io/en/latest/deprecated/pkg_resources.html",
    symptoms=[r"No module named 'pkg_resources"],
    if_missing=True,
    apply=apply,
    reproducer=reproduce,
)
