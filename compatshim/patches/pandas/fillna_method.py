from __future__ import annotations

import sys

from compatshim import Call, Changes, Patch
from compatshim.kit import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class OnlyWhereNamed:
    """Gives the wrapped method only to code that passes `method=` somewhere.

    pandas counts references to warn about `df[column].fillna(0, inplace=True)`, and a wrapper would add some.
    """

    def __init__(self, stock: Any, wrapped: Any) -> None:
        self.stock, self.wrapped = stock, wrapped

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        constants = sys._getframe(1).f_code.co_consts
        is_named = any(type(it) is tuple and "method" in it for it in constants)
        return (self.wrapped if is_named else self.stock).__get__(instance, owner)


def apply(changes: Changes, pandas: Any) -> None:
    def fill(stock: Any, /, *args: Any, **kwargs: Any) -> Any:
        return resolve(f"{__package__}._calls:fillna")(stock, *args, **kwargs)

    holder = pandas.core.generic.NDFrame
    stock = vars(holder)["fillna"]
    changes.wrap(holder, "fillna", when=lambda *args, **kwargs: "method" in kwargs, fix=fill, raises=TypeError)
    changes.replace(holder, "fillna", OnlyWhereNamed(stock, vars(holder)["fillna"]))


def reproduce() -> None:
    assert resolve("pandas").Series([1.0, None]).fillna(method="ffill").tolist() == [1.0, 1.0]


PATCH = Patch(
    "pandas.fillna_method",
    fault="pandas 3 removed `fillna(method=)`.",
    fix="Calls `ffill` or `bfill`.",
    remedy="Call `ffill()` or `bfill()`.",
    link="https://pandas.pydata.org/docs/whatsnew/v3.0.0.html",
    symptoms=[r"fillna\(\) got an unexpected keyword argument 'method'"],
    calls=[Call("pandas.*.fillna", keyword="method")],
    releases=">=3",
    apply=apply,
    reproducer=reproduce,
)
