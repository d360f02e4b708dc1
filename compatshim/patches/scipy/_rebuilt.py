"""Removed SciPy functions whose successors take other arguments."""

from __future__ import annotations

from typing import Any

import numpy as np

dense = property(lambda matrix: matrix.toarray())
conjugate_transpose = property(lambda matrix: matrix.T.conjugate())


def assumption(sym_pos: bool) -> str:
    return "pos" if sym_pos else "gen"


def sampling_rate(nyquist: float) -> float:
    return 2 * nyquist


def simps(y: Any, x: Any = None, dx: float = 1.0, axis: int = -1, even: str | None = None) -> Any:
    """With an even number of samples, `even` says which end is left to the trapezoidal rule."""
    from scipy.integrate import simpson, trapezoid

    if even not in (None, "simpson", "avg", "first", "last"):
        raise ValueError(f"even is 'simpson', 'avg', 'first' or 'last'; got {even!r}")
    if even in (None, "simpson") or np.shape(y)[axis] % 2:
        return simpson(y, x=x, dx=dx, axis=axis)
    values = np.moveaxis(y, axis, -1)
    places = np.moveaxis(x, axis, -1) if np.ndim(x) > 1 else x

    def over(rule: Any, start: int | None, stop: int | None) -> Any:
        return rule(values[..., start:stop], x=None if x is None else np.asarray(places)[..., start:stop], dx=dx)

    first = over(simpson, None, -1) + over(trapezoid, -2, None)
    last = over(trapezoid, None, 2) + over(simpson, 1, None)
    return {"first": first, "last": last, "avg": (first + last) / 2}[str(even)]


def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Any:
    return np.tri(N, M, k, bool if dtype is None else dtype)


def pinv2(a: Any, cond: Any = None, rcond: Any = None, return_rank: bool = False, check_finite: bool = True) -> Any:
    """Both `cond` and `rcond` were absolute cut-offs."""
    from scipy.linalg import pinv

    cutoff = cond if rcond is None else rcond
    limits = {} if cutoff in (None, -1) else {"atol": cutoff, "rtol": 0}
    return pinv(a, return_rank=return_rank, check_finite=check_finite, **limits)


def sph_harm(m: Any, n: Any, theta: Any, phi: Any) -> Any:
    """Its successor swaps order with degree, and the two angles."""
    from scipy.special import sph_harm_y

    harmonic = sph_harm_y(np.asarray(n).astype(int), np.asarray(m).astype(int), np.arccos(np.cos(phi)), theta)
    return np.where(np.abs(m) > np.asarray(n), np.nan, harmonic)[()]


def binom_test(x: Any, n: Any = None, p: float = 0.5, alternative: str = "two-sided") -> Any:
    """`x` is the number of successes, or (successes, failures)."""
    from scipy.stats import binomtest

    counts = np.atleast_1d(x).astype(int)
    if len(counts) not in (1, 2) or (len(counts) == 1 and n is None):
        raise ValueError("give x and n, or x as (successes, failures)")
    return binomtest(counts[0], int(counts.sum() if len(counts) == 2 else n), p, alternative).pvalue


def itemfreq(a: Any) -> Any:
    return np.array(np.unique(a, return_counts=True)).T


def median_absolute_deviation(
    x: Any, axis: Any = 0, center: Any = np.median, scale: float = 1.4826, nan_policy: str = "propagate"
) -> Any:
    """Its successor divides by `scale`."""
    from scipy.stats import median_abs_deviation

    return scale * median_abs_deviation(x, axis=axis, center=center, nan_policy=nan_policy)


def update_entries(self: Any, data: Any) -> None:
    for place, value in dict(data).items():
        self._dict[place] = value
