"""Asks glibc's dynamic linker what is loaded, and loads a library so that it prefers its own symbols."""

from __future__ import annotations

import ctypes
import os
from typing import Any

from . import _elf


class _SymbolInfo(ctypes.Structure):
    _fields_ = (("file", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


def _file_defining(symbol: str, scope: Any) -> str | None:
    info = _SymbolInfo()
    if hasattr(scope, symbol) and ctypes.CDLL("libdl.so.2").dladdr(getattr(scope, symbol), ctypes.byref(info)):
        return os.fsdecode(info.file)
    return None


def global_provider(symbol: str) -> str | None:
    """The file whose definition a newly loaded library would bind to."""
    return _file_defining(symbol, ctypes.CDLL(None))


def is_loaded(library: str) -> bool:
    try:
        ctypes.CDLL(library, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def foreign_allocator() -> str | None:
    """The file that has replaced glibc's malloc, if one has."""
    # Not `malloc` itself: an executable that takes its address appears to define it.
    symbol = "posix_memalign"
    provider = global_provider(symbol)
    return None if provider == _file_defining(symbol, ctypes.CDLL("libc.so.6")) else provider


def load_self_bound(library: str) -> None:
    """Raises OSError, with the reason, where that cannot be done safely."""
    flags = os.RTLD_NOW | os.RTLD_DEEPBIND
    allocator = foreign_allocator()
    if allocator is None:
        ctypes.CDLL(library, flags)
        return
    if global_provider("__sanitizer_print_stack_trace"):
        raise OSError(f"the sanitizer in {allocator} forbids RTLD_DEEPBIND")
    if ".so" not in os.path.basename(allocator):
        raise OSError(f"malloc is built into {allocator}, and RTLD_DEEPBIND would bypass it")
    import tempfile

    # Alone, the library would bind to glibc's free and abort on the allocator's memory. Symbols are looked up
    # in the order of the loaded file's dependencies, so a stub that needs both puts the allocator first.
    with tempfile.NamedTemporaryFile(prefix="compatshim-", suffix=".so") as stub:
        stub.write(_elf.library_needing([allocator, library]))
        stub.flush()
        ctypes.CDLL(stub.name, flags)
