from __future__ import annotations

from compatshim import Changes, Patch, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, pkg_resources: Any) -> None:
    from .missing import packaging_names

    changes.supply_lazily(pkg_resources, "packaging", lambda: packaging_names()["packaging"])


def reproduce() -> None:
    from importlib.util import find_spec

    if find_spec("pkg_resources") is None:
        raise Unavailable("pkg_resources is not installed")
    from pkg_resources import packaging

    assert packaging.version.parse("1.10") > packaging.version.parse("1.9")


PATCH = Patch(
    "pkg_resources.packaging_name",
    fault="In setuptools 70, `from pkg_resources import packaging` fails.",
    fix="Supplies the installed packaging under that name.",
    remedy="Import `packaging.version` itself.",
    link="https://github.com/pypa/setuptools/issues/4385",
    symptoms=[r"cannot import name 'packaging' from 'pkg_resources'"],
    probe=lambda pkg_resources: "packaging" not in vars(pkg_resources),
    apply=apply,
    reproducer=reproduce,
)
