from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    log = resolve("pandas").DataFrame({"loss": [2.0]}).append({"loss": 1.0}, ignore_index=True)
    assert log.as_matrix().tolist() == [[2.0], [1.0]]


PATCH = Patch(
    "pandas.rebuilt",
    fault="pandas removed `append`, `iteritems`, `applymap`, `as_matrix`, `ix`, `read_csv(error_bad_lines=)` and more.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `pd.concat`, `items`, `map`, `to_numpy`, `loc` or `iloc`, and `on_bad_lines`.",
    link="https://pandas.pydata.org/docs/whatsnew/v2.0.0.html#removal-of-prior-version-deprecations-changes",
    releases=">=1.0",
    rows=beside(__file__),
    reproducer=reproduce,
)
