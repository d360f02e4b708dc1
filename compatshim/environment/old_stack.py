"""Builds what a project ran on in its own time: its Python, its torch and its pins, with nothing of compatshim."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import Sequence

from packaging.specifiers import SpecifierSet

from ..era import parse_era
from ..patches import known
from ..project import SetupError
from ..project.needs import Need, parse
from ..project.own_modules import is_standard
from ..project.project import Project
from . import commands, interpreter
from .choices import Choices
from .commands import Refused
from .survey import half_yearly_from
from .uv import Uv, all_that_can

#: Each Python, from the day on which most packages had wheels for it.
_PYTHONS = {
    "3.6": "2017-06-01",
    "3.7": "2018-12-01",
    "3.8": "2020-07-01",
    "3.9": "2021-12-01",
    "3.10": "2022-12-01",
    "3.11": "2023-12-01",
    "3.12": "2024-10-01",
}
_BOUNDS = re.compile(r"[(<>=!~][^;]*")
_LIST_RELEASES = """
import json, platform
try:
    from importlib.metadata import distributions
    found = {it.metadata["Name"]: it.version for it in distributions()}
except ImportError:
    import glob, os, sys
    folders = [it for folder in sys.path for it in glob.glob(os.path.join(glob.escape(folder), "*-*.*-info"))]
    found = dict(os.path.splitext(os.path.basename(it))[0].split("-")[:2] for it in reversed(folders))
