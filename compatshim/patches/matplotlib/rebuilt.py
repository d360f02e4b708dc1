from __future__ import annotations

from compatshim import Patch
from compatshim.kit import beside, resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_old_style(style: Any) -> bool:
    """One of the seaborn styles, unless the user has a style or a file of that name."""
    import os

    if not (isinstance(style, str) and style.startswith("seaborn")) or os.path.exists(style):
        return False
    library = resolve("matplotlib.style:library")
    return style not in library and style.replace("seaborn", "seaborn-v0_8") in library


def names_an_old_style(style: Any) -> bool:
    return any(map(is_old_style, style if isinstance(style, (list, tuple)) else [style]))


def reproduce() -> None:
    axes = resolve("matplotlib.figure").Figure().add_subplot()
    assert axes.hist([0, 1, 1, 1], bins=2, normed=True)[0].tolist() == [0.5, 1.5]


OLD_CALLS = [
    OldCall("matplotlib.figure:FigureBase.gca", "3.6", "figure_gca", keywords="projection polar"),
    OldCall("matplotlib.pyplot:gca", "3.6", "pyplot_gca", keywords="projection polar"),
    OldCall(
        "matplotlib.style:use",
        "3.8",
        "use_style",
        when=names_an_old_style,
        symptom=r"'seaborn[\w-]*' is not a valid package style",
    ),
]

PATCH = Patch(
    "matplotlib.rebuilt",
    fault="matplotlib removed `canvas.tostring_rgb`, `cm.get_cmap`, `register_cmap`, `gca(projection=)`, "
    "`hist(normed=)`, the styles named 'seaborn' and more.",
    fix="Leads each to its successor, or rebuilds it.",
    remedy="Use `buffer_rgba`, `matplotlib.colormaps`, `add_subplot(projection=)`, `density=` and 'seaborn-v0_8'.",
    link="https://matplotlib.org/stable/api/prev_api_changes/index.html",
    releases=">=3.2",
    rows=beside(__file__),
    reproducer=reproduce,
    **declare(OLD_CALLS, r"(unexpected keyword argument|has no property|Unknown property) '?normed"),
)
