from __future__ import annotations

from compatshim import Changes, Patch
from compatshim.kit import always, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, scipy: Any) -> None:
    def fit(stock: Any, /, *args: Any, **kwargs: Any) -> None:
        resolve(f"{__package__}._calls:fit_surface")(*args, **kwargs)

    def mend(interpolate: Any) -> None:
        stub = getattr(interpolate, "interp2d", None)
        if stub and "__call__" not in vars(stub):
            changes.wrap(stub, "__init__", when=always, fix=fit, raises=NotImplementedError)
            changes.replace(stub, "__call__", evaluate)

    changes.after_import("scipy.interpolate", mend)


def evaluate(*args: Any, **kwargs: Any) -> Any:
    return resolve(f"{__package__}._calls:evaluate_surface")(*args, **kwargs)


def reproduce() -> None:
    surface = resolve("scipy.interpolate").interp2d([0, 1], [0, 2], [[0, 1], [4, 5]])
    assert surface([0.5, 1], [1]).tolist() == [2.5, 3]


PATCH = Patch(
    "scipy.interp2d",
    fault="Since SciPy 1.14 `interp2d` only raises. Vision transformers resize their position tables with it.",
    fix="Fits the same spline through SciPy's remaining interfaces to FITPACK.",
    remedy="On a grid, use `RectBivariateSpline(x, y, z.T)`, and transpose its result.",
    link="https://docs.scipy.org/doc/scipy/tutorial/interpolate/interp_transition_guide.html",
    symptoms=[r"`interp2d` has been removed in SciPy"],
    releases=">=1.14",
    apply=apply,
    reproducer=reproduce,
)
