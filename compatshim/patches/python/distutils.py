from __future__ import annotations

import sys

from compatshim import Changes, Patch

from ...standins._supply import names_of, supply_package

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HELPERS = {
    "dir_util": "copy_tree mkpath remove_tree",
    "errors": "DistutilsError DistutilsFileError",
    "file_util": "copy_file",
    "spawn": "find_executable",
    "sysconfig": "get_config_var get_config_vars get_python_inc get_python_lib get_python_version",
    "util": "get_platform strtobool",
}


def apply(changes: Changes, _: Any) -> None:
    submodules: dict[str, Any] = {
        module: lambda names=names: names_of("python._distutils_helpers", names) for module, names in HELPERS.items()
    }
    submodules["version"] = lambda: names_of("python._distutils_version")
    supply_package(changes, "distutils", dict, submodules, real="setuptools")


def reproduce() -> None:
    from distutils.util import strtobool  # type: ignore[import-not-found,import-untyped,unused-ignore]
    from distutils.version import LooseVersion  # type: ignore[import-not-found,import-untyped,unused-ignore]

    assert LooseVersion("1.10") > LooseVersion("1.9") and strtobool("yes") == 1


PATCH = Patch(
    "python.distutils",
    fault="Python 3.12 removed `distutils`.",
    fix="Where setuptools does not carry it, supplies `distutils.version`, `strtobool`, `find_executable`, the "
    "functions that copy files and folders, and those that give Python's paths. Nothing that builds packages.",
    remedy="Use `packaging.version`, `shutil` and `sysconfig`, or install setuptools.",
    link="https://peps.python.org/pep-0632/",
    symptoms=[r"No module named 'distutils"],
    releases=">=3.12",
    probe=lambda _: "_distutils_hack" not in sys.modules,  # With that, setuptools serves its own copy.
    apply=apply,
    reproducer=reproduce,
)
