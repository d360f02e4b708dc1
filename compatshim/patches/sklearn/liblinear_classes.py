from __future__ import annotations

from compatshim import Changes, Patch
from compatshim.kit import resolve

from .._old_calls import OldCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def fits_many_classes(self: Any, X: Any, y: Any, sample_weight: Any = None) -> bool:
    return self.solver == "liblinear" and resolve("sklearn.utils.multiclass").type_of_target(y) == "multiclass"


def has_many_classes(self: Any, X: Any) -> bool:
    """Only this patch or an old release can have fitted such a model."""
    return self.solver == "liblinear" and len(getattr(self, "classes_", ())) > 2


def apply(changes: Changes, sklearn: Any) -> None:
    def mend_probabilities(linear_model: Any) -> None:
        changes.wrap(
            linear_model.LogisticRegression,
            "predict_proba",
            when=has_many_classes,
            fix=lambda stock, self, X: self._predict_proba_lr(X),
        )

    fit = "sklearn.linear_model:LogisticRegression.fit"
    OldCall(fit, "1.8", "fit_one_against_the_rest", when=fits_many_classes).watch(changes)
    changes.after_import("sklearn.linear_model", mend_probabilities)


def reproduce() -> None:
    points = [[9, 0], [0, 9], [-9, -9]]
    model = resolve("sklearn.linear_model").LogisticRegression(solver="liblinear").fit(points, list("abc"))
    assert model.predict(points).tolist() == list("abc")


PATCH = Patch(
    "sklearn.liblinear_classes",
    fault="Since scikit-learn 1.8, `LogisticRegression(solver='liblinear')` refuses more than two classes.",
    fix="Fits each class against the rest, and normalizes the probabilities as it did. Loaded without the shim, such a "
    "model predicts the same classes, but gives their softmax as probabilities.",
    remedy="Wrap the model in `OneVsRestClassifier`.",
    link="https://scikit-learn.org/stable/whats_new/v1.7.html",
    symptoms=[r"The 'liblinear' solver does not support multiclass classification"],
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
