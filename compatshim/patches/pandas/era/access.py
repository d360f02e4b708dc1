"""How the values of a frame were read and written before pandas 3."""

from __future__ import annotations

from functools import partial
from typing import Any

from compatshim import Changes
from compatshim.era.behaviour import Behaviour
from compatshim.era.deferred import deferred
from compatshim.era.old_code import caller_is_old
from compatshim.era.rules import OnCall, OnRead, OnStore, OnValue

np = deferred("numpy", globals())
pd = deferred("pandas", globals())


def index_by_position(changes: Changes, pandas: Any) -> None:
    def is_a_position(series: Any, key: Any) -> bool:
        are_integers = np.asarray(key).dtype.kind == "i" and not isinstance(key, tuple)
        has_numbers = series.index.inferred_type in ("integer", "mixed-integer", "floating", "interval")
        return are_integers and not has_numbers and caller_is_old()

    changes.wrap(
        pandas.Series,
        "__getitem__",
        when=is_a_position,
        fix=lambda stock, series, key: series.iloc[key],
        after_failure=True,
    )


def as_a_plain_array(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        try:
            values.flags.writeable = True
        except ValueError:  # Its memory really is read-only.
            pass
        return values
    is_text = isinstance(getattr(values, "dtype", None), pd.StringDtype) and values.dtype.na_value is not pd.NA
    return values.to_numpy(object) if is_text else values


def plain_result(stock: Any, *args: Any, **kwargs: Any) -> Any:
    return partial(lambda: as_a_plain_array(stock(*args, **kwargs)))


class Column:
    """A column that is about to be written to. Each write is put back into its frame."""

    def __init__(self, frame: Any, name: Any) -> None:
        self._frame, self._name, self._series = frame, name, frame[name]

    def __getitem__(self, key: Any) -> Any:
        return self._series[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._write(pd.Series.__setitem__, key, value)

    def __getattr__(self, method: str) -> Any:
        return partial(self._write, getattr(pd.Series, method))

    def _write(self, method: Any, /, *args: Any, **kwargs: Any) -> None:
        series = self._series
        method(series, *args, **kwargs)
        if series.index.equals(self._frame.index):  # `dropna` and `sort_values` never changed the frame.
            self._frame[self._name] = series


class Columns:
    """Stands for the frame in `frame["a"][rows] = 0`."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame

    def __getitem__(self, key: Any) -> Any:
        found = self._frame[key]
        return Column(self._frame, key) if isinstance(found, pd.Series) else found

    def __getattr__(self, name: str) -> Any:
        is_a_column = not hasattr(type(self._frame), name) and name in self._frame.columns
        return self[name] if is_a_column else getattr(self._frame, name)


def writing_through(holder: Any) -> Any:
    return Columns(holder) if isinstance(holder, pd.DataFrame) else holder


def widen_and_store(indexer: Any, key: Any, value: Any, dtypes: Any) -> None:
    for name, dtype in dtypes.items():
        indexer.obj[name] = indexer.obj[name].astype(dtype)
    indexer[key] = value


def store_in_wider_columns(stock: Any, indexer: Any, key: Any, value: Any) -> Any:
    """Take over if a column of numbers, bools or text cannot hold the value. One of categories never widened."""
    frame = indexer.obj
    columns = key[1] if isinstance(key, tuple) else slice(None)
    chosen = frame.iloc[:0, columns] if indexer.name in ("iloc", "iat") else frame.loc[:, columns]
    given, dtypes = np.asarray(value).dtype, {}
    for name in [chosen.name] if isinstance(chosen, pd.Series) else chosen.columns:
        dtype = frame[name].dtype
        if dtype.kind in "iuf" and given.kind in "iuf":
            dtypes[name] = np.result_type(dtype, given)
        elif dtype.kind in "iufb" or (isinstance(dtype, pd.StringDtype) and given.kind != "U"):
            dtypes[name] = object
    dtypes = {name: dtype for name, dtype in dtypes.items() if dtype != frame[name].dtype}
    return partial(widen_and_store, indexer, key, value, dtypes) if dtypes else None


def writes_to_a_column(node: Any, source: Any) -> bool:
    if source.constant(source.keyword(node, "inplace")) is True:
        column = getattr(node.func, "value", None)
    else:
        column = node.value if source.kind(getattr(node, "ctx", None)) == "Store" else None
    if column is None or source.kind(column) != "Subscript":
        return False
    made_by = [source.name(getattr(it, "func", None)) for it in source.values_of(column.value)]
    return source.kind(node) == "Call" or any(name.startswith("pandas.") for name in made_by)


PATCHES = [
    Behaviour(
        "pandas.era.positions_as_keys",
        changed="3.0",
        then="`row[0]` is the first value of a series whose labels are not numbers.",
        now="`row[0]` looks for the label 0.",
        example='int(pd.DataFrame({"path": [7]}).iloc[0][0])',
        old_value="7",
        remedy="Write `row.iloc[0]`.",
        apply=index_by_position,
        symptoms=[
            r"(?s)\A(?!.*indexes.range\.py)"
            r".*pandas.core.series\.py.{0,400} in _get_value\n.*KeyError: (np\.int64\()?-?\d+\)?\s*$"
        ],
    ),
    Behaviour(
        "pandas.era.plain_values",
        changed="3.0",
        then="`.values`, `to_numpy()` and `unique()` give NumPy arrays that can be written to, for text too.",
        now="`.values` is read-only, and for text it is no NumPy array.",
        example='pd.Series([1]).values.flags.writeable, type(pd.Series(["a"]).unique()).__name__',
        old_value="(True, 'ndarray')",
        remedy="Write `to_numpy(copy=True)`.",
        rules=[
            OnRead("pandas", "Series.values DataFrame.values Index.values", as_a_plain_array),
            OnCall("pandas", "Series.to_numpy DataFrame.to_numpy Series.unique", plain_result),
        ],
    ),
    Behaviour(
        "pandas.era.widening_writes",
        changed="3.0",
        then="`frame.loc[row, column] = value` widens the column's dtype if the value does not fit.",
        now="A value that does not fit the column's dtype is refused.",
        example='frame = pd.DataFrame({"a": [1, 2]})\nframe.loc[0, "a"] = 0.5\nframe.a.tolist()',
        old_value="[0.5, 2.0]",
        remedy="Convert the column with `astype` first.",
        rules=[
            OnStore("pandas.core.indexing", "_LocationIndexer _ScalarAccessIndexer", TypeError, store_in_wider_columns)
        ],
        symptoms=[r"Invalid value '.*' for dtype '"],
    ),
    Behaviour(
        "pandas.era.chained_writes",
        changed="3.0",
        then='`frame["a"][rows] = 0` and `frame["a"].fillna(0, inplace=True)` change the frame, in a module that '
        "imports pandas.",
        now="A write to a column that was taken from a frame changes only a copy.",
        example='import pandas\nframe = pandas.DataFrame({"a": [1.0, None, 3.0]})\nframe["a"].fillna(2, inplace=True)\n'
        'frame.a[0] = 5\nframe["a"][frame.a == 3] += 1\nframe.a.tolist()',
        old_value="[5.0, 2.0, 4.0]",
        remedy='Write `frame.loc[rows, "a"] = 0`.',
        rules=[OnValue("pandas", "chained_write", writing_through)],
        finds=[writes_to_a_column],
        symptoms=[r"ChainedAssignmentError"],
    ),
]
