"""The declaration of a patch that only an era switches on, such as a stand-in or a build's flags."""

from __future__ import annotations

from ..engine import settings
from ..engine.declaration import Patch


class EraPatch(Patch):
    """Unlike a `Behaviour`, it belongs to no one release, and its reproducer is a function."""

    #: The era in which the reproducer passes.
    TRIAL_ERA = "2019-05"

    def why_off(self) -> str | None:
        return None if settings.ERA else "needs an era: set COMPATSHIM_ERA"

    def trial_variables(self) -> dict[str, str]:
        return {"COMPATSHIM_ERA": self.TRIAL_ERA}


def era_ends_before(day: str) -> bool:
    """Returns whether an era is set and lies before that ISO day. It serves packages that the calendar lacks."""
    from . import session

    return session.era is not None and session.era.day < day


def run_as_old_code(source: str) -> None:
    """Runs a reproducer's text as old code, which the files of compatshim never are."""
    import textwrap

    from .compiler import compile_text

    exec(compile_text(textwrap.dedent(source), "<reproducer>"), {"__name__": "__main__"})
