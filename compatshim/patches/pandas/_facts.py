"""What the commands know about pandas, beside its patches."""

from compatshim.engine.actions import Install
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "pandas_sets",
        fault="Since pandas 1.5 and 2, a set is refused as an indexer, and as the index or columns of a table.",
        why="Every program passes through this call, and current code relies on its error.",
        remedy="Pass `list(labels)`, or `sorted(labels)` for an order that repeats.",
        symptoms=(r"Passing a (set|dict) as an indexer is not supported|(columns|index) cannot be a set",),
    ),
    Unmended(
        "pandas_assignments",
        fault="Since pandas 3, an assignment does not widen a column's dtype, and `.values` cannot be written to.",
        why="pandas counts the references to a table during an assignment, so a wrapper would silence its warnings.",
        remedy="Convert the column first with `astype`, copy `.values`, or install pandas 2:",
        action=Install("pandas<3"),
        symptoms=(
            r"TypeError: Invalid value '.*' for dtype '",
            r"(?s)\.(values|to_numpy)\b.*assignment destination is read-only",
        ),
    ),
    Unmended(
        "pandas_1",
        fault="The code uses a form that pandas 2 removed: `level=` in a reduction, `series[:, None]`, dates in mixed "
        "formats, a newline as separator, `astype('timedelta64[D]')` or `astype('category', categories=)`.",
        why="Each had several meanings, depending on the data and the release.",
        remedy="Write `groupby(level=0).sum()`, `series.to_numpy()[:, None]`, `format='mixed'`, `.dt.days` or "
        "`astype(CategoricalDtype(...))`, or install pandas 1:",
        action=Install("pandas<2"),
        symptoms=(
            r"\b(sum|mean|max|min|std|var|count|median|any|all)\(\) got an unexpected keyword argument 'level'",
            r"Multi-dimensional indexing \(e\.g\. `obj\[:, None\]`\)|passing `format='mixed'`",
            r"Specified '?\\n'? as separator or delimiter|Cannot convert from timedelta64\[\w+\] to timedelta64\[",
            r"astype\(\) got an unexpected keyword argument '(categories|ordered)'",
        ),
    ),
    Unmended(
        "pandas_0",
        fault="The code uses a form that pandas removed in 1.0 or before, such as `convert_objects`, `from_csv`, "
        "`reindex_axis`, `sort` or `del index.name`.",
        why="The releases that have them no longer install, so a rebuild could not be compared with them.",
        remedy="Use `pd.to_numeric`, `pd.read_csv`, `reindex`, `sort_values` or `index.name = None`.",
        symptoms=(
            r"'(DataFrame|Series)' (object )?has no attribute "
            r"'(convert_objects|from_csv|reindex_axis|sort|sortlevel|order|irow|icol|reshape|select)'",
            r"property 'name' of '\w*Index' object has no deleter",
        ),
    ),
)

FACTS = Facts(
    "pandas",
    held_back=("2.1.4", "2024-01-19"),  # rdkit patches its formatter.
    unmended=_UNMENDED,
)
