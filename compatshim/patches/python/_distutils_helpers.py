"""What programs take from distutils outside a build: files, folders, flags and paths."""

from __future__ import annotations

import os
import shutil
import sysconfig
from typing import Any


class DistutilsError(Exception):
    pass


class DistutilsFileError(DistutilsError):
    pass


def strtobool(val: str) -> int:
    word = val.lower()
    for meaning, words in enumerate((("n", "no", "f", "false", "off", "0"), ("y", "yes", "t", "true", "on", "1"))):
        if word in words:
            return meaning
    raise ValueError(f"invalid truth value {word!r}")


def find_executable(executable: str, path: str | None = None) -> str | None:
    """Any file of that name will do, and the working folder comes first."""
    folders = os.environ.get("PATH", os.defpath) if path is None else path
    candidates = [executable, *(os.path.join(folder, executable) for folder in folders.split(os.pathsep))]
    return next(filter(os.path.isfile, candidates), None)


def mkpath(name: str, mode: int = 0o777, verbose: int = 1, dry_run: int = 0) -> list[str]:
    """The folders that it made."""
    missing: list[str] = []
    folder = os.path.normpath(name)
    while folder and not os.path.isdir(folder):
        missing.insert(0, folder)
        folder = os.path.dirname(folder)
    if missing and not dry_run:
        os.makedirs(missing[-1], mode, exist_ok=True)
    return missing


def copy_file(
    src: str,
    dst: str,
    preserve_mode: int = 1,
    preserve_times: int = 1,
    update: int = 0,
    link: str | None = None,
    verbose: int = 1,
    dry_run: int = 0,
) -> tuple[str, int]:
    """The copy's path, and whether it was written."""
    if not os.path.isfile(src):
        raise DistutilsFileError(f"can't copy '{src}': doesn't exist or not a regular file")
    dst = os.path.join(dst, os.path.basename(src)) if os.path.isdir(dst) else dst
    if update and os.path.exists(dst) and int(os.path.getmtime(src)) <= int(os.path.getmtime(dst)):
        return dst, 0
    if dry_run or (os.path.exists(dst) and os.path.samefile(src, dst)):
        return dst, 1
    if link:
        {"hard": os.link, "sym": os.symlink}[link](src, dst)  # type: ignore[operator]
        return dst, 1
    if os.path.exists(dst):
        os.unlink(dst)  # It may be read-only, or a link to a file that must stay as it is.
    shutil.copyfile(src, dst)
    if preserve_times:
        os.utime(dst, (int(os.path.getatime(src)), int(os.path.getmtime(src))))
    if preserve_mode:
        shutil.copymode(src, dst)
    return dst, 1


def copy_tree(
    src: str,
    dst: str,
    preserve_mode: int = 1,
    preserve_times: int = 1,
    preserve_symlinks: int = 0,
    update: int = 0,
    verbose: int = 1,
    dry_run: int = 0,
) -> list[str]:
    """Merges into `dst`, and returns the files that are or would be there from `src`."""
    if not os.path.isdir(src):
        raise DistutilsFileError(f"cannot copy tree '{src}': not a directory")
    names, copied = os.listdir(src), []
    mkpath(dst, dry_run=dry_run)
    for name in names:
        source, copy = os.path.join(src, name), os.path.join(dst, name)
        if preserve_symlinks and os.path.islink(source):
            if not dry_run:
                os.symlink(os.readlink(source), copy)
            copied.append(copy)
        elif os.path.isdir(source):
            copied += copy_tree(source, copy, preserve_mode, preserve_times, preserve_symlinks, update, dry_run=dry_run)
        else:
            copied.append(copy_file(source, copy, preserve_mode, preserve_times, update, dry_run=dry_run)[0])
    return copied


def remove_tree(directory: str, verbose: int = 1, dry_run: int = 0) -> None:
    if not dry_run:
        shutil.rmtree(directory)


def get_python_lib(plat_specific: int = 0, standard_lib: int = 0, prefix: str | None = None) -> str:
    kind = "stdlib" if standard_lib else "platlib" if plat_specific else "purelib"
    return sysconfig.get_path(kind, vars=_under(prefix))


def get_python_inc(plat_specific: int = 0, prefix: str | None = None) -> str:
    return sysconfig.get_path("platinclude" if plat_specific else "include", vars=_under(prefix))


def _under(prefix: str | None) -> Any:
    return dict.fromkeys(["base", "platbase", "installed_base", "installed_platbase"], prefix) if prefix else None


get_config_var, get_config_vars = sysconfig.get_config_var, sysconfig.get_config_vars
get_platform, get_python_version = sysconfig.get_platform, sysconfig.get_python_version
