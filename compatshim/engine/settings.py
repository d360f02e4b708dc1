"""The environment variables."""

from __future__ import annotations

import os

ON = ("1", "true", "yes", "on")
OFF = ("0", "false", "no", "off")

#: Our variables as they were before activation rewrote them for child processes.
INHERITED = {name: os.environ[name] for name in os.environ if name.startswith("COMPATSHIM")}


def word(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


SWITCHED_OFF = word("COMPATSHIM") in OFF

#: Absolute from the start, so that a later chdir moves no trust.
TRUSTED_FOLDERS = [
    os.path.realpath(os.path.expanduser(folder))
    for folder in INHERITED.get("COMPATSHIM_TRUST", "").split(os.pathsep)
    if folder.strip()
]


def strict() -> bool:
    return word("COMPATSHIM_STRICT") not in ("", *OFF)


def pass_to_children() -> None:
    os.environ["COMPATSHIM"] = "1"
    if TRUSTED_FOLDERS:
        # A name that holds the separator would split into other folders.
        os.environ["COMPATSHIM_TRUST"] = os.pathsep.join(f for f in TRUSTED_FOLDERS if os.pathsep not in f)


def environment_before_activation() -> dict[str, str]:
    """What a child process would have inherited had this one never imported the shim."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}
    return {**others, **INHERITED}
