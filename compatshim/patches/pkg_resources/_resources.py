"""Data files beside a module, and namespace packages. Zipped packages are not covered."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any, BinaryIO

from ._distributions import get_distribution

__all__ = (
    "PkgResourcesDeprecationWarning cleanup_resources declare_namespace normalize_path resource_exists "
    "resource_filename resource_isdir resource_listdir resource_stream resource_string"
).split()


class PkgResourcesDeprecationWarning(Warning):
    """Programs name it in their warning filters."""


def resource_filename(package_or_requirement: Any, resource_name: str) -> str:
    if isinstance(package_or_requirement, str):
        module = sys.modules.get(package_or_requirement) or importlib.import_module(package_or_requirement)
        folder = os.path.dirname(getattr(module, "__file__", ""))
    else:
        folder = get_distribution(package_or_requirement).location
    return os.path.join(folder, *resource_name.split("/")) if resource_name else folder


def resource_exists(package_or_requirement: Any, resource_name: str) -> bool:
    return os.path.exists(resource_filename(package_or_requirement, resource_name))


def resource_isdir(package_or_requirement: Any, resource_name: str) -> bool:
    return os.path.isdir(resource_filename(package_or_requirement, resource_name))


def resource_listdir(package_or_requirement: Any, resource_name: str) -> list[str]:
    return os.listdir(resource_filename(package_or_requirement, resource_name))


def resource_stream(package_or_requirement: Any, resource_name: str) -> BinaryIO:
    return open(resource_filename(package_or_requirement, resource_name), "rb")


def resource_string(package_or_requirement: Any, resource_name: str) -> bytes:
    return Path(resource_filename(package_or_requirement, resource_name)).read_bytes()


def cleanup_resources(force: bool = False) -> list[str]:
    """The files that could not be removed. Nothing is ever extracted."""
    return []


def normalize_path(filename: str) -> str:
    return os.path.normcase(os.path.realpath(filename))


def declare_namespace(packageName: str) -> None:
    package = sys.modules.get(packageName) or importlib.import_module(packageName)
    package.__path__ = pkgutil.extend_path(list(package.__path__), packageName)
