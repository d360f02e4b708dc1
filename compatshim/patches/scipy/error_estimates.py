from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare


def passes_disp(A: object, *args: object, **kwargs: object) -> bool:
    return bool(args) or "disp" in kwargs or "blocksize" in kwargs


def reproduce() -> None:
    root, error = resolve("scipy.linalg").sqrtm([[4.0, 0.0], [0.0, 9.0]], disp=False)
    assert root.tolist() == [[2, 0], [0, 3]] and error == 0


PATCH = Patch(
    "scipy.error_estimates",
    fault="SciPy 1.18 removed `disp` from `sqrtm` and `logm`. Nearly every FID script calls `sqrtm(x, disp=False)`.",
    fix="With `disp=False`, returns the result together with its error estimate.",
    remedy="Leave `disp` out, and take the result alone.",
    link="https://docs.scipy.org/doc/scipy-1.16.0/reference/generated/scipy.linalg.sqrtm.html",
    releases=">=1.18",
    reproducer=reproduce,
    **declare(
        [
            OldCall("scipy.linalg:sqrtm", "1.18", "sqrtm", keywords="disp blocksize", when=passes_disp),
            OldCall("scipy.linalg:logm", "1.18", "logm", keywords="disp", when=passes_disp),
        ]
    ),
)
