import io

import pandas as pd
from running import judged_by, outcome_of


def table():
    return pd.DataFrame({"n": [1, 2, 6], "x": [0.5, None, 2.0], "s": list("abc")}, index=list("pqr"))


@judged_by("2022")
def append():
    yield table().append({"n": 4, "x": 1.0, "new": 2.5}, ignore_index=True), table().append(table()[["x"]], sort=True)
    yield table().rename_axis("id").append(pd.Series({"n": 9, "x": 1, "s": "d"}, name="z"))
    yield table().append([{"n": 7}, {"n": 8}]), table().append([table(), table()], True), table().append([])
    yield table().append([pd.Series({"n": 3}, name="k")]), table().append(table().iloc[0])
    yield outcome_of(table().append, {"n": 1}), outcome_of(table().append, table(), verify_integrity=True)
    yield table().n.append(table().x), table().n.append([table().n], ignore_index=True)


@judged_by("2022")
def append_to_an_empty_log():
    for log in pd.DataFrame(), pd.DataFrame(columns=["epoch", "loss", "note"]):
        numbers = log.append({"epoch": 0, "loss": 2.5}, ignore_index=True)
        yield numbers.append({"epoch": 1, "loss": 1.5}, ignore_index=True)[["epoch", "loss"]]
        yield log.append({"epoch": 0, "loss": 2.5, "note": "a"}, ignore_index=True)


@judged_by("2022")
def axis_by_position():
    yield table().drop("s", 1), pd.concat([table().n, table().x], 1), table().dropna(0), table().any(1)
    yield table().sort_values("n", 0, False), table().pivot("s", "n", "x"), table().s.str.split("a", 1).tolist()


@judged_by("2022")
def methods_of_1_5():
    numbers = table()[["n", "x"]]
    yield list(table().iteritems()), list(table().n.iteritems()), table().lookup(["p", "r"], ["n", "x"])
    yield numbers.mad(), numbers.mad(axis=1), table().x.mad(), table().index.is_monotonic, table().n.is_monotonic
    yield numbers.applymap(lambda x: x * 2), numbers.swapaxes(0, 1), table().n.ravel()
    yield table().set_axis([1, 2, 3], axis=0, inplace=False), numbers.groupby("n", axis=0).sum()
    yield numbers.describe(datetime_is_numeric=True), table().to_csv(line_terminator=";")
    yield table().info(null_counts=True, buf=io.StringIO()), pd.np.pi, pd.datetime(2020, 1, 2)


@judged_by("2019")
def methods_of_0_25():
    numbers = table()[["n", "x"]]
    yield numbers.as_matrix(), table().as_matrix(["n"]), table().n.as_matrix(), numbers.get_values()
    yield table().n.get_values(), table().index.get_values(), (table().n - 2).nonzero(), table().get_value("q", "n")
    yield table().set_value("q", "n", 5), table().get_value(0, 1, takeable=True), list(pd.SparseArray([0, 1]))


@judged_by("2019")
def ix():
    labelled, numbered = table(), table().set_index("n")
    yield labelled.ix["q", "n"], labelled.ix[0, 1], labelled.ix[:, :2], labelled.ix["p":"q", [0]], labelled.ix[-1, "s"]
    yield numbered.ix[2, 1], numbered.ix[1:2], numbered.ix[numbered.x > 1, 0], labelled.n.ix[2], numbered.x.ix[6]
    yield outcome_of(lambda: numbered.ix[0])
    labelled.ix[1, "n"] = 50
    labelled.ix["p", 1] = 9.0
    yield labelled


@judged_by("2019")
def dates():
    days = pd.to_datetime(pd.Series(["2020-01-01", "2021-01-03"], name="day"), infer_datetime_format=True)
    index = pd.DatetimeIndex(days)
    return days.dt.week, days.dt.weekofyear, days.dt.weekday_name, index.week, index.weekofyear, index.weekday_name


@judged_by("2022")
def read_csv():
    def read(text, **options):
        return pd.read_csv(io.StringIO(text), **options)

    yield read("a\n1\n2,3\n4", error_bad_lines=False), read("a\n1", error_bad_lines=True, warn_bad_lines=False)
    yield read("a\n1", squeeze=True), read("a,a\n1,2", squeeze=True, mangle_dupe_cols=True)
    yield read("1,2", header=None, prefix="x"), read("a  b\n1\t2", delim_whitespace=True, infer_datetime_format=True)
    yield pd.read_table(io.StringIO("a b\n1 2"), delim_whitespace=True, error_bad_lines=False)


