from __future__ import annotations

from compatshim import Patch
from compatshim.kit import resolve

from .._old_calls import OldCall, declare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: What `savefig` or one of its formats takes today.
SAVING_KEYWORDS = frozenset(
    "backend bbox_extra_artists bbox_inches dpi edgecolor facecolor fname format metadata orientation pad_inches "
    "pil_kwargs transparent".split()
)


def saves_with_other_keywords(figure: Any, fname: Any, **options: Any) -> bool:
    return not options.keys() <= SAVING_KEYWORDS


def has_no_axes_to_shrink(
    figure: Any, mappable: Any, cax: Any = None, ax: Any = None, *args: Any, **options: Any
) -> bool:
    return cax is None and ax is None and getattr(mappable, "axes", None) is None


def is_a_loose_count(value: Any) -> bool:
    return isinstance(value, float) or (isinstance(value, str) and value.isdigit())


def has_other_labels_than_ticks(axis: Any, labels: Any = (), *args: Any, **options: Any) -> bool:
    places = getattr(axis.get_major_locator(), "locs", None)
    return not options.get("minor") and places is not None and len(labels) not in (0, len(places))


def is_a_scalar(line: Any, data: Any) -> bool:
    return not resolve("numpy").iterable(data)


def reproduce() -> None:
    figure = resolve("matplotlib.figure").Figure()
    axes = figure.add_subplot(2.0, 1, 1)
    assert axes.get_subplotspec().get_geometry()[:2] == (2, 1)
    assert figure.colorbar(resolve("matplotlib.cm").ScalarMappable()).ax in figure.axes


OLD_CALLS = [
    OldCall(
        "matplotlib.figure:Figure.savefig",
        "3.6",
        "savefig",
        when=saves_with_other_keywords,
        symptom=r"print_(png|jpg|pdf|svg|ps|figure)\(\) got an unexpected keyword argument",
    ),
    OldCall(
        "matplotlib.figure:FigureBase.colorbar",
        "3.6",
        "colorbar",
        when=has_no_axes_to_shrink,
        symptom="Unable to determine Axes to steal space for Colorbar",
    ),
    OldCall(
        "matplotlib.gridspec:SubplotSpec._from_subplot_args",
        "3.5",
        "subplot_place",
        when=lambda figure, args: any(map(is_a_loose_count, args)),
        symptom=r"Number of (rows|columns) must be a positive integer, not (np.float64\()?\d+\.\d"
        r"|Single argument to subplot must be a three-digit integer, not '",
    ),
    OldCall(
        "matplotlib.figure:FigureBase.add_subplot",
        "3.5",
        "add_subplot",
        when=lambda figure, place, **options: is_a_loose_count(place),
    ),
    OldCall(
        "matplotlib.axis:Axis.set_ticklabels",
        "3.3",
        "set_ticklabels",
        when=has_other_labels_than_ticks,
        symptom="The number of FixedLocator locations",
    ),
    *(
        OldCall(
            f"matplotlib.lines:Line2D.set_{it}data",
            "3.9",
            "set_data",
            when=is_a_scalar,
            symptom=f"{it} must be a sequence",
        )
        for it in "xy"
    ),
]

PATCH = Patch(
    "matplotlib.old_calls",
    fault="matplotlib refuses unknown keywords of `savefig`, a colour bar without axes, floats in `subplot`, more or "
    "fewer labels than ticks, and a number as a line's data.",
    fix="Draws what it drew before it began to refuse them.",
    remedy="Drop the keyword, and pass `ax=`, integers, one label for each tick, and `[x]`.",
    link="https://matplotlib.org/stable/api/prev_api_changes/index.html",
    releases=">=3.5",
    reproducer=reproduce,
    **declare(OLD_CALLS),
)
