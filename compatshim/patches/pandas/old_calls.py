from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GONE_IN_2 = "error_bad_lines warn_bad_lines squeeze prefix mangle_dupe_cols"
GONE_IN_3 = "delim_whitespace infer_datetime_format verbose"
#: Since pandas 1.4, each of these also fits an option of the Styler.
SHORT_OPTIONS = ("max_columns", "max_rows", "precision")


def sets_an_old_option(name: Any, value: Any) -> bool:
    return name in SHORT_OPTIONS or (name.endswith("max_colwidth") and value < 0)


def ignores_errors(arg: Any, errors: str = "raise", *args: Any, **options: Any) -> bool:
    return errors == "ignore"


def gets_a_list(values: Any, *args: Any, **options: Any) -> bool:
    return isinstance(values, (list, tuple))


def shortens_the_orient(table: Any, orient: str = "dict", *args: Any, **options: Any) -> bool:
    return orient.lower()[:1] in "dlsri" and orient not in ("", "dict", "list", "series", "split", "records", "index")


def reproduce() -> None:
    import io

    resolve("pandas").set_option("precision", 3)
    table = resolve("pandas").read_csv(io.StringIO("a\n1\n2,3\n4\n"), error_bad_lines=False, warn_bad_lines=False)
    assert table["a"].tolist() == [1, 4]


OLD_CALLS = [
    *(
        OldCall(f"pandas:{reader}", since, "read_table", keywords=keywords)
        for reader in ("read_csv", "read_table")
        for since, keywords in [("2.0", GONE_IN_2), ("3.0", GONE_IN_3)]
    ),
    OldCall(
        "pandas:set_option",
        "1.4",
        "set_option",
        when=sets_an_old_option,
        symptom="Pattern matched multiple keys|Value must be a nonnegative integer or None",
    ),
    OldCall(
        "pandas.core.groupby:DataFrameGroupBy.__getitem__",
        "2.0",
        "select_columns",
        when=lambda groups, names: type(names) is tuple and len(names) > 1,
        symptom="Cannot subset columns with a tuple",
    ),
    OldCall(
        "pandas:DataFrame.to_dict", "2.0", "to_dict", when=shortens_the_orient, symptom=r"orient '\w+' not understood"
    ),
    OldCall(
        "pandas:Series.between",
        "2.0",
        "between",
        when=lambda values, left, right, inclusive="both": isinstance(inclusive, bool),
        symptom="Inclusive has to be either string of",
    ),
    OldCall(
        "pandas:to_numeric", "3.0", "convert_or_keep", when=ignores_errors, symptom="invalid error value specified"
    ),
    OldCall(
        "pandas:to_datetime",
        "3.0",
        "convert_or_keep",
        when=ignores_errors,
        symptom="errors must be one of 'raise', or 'coerce'",
    ),
    *(
        OldCall(f"pandas:{name}", "3.0", "of_a_list", when=gets_a_list, symptom=rf"{name} requires a Series, Index")
        for name in ("factorize", "unique")
    ),
    OldCall(
        "pandas:read_json",
        "3.0",
        "read_json",
        when=lambda path_or_buf, **options: isinstance(path_or_buf, str) and path_or_buf.lstrip()[:1] in ("{", "["),
        symptom=r"(?s)in read_json\n.*(No such file or directory: '[{\[]|File [{\[].* does not exist)",
    ),
]

PATCH = Patch(
    "pandas.old_calls",
    fault="`read_csv` lost `error_bad_lines`, `squeeze` and other keywords. pandas also refuses `groups['a', 'b']`, "
    "`errors='ignore'`, `set_option('precision', 3)`, `to_dict('record')`, `pd.unique` of a list and JSON as a string.",
    fix="Gives each the result of the last release that took it.",
    remedy="Use `on_bad_lines`, `.squeeze('columns')`, `groups[['a', 'b']]`, full names, an array and `StringIO`.",
    link="https://pandas.pydata.org/docs/whatsnew/v3.0.0.html",
    releases=">=1.4",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
