"""The defaults that pandas 2 changed."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Call
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.rules import OnCall

pd = deferred("pandas", globals())

STATISTICS = "mean median std var sem skew quantile corr cov".split()


def of_numbers_if_refused(stock: Any, args: Any, kwargs: Any) -> Any:
    """Trying first keeps the columns of objects that hold numbers."""
    try:
        return stock(*args, **kwargs)
    except (TypeError, ValueError):
        pass
    return stock(*args, **kwargs, numeric_only=True)


def skip_text(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return None if "numeric_only" in kwargs else partial(of_numbers_if_refused, stock, args, kwargs)


def add_only_numbers(stock: Any, groups: Any) -> Any:
    def sums() -> Any:
        numbers = stock(groups, numeric_only=True)
        keys = 0 if groups.as_index else len(groups.keys) if isinstance(groups.keys, list) else 1
        return numbers if len(numbers.columns) > keys else stock(groups)

    return partial(sums)


def dummies_as_bytes(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(stock, *args, **{**kwargs, "dtype": "uint8"}) if kwargs.get("dtype") is None else None


def replace_a_pattern(stock: Any, strings: Any, pat: Any, *args: Any, **kwargs: Any) -> Any:
    is_one_character = isinstance(pat, str) and len(pat) == 1
    if is_one_character or "regex" in kwargs or len(args) > 4:
        return None
    return partial(stock, strings, pat, *args, **kwargs, regex=True)


def counts_named_as_the_series(stock: Any, series: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(lambda: stock(series, *args, **kwargs).rename(series.name).rename_axis(None))


PATCHES = [
    Behaviour(
        "pandas.era.text_columns_skipped",
        changed="2.0",
        then="`mean`, `corr` and the other statistics of a frame, and the sums of its groups, skip columns of text.",
        now="The statistics of a frame refuse columns of text, and the sums of its groups join them.",
        example='frame = pd.DataFrame({"run": [1, 1], "name": ["a", "b"], "loss": [1.0, 3.0]})\n'
        'frame.mean().tolist(), list(frame.groupby("run").sum()), frame.groupby("run").mean().shape',
        old_value="([1.0, 2.0], ['loss'], (1, 1))",
        remedy="Pass `numeric_only=True`.",
        rules=[
            OnCall("pandas", " ".join(f"DataFrame.{name}" for name in STATISTICS), skip_text),
            OnCall("pandas.core.groupby", " ".join(f"DataFrameGroupBy.{name}" for name in STATISTICS), skip_text),
            OnCall("pandas.core.groupby", "DataFrameGroupBy.sum", add_only_numbers),
        ],
        symptoms=[r"agg function failed \[how->", r"(Cannot perform reduction|dtype 'str' does not support operation)"],
    ),
    Behaviour(
        "pandas.era.dummies_dtype",
        changed="2.0",
        then="`get_dummies` gives uint8 columns.",
        now="`get_dummies` gives bool columns, so `.values` of a mixed frame holds objects.",
        example='pd.get_dummies(pd.Series(["a", "b"]))["a"].tolist()',
        old_value="[1, 0]",
        remedy='Pass `dtype="uint8"`.',
        rules=[OnCall("pandas", "get_dummies", dummies_as_bytes)],
        finds=[Call("pandas.get_dummies", without="dtype")],
    ),
    Behaviour(
        "pandas.era.replace_patterns",
        changed="2.0",
        changes_values=True,
        then="`str.replace` takes more than one character for a regular expression.",
        now="`str.replace` takes its pattern literally.",
        example='pd.Series(["a1."]).str.replace("[0-9]", "").str.replace(".", "!").tolist()',
        old_value="['a!']",
        remedy="Pass `regex=True`.",
        rules=[OnCall("pandas.core.strings.accessor", "StringMethods.replace", replace_a_pattern)],
        finds=[Call("*.str.replace", without="regex")],
    ),
    Behaviour(
        "pandas.era.counts_names",
        changed="2.0",
        then="The result of `value_counts` has the name of the series, and its index has none.",
        now='The result of `value_counts` is named "count", and its index has the name of the series.',
        example='list(pd.Series([1], name="label").value_counts().reset_index())',
        old_value="['index', 'label']",
        remedy='Read the counts from the column "count".',
        rules=[OnCall("pandas", "Series.value_counts", counts_named_as_the_series)],
        finds=[Call("*.value_counts")],
    ),
]
