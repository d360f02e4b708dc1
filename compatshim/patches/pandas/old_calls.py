from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GONE_IN_2 = "error_bad_lines warn_bad_lines squeeze prefix mangle_dupe_cols"
GONE_IN_3 = "delim_whitespace infer_datetime_format verbose"
#: The ends of the frequency names that pandas 3 refuses, such as "H", "15T" and "M".
OLD_UNITS = ("H", "T", "S", "L", "U", "N", "M", "Q", "A", "Y")


def is_old_frequency(frequency: Any) -> bool:
    return isinstance(frequency, str) and frequency.lstrip("-0123456789. ") in OLD_UNITS


def ranges_by_old_frequency(
    start: Any = None, end: Any = None, periods: Any = None, freq: Any = None, *_: Any, **__: Any
) -> bool:
    return is_old_frequency(freq)


def resamples_by_old_frequency(self: Any, rule: Any, *args: Any, **kwargs: Any) -> bool:
    # Periods still go by "M", "Q" and "Y".
    return is_old_frequency(rule) and type(self.index).__name__ != "PeriodIndex"


def reproduce() -> None:
    import io

    table = resolve("pandas").read_csv(io.StringIO("a\n1\n2,3\n4\n"), error_bad_lines=False, warn_bad_lines=False)
    assert table["a"].tolist() == [1, 4]


INVALID = r"Invalid frequency: \d*[HTSLUNMQAY]\b"
OLD_CALLS = [
    *(
        OldCall(f"pandas:{reader}", since, "read_table", keywords=keywords)
        for reader in ("read_csv", "read_table")
        for since, keywords in [("2.0", GONE_IN_2), ("3.0", GONE_IN_3)]
    ),
    OldCall("pandas:date_range", "3.0", "date_range", when=ranges_by_old_frequency, symptom=INVALID),
    OldCall(
        "pandas.core.generic:NDFrame.resample", "3.0", "resample", when=resamples_by_old_frequency, symptom=INVALID
    ),
]

PATCH = Patch(
    "pandas.old_calls",
    fault="`read_csv` lost `error_bad_lines`, `squeeze`, `delim_whitespace` and other keywords, and pandas 3 refuses "
    "frequencies such as 'H', 'T' and 'M'.",
    fix="Translates the keywords, and the frequencies of `date_range` and `resample`.",
    remedy="Use `on_bad_lines`, `.squeeze('columns')` and `sep=r'\\s+'`; write 'h', 'min' and 'ME'.",
    link="https://pandas.pydata.org/docs/whatsnew/v3.0.0.html",
    releases=">=2.0",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
