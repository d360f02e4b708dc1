"""pandas calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from compatshim.kit import release, resolve

from .._old_calls import refuse

_FILLS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
_UNITS = {"H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns", "M": "ME", "Q": "QE", "A": "YE", "Y": "YE"}


def fillna(stock: Any, self: Any, value: Any = None, *, method: str | None, **options: Any) -> Any:
    if method is None:
        return stock(self, value, **options)
    if value is not None or method.lower() not in _FILLS:
        raise ValueError(f"give either a value or one of the methods {', '.join(_FILLS)}")
    return getattr(self, _FILLS[method.lower()])(**options)


def read_table(stock: Any, /, *args: Any, **options: Any) -> Any:
    """For read_csv too."""
    raises, warns = options.pop("error_bad_lines", None), options.pop("warn_bad_lines", None)
    if raises is False:
        options["on_bad_lines"] = "skip" if warns is False else "warn"
    if not options.pop("mangle_dupe_cols", True):
        raise refuse(stock.__name__, "mangle_dupe_cols", "no release took the value False")
    if (release(resolve("pandas:__version__")) or ()) >= (3,):
        options.pop("infer_datetime_format", None)
        options.pop("verbose", None)
        if options.pop("delim_whitespace", False):
            options["sep"] = r"\s+"
    squeeze, prefix = options.pop("squeeze", False), options.pop("prefix", None)
    if (squeeze or prefix) and (options.get("chunksize") or options.get("iterator")):
        raise refuse(stock.__name__, "squeeze" if squeeze else "prefix", "apply it to each chunk")
    table = stock(*args, **options)
    if prefix and options.get("header", "infer") is None and options.get("names") is None:
        table = table.add_prefix(prefix)
    return table.squeeze("columns") if squeeze else table


def _todays_frequency(frequency: str) -> str:
    return frequency[:-1] + _UNITS[frequency[-1]]


def date_range(
    stock: Any, start: Any = None, end: Any = None, periods: Any = None, freq: str = "", *args: Any, **options: Any
) -> Any:
    return stock(start, end, periods, _todays_frequency(freq), *args, **options)


def resample(stock: Any, self: Any, rule: str, *args: Any, **options: Any) -> Any:
    return stock(self, _todays_frequency(rule), *args, **options)
