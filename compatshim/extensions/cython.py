"""Makes Cython 3 compile old code as Cython 0.29 did."""

from __future__ import annotations

import copy
from typing import Any

from compatshim import Changes

from ..kit import always
from . import sources

#: The defaults that Cython 3 changed and that change a result, or refuse a program. A file's own directives still win.
OLD_DIRECTIVES = {"cpow": True, "c_api_binop_methods": True, "legacy_implicit_noexcept": True}
#: NumPy 2 removed these from its declarations. Each was another name of the C type beside it.
NUMPY_TYPES = {"int_t": "npy_long", "uint_t": "npy_ulong", "long_t": "npy_longlong", "ulong_t": "npy_ulonglong"}


def use_old_defaults(changes: Changes, compiler: Any) -> None:
    """`compiler` is Cython.Compiler.Main."""

    def is_old(files: Any, *_: Any, **__: Any) -> bool:
        return sources.are_old([files] if isinstance(files, str) else files)

    def compile_as_old(stock: Any, files: Any, options: Any, *args: Any, **kwargs: Any) -> Any:
        options = copy.copy(options)
        options.compiler_directives = {**OLD_DIRECTIVES, **options.compiler_directives}
        if options.language_level is None and options.compiler_directives.get("language_level") is None:
            options.language_level = 2
        return stock(files, options, *args, **kwargs)

    for name in "compile_single", "compile_multiple":
        changes.wrap(compiler, name, when=is_old, fix=compile_as_old)


def declare_numpy_types(changes: Changes, compiler: Any) -> None:
    def find_module(stock: Any, *args: Any, **kwargs: Any) -> Any:
        scope = stock(*args, **kwargs)
        if scope.qualified_name == "numpy":
            for name, c_type in NUMPY_TYPES.items():
                if c_type in scope.entries:
                    scope.entries.setdefault(name, scope.entries[c_type])
        return scope

    changes.wrap(compiler.Context, "find_module", when=always, fix=find_module, notes_use=False)
