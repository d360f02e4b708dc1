"""scikit-learn calls that need more than a new spelling."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from compatshim.kit import release, resolve

from .._old_calls import refuse
from .old_calls import old_spellings


def mean_squared_error(stock: Any, /, *args: Any, squared: bool, **kwargs: Any) -> Any:
    return (stock if squared else resolve(f"sklearn.metrics:root_{stock.__name__}"))(*args, **kwargs)


def logistic_regression(stock: Any, /, *args: Any, **kwargs: Any) -> None:
    multi_class = kwargs.pop("multi_class", "auto")
    # liblinear always fitted each class against the rest, and the other solvers no longer can.
    if multi_class not in ("auto", "ovr" if kwargs.get("solver") == "liblinear" else "multinomial"):
        raise refuse("LogisticRegression", "multi_class", "wrap the model in OneVsRestClassifier")
    if "penalty" in kwargs and (release(resolve("sklearn:__version__")) or ()) >= (1, 10):
        _translate_penalty(kwargs.pop("penalty"), kwargs)
    stock(*args, **kwargs)


def _translate_penalty(penalty: str | None, kwargs: dict[str, Any]) -> None:
    if penalty in (None, "none"):
        kwargs.update(C=float("inf"), l1_ratio=0.0)
    elif penalty in ("l1", "l2"):
        kwargs["l1_ratio"] = float(penalty == "l1")
    elif penalty != "elasticnet":
        raise refuse("LogisticRegression", "penalty", f"no release took the value {penalty!r}")


def validate_params(stock: Any, estimator: Any) -> Any:
    from sklearn.base import is_regressor

    for name, value in old_spellings(estimator).items():
        takes_all_features = name == "max_features" and is_regressor(estimator)
        setattr(estimator, name, 1.0 if takes_all_features else value)
    return stock(estimator)


def k_fold(stock: Any, self: Any, n_splits: Any, shuffle: Any, random_state: Any) -> None:
    stock(self, n_splits, shuffle=shuffle, random_state=random_state if shuffle else None)


def check_array(stock: Any, array: Any, *args: Any, **options: Any) -> Any:
    return stock(np.asarray(array), *args, **options)


def compute_class_weight(stock: Any, class_weight: Any, *, classes: Any, y: Any) -> Any:
    return stock(class_weight, classes=np.asarray(classes), y=y)


def embed(stock: Any, self: Any, X: Any, y: Any = None) -> Any:
    """The default start was a random one, and only that works with distances."""
    if self.metric == "precomputed" and str(self.init) == "pca":
        self.init = "random"
    return stock(self, np.asarray(X) if isinstance(X, (list, tuple)) else X, y)


def fit_one_against_the_rest(stock: Any, self: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
    if self.class_weight is not None:
        raise ValueError("The 'liblinear' solver does not support multiclass classification with a class_weight")
    labels = np.ravel(y)
    classes = np.unique(labels)
    models = [stock(copy.copy(self), X, labels == it, sample_weight) for it in classes]
    vars(self).update(vars(models[0]))
    self.classes_, self.coef_ = classes, np.vstack([it.coef_ for it in models])
    self.n_iter_ = np.concatenate([it.n_iter_ for it in models])
    if self.fit_intercept:
        self.intercept_ = np.concatenate([it.intercept_ for it in models])
    return self
