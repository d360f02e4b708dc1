from compatshim import Patch
from compatshim.kit import beside, resolve


def reproduce() -> None:
    assert resolve("scipy.misc").comb(4, 2) == 6
    assert resolve("scipy.sparse").csr_matrix([[1, 0]]).A.tolist() == [[1, 0]]


PATCH = Patch(
    "scipy.rebuilt",
    fault="SciPy removed a sparse matrix's `.A`, `integrate.simps`, the windows in `scipy.signal`, `linalg.pinv2`, "
    "`stats.binom_test`, the solvers' `tol` and more.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `.toarray()`, `simpson`, `scipy.signal.windows`, `pinv`, `binomtest` and `rtol`.",
    link="https://docs.scipy.org/doc/scipy/release.html",
    releases=">=1.3",
    rows=beside(__file__),
    reproducer=reproduce,
)
