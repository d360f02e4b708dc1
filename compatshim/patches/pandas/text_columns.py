from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def has_other_columns(table: Any, *args: Any, **options: Any) -> bool:
    """`axis=None` is how NumPy calls these methods, and has changed its meaning."""
    is_left_open = options.get("numeric_only") is None and options.get("axis", 0) is not None
    if not is_left_open or table.ndim != 2:
        return False
    others = [column for _, column in table.items() if column.dtype.kind not in "biufc"]
    return bool(others) and not any(map(is_numbers_read_as_text, others))


def is_numbers_read_as_text(column: Any) -> bool:
    """One stray word makes text of a whole column. To leave that out would hide the mistake."""
    if column.dtype.kind != "O":
        return False
    words = column.astype(object)[[isinstance(value, str) for value in column]]
    return bool(resolve("pandas").to_numeric(words, errors="coerce").notna().any())


def groups_have_other_columns(groups: Any, **options: Any) -> bool:
    return has_other_columns(groups._obj_with_exclusions, **options)


def reproduce() -> None:
    table = resolve("pandas").DataFrame({"run": ["a", "b"], "seed": [0, 0], "loss": [1.0, 2.0]})
    assert table.mean().to_dict() == {"seed": 0, "loss": 1.5}
    assert table.groupby("seed").mean().to_dict() == {"loss": {0: 1.5}}


OLD_CALLS = [
    *(
        OldCall(f"pandas:DataFrame.{name}", "2.0", "reduce_where_possible", when=has_other_columns)
        for name in ("mean", "median", "sem", "std", "var")
    ),
    *(
        OldCall(f"pandas:DataFrame.{name}", "2.0", "on_numbers_only", when=has_other_columns)
        for name in ("corr", "cov", "quantile")
    ),
    *(
        OldCall(
            f"pandas.core.groupby:GroupBy.{name}", "2.0", "reduce_groups_where_possible", when=groups_have_other_columns
        )
        for name in ("mean", "median", "std", "var")
    ),
]

PATCH = Patch(
    "pandas.text_columns",
    fault="Since pandas 2, `mean`, `std`, `corr` and their like raise on a table that has a column of text.",
    fix="Leaves those columns out, as pandas 1 did. A column of text that holds numbers is left out only under an era.",
    remedy="Pass `numeric_only=True`, or select the columns first.",
    link="https://pandas.pydata.org/docs/whatsnew/v2.0.0.html#removal-of-prior-version-deprecations-changes",
    releases=">=2.0",
    reproducer=reproduce,
    **declare(
        OLD_CALLS,
        r"Cannot perform reduction '\w+' with string dtype|dtype 'str' does not support operation",
        r"agg function failed \[how->(mean|median)|Could not convert .{1,200} to numeric",
        r"(?s)pandas.core.(frame|groupby.groupby)\.py.{0,30} in (corr|cov|std|var)\n"
        r".*could not convert string to float",
    ),
)
