from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: The names that pandas 3 refuses, and today's.
UNITS = {
    **{"H": "h", "BH": "bh", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns"},
    **{"M": "ME", "BM": "BME", "SM": "SME", "Q": "QE", "BQ": "BQE", "A": "YE", "Y": "YE", "AS": "YS", "BA": "BYE"},
}
#: A wrapper around `to_offset` or `Grouper` would move pandas' warnings off the user's line.
TAKE_A_FREQUENCY = [
    "pandas:date_range",
    "pandas:timedelta_range",
    "pandas.core.generic:NDFrame.asfreq",
    "pandas.core.generic:NDFrame.resample",
]


def todays_frequency(frequency: Any) -> Any:
    """For "15T" or "A-JUN". Anything else is returned as it is."""
    if not isinstance(frequency, str):
        return frequency
    name = frequency.lstrip("-0123456789. ")
    unit, dash, anchor = name.partition("-")
    if unit.upper() not in UNITS or UNITS[unit.upper()] == unit:
        return frequency
    return frequency[: -len(name)] + UNITS[unit.upper()] + dash + anchor


def names_an_old_frequency(*args: Any, **options: Any) -> bool:
    if (
        args and type(getattr(args[0], "index", None)).__name__ == "PeriodIndex"
    ):  # Periods still go by "M", "Q" and "Y".
        return False
    return any(todays_frequency(it) is not it for it in (*args, options.get("freq"), options.get("rule")))


def reproduce() -> None:
    assert resolve("pandas").date_range("2020-01-01", periods=2, freq="15T")[1].minute == 15


SYMPTOM = rf"(?i)Invalid frequency: \d*({'|'.join(UNITS)})\b"

PATCH = Patch(
    "pandas.frequencies",
    fault="pandas 3 refuses frequencies such as 'H', 'T' and 'M'.",
    fix="Translates them for `date_range`, `timedelta_range`, `resample` and `asfreq`.",
    remedy="Write 'h', 'min' and 'ME'.",
    link="https://pandas.pydata.org/docs/whatsnew/v3.0.0.html",
    releases=">=3",
    reproducer=reproduce,
    **declare(
        [OldCall(it, "3.0", "with_todays_frequency", when=names_an_old_frequency) for it in TAKE_A_FREQUENCY], SYMPTOM
    ),
)
