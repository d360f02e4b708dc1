"""The `imp` module, on importlib."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import tokenize
from _imp import acquire_lock, is_builtin, is_frozen, lock_held, release_lock  # type: ignore[import-not-found,unused-ignore]
from importlib import machinery, reload
from importlib.util import cache_from_source, source_from_cache
from types import ModuleType
from typing import IO, Any, Sequence

__all__ = [
    "C_BUILTIN", "C_EXTENSION", "PKG_DIRECTORY", "PY_COMPILED", "PY_FROZEN", "PY_SOURCE", "SEARCH_ERROR",
    "acquire_lock", "cache_from_source", "find_module", "get_magic", "get_suffixes", "get_tag", "is_builtin",
    "is_frozen", "load_compiled", "load_dynamic", "load_module", "load_package", "load_source", "lock_held",
    "new_module", "release_lock", "reload", "source_from_cache",
]  # fmt: skip

SEARCH_ERROR, PY_SOURCE, PY_COMPILED, C_EXTENSION, PKG_DIRECTORY, C_BUILTIN, PY_FROZEN = 0, 1, 2, 3, 5, 6, 7


def new_module(name: str) -> ModuleType:
    return ModuleType(name)


def get_magic() -> bytes:
    return importlib.util.MAGIC_NUMBER


def get_tag() -> str:
    return sys.implementation.cache_tag


def get_suffixes() -> list[tuple[str, str, int]]:
    kinds = (
        (machinery.EXTENSION_SUFFIXES, "rb", C_EXTENSION),
        (machinery.SOURCE_SUFFIXES, "r", PY_SOURCE),
        (machinery.BYTECODE_SUFFIXES, "rb", PY_COMPILED),
    )
    return [(suffix, mode, kind) for suffixes, mode, kind in kinds for suffix in suffixes]


def _load(loader: Any) -> ModuleType:
    """A module that is already there under that name is run again in place."""
    spec: Any = importlib.util.spec_from_file_location(loader.name, loader.path, loader=loader)
    fresh, earlier = importlib.util.module_from_spec(spec), sys.modules.get(loader.name)
    if earlier is not None:
        vars(earlier).update(vars(fresh))
    module = sys.modules.setdefault(loader.name, fresh)
    try:
        loader.exec_module(module)
    except BaseException:
        if earlier is None:
            sys.modules.pop(loader.name, None)
        raise
    return sys.modules[loader.name]


def load_source(name: str, pathname: str, file: object = None) -> ModuleType:
    return _load(machinery.SourceFileLoader(name, os.fspath(pathname)))


def load_compiled(name: str, pathname: str, file: object = None) -> ModuleType:
    return _load(machinery.SourcelessFileLoader(name, os.fspath(pathname)))


def load_dynamic(name: str, path: str, file: object = None) -> ModuleType:
    return _load(machinery.ExtensionFileLoader(name, os.fspath(path)))


def load_package(name: str, path: str) -> ModuleType:
    return load_source(name, os.path.join(path, "__init__.py") if os.path.isdir(path) else path)


def load_module(name: str, file: object, filename: str, details: tuple[str, str, int]) -> ModuleType:
    kind = details[2]
    if kind in (C_BUILTIN, PY_FROZEN):
        return importlib.import_module(name)
    loaders: dict[int, Any] = {
        PY_SOURCE: load_source,
        PY_COMPILED: load_compiled,
        C_EXTENSION: load_dynamic,
        PKG_DIRECTORY: load_package,
    }
    if kind not in loaders:
        raise ImportError(f"Don't know how to import {name} (type code {kind})", name=name)
    return loaders[kind](name, filename)


def find_module(name: str, path: Sequence[str] | None = None) -> tuple[IO[Any] | None, Any, tuple[str, str, int]]:
    """The open file, which the caller closes; its path; and its entry of `get_suffixes`."""
    if path is None and (is_builtin(name) or is_frozen(name)):
        return None, None, ("", "", C_BUILTIN if is_builtin(name) else PY_FROZEN)
    for folder in sys.path if path is None else path:
        stem = os.path.join(folder, name)
        if os.path.isfile(os.path.join(stem, "__init__.py")):
            return None, stem, ("", "", PKG_DIRECTORY)
        for details in get_suffixes():
            file = stem + details[0]
            if os.path.isfile(file):
                return tokenize.open(file) if details[2] == PY_SOURCE else open(file, "rb"), file, details
    raise ImportError(f"No module named {name!r}", name=name)
