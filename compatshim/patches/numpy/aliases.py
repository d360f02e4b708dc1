from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    np = resolve("numpy")
    assert np.float is float and np.arange(3, dtype=np.float).dtype == np.float64
    assert np.array([1.9]).astype(np.int).tolist() == [1]
    assert np.Inf == float("inf") and np.NaN is np.nan and np.product([2, 3]) == 6
    assert np.asscalar(np.array([3])) == 3


PATCH = Patch(
    "numpy.aliases",
    fault="NumPy 1.23 removed `np.asscalar`, 1.24 `np.float`, `np.int` and their like, and NumPy 2 `np.Inf`, "
    "`np.float_`, `np.product` and many more.",
    fix="Gives back each name that has one exact meaning. `from numpy import *` does not gain them.",
    remedy="Use the builtin or the name that NumPy's error gives; ruff's rules NPY001 and NPY201 rewrite most.",
    link="https://numpy.org/doc/stable/numpy_2_0_migration_guide.html",
    releases=">=1.23",
    rows=beside(__file__),
    reproducer=reproduce,
)
