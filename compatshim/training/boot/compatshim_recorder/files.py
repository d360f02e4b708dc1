"""Sends the file operations of Python through an Overlay.

It guards whatever mounts.py could not: other folders, and everything on a system that allows no private mounts.
"""

import builtins
import errno
import functools
import io
import os
import shutil
import stat
import sys
import threading
from typing import Any, Callable, Iterator, List, Optional, Sequence, Tuple

from .overlay import Overlay, error

_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_overlay: Overlay
_thread = threading.local()


def protect(written: str, hidden: str, unprotected: Sequence[str]) -> None:
    global _overlay
    _overlay = Overlay(written, hidden, unprotected)
    _replace(io, "open", _open)
    builtins.open = io.open
    replacements: List[Tuple[str, Any]] = [
        ("open", _open_descriptor),
        ("stat access chdir", _reads),
        ("lstat readlink", _reads_link),
        ("chmod chown utime truncate setxattr", _changes),
        ("mkdir mkfifo", _creates),
        ("remove unlink", _remove),
        ("rmdir", _remove_empty_folder),
        ("rename replace", _rename),
        ("symlink", _symlink),
        ("link", _link),
        ("listdir", _listdir),
        ("scandir", _scandir),
        ("getcwd", lambda stock: _overlay.original_of(stock())),
    ]
    for names, around in replacements:
        for name in names.split():
            _replace(os, name, around)
    _replace(shutil, "rmtree", _remove_tree)
    if "pathlib" in sys.modules:  # Up to Python 3.10 it keeps its own references to these functions.
        accessor = getattr(sys.modules["pathlib"], "_NormalAccessor", object)
        for name in vars(accessor).keys() & vars(os).keys():
            if not name.startswith("_"):
                setattr(accessor, name, getattr(io if name == "open" and sys.version_info >= (3, 10) else os, name))


class _Replacement:
    """Not a function, because a class that holds a builtin must not come to hold a method."""

    def __init__(self, stock: Any, around: Callable[..., Any]) -> None:
        functools.update_wrapper(self, stock)
        self._stock, self._around = stock, around

    def __call__(*args: Any, **kwargs: Any) -> Any:  # The keywords may include "self".
        self, args = args[0], args[1:]
        if getattr(_thread, "is_inside", False):
            return self._stock(*args, **kwargs)
        _thread.is_inside = True
        try:
            return self._around(self._stock, *args, **kwargs)
        except OSError as failure:
            if isinstance(failure.filename, str):
                failure.filename = _overlay.original_of(failure.filename)
            raise
        finally:
            _thread.is_inside = False

    def __reduce__(self) -> str:
        return self._stock.__name__

    def __deepcopy__(self, memo: Any) -> Any:
        return self


def _replace(module: Any, name: str, around: Callable[..., Any]) -> None:
    stock = getattr(module, name, None)
    if stock is not None:
        replacement = _Replacement(stock, around)
        replacement.__module__ = module.__name__
        setattr(module, name, replacement)
        for supporters in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids:
            if stock in supporters:
                supporters.add(replacement)


def _protected(path: Any, dir_fd: Optional[int] = None, follow: bool = True) -> Optional[str]:
    """The real path, if it is one that the overlay guards."""
    if not isinstance(path, (str, bytes, os.PathLike)) or not os.fspath(path):
        return None
    path = os.fsdecode(path)
    if dir_fd is not None:
        path = os.path.join("/dev/fd", str(dir_fd), path)
    elif os.path.abspath(path).startswith(("/dev/", "/proc/")):
        return None
    folder, name = os.path.split(path.rstrip(os.sep) or path)
    if name in ("", ".", ".."):
        folder, name = path, ""
    path = os.path.normpath(os.path.join(_overlay.original_of(os.path.realpath(folder)), name))
    if not _overlay.protects(path):
        if not (follow and os.path.islink(path)):
            return None
        path = os.path.realpath(path)
    for _ in range(40 if follow else 0):  # As many links as Linux follows.
        shown = _overlay.to_read(path)
        if not os.path.islink(shown):
            break
        target = os.path.join(os.path.dirname(path), os.readlink(shown))
        path = _protected(target, follow=False) or os.path.realpath(target)
    return path if _overlay.protects(path) else None


def _for_reading(path: Any, dir_fd: Optional[int] = None, follow: bool = True) -> Any:
    real = _protected(path, dir_fd, follow) if _overlay.is_in_use() else None
    if real is None:
        return path
    shown = _overlay.to_read(real)
    is_as_given = dir_fd is None and shown == os.path.abspath(os.fsdecode(path))
    return path if is_as_given else shown


def _for_writing(path: Any, keep_content: bool = True, dir_fd: Optional[int] = None) -> Any:
    real = _protected(path, dir_fd)
    if real is None:
        return path
    shown = _overlay.to_read(real)
    if os.path.exists(shown) and not (os.path.isfile(shown) or os.path.isdir(shown)):
        return shown  # A pipe or a device.
    return _overlay.to_write(real, keep_content)


