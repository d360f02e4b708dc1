"""Reaches old code that a tool compiles by itself: spawned workers, debuggers, coverage, pytest and notebooks."""

from __future__ import annotations

import builtins
import sys
from zlib import crc32

from ..engine import hook
from . import helpers, loader, old_code, session
from .edits import UNEDITED, Edits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

#: These call `compile` on a script. A spawned worker runs the main script again through runpy.
_COMPILE_SCRIPTS = ("runpy", "coverage.execfile", "_pydevd_bundle.pydevd_runpy", "_pydev_bundle._pydev_execfile")
#: So do these, but they run as `__main__` and may clear its names, so only the builtin reaches them.
_RUN_AS_MAIN = ("pdb", "cProfile", "profile", "trace", "ipdb.__main__", "pudb.__main__", "kernprof")
#: The names under which %time and %timeit compile their code.
_MAGICS_FILES = ("<timed exec>", "<timed eval>", "<magic-timeit>")
_ONLY_A_TREE = 0x400  # ast.PyCF_ONLY_AST

_stock_compile = builtins.compile


class _AfterImport(hook.Watcher):
    def __init__(self, name: str, action: Callable[[Any], None]) -> None:
        super().__init__(name)
        self._action = action

    def after(self, module: Any, late: bool) -> None:
        self._action(module)


def install() -> None:
    for name in _COMPILE_SCRIPTS:
        hook.watch(_AfterImport(name, _give_compile))
    hook.watch(_AfterImport("_pytest.assertion.rewrite", _join_pytest))
    hook.watch(_AfterImport("IPython.core.interactiveshell", _join_ipython))
    loader.listeners.append(_notice_a_runner)


def compile_script(source: Any, filename: Any, mode: str, flags: int = 0, *args: Any, **kwargs: Any) -> Any:
    is_script = isinstance(source, (str, bytes)) and isinstance(filename, str) and mode == "exec"
    # What the import system compiles goes into the ordinary cache.
    is_import = "importlib" in sys._getframe(1).f_code.co_filename
    if is_script and not is_import and not flags & _ONLY_A_TREE and (edits := _edits_in(filename)):
        from .compiler import compile_old

        return compile_old(source, filename, edits=edits)
    if not args:
        kwargs.setdefault("dont_inherit", True)  # Or it would get this file's `from __future__`.
    return _stock_compile(source, filename, mode, flags, *args, **kwargs)


def _edits_in(filename: str) -> Edits | None:
    return None if session.era is None else old_code.edits_in_source(filename)


def _give_compile(module: Any) -> None:
    module.compile = compile_script


def _notice_a_runner(name: str) -> None:
    if name in _RUN_AS_MAIN and sys._getframe(2).f_globals.get("__name__") == "runpy":
        _give_compile(builtins)


def _join_pytest(module: Any) -> None:
    """pytest loads test modules itself. Ours is the second rewrite, so that its messages show the test's own text."""
    rewrite_asserts, tail = module.rewrite_asserts, module.PYC_TAIL

    def rewrite_both(tree: Any, source: Any, module_path: Any = None, *args: Any, **kwargs: Any) -> None:
        from . import compiler

        edits = _edits_in(str(module_path)) if module_path else None
        if edits is not None:
            compiler.keep_asserted_calls_whole(tree)
        rewrite_asserts(tree, source, module_path, *args, **kwargs)
        if edits is not None:
            compiler.rewritten(tree, edits)

    module.rewrite_asserts = rewrite_both
    if session.era is not None:
        facts = [loader.fingerprint(), old_code.roots.paths, old_code.recorded and old_code.recorded.id]
        module.PYC_TAIL = f".{loader.cache_tag()}-{crc32(ascii(facts).encode()):08x}{tail}"


def _join_ipython(module: Any) -> None:
    shell_class = module.InteractiveShell
    transform_cell, transform_ast = shell_class.transform_cell, shell_class.transform_ast
    ast_parse = module.CachingCompiler.ast_parse
    cell_names: list[str] = []  # Holds the name under which the cell that was just parsed will be compiled.
    _give_compile(sys.modules.get("IPython.utils.py3compat", module))  # For %run.

    def transform_old_cell(shell: Any, cell: str) -> str:
        from .syntax import without_async_names

        return without_async_names(transform_cell(shell, cell))

    def transform_old_ast(shell: Any, tree: Any) -> Any:
        from .compiler import rewritten
        from .syntax import restore_async_names

        tree = restore_async_names(transform_ast(shell, tree))
        if session.era is None:
            return tree
        edits = UNEDITED if old_code.recorded is None else old_code.recorded.edits_in_cell(tree)
        for name in cell_names or _MAGICS_FILES:
            old_code.add_text(name, edits)
        cell_names.clear()
        if edits is None:
            return tree
        shell.user_global_ns[helpers.NAME] = getattr(builtins, helpers.NAME)
        return rewritten(tree, edits, is_whole_module=False)

    def parse_and_note_the_name(
        compiler: Any, source: Any, filename: str = "<unknown>", *args: Any, **kwargs: Any
    ) -> Any:
        cell_names[:] = [] if filename == "<unknown>" else [filename]
        return ast_parse(compiler, source, filename, *args, **kwargs)

    module.CachingCompiler.ast_parse = parse_and_note_the_name
    shell_class.transform_cell, shell_class.transform_ast = transform_old_cell, transform_old_ast


def is_in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and ipython.get_ipython() is not None
