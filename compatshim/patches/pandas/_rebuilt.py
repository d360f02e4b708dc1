"""Removed pandas methods."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

series_week = property(lambda times: times.isocalendar().week.pipe(_plain_numbers).rename(times.name))
index_week = property(lambda times: pd.Index(_plain_numbers(times.isocalendar().week).to_numpy(), name=times.name))
weekday_name = property(lambda times: times.day_name())


class SettingWithCopyWarning(Warning):
    """pandas no longer gives this warning. Code imports it to silence it."""


def _plain_numbers(weeks: Any) -> Any:
    return weeks.astype("float64" if weeks.hasnans else "int64")


def append_rows(
    self: Any, other: Any, ignore_index: bool = False, verify_integrity: bool = False, sort: Any = False
) -> Any:
    if isinstance(other, (dict, pd.Series)):
        row = pd.Series(other)
        if row.name is None and not ignore_index:
            raise TypeError("a dict or a Series without a name can only be appended with ignore_index=True")
        additions = [row.to_frame().T.infer_objects().rename_axis(self.index.names)]
    elif isinstance(other, list) and other and not isinstance(other[0], pd.DataFrame):
        additions = [pd.DataFrame(other).rename_axis(self.index.name)]
    else:
        additions = other if isinstance(other, list) else [other]
    joined = pd.concat(
        [self, *additions], ignore_index=ignore_index, verify_integrity=verify_integrity, sort=bool(sort)
    )
    if len(self) == 0 and len(additions) == 1 and joined.columns.is_unique:
        # The columns of `DataFrame(columns=[...])` hold objects, but gave way to the floats that were appended.
        joined = joined.astype({name: dtype for name, dtype in additions[0].dtypes.items() if dtype.kind in "fM"})
    return joined


def append_values(self: Any, to_append: Any, ignore_index: bool = False, verify_integrity: bool = False) -> Any:
    additions = to_append if isinstance(to_append, (list, tuple)) else [to_append]
    if any(isinstance(addition, pd.DataFrame) for addition in additions):
        raise TypeError("only Series can be appended to a Series")
    return pd.concat([self, *additions], ignore_index=ignore_index, verify_integrity=verify_integrity)


def frame_as_matrix(self: Any, columns: Any = None) -> Any:
    """Copy-on-write would hand out an array that cannot be written to."""
    values = (self if columns is None else self.reindex(columns=columns)).to_numpy()
    return values if values.flags.writeable else values.copy()


def get_value(self: Any, index: Any, col: Any, takeable: bool = False) -> Any:
    return (self.iat if takeable else self.at)[index, col]


def set_value(self: Any, index: Any, col: Any, value: Any, takeable: bool = False) -> Any:
    (self.iat if takeable else self.at)[index, col] = value
    return self


def lookup(self: Any, row_labels: Any, col_labels: Any) -> Any:
    if len(row_labels) != len(col_labels):
        raise ValueError(f"{len(row_labels)} row labels do not pair with {len(col_labels)} column labels")
    return pd.Series([self.at[row, column] for row, column in zip(row_labels, col_labels)]).to_numpy(copy=True)


def frame_mad(self: Any, axis: Any = None, skipna: bool = True) -> Any:
    numbers = self.select_dtypes(["number", "bool"])
    numbers = numbers.T if axis in (1, "columns") else numbers
    return series_mad(numbers, skipna=skipna)


def series_mad(self: Any, axis: Any = None, skipna: bool = True) -> Any:
    return (self - self.mean()).abs().mean(skipna=skipna)


def swapaxes(self: Any, axis1: Any, axis2: Any, copy: Any = None) -> Any:
    return self.copy() if self._get_axis_number(axis1) == self._get_axis_number(axis2) else self.T


def nonzero(self: Any) -> Any:
    return self.to_numpy().nonzero()


def ravel(self: Any, order: Any = "C") -> Any:
    return np.ravel(self.to_numpy(copy=True), order)


def save_workbook(self: Any) -> None:
    """Writes the file and leaves it open, as code goes on to call `close`."""
    self._save()
    self._handles.handle.flush()


def only_true(value: Any) -> None:
    _allow(value, bool(value))


def only_false(value: Any) -> None:
    _allow(value, not value)


def only_rows(axis: Any) -> None:
    _allow(axis, axis in (0, "index", "rows"))


def _allow(value: Any, is_todays_behaviour: bool) -> None:
    if not is_todays_behaviour:
        raise TypeError(f"pandas has removed a keyword of this call, and nothing imitates its value {value!r}")


def value_counts(
    values: Any,
    sort: bool = True,
    ascending: bool = False,
    normalize: bool = False,
    bins: Any = None,
    dropna: bool = True,
) -> Any:
    return pd.Series(values).value_counts(normalize=normalize, sort=sort, ascending=ascending, bins=bins, dropna=dropna)


def clip_lower(self: Any, threshold: Any, axis: Any = None, inplace: bool = False) -> Any:
    return self.clip(lower=threshold, axis=axis, inplace=inplace)


def clip_upper(self: Any, threshold: Any, axis: Any = None, inplace: bool = False) -> Any:
    return self.clip(upper=threshold, axis=axis, inplace=inplace)


def ptp(self: Any, axis: Any = None, skipna: bool = True) -> Any:
    return self.max(skipna=skipna) - self.min(skipna=skipna)
