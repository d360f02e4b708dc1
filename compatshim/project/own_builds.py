"""Finds what a project builds of its own."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from .project import Project

_BUILD_SCRIPT = re.compile(rf"setup(_{'windows' if os.name == 'nt' else 'linux'})?\.py")


class OwnBuilds(NamedTuple):
    #: It is meant to be installed with `pip install -e .`.
    is_installable: bool
    #: The scripts below its top that compile something, as paths from the project.
    extensions: list[str]
    #: Those of them that lie beside the main script's modules, or name one of its imports.
    likely_needed: list[str]
    compiles_as_it_runs: bool
    has_cuda: bool
    has_cython: bool

    def are_any(self) -> bool:
        return self.is_installable or bool(self.extensions)


def own_builds(project: Project) -> OwnBuilds:
    texts = project.code.texts
    scripts = [
        Path(file)
        for file in texts
        if _BUILD_SCRIPT.fullmatch(os.path.basename(file)) and b"ext_modules" in texts[file]
    ]
    named = [project.folder / origin.location for origin in project.origins if origin.is_a_folder]
    inner = [script for script in scripts if script.parent not in (project.folder, *named)]
    loaders = [Path(file) for file in texts if re.search(rb"cpp_extension(\.| import .*)load", texts[file])]
    build_code = b"".join(texts[str(file)] for file in [*scripts, *loaders])
    has_a_build_file = any((project.folder / name).is_file() for name in ("setup.py", "pyproject.toml"))
    return OwnBuilds(
        is_installable=has_a_build_file and project.found.import_root is not None,
        extensions=[project.label(str(script)) for script in inner],
        likely_needed=[project.label(str(script)) for script in inner if _is_likely_needed(project, script)],
        compiles_as_it_runs=bool(set(loaders) - set(scripts)),
        has_cuda=bool(re.search(rb"CUDAExtension|\.cu\b", build_code)),
        has_cython=b"Cython" in build_code
        or b".pyx" in build_code
        or any(_names_cython_output(it, texts[str(it)]) for it in scripts),
    )


def _names_cython_output(script: Path, text: bytes) -> bool:
    stems = re.findall(rb"""["']([\w/.-]+)\.c(?:pp)?["']""", text)
    return any((script.parent / f"{stem.decode()}.pyx").is_file() for stem in stems)


def _is_likely_needed(project: Project, script: Path) -> bool:
    text = project.code.texts[str(script)].decode(errors="replace")
    names = set(re.findall(r"""["'](\w+)["']""", text)) - {"torch", "numpy"}
    is_imported = any(it.package in names and it.at_start for it in project.imports)
    return is_imported or any(script.parent.resolve() in Path(file).parents for file in project.reached)
