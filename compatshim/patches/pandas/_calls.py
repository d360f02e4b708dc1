"""pandas calls that need more than a new spelling."""

from __future__ import annotations

import io
from typing import Any

import pandas as pd

from compatshim.kit import release

from .._old_calls import refuse
from .frequencies import todays_frequency

_FILLS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
_ORIENTS = {"d": "dict", "l": "list", "sp": "split", "s": "series", "r": "records", "i": "index"}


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
    if (release(pd.__version__) or ()) >= (3,):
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


def with_todays_frequency(stock: Any, /, *args: Any, **options: Any) -> Any:
    options.update({name: todays_frequency(options[name]) for name in options.keys() & {"freq", "rule"}})
    return stock(*map(todays_frequency, args), **options)


def reduce_where_possible(stock: Any, table: Any, /, *args: Any, **options: Any) -> Any:
    """A column of objects that are numbers counted. Dates did only for `std`."""
    options.pop("numeric_only", None)
    if options.get("axis", args[0] if args else 0) in (1, "columns"):
        return stock(table, *args, numeric_only=True, **options)
    columns = table if stock.__name__ == "std" else table.select_dtypes(exclude=["datetime", "datetimetz"])
    places = [at for at in range(columns.shape[1]) if _works(stock, columns.iloc[:, [at]])]
    return stock(columns.iloc[:, places], *args, **options).infer_objects()


def reduce_groups_where_possible(stock: Any, groups: Any, /, *args: Any, **options: Any) -> Any:
    options.pop("numeric_only", None)
    names = [name for name in groups._obj_with_exclusions if _works(stock, groups[[name]])]
    return stock(groups[names], *args, **options).infer_objects()


def _works(reduce: Any, column: Any) -> bool:
    try:
        reduce(column)
    except (TypeError, ValueError, NotImplementedError):
        return False
    return True


def on_numbers_only(stock: Any, /, *args: Any, **options: Any) -> Any:
    return stock(*args, **{**options, "numeric_only": True})


def select_columns(stock: Any, groups: Any, names: tuple[Any, ...]) -> Any:
    return stock(groups, list(names))


def of_a_list(stock: Any, values: Any, /, *args: Any, **options: Any) -> Any:
    return stock(pd.Series(values).to_numpy(), *args, **options)


def convert_or_keep(stock: Any, arg: Any, errors: str, *args: Any, **options: Any) -> Any:
    try:
        return stock(arg, "raise", *args, **options)
    except (ValueError, TypeError):
        if not isinstance(arg, (list, tuple)):
            return arg
        kept = pd.Index(arg, dtype=object)
        return kept.to_numpy(copy=True) if stock.__name__ == "to_numeric" else kept


def set_option(stock: Any, name: str, value: Any) -> None:
    name = name if "." in name else f"display.{name}"
    stock(name, None if name.endswith("max_colwidth") and value < 0 else value)


def to_dict(stock: Any, table: Any, orient: str, *args: Any, **options: Any) -> Any:
    full = next(full for start, full in _ORIENTS.items() if orient.lower().startswith(start))
    return stock(table, full, *args, **options)


def between(stock: Any, values: Any, left: Any, right: Any, inclusive: bool) -> Any:
    return stock(values, left, right, "both" if inclusive else "neither")


def read_json(stock: Any, path_or_buf: str, **options: Any) -> Any:
    return stock(io.StringIO(path_or_buf), **options)
