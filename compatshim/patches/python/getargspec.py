from __future__ import annotations

from typing import Any, NamedTuple

from compatshim import Changes, Patch

from .._tables import missing_name_errors, supply_names


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getargspec(func: Any) -> ArgSpec:
    import inspect

    spec = inspect.getfullargspec(func)
    if spec.kwonlyargs or spec.annotations:
        raise ValueError("getargspec cannot describe keyword-only parameters or annotations; use inspect.signature")
    return ArgSpec(spec.args, spec.varargs, spec.varkw, spec.defaults)


NAMES = {"inspect": {"ArgSpec": ArgSpec, "getargspec": getargspec}}


def apply(changes: Changes, _: Any) -> None:
    supply_names(changes, NAMES)


def reproduce() -> None:
    import inspect

    described = inspect.getargspec(lambda a, b=1, *rest, **named: None)  # type: ignore[attr-defined,unused-ignore]
    assert described == (["a", "b"], "rest", "named", (1,)) and described.keywords == "named"


PATCH = Patch(
    "python.getargspec",
    fault="Python 3.11 removed `inspect.getargspec`.",
    fix="Gives it back.",
    remedy="Use `inspect.getfullargspec` or `inspect.signature`.",
    link="https://docs.python.org/3/whatsnew/3.11.html#removed",
    symptoms=missing_name_errors(NAMES),
    releases=">=3.11",
    opt_in=True,
    apply=apply,
    reproducer=reproduce,
)
