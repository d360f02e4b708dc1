"""The environment variables, and the settings file that `setup` and `install` keep inside the environment."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ON = ("1", "true", "yes", "on")
OFF = ("0", "false", "no", "off")

#: Never in the working folder or the project, where a downloaded file could grant trust.
FILE = os.path.join(sys.prefix, "compatshim.json")
FILE_FORMAT = 1
_FILE_KEYS = {"era": str, "era_limits": list, "old": list, "device": str, "trust": list, "hint": bool}

#: As an era, this means that there is none.
NO_ERA = "none"
#: Tells a child process which environment stores the era. COMPATSHIM_ERA would count as the user's own choice.
ERA_HOME_VARIABLE = "COMPATSHIM_ERA_HOME"

#: Our variables as they were before activation rewrote them for child processes.
INHERITED = {name: os.environ[name] for name in os.environ if name.startswith("COMPATSHIM")}


def read_file(path: str = FILE) -> "dict[str, Any]":
    """The stored settings; none if there is no file. Raises ValueError or OSError for one that cannot be used."""
    if not os.path.exists(path):
        return {}
    import json

    with open(path, "rb") as file:
        stored = json.load(file)
    if not isinstance(stored, dict) or "format" not in stored:
        raise ValueError("it has no format number")
    if stored["format"] != FILE_FORMAT:
        raise ValueError(f"it has format {stored['format']}, from a newer compatshim")
    for key, kind in _FILE_KEYS.items():
        value = stored.get(key, kind())
        if not isinstance(value, kind) or (isinstance(value, list) and not all(type(it) is str for it in value)):
            raise ValueError(f"its {key!r} must be a {'list of strings' if kind is list else kind.__name__}")
    return stored


def word(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def era_named(text: str) -> str:
    """Give the era as it is written, or nothing if the text says that there is none."""
    return "" if text.strip().lower() == NO_ERA else text.strip()


def _stored_era() -> "tuple[str, dict[str, Any]]":
    """Give the environment that stores the era, and its settings. A parent process's counts if ours has no era."""
    parents = INHERITED.get(ERA_HOME_VARIABLE)
    if "era" in STORED or "era_limits" in STORED or not parents:
        return sys.prefix, STORED
    try:
        stored = read_file(os.path.join(parents, os.path.basename(FILE)))
    except (OSError, ValueError):
        return sys.prefix, STORED
    return parents, stored


def _entries(key: str, separator: str, stored: "dict[str, Any]") -> "list[str]":
    """A variable beats the file, even an empty one."""
    variable = f"COMPATSHIM_{key.upper()}"
    entries = INHERITED[variable].split(separator) if variable in INHERITED else stored.get(key, [])
    return [entry for entry in entries if entry.strip()]


SWITCHED_OFF = word("COMPATSHIM") in OFF

try:
    STORED, FILE_PROBLEM = read_file(), ""
except (OSError, ValueError) as error:
    STORED, FILE_PROBLEM = {}, f"{FILE} is ignored: {error}"

#: ERA_HOME is the environment that stores the era, and ERA_LIMITS are the first and last day that its evidence allows.
#: Both are empty for an era that the user has named for this run.
ERA_LIMITS: "list[str]"
if "COMPATSHIM_ERA" in INHERITED:
    ERA_HOME, _era_settings, ERA_LIMITS = "", STORED, []
    ERA = era_named(INHERITED["COMPATSHIM_ERA"])
else:
    ERA_HOME, _era_settings = _stored_era()
    ERA_LIMITS = _era_settings.get("era_limits", [])
    ERA = era_named(_era_settings.get("era", ERA_LIMITS[-1] if ERA_LIMITS else ""))
OLD = [entry.strip() for entry in _entries("old", ",", _era_settings)]
DEVICE: str = INHERITED.get("COMPATSHIM_DEVICE", STORED.get("device", "")).strip()
#: Absolute from the start, so that a later chdir moves no trust.
TRUSTED_FOLDERS = [os.path.realpath(os.path.expanduser(folder)) for folder in _entries("trust", os.pathsep, STORED)]


def is_from_setup() -> bool:
    """Whether `setup` has made this environment. No other command stores that key."""
    return "hint" in STORED


def strict() -> bool:
    return word("COMPATSHIM_STRICT") not in ("", *OFF)


def pass_to_children() -> None:
    os.environ["COMPATSHIM"] = "1"
    if TRUSTED_FOLDERS:
        # A name that holds the separator would split into other folders.
        os.environ["COMPATSHIM_TRUST"] = os.pathsep.join(f for f in TRUSTED_FOLDERS if os.pathsep not in f)


def environment_before_activation() -> "dict[str, str]":
    """What a child process would have inherited had this one never imported the shim."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("COMPATSHIM")}
    return {**others, **INHERITED}
