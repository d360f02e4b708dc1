"""torch's removed linear algebra, with its old argument orders and result layouts.

Written in the subset of Python that TorchScript compiles, because libraries call these from scripted functions.
"""

from typing import Any, NamedTuple, Optional, Tuple

import torch
from torch import Tensor


class Solved(NamedTuple):
    solution: Tensor
    LU: Tensor


class Eigen(NamedTuple):
    eigenvalues: Tensor
    eigenvectors: Tensor


class Fitted(NamedTuple):
    solution: Tensor
    QR: Tensor


class Factored(NamedTuple):
    Q: Tensor
    R: Tensor


_RESULTS: Tuple[Any, ...] = Solved, Eigen, Fitted, Factored
for _result in _RESULTS:
    # Saved as a plain tuple, to load without the shim.
    _result.__reduce__ = lambda self: (tuple, (tuple(self),))


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def solve(input: Tensor, A: Tensor) -> Solved:
    _require(input.dim() >= 2 and A.dim() >= 2, "solve: B and A need at least 2 dimensions")
    # With fewer dimensions than A, linalg.solve could take B for a batch of vectors.
    while input.dim() < A.dim():
        input = input.unsqueeze(0)
    solution = torch.linalg.solve(A, input)
    factors = torch.linalg.lu_factor(A.detach().to(solution.dtype))[0]  # Autocast may have widened only `solve`.
    return Solved(solution, factors.expand(solution.shape[:-2] + A.shape[-2:]))


def symeig(input: Tensor, eigenvectors: bool = False, upper: bool = True) -> Eigen:
    triangle = "U" if upper else "L"
    if not eigenvectors:
        return Eigen(torch.linalg.eigvalsh(input, triangle), input.new_empty([0]))
    values, vectors = torch.linalg.eigh(input, triangle)
    return Eigen(values, vectors)


def eig(input: Tensor, eigenvectors: bool = False) -> Eigen:
    _require(input.dim() == 2, "eig: the input must be one square matrix")
    values, vectors = torch.linalg.eig(input)
    if not input.is_complex():
        # A conjugate pair's two columns hold the real and imaginary parts of its first vector.
        vectors = torch.where(torch.imag(values) < 0, -torch.imag(vectors), torch.real(vectors))
        values = torch.stack([torch.real(values), torch.imag(values)], dim=1)
    return Eigen(values, vectors if eigenvectors else input.new_empty([0]))


def lstsq(input: Tensor, A: Tensor) -> Fitted:
    b = input.unsqueeze(1) if input.dim() == 1 else input
    _require(b.dim() == 2 and A.dim() == 2 and len(b) == len(A), "lstsq: B and A must be matrices of one height")
    _require(b.dtype == A.dtype, "lstsq: B and A must have one dtype")
    rows, columns = A.shape
    factors, scales = torch.geqrf(A if rows >= columns else A.t())
    triangle = factors[: min(rows, columns)].triu()
    _require(bool(triangle.diagonal().ne(0).all()), "lstsq: A does not have full rank")
    if rows >= columns:
        # The rows below the fit keep the rotated residual.
        rotated = torch.ormqr(factors, scales, b, transpose=True)
        fit = torch.linalg.solve_triangular(triangle, rotated[:columns], upper=True)
        return Fitted(torch.cat([fit, rotated[columns:]]), factors)
    fit = torch.linalg.solve_triangular(triangle.t(), b, upper=False)
    padded = torch.cat([fit, b.new_zeros([columns - rows, b.size(1)])])
    return Fitted(torch.ormqr(factors, scales, padded), factors.t())


def matrix_rank(input: Tensor, tol: Optional[float] = None, symmetric: bool = False) -> Tensor:
    if isinstance(tol, bool):  # The other old form, matrix_rank(input, symmetric).
        return torch.linalg.matrix_rank(input, hermitian=tol)
    return torch.linalg.matrix_rank(input, atol=tol, rtol=None if tol is None else 0.0, hermitian=symmetric)


def qr(input: Tensor, some: bool = True) -> Factored:
    q, r = torch.linalg.qr(input, "reduced" if some else "complete")
    return Factored(q, r)


def cholesky(input: Tensor, upper: bool = False) -> Tensor:
    return torch.linalg.cholesky(input, upper=upper)


# The names of torch 1.1 and before. The Cholesky ones default to the upper triangle, unlike their successors.


def gesv(b: Tensor, A: Tensor) -> Tuple[Tensor, Tensor]:
    return torch.solve(b, A)


def gels(input: Tensor, A: Tensor) -> Tuple[Tensor, Tensor]:
    return torch.lstsq(input, A)


def potrf(a: Tensor, upper: bool = True) -> Tensor:
    return torch.cholesky(a, upper=upper)


def potri(a: Tensor, upper: bool = True) -> Tensor:
    return torch.cholesky_inverse(a, upper=upper)


def potrs(b: Tensor, u: Tensor, upper: bool = True) -> Tensor:
    return torch.cholesky_solve(b, u, upper=upper)


def trtrs(
    b: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Tuple[Tensor, Tensor]:
    return torch.triangular_solve(b, A, upper, transpose, unitriangular)


def btrifact(A: Tensor, pivot: bool = True) -> Tuple[Tensor, Tensor]:
    return torch.lu(A, pivot=pivot)


def btrifact_with_info(A: Tensor, pivot: bool = True) -> Tuple[Tensor, Tensor, Tensor]:
    return torch.lu(A, pivot=pivot, get_infos=True)


def btrisolve(b: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    if b.dim() == LU_data.dim() - 1:  # It took a batch of vectors too.
        return torch.lu_solve(b.unsqueeze(-1), LU_data, LU_pivots).squeeze(-1)
    return torch.lu_solve(b, LU_data, LU_pivots)


def btriunpack(
    LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True
) -> Tuple[Tensor, Tensor, Tensor]:
    return torch.lu_unpack(LU_data, LU_pivots, unpack_data, unpack_pivots)
