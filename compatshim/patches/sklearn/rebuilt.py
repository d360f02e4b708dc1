from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    assignment = resolve("sklearn.utils.linear_assignment_").linear_assignment([[4, 1], [2, 8]])
    assert assignment.tolist() == [[0, 1], [1, 0]]
    assert resolve("sklearn.externals.joblib").dump is resolve("joblib").dump


PATCH = Patch(
    "sklearn.rebuilt",
    fault="scikit-learn removed `externals.joblib`, `linear_assignment`, `get_feature_names`, `TSNE(n_iter=)`, "
    "`OneHotEncoder(sparse=)`, `KMeans(n_jobs=)` and more.",
    fix="Leads each to its successor, or rebuilds it. An old keyword is not a parameter for `set_params` or a search.",
    remedy="Use `joblib`, SciPy's `linear_sum_assignment`, `get_feature_names_out`, `max_iter` and `sparse_output`.",
    link="https://scikit-learn.org/stable/whats_new.html",
    releases=">=0.23",
    rows=beside(__file__),
    reproducer=reproduce,
)
