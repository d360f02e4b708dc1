"""Lists the modules that a project imports from outside itself."""

from __future__ import annotations

import ast
import os
import re
from pathlib import Path
from typing import Iterator, NamedTuple

from ..source import guards, sources
from .code import Codebase
from .entry_point import main_script
from .own_modules import OwnModules, is_standard

#: For a file that this Python cannot parse, such as one in Python 2.
_IMPORT_LINE = re.compile(r"^(?:import +([\w.]+)|from +(\w[\w.]*) +import\b)", re.MULTILINE)
#: What these import is not needed to run the project.
_NOT_THE_PROGRAM = re.compile(r"(^|/)(docs?/|tests/|setup\.py$)")
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Import(NamedTuple):
    #: For `from a import b` it is a.b, though b may be no module.
    module: str
    place: str
    #: The project carries on if the import fails.
    guarded: bool
    #: Starting the main script runs it.
    at_start: bool

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]


def imports_in(folder: Path) -> list[Import]:
    files = sources.files_in([str(folder)], [])
    own = OwnModules(files, [str(folder)])
    scripts = [file for file in files if file.endswith(".py")]
    main = folder / main_script([str(folder)], relative_to=str(folder))
    reached = set(map(os.path.realpath, Codebase([str(main)], era="", root=str(folder)).files))
    found: dict[tuple[str, bool, bool], Import] = {}
    for file in scripts or files:  # Beside scripts, notebooks are mostly demos with needs of their own.
        label = Path(file).relative_to(folder).as_posix()
        if _NOT_THE_PROGRAM.search(label):
            continue
        is_reached = os.path.realpath(file) in reached
        for module, line, guarded, at_the_top in _imports_of(file):
            it = Import(module, f"{label}:{line}", guarded, at_start=is_reached and at_the_top)
            if not is_standard(it.package) and not own.provides(module, file):
                found.setdefault((module, guarded, it.at_start), it)
    return list(found.values())


def _imports_of(file: str) -> Iterator[tuple[str, int, bool, bool]]:
    """Each module with its line, whether it is guarded, and whether it stands outside every block."""
    skipped: list[sources.Skipped] = []
    for _, tree in sources.read(file, skipped).trees:
        top_lines = {node.lineno for node in tree.body}
        yield from ((module, line, guarded, line in top_lines) for module, line, guarded in _walk(tree.body, False))
    if skipped and file.endswith(".py") and skipped[0].reason.startswith("cannot be parsed"):
        text = Path(file).read_text(errors="replace")
        for found in _IMPORT_LINE.finditer(text):
            yield found[1] or found[2], text.count("\n", 0, found.start()) + 1, False, True


def _walk(statements: list[ast.stmt], guarded: bool) -> Iterator[tuple[str, int, bool]]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno, guarded) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from ((f"{node.module}.{alias.name}".rstrip(".*"), node.lineno, guarded) for alias in node.names)
        elif isinstance(node, ast.If) and "TYPE_CHECKING" in ast.dump(node.test):
            yield from _walk(node.orelse, guarded)
        elif hasattr(node, "body"):
            guard = guards.around_try(getattr(node, "handlers", []))
            is_caught = bool(guard and guard.catches and guard.catches & _IMPORT_ERRORS)
            yield from _walk(node.body, guarded or is_caught)
            for field in "handlers", "orelse", "finalbody":
                yield from _walk(getattr(node, field, []), guarded)
