"""Where the code of an installed distribution lies."""

from __future__ import annotations

import json
import os
from importlib import metadata
from urllib.parse import urlparse

FORMS = "An entry with a slash is a path (./vendor), and any other is an installed distribution (pyro-ppl)."
#: An era imitates these, and its own code calls them.
NEVER_OLD = ("compatshim", "numpy", "torch", "wrapt")


def paths_of(name: str) -> list[str]:
    """List the distribution's packages and modules, or an editable one's project. A wrong name raises ValueError."""
    if name.lower() in NEVER_OLD:
        raise ValueError(f"{name} cannot be old code, because an era is built on it. {FORMS}")
    try:
        distribution = metadata.distribution(name)
    except (metadata.PackageNotFoundError, ValueError):
        raise ValueError(f"no distribution named {name!r} is installed.{_advice(name)} {FORMS}") from None
    if source := editable_source(distribution):
        return [source]
    return [str(distribution.locate_file(path)) for path in top_paths(distribution)]


def editable_source(distribution: metadata.Distribution) -> str | None:
    """Give the folder from which the distribution was installed in editable mode, if it was."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return None
    from urllib.request import url2pathname

    return url2pathname(urlparse(origin["url"]).path)


def top_paths(distribution: metadata.Distribution) -> list[str]:
    """List the distribution's outermost packages and modules, relative to the folder that holds them."""
    # The list of files is read as text, because `Distribution.files` looks at every one of them.
    listed = [line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()]
    files = {file for file in listed if file.endswith(".py") and not file.startswith(("..", "/"))}
    if not files:
        names = (distribution.read_text("top_level.txt") or "").split()
        return [*names, *(f"{name}.py" for name in names)]
    return sorted({_outermost_package(file, files) for file in files})


def _outermost_package(file: str, files: set[str]) -> str:
    """A namespace package is shared with other distributions, so it does not count."""
    parts = file.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return next((folder for folder in folders if f"{folder}/__init__.py" in files), file)


def _advice(name: str) -> str:
    if os.path.exists(name):
        return f" For the path, write ./{name}."
    for distribution in metadata.distributions():
        if name in top_paths(distribution):
            return f" The package {name} comes with {distribution.metadata['Name']}."
    return ""
