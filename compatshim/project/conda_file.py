"""Reads conda's environment files, as written by hand or exported."""

from __future__ import annotations

import re
from pathlib import Path

from . import SetupError, missing_extra, requirements_file
from .needs import Needs

#: [channel::]name[=version[=build]], or with pip's operators.
_PACKAGE = re.compile(r"(?:.*::)?([\w.-]+)\s*(?:(==?|\s)\s*(\d[\w.*+]*)(?:[=\s].*)?|([<>!~].*))?")
_BRACKETS = re.compile(r"([^\[]+)\[(.*)\]")


def read(needs: Needs, file: Path) -> None:
    text = needs.read(file)
    if not re.search(r"^dependencies\s*:", text, re.MULTILINE):
        return
    try:
        import yaml
    except ImportError:
        raise missing_extra(f"PyYAML to read {file.name}") from None
    label = needs.label(file)
    try:
        entries = yaml.load(text, yaml.BaseLoader)["dependencies"]  # Every value stays a string.
    except (yaml.YAMLError, TypeError, KeyError) as error:
        raise SetupError(f"cannot read {file}: {error}") from None
    needs.files.append(label)
    for entry in entries if isinstance(entries, list) else []:
        if isinstance(entry, dict):
            for line in entry.get("pip") or []:
                requirements_file.read_line(needs, str(line), file, label)
        else:
            needs.add(_in_pip_form(str(entry)), label, needs.conda)


def _in_pip_form(entry: str) -> str:
    entry = entry.strip()
    if brackets := _BRACKETS.fullmatch(entry):
        inside = re.search(r"""version *= *(?:["']([^"']*)|([^,\s]*))""", brackets[2])
        version = (inside[1] or inside[2] or "") if inside else ""
        entry = f"{brackets[1]}=={version}" if version[:1].isdigit() else brackets[1] + version
    if "|" in entry:  # pip has no "or".
        entry = re.split(r"[\s=<>!~]", entry)[0]
    found = _PACKAGE.fullmatch(entry)
    if not found:
        return entry
    name, operator, version, comparison = found.groups()
    if not version:
        return name + re.sub(r"(?<=[\d*])[=\s]+[^,\s].*", "", comparison or "")  # Without the build.
    version = version.rstrip(".*")
    is_prefix = version != found[3] or (operator != "==" and version.count(".") < 2)  # To conda, 1.4 means 1.4.*.
    return f"{name}=={version}" + (".*" if is_prefix and version.replace(".", "").isdigit() else "")
