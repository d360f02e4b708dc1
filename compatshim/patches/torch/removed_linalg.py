from __future__ import annotations

from typing import Any

from compatshim import Call, Changes, Patch
from compatshim.kit import missing_name_errors

from ._rebuilt import provide

# These stay on as stubs that raise, so hasattr says nothing about them.
STUBS = ["cholesky", "eig", "lstsq", "matrix_rank", "qr", "solve", "symeig"]
GONE = ["btrifact", "btrifact_with_info", "btrisolve", "btriunpack", "gels", "gesv", "potrf", "potri", "potrs", "trtrs"]
NEVER_METHODS = ["btriunpack", "matrix_rank"]


def algebra() -> Any:
    from . import _linalg

    return _linalg


def apply(changes: Changes, torch: Any) -> None:
    for name in STUBS + GONE:
        function = vars(torch).get(name)
        if function is None or function.__module__ == "torch._linalg_utils":
            for owner in [torch] if name in NEVER_METHODS else [torch, torch.Tensor]:
                provide(changes, owner, algebra, name)


def reproduce() -> None:
    import torch

    a, b = torch.tensor([[2.0, 1.0], [1.0, 2.0]]), torch.tensor([[4.0], [5.0]])
    for solution, _ in torch.solve(b, a), torch.gesv(b, a), b.lstsq(a):
        assert torch.allclose(solution, torch.tensor([[1.0], [2.0]]))
    assert torch.allclose(torch.symeig(a.triu()).eigenvalues, torch.tensor([1.0, 3.0]))
    assert torch.allclose(torch.eig(a).eigenvalues, torch.tensor([[3.0, 0.0], [1.0, 0.0]]))
    assert torch.allclose(torch.matmul(*torch.qr(a)), a) and torch.matrix_rank(a) == 2
    assert torch.allclose(a.cholesky() @ a.cholesky(upper=True), a)
    if hasattr(torch, "autocast"):
        with torch.autocast("cpu"):
            solution = torch.solve(b, a @ torch.eye(2))[0]
        assert solution.dtype == torch.float32 and torch.allclose(solution, torch.tensor([[1.0], [2.0]]))


PATCH = Patch(
    "torch.removed_linalg",
    fault="`torch.solve`, `symeig`, `eig`, `lstsq`, `matrix_rank`, `qr` and `cholesky` have become stubs that raise, "
    "and `gesv`, `potrf` and the other LAPACK names are gone.",
    fix="Rebuilds those that this release lacks, as functions and Tensor methods, with their old argument orders "
    "and result layouts.",
    remedy="Use `torch.linalg`. Its `solve` and `lstsq` take A first, and its `eigh` reads the lower triangle.",
    link="https://docs.pytorch.org/docs/stable/linalg.html",
    symptoms=[
        r"This function was deprecated since version 1\.9 and is now removed",
        missing_name_errors("torch", GONE),
        rf"'Tensor' object has no attribute '({'|'.join(GONE)})'",
    ],
    calls=[Call(f"torch.{name}") for name in STUBS],
    releases=">=1.8",
    apply=apply,
    reproducer=reproduce,
)
