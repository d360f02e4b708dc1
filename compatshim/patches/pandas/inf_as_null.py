from __future__ import annotations

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OLD, NEW = "mode.use_inf_as_null", "mode.use_inf_as_na"


def is_old_name(word: Any) -> bool:
    return isinstance(word, str) and word == OLD


def apply(changes: Changes, pandas: Any) -> None:
    changes.wrap(
        pandas.option_context,
        "__init__",
        when=lambda self, *words: any(map(is_old_name, words)),
        fix=lambda stock, self, *words: stock(self, *(NEW if is_old_name(word) else word for word in words)),
    )


def reproduce() -> None:
    pandas = resolve("pandas")
    if pandas.__version__ >= "3":
        raise Unavailable("pandas 3 has the option under neither name")
    with pandas.option_context(OLD, True):
        assert pandas.Series([1.0, float("inf")]).dropna().tolist() == [1.0]


PATCH = Patch(
    "pandas.inf_as_null",
    fault="pandas 2 removed the option `mode.use_inf_as_null`, which seaborn 0.11 sets for most plots.",
    fix="In `option_context`, takes it as `mode.use_inf_as_na`. pandas 3 has neither, and still raises.",
    remedy="Use seaborn 0.13.",
    link="https://pandas.pydata.org/docs/whatsnew/v2.0.0.html",
    symptoms=[r"No such keys\(s\): 'mode\.use_inf_as_null'"],
    releases=">=2,<3",
    apply=apply,
    reproducer=reproduce,
)
