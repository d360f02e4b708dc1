"""What a patch says about itself. Every command, the tests and the reference read this."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable, Sequence

if TYPE_CHECKING:
    from .changes import Changes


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


class Patch:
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
    symptoms    regular expressions for the error messages that the fault gives
    calls       the broken calls; names that the patch supplies need no listing
    """

    def __init__(
        self,
        id: str,
        *,
        fault: str,
        fix: str,
        apply: Callable[[Changes, Any], None],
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
    ) -> None:
        package, _, what = id.partition(".")
        if not (package and what and id.replace(".", "_").replace("-", "_").isidentifier()):
            raise ValueError(f"a patch id has the form <package>.<what>; got {id!r}")
        if isinstance(symptoms, str):
            raise TypeError(f"{id}: symptoms is a list of regular expressions, not one string")
        self.id = id
        self.fault = fault
        self.fix = fix
        self.apply = apply
        self.reproducer = reproducer
        self.target = target or package
        self.releases = releases
        self.probe = probe
        self.opt_in = opt_in
        self.early = early
        self.remedy = remedy
        self.link = link
        self.symptoms = tuple(symptoms)
        self.calls = tuple(calls)

    def __repr__(self) -> str:
        return f"<Patch {self.id}>"
