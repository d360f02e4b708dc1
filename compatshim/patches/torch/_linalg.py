"""torch's removed linear algebra, with its old argument orders and result layouts."""

from __future__ import annotations

import collections
import functools
from typing import Any, Callable

import torch


def _named_pair(name: str, fields: str) -> Any:
    pair: Any = collections.namedtuple(name, fields)  # type: ignore[misc]
    pair.__reduce__ = lambda self: (tuple, (tuple(self),))  # Saved as a plain tuple, to load without the shim.
    return pair


_Solve = _named_pair("solve", "solution LU")
_Symeig = _named_pair("symeig", "eigenvalues eigenvectors")
_Eig = _named_pair("eig", "eigenvalues eigenvectors")
_Lstsq = _named_pair("lstsq", "solution QR")
_Qr = _named_pair("qr", "Q R")


def _takes_out(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def with_out(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        if out is None:
            return result
        if isinstance(result, torch.Tensor):
            return out.resize_(result.shape).copy_(result)
        return result._make(target.resize_(value.shape).copy_(value) for target, value in zip(out, result))

    return with_out


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


@_takes_out
def solve(input: Any, A: Any) -> Any:
    _require(input.dim() >= 2 and A.dim() >= 2, "solve: B and A need at least 2 dimensions")
    # With equal batch shapes, linalg.solve cannot take B for a batch of vectors.
    batch = torch.broadcast_shapes(input.shape[:-2], A.shape[:-2])
    A = A.expand(*batch, *A.shape[-2:])
    return _Solve(torch.linalg.solve(A, input.expand(*batch, *input.shape[-2:])), torch.linalg.lu_factor(A.detach())[0])


@_takes_out
def symeig(input: Any, eigenvectors: bool = False, upper: bool = True) -> Any:
    triangle = "U" if upper else "L"
    if eigenvectors:
        return _Symeig(*torch.linalg.eigh(input, triangle))
    return _Symeig(torch.linalg.eigvalsh(input, triangle), input.new_empty(0))


@_takes_out
def eig(input: Any, eigenvectors: bool = False) -> Any:
    _require(input.dim() == 2, "eig: the input must be one square matrix")
    values, vectors = torch.linalg.eig(input) if eigenvectors else (torch.linalg.eigvals(input), input.new_empty(0))
    if input.is_complex():
        return _Eig(values, vectors)
    if eigenvectors:
        # A conjugate pair's two columns hold the real and imaginary parts of its first vector.
        vectors = torch.where(values.imag < 0, -vectors.imag, vectors.real)
    return _Eig(torch.stack([values.real, values.imag], dim=1), vectors)


@_takes_out
def lstsq(input: Any, A: Any) -> Any:
    b = input.unsqueeze(1) if input.dim() == 1 else input
    _require(b.dim() == A.dim() == 2 and len(b) == len(A), "lstsq: B and A must be matrices with equally many rows")
    rows, columns = A.shape
    factors, scales = torch.geqrf(A if rows >= columns else A.t())
    triangle = factors[: min(rows, columns)].triu()
    _require(bool(triangle.diagonal().ne(0).all()), "lstsq: A does not have full rank")
    if rows >= columns:
        # The rows below the fit keep the rotated residual.
        rotated = torch.ormqr(factors, scales, b, transpose=True)
        fit = torch.linalg.solve_triangular(triangle, rotated[:columns], upper=True)
        return _Lstsq(torch.cat([fit, rotated[columns:]]), factors)
    fit = torch.linalg.solve_triangular(triangle.t(), b, upper=False)
    return _Lstsq(torch.ormqr(factors, scales, torch.cat([fit, b.new_zeros(columns - rows, b.size(1))])), factors.t())


@_takes_out
def matrix_rank(input: Any, tol: float | None = None, symmetric: bool = False) -> Any:
    if isinstance(tol, bool):  # The other old form, matrix_rank(input, symmetric).
        tol, symmetric = None, tol
    return torch.linalg.matrix_rank(input, atol=tol, rtol=None if tol is None else 0.0, hermitian=symmetric)


@_takes_out
def qr(input: Any, some: bool = True) -> Any:
    return _Qr(*torch.linalg.qr(input, "reduced" if some else "complete"))


@_takes_out
def cholesky(input: Any, upper: bool = False) -> Any:
    return torch.linalg.cholesky(input, upper=upper)


# The names of torch 1.1 and before. The Cholesky ones default to the upper triangle, unlike their successors.


def gesv(b: Any, A: Any, out: Any = None) -> Any:
    return torch.solve(b, A, out=out)


def gels(input: Any, A: Any, out: Any = None) -> Any:
    return torch.lstsq(input, A, out=out)


def potrf(a: Any, upper: bool = True, out: Any = None) -> Any:
    return torch.cholesky(a, upper=upper, out=out)


def potri(a: Any, upper: bool = True, out: Any = None) -> Any:
    return torch.cholesky_inverse(a, upper=upper, out=out)


def potrs(b: Any, u: Any, upper: bool = True, out: Any = None) -> Any:
    return torch.cholesky_solve(b, u, upper=upper, out=out)


def trtrs(
    b: Any, A: Any, upper: bool = True, transpose: bool = False, unitriangular: bool = False, out: Any = None
) -> Any:
    return torch.triangular_solve(b, A, upper, transpose, unitriangular, out=out)


def btrifact(A: Any, pivot: bool = True, out: Any = None) -> Any:
    return torch.lu(A, pivot=pivot, out=out)


def btrifact_with_info(A: Any, pivot: bool = True, out: Any = None) -> Any:
    return torch.lu(A, pivot=pivot, get_infos=True, out=out)


def btrisolve(b: Any, LU_data: Any, LU_pivots: Any) -> Any:
    if b.dim() == LU_data.dim() - 1:  # It took a batch of vectors too.
        return torch.lu_solve(b.unsqueeze(-1), LU_data, LU_pivots).squeeze(-1)
    return torch.lu_solve(b, LU_data, LU_pivots)


def btriunpack(LU_data: Any, LU_pivots: Any, unpack_data: bool = True, unpack_pivots: bool = True) -> Any:
    return torch.lu_unpack(LU_data, LU_pivots, unpack_data, unpack_pivots)
