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


#: (parameter, type that estimators once took) -> what turns such a value into one that they take today.
RETYPED: dict[tuple[str, type], Any] = {
    ("feature_range", list): tuple,
    ("max_iter", float): lambda count: int(count) if count.is_integer() else count,
    ("min_df", int): lambda count: count or 1,
    ("ngram_range", list): tuple,
    ("quantile_range", list): tuple,
    ("stop_words", frozenset): sorted,
    ("stop_words", set): sorted,
    ("stop_words", tuple): list,
    ("whiten", bool): lambda _: "arbitrary-variance",
}


def old_spellings(estimator: Any) -> dict[str, Any]:
    """Today's value for each parameter whose own is an old one."""
    make_constraint = resolve("sklearn.utils._param_validation:make_constraint")
    found = {}
    for name, rules in getattr(estimator, "_parameter_constraints", {}).items():
        old = getattr(estimator, name, None)
        convert = RETYPED.get((name, type(old)))
        new = convert(old) if convert else RESPELLED.get((name, old)) if type(old) is str else None
        if new is not None and rules != "no_validation":
            allows = [any(make_constraint(rule).is_satisfied_by(it) for rule in rules) for it in (old, new)]
            if allows == [False, True]:
                found[name] = new
    return found


def splits_in_the_old_way(self: Any, n_splits: Any, *args: Any, **options: Any) -> bool:
    """As the subclasses of the time called their base."""
    return len(args) == 2 and (args[0] or args[1] is None)


def gets_a_matrix(array: Any, *args: Any, **options: Any) -> bool:
    return isinstance(array, resolve("numpy").matrix)


def embeds_in_the_old_way(self: Any, X: Any, y: Any = None) -> bool:
    return isinstance(X, (list, tuple)) or (self.metric == "precomputed" and str(self.init) == "pca")


def reproduce() -> None:
    forest = resolve("sklearn.ensemble").RandomForestRegressor(2, criterion="mse", bootstrap=False)
    assert forest.fit([[0], [1]], [2, 4]).predict([[1]]).tolist() == [4]


OLD_CALLS = [
    OldCall("sklearn.metrics:mean_squared_error", "1.6", "mean_squared_error", keywords="squared"),
    OldCall("sklearn.metrics:mean_squared_log_error", "1.6", "mean_squared_error", keywords="squared"),
    OldCall(
        "sklearn.linear_model:LogisticRegression.__init__", "1.8", "logistic_regression", keywords="multi_class penalty"
    ),
    OldCall(
        "sklearn.base:BaseEstimator._validate_params",
        "1.2",
        "validate_params",
        when=old_spellings,
        symptom=rf"The '\w+' parameter of \w+ must be .* Got '({'|'.join(old for _, old in RESPELLED)})' instead",
    ),
    OldCall(
        "sklearn.model_selection._split:_BaseKFold.__init__",
        "0.24",
        "k_fold",
        when=splits_in_the_old_way,
        symptom=r"_BaseKFold.__init__\(\) takes 2 positional",
    ),
    OldCall(
        "sklearn.utils.validation:check_array",
        "1.2",
        "check_array",
        when=gets_a_matrix,
        symptom="np.matrix is not supported",
    ),
    # Up to 1.5, this module has taken the function before any patch is applied.
    OldCall("sklearn.base:check_array", "1.2", "check_array", when=gets_a_matrix, until="1.6"),
    OldCall(
        "sklearn.utils.class_weight:compute_class_weight",
        "1.4",
        "compute_class_weight",
        when=lambda class_weight, *, classes, y: isinstance(classes, (list, tuple, range)),
        symptom="The 'classes' parameter of compute_class_weight must be",
    ),
    OldCall(
        "sklearn.manifold:TSNE.fit_transform",
        "1.1",
        "embed",
        when=embeds_in_the_old_way,
        symptom=r'(?s)_t_sne.py.*\'list\' object has no attribute \'shape\'|init="pca" cannot be used with metric=',
    ),
]

PATCH = Patch(
    "sklearn.old_calls",
    fault="scikit-learn refuses `mean_squared_error(squared=False)`, `LogisticRegression(penalty=)`, and old values "
    "such as `loss='log'`, `criterion='mse'` and `max_features='auto'`, as well as an `np.matrix` and a "
    "list for `TSNE`.",
    fix="Translates each. An estimator's old value is replaced by today's when it is fitted.",
    remedy="Use `root_mean_squared_error` and `l1_ratio`, and the values that the error lists.",
    link="https://scikit-learn.org/stable/whats_new.html",
    releases=">=0.24",
    reproducer=reproduce,
    **declare(OLD_CALLS, rf"The '({'|'.join(dict(RETYPED.keys()))})' parameter of \w+ must be"),
)
