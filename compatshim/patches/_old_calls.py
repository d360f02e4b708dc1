"""For old calls that a row cannot express: the mend depends on a value, or changes the result."""

from __future__ import annotations

import sys

from compatshim import Call
from compatshim.kit import release, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Sequence

    from compatshim import Changes


class OldCall:
    """Calls of one function or method that raise from the release `since` on.

    address   "module:function" or "module:Class.method"
    fix       the name of `fix(stock, *args, **kwargs)` in the package's _calls.py, which loads at first use
    keywords  the calls that pass any of these; or
    when      the calls for which this is true, whose error matches `symptom`
    until     the first release that does not need this wrapper

    The library is asked first, so only list a call that it refuses before it has changed anything.
    """

    def __init__(
        self,
        address: str,
        since: str,
        fix: str,
        *,
        keywords: str = "",
        when: Callable[..., object] | None = None,
        symptom: str = "",
        until: str = "",
    ) -> None:
        self.module, _, self.path = address.partition(":")
        self.package = self.module.partition(".")[0]
        self.since, self.until, self.fix, self.symptom = since, until, fix, symptom
        self.keywords = frozenset(keywords.split())
        self.when = when or self.passes_a_keyword

    def passes_a_keyword(self, /, *args: Any, **kwargs: Any) -> bool:
        return not self.keywords.isdisjoint(kwargs)

    def mend(self, stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        return resolve(f"compatshim.patches.{self.package}._calls:{self.fix}")(stock, *args, **kwargs)

    def watch(self, changes: Changes) -> None:
        def wrap(module: Any) -> None:
            class_name, _, name = self.path.rpartition(".")
            owner = getattr(module, class_name, None) if class_name else module
            installed = release(sys.modules[self.package].__version__) or ()
            is_past = bool(self.until) and installed >= (release(self.until) or ())
            if installed >= (release(self.since) or ()) and not is_past and hasattr(owner, name):
                changes.wrap(owner, name, when=self.when, fix=self.mend, after_failure=True)

        changes.after_import(self.module, wrap)


def declare(old_calls: Sequence[OldCall], *shared_symptoms: str) -> dict[str, Any]:
    """The `apply`, `symptoms` and `calls` of the patch that mends them."""

    def apply(changes: Changes, package: Any) -> None:
        for old_call in old_calls:
            old_call.watch(changes)

    symptoms, calls = [*shared_symptoms, *dict.fromkeys(it.symptom for it in old_calls if it.symptom)], []
    for it in old_calls:
        for keyword in sorted(it.keywords):
            symptoms.append(rf"\b{it.path.rpartition('.')[2]}\(\) got an unexpected keyword argument '{keyword}'")
            calls.append(Call(f"{it.package}.*{it.path.replace('.__init__', '')}", keyword=keyword))
    return {"apply": apply, "symptoms": symptoms, "calls": calls}


def for_old_code(old_calls: Sequence[OldCall]) -> dict[str, Any]:
    """The `apply`, `probe` and `symptoms` of a behaviour that mends these calls of one package for old code only."""
    from compatshim.era.old_code import is_old_frame
    from compatshim.kit import caller

    package, since = old_calls[0].package, min(release(it.since) or () for it in old_calls)

    def narrowed(when: Callable[..., object]) -> Callable[..., object]:
        def takes(*args: Any, **kwargs: Any) -> object:
            outside = (frame for frame in caller.frames() if caller.package_of(frame) != package)
            return when(*args, **kwargs) and is_old_frame(next(outside))

        return takes

    for old_call in old_calls:
        old_call.when = narrowed(old_call.when)
    declared = declare(old_calls)
    del declared["calls"]
    return {**declared, "probe": lambda module: (release(module.__version__) or ()) >= since}


def refuse(function: str, keyword: str, remedy: str) -> TypeError:
    """For a value of an old keyword that nothing imitates. It starts like the library's own error."""
    return TypeError(f"{function}() got an unexpected keyword argument {keyword!r}; {remedy}")