def _open(stock: Any, file: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("opener") is not None:  # It gets the path, and goes on to os.open.
        _thread.is_inside = False
        return stock(file, mode, *args, **kwargs)
    writes = isinstance(mode, str) and not set(mode).isdisjoint("wax+")
    target = _for_writing(file, keep_content="w" not in mode) if writes else _for_reading(file)
    opened = stock(target, mode, *args, **kwargs)
    if target is not file:
        raw = getattr(opened, "buffer", opened)
        getattr(raw, "raw", raw).name = os.fspath(file)
    return opened


def _open_descriptor(stock: Any, path: Any, flags: int, mode: int = 0o777, dir_fd: Optional[int] = None) -> Any:
    writes, truncates = flags & _WRITING_FLAGS, flags & os.O_TRUNC
    path = _for_writing(path, not truncates, dir_fd) if writes else _for_reading(path, dir_fd)
    return stock(path, flags, mode, dir_fd=dir_fd)


def _reads(stock: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(_for_reading(path, kwargs.get("dir_fd"), kwargs.get("follow_symlinks", True)), *args, **kwargs)


def _reads_link(stock: Any, path: Any, **kwargs: Any) -> Any:
    return stock(_for_reading(path, kwargs.get("dir_fd"), follow=False), **kwargs)


def _changes(stock: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(_for_writing(path, dir_fd=kwargs.get("dir_fd")), *args, **kwargs)


def _new(path: Any, dir_fd: Optional[int]) -> Any:
    real = _protected(path, dir_fd, follow=False)
    if real is None:
        return path
    if os.path.lexists(_overlay.to_read(real)):
        raise error(errno.EEXIST, os.fspath(path))
    return _overlay.to_write(real, keep_content=False)


def _creates(stock: Any, path: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(_new(path, kwargs.get("dir_fd")), *args, **kwargs)


def _symlink(stock: Any, src: Any, dst: Any, *args: Any, **kwargs: Any) -> Any:
    return stock(src, _new(dst, kwargs.get("dir_fd")), *args, **kwargs)


def _link(stock: Any, src: Any, dst: Any, **kwargs: Any) -> Any:
    """A hard link to the original would let a later write reach it."""
    return stock(_for_writing(src, dir_fd=kwargs.get("src_dir_fd")), _new(dst, kwargs.get("dst_dir_fd")), **kwargs)


def _is_folder(real: str) -> bool:
    return stat.S_ISDIR(os.lstat(_overlay.to_read(real)).st_mode)


def _remove(stock: Any, path: Any, dir_fd: Optional[int] = None) -> None:
    real = _protected(path, dir_fd, follow=False)
    if real is None:
        return stock(path, dir_fd=dir_fd)
    if _is_folder(real):
        raise error(errno.EISDIR, os.fspath(path))
    _overlay.hide(real)


def _remove_empty_folder(stock: Any, path: Any, dir_fd: Optional[int] = None) -> None:
    real = _protected(path, dir_fd, follow=False)
    if real is None:
        return stock(path, dir_fd=dir_fd)
    if _overlay.names_in(real):
        raise error(errno.ENOTEMPTY, os.fspath(path))
    _overlay.hide(real)


def _remove_tree(stock: Any, path: Any, *args: Any, **kwargs: Any) -> None:
    real = _protected(path, kwargs.get("dir_fd"), follow=False)
    if real is None:
        return stock(path, *args, **kwargs)
    if os.path.lexists(_overlay.to_read(real)) and _is_folder(real):
        return _overlay.hide(real)
    return stock(_overlay.to_read(real), *args, **kwargs)  # It refuses, in the way that the caller has asked for.


def _rename(stock: Any, src: Any, dst: Any, **folders: Any) -> None:
    source = _protected(src, folders.get("src_dir_fd"), follow=False)
    target = _protected(dst, folders.get("dst_dir_fd"), follow=False)
    if source is not None:
        os.lstat(_overlay.to_read(source))
        if source == target:
            return
        src = _overlay.to_write_whole(source)
    if target is not None:
        if os.path.isdir(_overlay.to_read(target)) and _is_folder(target) and _overlay.names_in(target):
            raise error(errno.ENOTEMPTY, os.fspath(dst))
        dst = _overlay.to_write(target, keep_content=False)
    try:
        stock(src, dst, **folders)
    except OSError as failure:
        # The scratch folder may be on another disk, and a mounted overlay cannot rename a folder.
        if failure.errno != errno.EXDEV:
            raise
        if os.path.isdir(dst):
            os.rmdir(dst)
        shutil.move(os.fspath(src), os.fspath(dst))
    if source is not None:
        _overlay.hide(source)


def _changed_folder(path: Any) -> Optional[str]:
    real = _protected("." if path is None else path) if _overlay.is_in_use() else None
    return real if real is not None and os.path.isdir(_overlay.copy_of(real)) else None


def _listdir(stock: Any, path: Any = None) -> List[Any]:
    real = _changed_folder(path)
    if real is None:
        return stock(_for_reading(path))
    names = _overlay.names_in(real)
    return [os.fsencode(name) for name in names] if isinstance(path, bytes) else names


def _scandir(stock: Any, path: Any = None) -> Any:
    if _changed_folder(path) is None and _for_reading(path) is path:
        return stock(path)
    folder = "." if path is None else os.fspath(path)
    return _Entries([_Entry(folder, name) for name in _listdir(os.listdir, folder)])


class _Entry:
    """Stands for an os.DirEntry, which Python code cannot make."""

    def __init__(self, folder: Any, name: Any) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def is_dir(self, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())


class _Entries:
    def __init__(self, entries: List[_Entry]) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> "_Entries":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter([])


def redirected(path: Any, mode: str) -> Any:
    """Where a library that opens files by itself must be sent. `mode` is "r", "w" or "a", as for `open`."""
    if getattr(_thread, "is_inside", False):
        return path
    _thread.is_inside = True
    try:
        return _for_reading(path) if mode == "r" else _for_writing(path, keep_content=mode != "w")
    finally:
        _thread.is_inside = False
