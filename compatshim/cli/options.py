"""The flags that several commands share. A flag beats a variable, which beats the environment's settings file."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from ..engine import settings
from ..startup.settings_file import SEPARATORS, as_flags
from . import UsageError

_FLAGS: dict[str, dict[str, Any]] = {
    "era": {"metavar": "ERA", "help": "give old code the behaviour of 2020, 2020-03, torch-1.4 or none"},
    "old": {"metavar": "LIST", "action": "append", "help": "more old code: paths and distributions, with commas"},
    "device": {"metavar": "DEVICE", "help": "send requests for CUDA to this device, such as cpu"},
    "trust": {"metavar": "FOLDER", "action": "append", "help": "let torch.load run the code in its checkpoints"},
}


def seconds(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ArgumentTypeError(f"needs a positive number of seconds, not {text}")
    return float(text)


def count(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise ArgumentTypeError(f"needs a positive whole number, not {text}")
    return int(text)


def add(parser: ArgumentParser, *names: str) -> None:
    for name in names or _FLAGS:
        parser.add_argument(f"--{name}", **_FLAGS[name])


def given(arguments: Namespace, is_for_this_python: bool = True) -> dict[str, Any]:
    """The flags that were given, checked, as the settings file holds them. An empty one is there, and empty."""
    values = {name: value for name in _FLAGS if (value := getattr(arguments, name, None)) is not None}
    for name, separator in SEPARATORS.items():
        if name in values:
            values[name] = [entry.strip() for entry in separator.join(values[name]).split(separator) if entry.strip()]
    if settings.era_named(values.get("era", "")):
        _check_era(values["era"], "--era")
    for index, entry in enumerate(values.get("old", [])):
        if "/" in entry or os.sep in entry or entry in (".", ".."):
            values["old"][index] = _existing("--old", entry)
        elif is_for_this_python:
            _check_installed(entry)
    if "trust" in values:
        values["trust"] = [os.path.realpath(os.path.expanduser(folder)) for folder in values["trust"]]
    return values


def put_in_force(values: dict[str, Any]) -> None:
    """For this command and the processes that it starts."""
    for flag, text in as_flags(values).items():
        os.environ[f"COMPATSHIM_{flag[2:].upper()}"] = text
    for name, setting in {"era": "ERA", "old": "OLD", "device": "DEVICE", "trust": "TRUSTED_FOLDERS"}.items():
        if name in values:
            setattr(settings, setting, values[name])
    settings.ERA = settings.era_named(settings.ERA)
    if settings.ERA:
        _check_era(settings.ERA, "COMPATSHIM_ERA" if "COMPATSHIM_ERA" in os.environ else settings.FILE)


def _check_era(era: str, source: str) -> None:
    from ..era import parse_era

    try:
        parse_era(era)
    except ValueError as error:
        raise UsageError(f"{source}: {error}") from None


def _check_installed(name: str) -> None:
    from importlib import metadata

    from packaging.utils import canonicalize_name

    if canonicalize_name(name) not in {canonicalize_name(it.metadata["Name"] or "") for it in metadata.distributions()}:
        raise UsageError(f"--old: no distribution {name} is installed; for a folder, write ./{name}")


def _existing(flag: str, path: str) -> str:
    if not os.path.exists(os.path.expanduser(path)):
        raise UsageError(f"{flag}: there is no file or folder {path}")
    return os.path.realpath(os.path.expanduser(path))
