"""Gives old modules their rewritten bytecode as they are imported, and caches it under a name of its own.

It hooks the loader's `get_code`, not the search, so `-m`, `spec_from_file_location` and other tools' finders are
covered too, and a module's `__loader__` stays what it was. `py_compile` does not come this way.
"""

from __future__ import annotations

import _imp
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from zlib import crc32

from . import old_code, runtime, session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_importlib: Any = sys.modules["_frozen_importlib_external"]
_stock_get_code = SourceFileLoader.get_code
_stock_source_to_code = SourceFileLoader.source_to_code
_OUR_FOLDER = os.path.dirname(os.path.dirname(__file__))

#: Each is told the name of a module that is not old, as it is loaded.
listeners: list[Callable[[str], None]] = []
_fingerprint = ""


def install() -> None:
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
    path = self.path
    # A subclass that compiles in its own way, as typeguard's does, keeps its modules.
    is_ours = session.era is not None and type(self).source_to_code is _stock_source_to_code
    edits = old_code.edits_in_source(path) if is_ours else None
    if edits is None:
        for listener in listeners:
            listener(fullname)
        return _stock_get_code(self, fullname)
    status = os.stat(path)
    header = _importlib.MAGIC_NUMBER + f"{fingerprint()} {status.st_mtime_ns} {status.st_size} {edits.key}\n".encode()
    named = path if path.endswith(".py") else f"{path}.script.py"  # A script may have any name.
    cache = f"{_importlib.cache_from_source(named)[:-4]}.{cache_tag()}.pyc"
    code = _read(cache, header)
    if code is not None:
        _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
        return code
    from .compiler import compile_old

    source = self.get_data(path)
    try:
        code = compile_old(source, path, edits=edits)
    except SyntaxError as error:
        raise error.with_traceback(None) from None
    if not sys.dont_write_bytecode and not _depends_on_a_switch(source):
        self.set_data(cache, header + marshal.dumps(code), _mode=_importlib._calc_mode(path))
    return code


def cache_tag() -> str:
    assert session.era is not None
    return f"era-{session.era.text}" if session.limits is None else f"era-about-{session.era.text}"


def fingerprint() -> str:
    """Give a text that changes with the rewriter, the declarations and the era, but not when the environment moves."""
    global _fingerprint
    if not _fingerprint:
        patches = os.path.join(_OUR_FOLDER, "patches")
        folders = [os.path.dirname(__file__), *(os.path.join(patches, it, "era") for it in os.listdir(patches))]
        files = [file for folder in filter(os.path.isdir, folders) for file in os.scandir(folder) if file.is_file()]
        facts = sorted((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
        _fingerprint = f"{crc32(repr(facts).encode(errors='replace')):08x}"
    return " ".join([_fingerprint, *session.days()])


def _read(cache: str, header: bytes) -> CodeType | None:
    try:
        with open(cache, "rb", buffering=0) as file:
            data = file.read()
        return marshal.loads(memoryview(data)[len(header) :]) if data.startswith(header) else None
    except (OSError, EOFError, ValueError, TypeError):
        return None


def _depends_on_a_switch(source: bytes) -> bool:
    """`async` as a name is dealt with while compiling, and that behaviour can be switched off."""
    return b"async=" in source and bool(runtime.values.get("async_name"))