print(json.dumps(dict(found, python=platform.python_version())))
"""


def ensure(project: Project, era: str, day: date, choices: Choices, uv: Uv) -> Path:
    """Returns the Python of the old stack. It is kept in the user's cache, where projects with the same needs share it.

    Raises a SetupError that names the part that cannot be had.
    """
    needs = _needs(project, era, choices)
    key = json.dumps([sorted([str(need), *sorted(need.extras)] for need in needs), era, day.isoformat()])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "compatshim", "old-stacks")
    place = cache / hashlib.sha256(key.encode()).hexdigest()[:16]
    if not place.exists():
        cache.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=cache))
        try:
            _build(draft, needs, date.fromisoformat(parse_era(era).day), day, uv)
            if not place.exists():  # Another process may have been faster.
                draft.rename(place)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return commands.python_in(place)


def releases_of(python: Path) -> dict[str, str]:
    """Returns the version of each distribution that this Python has, and its own under "python"."""
    try:
        done = subprocess.run([python, "-I", "-c", _LIST_RELEASES], capture_output=True, text=True)
    except OSError as error:
        raise SetupError(f"{python} does not start: {error.strerror}") from None
    if done.returncode or not done.stdout.startswith("{"):
        raise SetupError(f"{python} is no Python of release 3.6 or later")
    return {name.lower().replace("_", "-"): version for name, version in sorted(json.loads(done.stdout).items())}


def _needs(project: Project, era: str, choices: Choices) -> list[Need]:
    learned = [parse(text, "an earlier run") for text in [*choices.added, *choices.learned]]
    extra = [need._replace(specifier=SpecifierSet(), optional=True) for need in learned if need]
    needs: dict[str, Need] = {}
    for need in [*project.needs, *extra]:
        hint = project.hint(need.name)
        if not (need.name in choices.without or is_standard(need.name) or known.facts_of(need.name).dropped):
            needs.setdefault(need.name, need._replace(specifier=hint.specifier) if hint and not need.pin else need)
    time = parse_era(era)
    torch = time.version("torch")
    pin = needs["torch"].pin if "torch" in needs else None
    is_of_the_era = pin is not None and pin.split(".")[:2] == torch.split(".")[:2]
    release = pin if is_of_the_era else torch
    # On the CPU, torch 1.0.0 silently drops the second derivative of a convolution, and with it a gradient penalty.
    needs["torch"] = Need(
        "torch", SpecifierSet("==1.0.1" if release in ("1.0", "1.0.0") else f"=={release}"), "the era"
    )
    for name in needs.keys() & set(known.TORCH_FAMILY[1:]):
        needs[name] = needs[name] if is_of_the_era else needs[name]._replace(specifier=SpecifierSet())
    if "torchvision" in needs and not needs["torchvision"].pin:  # Only a pin gets an early one, since they are yanked.
        needs["torchvision"] = Need("torchvision", SpecifierSet(f"=={time.version('torchvision')}"), "the era")
    if time.is_before("torch", "1.11"):  # Its tensorboard writer fails beside a later one.
        needs.setdefault("setuptools", Need("setuptools", SpecifierSet("<59.6"), "torch"))
    # Old releases of torch import these in places, without asking for them.
    for name in ["numpy", "setuptools", *(["future", "pillow"] if "tensorboard" in needs else [])]:
        needs.setdefault(name, Need(name, SpecifierSet(), "torch"))
    return list(needs.values())


def _build(folder: Path, needs: list[Need], torchs_day: date, day: date, uv: Uv) -> None:
    """Installs as the pip of the time did, for which many lists were written: the first need of a name decides."""
    torch = next(need for need in needs if need.name == "torch")
    python = _python_for(torch, day, uv)
    uv.say(f"Building the old stack: Python {python.version} and {torch}, with the packages of {day}")
    uv.run("venv", "--relocatable", "--allow-existing", "--python", python.path, folder)
    uv.python = str(commands.python_in(folder))
    taken: dict[str, Need] = {}
    versions: dict[str, str] = {}

    def install(names: Sequence[str], *options: str) -> None:
        uv.install({name: versions[name] for name in names}, uv.python, *options, doing="installing", seconds=3600)

    failed = {}
    needs = [need for need in needs if need.applies_on(python.minor)]
    while new := {need.name: need for need in reversed(needs) if need.name not in taken}:
        taken.update(new)
        family = [need for need in new.values() if need.name in known.TORCH_FAMILY]
        versions.update(_releases(family, torchs_day, uv))
        versions.update(_releases([need for need in new.values() if need not in family], day, uv))
        failed.update({name: "the index has no such release" for name in new if name not in versions})
        ready = [name for name in new if name in versions and not known.facts_of(name).is_built]
        failed.update(all_that_can(install, ready))
        needs = [need for name in ready if name not in failed for need in _required_by(new[name], folder, python.minor)]
    for name in versions:
        if known.facts_of(name).is_built:
            failed.update(all_that_can(lambda names: install(names, "--no-build-isolation"), [name]))
    if "torch" in failed:
        raise SetupError(f"the old stack cannot be built: {torch} does not install: {failed['torch']}")
    for name, reason in failed.items():
        uv.say(f"The old stack lacks {taken[name]}: {reason}")


def _releases(needs: list[Need], day: date, uv: Uv) -> dict[str, str]:
    """Returns for each need its pin, or else the newest release of the day, or else the first that came later."""
    found = uv.newest({need.name: str(need.specifier) for need in needs if need.pin})
    loose = {need.name: "" if need.pin else str(need.specifier) for need in needs if need.name not in found}
    loose = {name: loose[name] for name in uv.newest(loose)}
    for until in half_yearly_from(day):
        found.update(uv.newest(loose, until))
        sources = {name: it for name, it in loose.items() if name in found and not found[name].is_pure}
        # A release of a compiled package may have no wheel for this Python.
        found.update({name: it for name, it in uv.newest(sources, until, wheels=True).items() if it.is_compiled})
        loose = {name: specifier for name, specifier in loose.items() if name not in found}
    return {name: release.version for name, release in found.items()}


def _required_by(need: Need, folder: Path, python: str) -> list[Need]:
    installed = metadata.distributions(name=need.name, path=[str(commands.site_packages_in(folder))])
    source = f"needed by {need.name}"
    texts = [text for it in installed for text in it.requires or []]
    # Old pip took bounds that are no versions, as in `pytz (>=2011k)`.
    parsed = [parse(text, source) or parse(_BOUNDS.sub("", text, count=1), source) for text in texts]
    return [it for it in parsed if it and any(it.applies_on(python, extra) for extra in ["", *need.extras])]


def _python_for(torch: Need, day: date, uv: Uv) -> interpreter.Interpreter:
    """Returns the Python of that day if it is installed, or else the nearest that this torch has a wheel for."""
    usual = max(at for at, since in enumerate(_PYTHONS.values()) if at == 0 or since <= day.isoformat())
    minors = [minor for _, minor in sorted(enumerate(_PYTHONS), key=lambda it: (abs(it[0] - usual), -it[0]))]
    offered = []
    for minor in minors:
        if uv.newest({"torch": str(torch.specifier)}, wheels=True, python_version=minor):
            offered.append(minor)
            if found := interpreter.find(uv, minor, oldest=(3, 6)):
                return found
    if not offered:
        raise SetupError(f"the old stack cannot be built: the index has no wheel of {torch} for this machine")
    try:
        return interpreter.download(uv, offered[0], oldest=(3, 6))
    except (SetupError, Refused) as error:
        raise SetupError(
            f"the old stack cannot be built: {torch} needs Python {' or '.join(offered)}. {error}"
        ) from None
