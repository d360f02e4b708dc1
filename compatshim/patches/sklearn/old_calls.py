from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: (parameter, old value) -> today's, for an estimator that allows today's and refuses the old one.
RESPELLED = {
    ("algorithm", "auto"): "lloyd",
    ("algorithm", "full"): "lloyd",
    ("criterion", "mae"): "absolute_error",
    ("criterion", "mse"): "squared_error",
    ("loss", "deviance"): "log_loss",
    ("loss", "lad"): "absolute_error",
    ("loss", "log"): "log_loss",
    ("loss", "ls"): "squared_error",
    ("loss", "squared_loss"): "squared_error",
    ("max_features", "auto"): "sqrt",
}


def old_spellings(estimator: Any) -> dict[str, str]:
    found = {}
    for (name, old), new in RESPELLED.items():
        value = vars(estimator).get(name)
        if type(value) is str and value == old:
            rules = getattr(estimator, "_parameter_constraints", {}).get(name, ())
            allowed = {option for rule in rules for option in getattr(getattr(rule, "constraint", rule), "options", ())}
            if new in allowed and old not in allowed:
                found[name] = new
    return found


def reproduce() -> None:
    forest = resolve("sklearn.ensemble").RandomForestRegressor(2, criterion="mse", bootstrap=False)
    assert forest.fit([[0], [1]], [2, 4]).predict([[1]]).tolist() == [4]


OLD_CALLS = [
    OldCall("sklearn.metrics:mean_squared_error", "1.6", "mean_squared_error", keywords="squared"),
    OldCall("sklearn.metrics:mean_squared_log_error", "1.6", "mean_squared_error", keywords="squared"),
    OldCall("sklearn.linear_model:LogisticRegression.__init__", "1.10", "logistic_regression", keywords="penalty"),
    OldCall(
        "sklearn.base:BaseEstimator._validate_params",
        "1.2",
        "validate_params",
        when=old_spellings,
        symptom=rf"The '\w+' parameter of \w+ must be .* Got '({'|'.join(old for _, old in RESPELLED)})' instead",
    ),
]

PATCH = Patch(
    "sklearn.old_calls",
    fault="scikit-learn refuses `mean_squared_error(squared=False)`, `LogisticRegression(penalty=)`, and old values "
    "such as `loss='log'`, `criterion='mse'` and `max_features='auto'`.",
    fix="Translates each. An estimator's old value is replaced by today's when it is fitted.",
    remedy="Use `root_mean_squared_error` and `l1_ratio`, and the values that the error lists.",
    link="https://scikit-learn.org/stable/whats_new.html",
    releases=">=1.2",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
