"""Reads pip's requirements files."""

from __future__ import annotations

import os
import re
from pathlib import Path

from packaging.utils import canonicalize_name

from .needs import Need, Needs, Origin

_COMMENT = re.compile(r"(^|\s)#.*")
_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_TRAILING_OPTIONS = re.compile(r"\s+(?=--[a-z]|-[fi] )")
#: What `pip freeze` writes for a package that conda installed.
_BUILT_BY_CONDA = re.compile(r"([\w.-]+)\s*@\s*file://.*")
#: What `conda list --export` writes: name=version=build.
_CONDA_LINE = re.compile(r"([\w.-]+)=(\d[\w.+]*)(?:=([\w.]+))?")
_INDEX_OPTIONS = {"-f", "--find-links", "-i", "--index-url", "--extra-index-url"}


def read(needs: Needs, file: Path, to: list[Need] | None = None) -> None:
    label = needs.label(file)
    if label in needs.files:
        return
    needs.files.append(label)
    pending = ""
    for number, line in enumerate([*needs.read(file).splitlines(), ""], 1):
        pending += _COMMENT.sub("", line).rstrip()
        if pending.endswith("\\"):
            pending = pending[:-1] + " "
        else:
            read_line(needs, pending, file, f"{label}:{number}", to)
            pending = ""


def read_line(needs: Needs, line: str, file: Path, source: str, to: list[Need] | None = None) -> None:
    line = line.strip()
    if not line:
        return
    if option := _OPTION.fullmatch(line):
        _read_option(needs, option[1], option[2].strip("\"'"), file, source, to)
        return
    line, *options = _TRAILING_OPTIONS.split(line)
    for text in options:
        if not text.startswith("--hash"):
            read_line(needs, text, file, source, to)
    if line in (".", "./") or line.startswith(".["):
        needs.import_root = needs.import_root or needs.folder
    elif folder := _own_folder(needs, line):
        needs.origins.append(Origin(canonicalize_name(folder.name), needs.label(folder), source, is_a_folder=True))
    elif found := _BUILT_BY_CONDA.fullmatch(line):
        needs.add(found[1], source, needs.conda)
    elif found := _CONDA_LINE.fullmatch(line):
        is_from_pip = found[3] in (None, "pypi_0")
        needs.add(f"{found[1]}=={found[2]}", source, to if is_from_pip else needs.conda)
    else:
        needs.add(line, source, to)


def _own_folder(needs: Needs, line: str) -> Path | None:
    """Returns the package inside the project that a line such as `./lib/ops` names."""
    if "/" not in line or "://" in line or "\0" in line:
        return None
    folder = Path(os.path.realpath(needs.folder / line.partition("[")[0]))
    is_a_package = any(os.path.isfile(folder / name) for name in ("setup.py", "pyproject.toml"))
    return folder if needs.folder in folder.parents and is_a_package else None


def _read_option(needs: Needs, option: str, value: str, file: Path, source: str, to: list[Need] | None) -> None:
    if option in ("-e", "--editable") and not value.startswith("-"):
        read_line(needs, value, file, source, to)
    elif option in ("-r", "--requirement", "-c", "--constraint"):
        included = Path(os.path.realpath(file.parent / value.replace("file:", "", 1).replace("\0", "")))
        if needs.folder not in included.parents or not included.is_file():
            needs.skip(f"{option} {value}", source, "the project has no such file")
        else:
            read(needs, included, needs.constraints if option in ("-c", "--constraint") else to)
    elif option in _INDEX_OPTIONS:
        needs.skip(f"{option} {value}", source, "an index that the project names is shown, not used")
    else:
        needs.skip(f"{option} {value}".strip(), source, "options are not passed on")
