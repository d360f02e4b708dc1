"""Eras: old code, and it alone, gets the behaviour that the libraries had in its time. See docs/eras.md.

This folder says which code is old and rewrites it. The behaviours are declared in `patches/<package>/era/`.
"""

from __future__ import annotations

import os
import sys

from . import session
from .dates import OLDEST_TORCH, Era, parse_era, parse_limits
from .stopping import EraInDoubt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Iterable, Sequence

__all__ = ["Era", "EraInDoubt", "activate", "compile_as_old", "parse_era", "set_era"]

_MOST_MODULES_NAMED = 5


def activate() -> None:
    """Starts the era of the settings. With a wrong one the program must not run, since it would get today's results."""
    from ..engine import settings

    if not settings.ERA or settings.SWITCHED_OFF:
        return
    is_starting_up = getattr(getattr(sys.modules.get("site"), "__spec__", None), "_initializing", False)
    try:
        _begin(settings.ERA, settings.OLD, settings.ERA_HOME, settings.ERA_LIMITS)
    except ValueError as error:
        if not is_starting_up:
            raise
        stored = "" if not settings.ERA_HOME else f" It is set in {settings.FILE}."
        print(f"compatshim: {error}{stored}", file=sys.stderr, flush=True)
        os._exit(2)  # Python would print an exception from a .pth file, and go on.
    from . import places, script

    if not is_starting_up:
        _warn_of_what_has_run("import compatshim")
    elif path := places.main_script():
        script.take_over(path)


def set_era(era: str, old: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Give old code the behaviour of its time from now on, here and in child processes.

    era  "2020", "2020-03", "2020-03-17" or "torch-1.4"; "none" ends the era
    old  old code beyond the project: paths, which hold a slash, and names of installed distributions

    It reaches modules that are imported later, and a notebook's later cells. It warns of old code that is
    running or imported already, such as the script that calls it. Raises ValueError for a wrong era or name.
    """
    from ..engine import reporting, settings

    if isinstance(old, (str, os.PathLike)):
        old = old.split(",") if isinstance(old, str) else [old]
    entries = [entry if isinstance(entry, str) else os.path.abspath(entry) for entry in old]
    if settings.SWITCHED_OFF:
        reporting.warn(f"set_era({era!r}) has no effect, because COMPATSHIM is off")
        return
    if not settings.era_named(str(era)):
        _end()
        return
    previous, roots = session.era, _roots()
    _begin(era, [*settings.OLD, *(entry for entry in entries if entry not in settings.OLD)])
    same_era = previous is not None and session.era is not None and previous.day == session.era.day
    if not (same_era and roots == _roots()):
        _warn_of_what_has_run(f"set_era({era!r})")


def compile_as_old(source: str, filename: str, mode: str = "exec") -> CodeType:
    """Compile as `compile` does, but under an era give old code."""
    from .compiler import compile_text

    return compile_text(source, filename, mode)


def _roots() -> list[str]:
    from . import old_code

    return list(old_code.roots.paths)


def _begin(text: str, old: Sequence[str], home: str = "", limits: Sequence[str] = ()) -> None:
    from ..engine import catalogue, lifecycle, reporting, settings, state
    from . import helpers, loader, runners

    era, is_first = parse_era(text), not helpers.are_published()
    is_news = not home and not session.is_inherited(era.text)
    had_limits = session.limits is not None
    session.begin(era, old, home, parse_limits(list(limits)))
    settings.ERA = era.text
    if era.too_early and is_news:
        reporting.warn(
            f"the era {era} is before the oldest recorded release, and acts as torch {OLDEST_TORCH}, "
            "with a few older idioms"
        )
    if is_first:
        helpers.publish()
        loader.install()
        runners.install()
    for package in list(state.loaded_packages):
        lifecycle.register(catalogue.era_patches(package))
    lifecycle.load_package(state.INTERPRETER)
    if had_limits:  # What was in doubt has to be put in force anew.
        for record in list(state.records.values()):
            record.update(new_target=getattr(record.patch, "changes_values", False))
    lifecycle.update_all()


def _end() -> None:
    from ..engine import lifecycle, settings

    session.end()
    settings.ERA = ""
    lifecycle.update_all()


def _warn_of_what_has_run(call: str) -> None:
    from ..engine import reporting
    from . import old_code, runners

    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
    missed = list(dict.fromkeys(file for file in files if isinstance(file, str) and old_code.is_old(file)))
    if not missed and (runners.is_in_a_notebook() or not hasattr(sys, "ps1")):
        return
    more = f" and {len(missed) - _MOST_MODULES_NAMED} more" if len(missed) > _MOST_MODULES_NAMED else ""
    named = ", ".join(missed[:_MOST_MODULES_NAMED]) + more or "what is typed at this prompt"
    remedy = (
        "Restart the kernel and make this call first"
        if runners.is_in_a_notebook()
        else (f"To reach all of it, start the program with `compatshim run --era {session.era}`")
    )
    reporting.warn(
        f"{call} cannot reach code that is already running or imported, whose operators and calls keep today's "
        f"meaning: {named}. Modules imported from now on get the era. {remedy}."
    )
