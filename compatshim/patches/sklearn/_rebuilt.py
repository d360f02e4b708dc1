"""Removed scikit-learn functions and methods."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np


def linear_assignment(X: Any) -> Any:
    """The (row, column) pairs of a cheapest assignment. Among equally cheap ones, SciPy may pick another."""
    from scipy.optimize import linear_sum_assignment

    return np.column_stack(linear_sum_assignment(np.atleast_2d(X)))


def jaccard_similarity_score(y_true: Any, y_pred: Any, normalize: bool = True, sample_weight: Any = None) -> Any:
    """For one label a sample this was the accuracy, which `jaccard_score` is not."""
    from sklearn.metrics import accuracy_score, jaccard_score
    from sklearn.utils.multiclass import is_multilabel

    if not is_multilabel(y_true):
        return accuracy_score(y_true, y_pred, normalize=normalize, sample_weight=sample_weight)
    mean = jaccard_score(y_true, y_pred, average="samples", sample_weight=sample_weight, zero_division=1)
    return mean if normalize else mean * (np.shape(y_true)[0] if sample_weight is None else np.sum(sample_weight))


def Imputer(
    missing_values: Any = "NaN", strategy: str = "mean", axis: int = 0, verbose: int = 0, copy: bool = True
) -> Any:
    from sklearn.impute import SimpleImputer

    if axis != 0:
        raise ValueError("Imputer is rebuilt only for axis=0; transpose the data")
    missing = np.nan if missing_values == "NaN" else missing_values
    return SimpleImputer(missing_values=missing, strategy=strategy, copy=copy)


def vocabulary_names(self: Any) -> list[str]:
    return self.get_feature_names_out().tolist()


def dictionary_names(self: Any) -> list[str]:
    return self.feature_names_


def polynomial_names(self: Any, input_features: Any = None) -> list[str]:
    """The names of a DataFrame's columns were not used."""
    names = [f"x{place}" for place in range(self.n_features_in_)] if input_features is None else input_features
    products = [
        [name if power == 1 else f"{name}^{power}" for name, power in zip(names, powers) if power]
        for powers in self.powers_
    ]
    return [" ".join(factors) or "1" for factors in products]


def one_hot_names(self: Any, input_features: Any = None) -> Any:
    """The names of a DataFrame's columns were not used, nor checked."""
    unnamed = copy.copy(self)
    vars(unnamed).pop("feature_names_in_", None)
    return unnamed.get_feature_names_out(input_features)


def validate_data(self: Any, X: Any = "no_validation", y: Any = "no_validation", *args: Any, **options: Any) -> Any:
    from sklearn.utils import validation

    if "force_all_finite" in options:
        options["ensure_all_finite"] = options.pop("force_all_finite")
    options.setdefault("skip_check_array", not options.pop("cast_to_ndarray", True))
    return validation.validate_data(self, X, y, *args, **options)


def only_samme(algorithm: str) -> None:
    _allow(algorithm, algorithm == "SAMME", "only algorithm='SAMME' is left")


def only_off(value: Any) -> None:
    _allow(value, value in (False, "deprecated"), "scale the data, or use the parameter that replaced it")


def only_new(behaviour: str) -> None:
    _allow(behaviour, behaviour in ("new", "deprecated"), "only behaviour='new' is left")


def only_squared(value: Any) -> None:
    _allow(value, value in (True, "deprecated"), "distances are now always squared")


def only_multinomial(multi_class: str) -> None:
    _allow(multi_class, multi_class in ("auto", "multinomial"), "wrap the model in OneVsRestClassifier")


def _allow(value: Any, is_todays_behaviour: bool, remedy: str) -> None:
    if not is_todays_behaviour:
        raise TypeError(f"scikit-learn has removed the keyword that is given as {value!r} here; {remedy}")
