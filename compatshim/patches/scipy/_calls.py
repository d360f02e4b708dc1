"""SciPy calls that need more than a new spelling."""

from __future__ import annotations

from typing import Any

import numpy as np

_DEGREES = {"linear": 1, "cubic": 3, "quintic": 5}


def sqrtm(stock: Any, A: Any, disp: bool = True, blocksize: int = 64) -> Any:
    root = stock(A)
    if disp:
        return root
    with np.errstate(all="ignore"):
        return root, np.linalg.norm(root @ root - A) ** 2 / np.linalg.norm(A)


def logm(stock: Any, A: Any, disp: bool = True) -> Any:
    from scipy.linalg import expm

    logarithm = stock(A)
    return logarithm if disp else (logarithm, np.linalg.norm(expm(logarithm) - A, 1) / np.linalg.norm(A, 1))


def fit_surface(
    self: Any,
    x: Any,
    y: Any,
    z: Any,
    kind: str = "linear",
    copy: bool = True,
    bounds_error: bool = False,
    fill_value: Any = None,
) -> None:
    """interp2d.__init__. `z` has a row for each y and a column for each x, or one value for each point."""
    from scipy.interpolate import RectBivariateSpline, bisplrep

    if kind not in _DEGREES:
        raise ValueError(f"kind is 'linear', 'cubic' or 'quintic'; got {kind!r}")
    degree, x, y, z = _DEGREES[kind], np.ravel(x), np.ravel(y), np.asarray(z)
    if z.size == x.size * y.size:
        if z.ndim == 2 and z.shape != (y.size, x.size):
            raise ValueError(f"z must have the shape {y.size, x.size}; got {z.shape}")
        columns, rows = np.argsort(x), np.argsort(y)
        grid = z.ravel("F").reshape(x.size, y.size)[np.ix_(columns, rows)]
        self.tck = (*RectBivariateSpline(x[columns], y[rows], grid, kx=degree, ky=degree).tck, degree, degree)
    elif x.size == y.size == z.size:
        self.tck = bisplrep(x, y, z.ravel(), kx=degree, ky=degree, s=0.0)
    else:
        raise ValueError(f"{x.size} x, {y.size} y and {z.size} z values are neither a grid nor a list of points")
    self.bounds_error, self.fill_value = bounds_error, fill_value
    self.x_min, self.x_max, self.y_min, self.y_max = x.min(), x.max(), y.min(), y.max()


def evaluate_surface(self: Any, x: Any, y: Any, dx: int = 0, dy: int = 0, assume_sorted: bool = False) -> Any:
    """interp2d.__call__. It sorted the coordinates, and dropped the axis of a single row."""
    from scipy.interpolate import bisplev

    x, y = np.atleast_1d(x, y)
    if x.ndim != 1 or y.ndim != 1:
        raise ValueError("x and y must each have one axis")
    if not assume_sorted:
        x, y = np.sort(x), np.sort(y)
    outside = np.logical_or.outer((y < self.y_min) | (y > self.y_max), (x < self.x_min) | (x > self.x_max))
    if self.bounds_error and outside.any():
        raise ValueError(f"x must be in {self.x_min, self.x_max} and y in {self.y_min, self.y_max}")
    values = np.array(np.atleast_2d(bisplev(x, y, self.tck, dx, dy)).T)
    if self.fill_value is not None:
        values[outside] = self.fill_value
    return values[0] if len(values) == 1 else values


def distance(stock: Any, u: Any, v: Any, *args: Any, **options: Any) -> Any:
    return stock(np.atleast_1d(np.squeeze(u)), np.atleast_1d(np.squeeze(v)), *args, **options)


def minimize(stock: Any, fun: Any, x0: Any, *args: Any, **options: Any) -> Any:
    return stock(fun, np.asarray(x0).ravel(), *args, **options)
