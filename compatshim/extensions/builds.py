"""Puts the headers and flags into the two ways in which torch builds: a setup.py, and `cpp_extension.load`."""

from __future__ import annotations

import inspect
import os
import shlex
import shutil
import sys
from typing import Any

from compatshim import Changes

from ..era.old_code import caller_is_old
from ..era.wrapping import era_is_before
from ..kit import always
from . import flags, sources, toolkit, without_gpu


def apply(changes: Changes, builder: Any) -> None:
    """`builder` is torch.utils.cpp_extension."""
    if home := toolkit.home_from_wheels():
        changes.replace(builder, "CUDA_HOME", home)

    def build_extensions(stock: Any, command: Any) -> None:
        for extension in command.extensions:
            if "torch" in extension.libraries or builder.include_paths()[0] in extension.include_dirs:
                _correct_extension(builder, extension)
        has_c = any(os.fspath(source).endswith(".c") for it in command.extensions for source in it.sources)
        if has_c and era_is_before("torch", "1.5"):  # Through ninja, which came then, torch compiles C as C++.
            command.use_ninja = False
        stock(command)

    def compile_at_run_time(stock: Any, *args: Any, **kwargs: Any) -> Any:
        call = inspect.signature(stock).bind(*args, **kwargs)
        _correct_arguments(builder, call.arguments)
        _find_ninja()
        return stock(*call.args, **call.kwargs)

    def link(stock: Any, *args: Any, **kwargs: Any) -> list[str]:
        given = stock(*args, **kwargs)
        found = toolkit.with_wheel_libraries(given) if _uses_wheels(builder) else given
        return [old if old == new else shlex.quote(new) for old, new in zip(given, found)]

    # Asking a recent torch for BuildExtension by that name imports setuptools' commands, and Cython with them.
    command_class = vars(builder).get("_BUILD_EXTENSION_CLASS") or builder.BuildExtension
    changes.wrap(command_class, "build_extensions", when=always, fix=build_extensions)
    changes.wrap(builder, "_jit_compile", when=always, fix=compile_at_run_time)
    changes.wrap(builder, "_prepare_ldflags", when=always, fix=link, notes_use=False)
    without_gpu.build_at_the_first_call(changes, builder, when=caller_is_old)


def _uses_wheels(builder: Any) -> bool:
    return builder.CUDA_HOME in toolkit.wheel_folders()


def _include_folders(builder: Any) -> list[str]:
    wheels = toolkit.wheel_folders() if _uses_wheels(builder) else []
    return [flags.HEADERS, *(os.path.join(folder, "include") for folder in wheels)]


def _correct_extension(builder: Any, extension: Any) -> None:
    if flags.HEADERS in extension.include_dirs:
        return
    is_old, given = sources.are_old(extension.sources), extension.extra_compile_args
    by_compiler = dict(given) if isinstance(given, dict) else {"cxx": given, "nvcc": given}
    by_compiler["cxx"] = flags.for_cxx(by_compiler.get("cxx") or [], is_old)
    if sources.has_cuda(extension.sources) and builder.CUDA_HOME:
        by_compiler["nvcc"] = flags.for_nvcc(by_compiler.get("nvcc") or [], is_old, toolkit.gpu_flags(builder))
        extension.extra_link_args = [*extension.extra_link_args, flags.GUARD_LAUNCHES]
    extension.extra_compile_args = by_compiler
    # ninja compiles in another folder, where a relative path would lead nowhere.
    extension.include_dirs = [*_include_folders(builder), *map(os.path.abspath, extension.include_dirs)]
    if _uses_wheels(builder):
        found = toolkit.with_wheel_libraries([f"-l{name}" for name in extension.libraries])
        extension.libraries = [it[2:] for it in found if it.startswith("-l")]
        extension.extra_link_args = [*extension.extra_link_args, *(it for it in found if not it.startswith("-l"))]


def _correct_arguments(builder: Any, arguments: dict[str, Any]) -> None:
    files = without_gpu.listed(arguments["sources"])
    is_old = caller_is_old() or without_gpu.is_building_for_old_code() or sources.are_old(files)
    arguments["extra_cflags"] = flags.for_cxx(arguments["extra_cflags"] or [], is_old)
    arguments["extra_include_paths"] = [*_include_folders(builder), *(arguments["extra_include_paths"] or [])]
    if sources.has_cuda(files) and builder.CUDA_HOME:
        gpus = toolkit.gpu_flags(builder)
        arguments["extra_cuda_cflags"] = flags.for_nvcc(arguments["extra_cuda_cflags"] or [], is_old, gpus)
        arguments["extra_ldflags"] = [*(arguments["extra_ldflags"] or []), flags.GUARD_LAUNCHES]


def _find_ninja() -> None:
    """torch looks on PATH, which lacks the environment's programs unless it is activated."""
    programs = os.path.dirname(sys.executable)
    if not shutil.which("ninja") and shutil.which("ninja", path=programs):
        os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), programs])