@judged_by("2024")
def fillna():
    yield table().fillna(method="ffill"), table().x.fillna(method="bfill", limit=1), table().x.fillna(0, method=None)
    filled = table()
    filled.fillna(method="pad", inplace=True)
    yield filled, outcome_of(lambda: table().fillna(0, method="pad"))


@judged_by("2024")
def frequencies():
    for frequency in "H", "15T", "2S", "L", "M", "Q", "A", "Y":
        days = pd.date_range("2020-01-15", periods=3, freq=frequency)
        yield days, pd.Series([1, 2, 4], days).resample(frequency).sum()


@judged_by("2022")
def workbook():
    writer = pd.ExcelWriter("a.xlsx")
    table().to_excel(writer, "results", encoding="utf-8")
    writer.save()
    yield pd.read_excel("a.xlsx", "results", index_col=0)
    writer.close()
    yield pd.read_excel("a.xlsx", index_col=0)


@judged_by("2019")
def old_paths():
    from pandas.core.common import SettingWithCopyWarning
    from pandas.io.json import json_normalize
    from pandas.util.testing import assert_frame_equal

    return (
        issubclass(SettingWithCopyWarning, Warning),
        json_normalize({"a": {"b": 1}}),
        assert_frame_equal(table(), table()),
    )


@judged_by("2022")
def columns_of_text():
    mixed = table().assign(objects=pd.Series([1, 2, 4], list("pqr"), object), day=pd.Timestamp("2020"), g=[0, 0, 1])
    yield mixed.mean(), mixed.median(), table().std(), table().var(ddof=0), table().sem(), table().mean(1)
    yield table().corr(), table().cov(), table().quantile(0.5), outcome_of(table().s.mean)
    groups = table().assign(g=[0, 0, 1]).groupby("g")
    yield groups.mean(), groups.median(), groups.var(), groups.std(), groups["n", "x"].sum()
    yield table().assign(g=[0, 0, 1]).groupby("g", as_index=False).mean()


@judged_by("2019")
def options_and_short_forms():
    pd.set_option("precision", 3)
    pd.set_option("display.max_colwidth", -1)
    yield pd.get_option("display.precision"), "x" * 99 in str(pd.Series(["x" * 99]))
    yield table()[["n"]].to_dict("record"), table()[["n"]].to_dict("l"), table().n.between(1, 6, inclusive=False)
    yield table().set_index(["s", "n"]).index.labels[0].tolist(), pd.io.common.EmptyDataError.__name__
    yield table().n.clip_upper(2), table()[["n"]].clip_lower(2), table().n.ptp(), table().x.clip_lower(1)


@judged_by("2024")
def loose_input():
    yield pd.unique([2, 1, 2]), pd.unique(["b", "a", "b"]), pd.factorize(["b", "a", "b"]), pd.value_counts([1, 2, 2])
    yield pd.to_numeric(table().s, errors="ignore"), pd.to_numeric(["1", "2"], errors="ignore")
    yield pd.to_numeric(["a"], "ignore"), pd.to_datetime(table().s, errors="ignore"), pd.to_datetime("x", "ignore")
    yield pd.read_json('[{"a": 1}]'), pd.read_json('{"a": 1}\n{"a": 2}', lines=True)


@judged_by("2024")
def frequencies_elsewhere():
    series = pd.Series([1, 2], pd.to_datetime(["2020-01-31 10:20", "2020-01-31 12:20"]))
    yield [pd.date_range("2020-01-15", periods=2, freq=it) for it in ("t", "m", "A-JUN", "BM", "AS", "Q-NOV")]
    yield series.asfreq("H"), series.resample(rule="2H").sum(), pd.timedelta_range(0, periods=2, freq="T")


@judged_by("2022")
def numeric_indexes():
    import pickle

    saved = pickle.dumps(pd.Index([4, 2], name="id"), protocol=0)
    saved = saved.replace(b"indexes.base\nIndex", b"indexes.numeric\nInt64Index")
    yield pickle.loads(saved), pd.Float64Index([1]), isinstance(pd.Index([1]), pd.Int64Index)
    yield isinstance(pd.Index([1.5]), pd.Int64Index), isinstance(pd.Index(["a"]), pd.Float64Index)
    yield pd.date_range("2020-01-01", "2020-01-03", closed="left")
    yield pd.Series([1, 2], pd.to_datetime(["2020-01-01", "2020-01-03"])).resample("D").pad()
