from __future__ import annotations

import sys

from compatshim import Changes, Patch, Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def version_module() -> Any:
    __import__("distutils.version")
    return sys.modules["distutils.version"]


def apply(changes: Changes, _: Any) -> None:
    changes.after_import("distutils", lambda distutils: changes.supply_lazily(distutils, "version", version_module))


def reproduce() -> None:
    from importlib.util import find_spec

    if find_spec("distutils") is None:
        raise Unavailable("distutils is not installed")
    import distutils  # type: ignore[import-not-found,import-untyped,unused-ignore]

    assert distutils.version.LooseVersion("1.10") > "1.9"  # type: ignore[attr-defined,unused-ignore]


PATCH = Patch(
    "python.distutils_attribute",
    fault="Code such as `torch.utils.tensorboard` before torch 1.11 uses `distutils.version` without importing it. "
    "setuptools did that for it until 59.6.",
    fix="Imports it at that moment.",
    remedy="Write `import distutils.version` first.",
    link="https://github.com/pytorch/pytorch/issues/69894",
    symptoms=[r"module '(setuptools\._)?distutils' has no attribute 'version'"],
    releases=">=3.8",
    apply=apply,
    reproducer=reproduce,
)
