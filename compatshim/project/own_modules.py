"""Tells a project's own modules and Python's from those of its dependencies."""

from __future__ import annotations

import functools
import glob
import os
import pkgutil
import sys
import sysconfig
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from typing import Sequence

from ..patches.known import distributions

#: Python 2's, and those that a later Python 3 removed. No package on the index stands for them.
_ONCE_STANDARD = """
    __builtin__ ConfigParser HTMLParser Queue StringIO Tkinter cPickle cStringIO commands urllib2 urlparse
    aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils formatter imghdr imp lib2to3 parser pipes sndhdr
    sunau telnetlib uu __main__
"""


def is_standard(package: str) -> bool:
    return package in _standard_names()


@functools.lru_cache(maxsize=None)
def _standard_names() -> frozenset[str]:
    names = getattr(sys, "stdlib_module_names", None)
    if names is None:  # Before Python 3.10.
        folder = sysconfig.get_path("stdlib")
        modules = pkgutil.iter_modules([folder, os.path.join(folder, "lib-dynload")])
        names = [*sys.builtin_module_names, *(module.name for module in modules)]
    return frozenset([*names, *_ONCE_STANDARD.split()])


class OwnModules:
    """Research code moves `sys.path` about freely, so a module may come from any of the project's folders."""

    def __init__(self, files: Sequence[str], paths: Sequence[str]) -> None:
        self.roots = list(dict.fromkeys(root for path in paths for root in _roots_for(os.path.abspath(path))))
        #: For each module or package, the folders that hold one of that name.
        self.homes: dict[str, list[str]] = {}
        for file in files:
            path = os.path.splitext(os.path.abspath(file))[0]
            while any(path.startswith(os.path.join(root, "")) and path != root for root in self.roots):
                path, name = os.path.split(path)
                if path not in self.homes.setdefault(name, []):
                    self.homes[name].append(path)
        self._subfolders = [
            os.path.dirname(it)
            for root in (self.roots if any(map(os.path.isfile, paths)) else ())
            for it in glob.glob(os.path.join(glob.escape(root), "*", ""))
        ]
        #: Those that only exist once the project runs.
        self.written: set[str] = set()
        self._holds = functools.lru_cache(maxsize=None)(_holds)
        self._found: dict[tuple[str, str], list[str]] = {}

    def provides(self, module: str, importing_file: str) -> bool:
        package = module.partition(".")[0]
        return package in self.written or bool(self._homes_of(package, importing_file))

    def files_of(self, module: str, importing_file: str) -> list[str] | None:
        """The files that importing it runs; None if the project has no such module. It may be relative."""
        parts = list(filter(None, module.split(".")))
        if module.startswith("."):
            levels = [os.pardir] * (len(module) - len(module.lstrip(".")) - 1)
            homes = [os.path.normpath(os.path.join(os.path.dirname(os.path.abspath(importing_file)), *levels))]
        elif parts[0] in self.written:
            return []
        else:
            homes = self._homes_of(parts[0], importing_file)
        for home in homes:
            stems = [os.path.join(home, *parts[:count]) for count in range(bool(parts), len(parts) + 1)]
            if os.path.isdir(stems[-1]) or _is_a_module(stems[-1]):
                candidates = [it for stem in stems for it in (os.path.join(stem, "__init__.py"), f"{stem}.py")]
                return list(filter(os.path.isfile, candidates))
        return None

    def _homes_of(self, package: str, importing_file: str) -> list[str]:
        key = package, importing_file
        if key not in self._found:
            folder = os.path.dirname(os.path.abspath(importing_file))
            places = [folder, *self.roots, *self.homes.get(package, ()), *self._homes_beside_a_script(package)]
            if is_standard(package) or (package in distributions() and package != "datasets"):
                # utils/logging.py or loggers/wandb/ does not hide the well-known package of that name.
                is_a_script_folder = not os.path.exists(os.path.join(folder, "__init__.py"))
                is_that_module = os.path.basename(importing_file) == f"{package}.py"
                places = [folder, *self.roots] if is_a_script_folder and not is_that_module else self.roots
            self._found[key] = [place for place in dict.fromkeys(places) if self._holds(place, package)]
        return self._found[key]

    def _homes_beside_a_script(self, package: str) -> list[str]:
        """A script that is scanned alone may add a folder to `sys.path`, though no other file of it was listed."""
        is_from_outside = not self._subfolders or not package or is_standard(package) or bool(find_spec(package))
        return [] if is_from_outside else self._subfolders


def _roots_for(path: str) -> list[str]:
    """The folders from which a script there, or one started from the working folder, may import."""
    roots = [path if os.path.isdir(path) else os.path.dirname(path)]
    inside_working_folder = os.path.join(os.getcwd(), "")
    is_a_file = not os.path.isdir(path)
    while roots[-1] != os.path.dirname(roots[-1]) and (
        os.path.exists(os.path.join(roots[-1], "__init__.py"))
        or (is_a_file and roots[-1].startswith(inside_working_folder))
    ):
        roots.append(os.path.dirname(roots[-1]))
    roots = [root for root in roots if not root.endswith("-packages")]
    return roots + [
        inner for root in roots for name in ("src", "lib") if os.path.isdir(inner := os.path.join(root, name))
    ]


def _holds(folder: str, package: str) -> bool:
    path = os.path.join(folder, package)
    inside = glob.escape(path)
    depths = ["*.py"] if package in distributions() else ["*.py", "*/*.py"]  # wandb/ holds copies of the scripts.
    return _is_a_module(path) or (os.path.isdir(path) and any(any(glob.iglob(f"{inside}/{it}")) for it in depths))


def _is_a_module(stem: str) -> bool:
    return any(os.path.isfile(stem + suffix) for suffix in all_suffixes())
