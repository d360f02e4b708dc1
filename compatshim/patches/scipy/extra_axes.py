from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def are_vectors_once_squeezed(u: Any, v: Any, *args: Any, **options: Any) -> bool:
    shapes = [resolve("numpy").shape(it) for it in (u, v)]
    return any(len(it) != 1 for it in shapes) and all(len(it) - it.count(1) <= 1 for it in shapes)


def starts_from_a_matrix(fun: Any, x0: Any, *args: Any, **options: Any) -> bool:
    return bool(resolve("numpy").ndim(x0) > 1)


def reproduce() -> None:
    assert resolve("scipy.spatial.distance").cosine([[1.0, 0.0]], [[0.0, 1.0]]) == 1
    assert resolve("scipy.optimize").minimize(lambda x: x @ x, [[1.0, 1.0]]).x.shape == (2,)


OLD_CALLS = [
    *(
        OldCall(f"scipy.spatial.distance:{name}", "1.9", "distance", when=are_vectors_once_squeezed)
        for name in ("cityblock", "cosine", "euclidean")
    ),
    OldCall("scipy.optimize:minimize", "1.11", "minimize", when=starts_from_a_matrix),
]

PATCH = Patch(
    "scipy.extra_axes",
    fault="`distance.cosine`, `euclidean` and `cityblock` refuse vectors of the shape (1, n), and `minimize` a start "
    "with several axes.",
    fix="Flattens them, as SciPy did.",
    remedy="Pass `x.ravel()`.",
    link="https://docs.scipy.org/doc/scipy/release/1.11.0-notes.html",
    releases=">=1.9",
    reproducer=reproduce,
    **declare(OLD_CALLS, "Input vector should be 1-D|'x0' must only have one dimension"),
)
