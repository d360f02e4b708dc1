from __future__ import annotations

from compatshim import Changes, Patch, Unavailable
from compatshim.kit import release, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def apply(changes: Changes, scipy: Any) -> None:
    def supply(transform: Any) -> None:
        for old, new in ("as_dcm", "as_matrix"), ("from_dcm", "from_matrix"):
            changes.supply(transform.Rotation, old, vars(transform.Rotation)[new])

    changes.after_import("scipy.spatial.transform", supply)


def reproduce() -> None:
    if (1, 6) <= (release(resolve("scipy:__version__")) or ()) < (1, 17):
        raise Unavailable("this SciPy's Rotation is compiled, and cannot be mended")
    turn = resolve("scipy.spatial.transform").Rotation.from_dcm([[1, 0, 0], [0, -1, 0], [0, 0, -1]])
    assert turn.as_dcm().diagonal().tolist() == [1, -1, -1]


PATCH = Patch(
    "scipy.rotation_matrices",
    fault="SciPy 1.6 removed `Rotation.from_dcm` and `as_dcm`.",
    fix="Gives them back from SciPy 1.17 on. In the releases between, the class is compiled and cannot be changed.",
    remedy="Use `from_matrix` and `as_matrix`.",
    link="https://docs.scipy.org/doc/scipy/release/1.4.0-notes.html",
    symptoms=[r"Rotation'( object)? has no attribute '(as|from)_dcm'"],
    releases=">=1.17",
    apply=apply,
    reproducer=reproduce,
)
