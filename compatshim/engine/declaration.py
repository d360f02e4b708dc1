"""What a patch says about itself. Every command, the tests and the reference read this."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any, Callable, Sequence

    from .actions import Action


class Unavailable(Exception):
    """Raised by a reproducer or a probe when something that it needs is not here; the message says what is missing."""


class Call:
    """Calls that are broken although their name resolves, so that `compatshim scan` can find them.

    name        a glob over the callable's dotted name
    keyword     only calls that pass this keyword
    without     only calls that do not pass this keyword
    positional  only calls with at least this many positional arguments
    """

    def __init__(self, name: str, *, keyword: str = "", without: str = "", positional: int = 0) -> None:
        self.name, self.keyword, self.without, self.positional = name, keyword, without, positional


def _change_nothing(changes: Any, module: Any) -> None:
    """For a patch that is only rows."""


class Change:
    """Something that differs between releases. A patch, an era's behaviour and an unmended fault are each one.

    fault     what goes wrong
    remedy    how to mend the code for good
    symptoms  regular expressions for the error messages that it gives
    action    what makes the program run without an edit, if anything has to be done
    """

    def __init__(
        self,
        id: str,
        *,
        fault: str,
        remedy: str = "",
        link: str = "",
        symptoms: Sequence[str] = (),
        action: Action | None = None,
    ) -> None:
        if isinstance(symptoms, str):
            raise TypeError(f"{id}: symptoms is a list of regular expressions, not one string")
        self.id = id
        self.fault = fault
        self.remedy = remedy
        self.link = link
        self.symptoms = tuple(symptoms)
        self.action = action

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id}>"


class Unmended(Change):
    """A fault that no patch mends, for the reason `why`."""

    def __init__(self, id: str, *, why: str, **fields: Any) -> None:
        super().__init__(id, **fields)
        self.why = why


class Patch(Change):
    """One fault and its fix. Building the declaration must not import the target.

    id          "<package>.<what>"
    fault       what goes wrong without the patch
    fix         what the patch does
    apply       apply(changes, module); changes things only through `changes`
    reproducer  runs in a fresh process; fails without the patch, and asserts the right value
    target      the module whose import triggers the patch; by default the id's package
    releases    a `packaging` specifier over the target's version
    probe       probe(module) is true while the fault is there; needed where `releases` is open-ended
    opt_in      off until enabled
    early       applied before the target's code runs: there is no version yet, and `module` is None
    remedy      how to mend the code for good
    link        the upstream report or release note
    symptoms    regular expressions for the error messages that the fault gives; rows need none
    calls       the broken calls; rows, and names that the patch supplies, need no listing
    rows        the paths of tables of mechanical changes, which are served after `apply`
    if_missing  applied only when an import of the target finds nothing; `module` is None
    covered_by  the id of the patch that this one was split from; a glob that matches that id switches this one too
    """

    def __init__(
        self,
        id: str,
        *,
        fault: str,
        fix: str,
        apply: Callable[[Any, Any], None] = _change_nothing,
        reproducer: Callable[[], None],
        target: str = "",
        releases: str = "",
        probe: Callable[[Any], bool] | None = None,
        opt_in: bool = False,
        early: bool = False,
        remedy: str = "",
        link: str = "",
        symptoms: Sequence[str] = (),
        calls: Sequence[Call] = (),
        rows: Sequence[str | PathLike[str]] = (),
        if_missing: bool = False,
        covered_by: str = "",
    ) -> None:
        package, _, what = id.partition(".")
        if not (package and what and id.replace(".", "_").replace("-", "_").isidentifier()):
            raise ValueError(f"a patch id has the form <package>.<what>; got {id!r}")
        if isinstance(rows, str):
            raise TypeError(f"{id}: rows is a list of paths, not one string")
        super().__init__(id, fault=fault, remedy=remedy, link=link, symptoms=symptoms)
        self.fix = fix
        self.apply = apply
        self.reproducer = reproducer
        self.target = target or package
        self.releases = releases
        self.probe = probe
        self.opt_in = opt_in
        self.early = early
        self.calls = tuple(calls)
        self.rows = tuple(map(str, rows))
        self.if_missing = if_missing
        self.covered_by = covered_by

    def why_off(self) -> str | None:
        """For a subclass whose patches need a setting: what is lacking, or None. No `enable` overrides it."""
        return None

    def trial_variables(self) -> dict[str, str]:
        """For such a subclass: the environment variables under which the reproducer passes."""
        return {}
