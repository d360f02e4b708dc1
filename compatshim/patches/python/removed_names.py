from compatshim import Patch
from compatshim.kit import beside


def reproduce() -> None:
    import time

    assert 0 <= time.clock() <= time.process_time()  # type: ignore[attr-defined,unused-ignore]


PATCH = Patch(
    "python.removed_names",
    fault="Python removed old spellings such as `time.clock`, `fractions.gcd` and `SafeConfigParser`.",
    fix="Gives them back. `time.clock` is the process's CPU time, as it was on Linux and macOS.",
    remedy="Use the successor that `compatshim scan` names.",
    link="https://docs.python.org/3/whatsnew/3.9.html#removed",
    releases=">=3.8",
    rows=beside(__file__),
    reproducer=reproduce,
)
