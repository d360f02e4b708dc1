from compatshim import Patch
from compatshim.kit import beside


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
    releases=">=3.11",
    rows=beside(__file__),
    reproducer=reproduce,
)
