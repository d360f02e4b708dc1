"""What the commands know about matplotlib, beside its patches."""

from compatshim.engine.actions import Install
from compatshim.engine.declaration import Unmended
from compatshim.patches.facts import Facts

_UNMENDED = (
    Unmended(
        "matplotlib_internals",
        fault="matplotlib has changed how axes keep their colour cycle, their lists of artists and a contour's levels.",
        why="It was never public, and has no exact successor.",
        remedy="Use `ax._get_lines.get_next_color()`, `artist.remove()` and the contour set's own `get_paths()`, or "
        "install an earlier release:",
        action=Install("matplotlib<3.8"),
        symptoms=(
            r"'_process_plot_var_args' object has no attribute '(color_cycle|prop_cycler)'",
            r"ContourSet' object has no attribute 'collections'|'Axes3D' object has no attribute 'dist'",
            r"property '(lines|collections|patches|texts|images|artists)' of 'Axes\w*' object has no setter",
        ),
    ),
    Unmended(
        "matplotlib_values",
        fault="matplotlib refuses a value that it once took or ignored, such as a removed rcParam or colour map, a "
        "list as LaTeX preamble, a negative error bar, or a norm together with `vmin`.",
        why="What it drew for such a value differed by release, and was often not what was meant.",
        remedy="Drop the setting, or use a value that the error lists. Join a preamble into one string.",
        symptoms=(
            r"is not a valid (rc parameter|value for rcParam)|Key text\.latex\.preamble: Could not convert",
            r"'(spectral|Vega\w+|box-forced)' is not a valid value|is not a valid value for origin",
            r"Passing (a Normalize instance simultaneously with|parameters norm and) vmin/vmax",
            r"'[xy]err' must not contain negative values|labels=(True|False) must be a sequence",
        ),
    ),
)

FACTS = Facts(
    "matplotlib",
    other_names=("matplotlib-base",),
    held_back=("3.7.5", "2023-09-15"),  # seaborn joins shared axes.
    unmended=_UNMENDED,
)
