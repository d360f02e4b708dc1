"""scikit-learn calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

from compatshim.kit import resolve

from .._old_calls import refuse
from .old_calls import old_spellings


def mean_squared_error(stock: Any, /, *args: Any, squared: bool, **kwargs: Any) -> Any:
    return (stock if squared else resolve(f"sklearn.metrics:root_{stock.__name__}"))(*args, **kwargs)


def logistic_regression(stock: Any, /, *args: Any, penalty: str | None, **kwargs: Any) -> None:
    if penalty in (None, "none"):
        kwargs.update(C=float("inf"), l1_ratio=0.0)
    elif penalty in ("l1", "l2"):
        kwargs["l1_ratio"] = float(penalty == "l1")
    elif penalty != "elasticnet":
        raise refuse("LogisticRegression", "penalty", f"no release took the value {penalty!r}")
    stock(*args, **kwargs)


def validate_params(stock: Any, estimator: Any) -> Any:
    from sklearn.base import is_regressor

    for name, value in old_spellings(estimator).items():
        takes_all_features = name == "max_features" and is_regressor(estimator)
        setattr(estimator, name, 1.0 if takes_all_features else value)
    return stock(estimator)
